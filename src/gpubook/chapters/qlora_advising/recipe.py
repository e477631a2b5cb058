"""The QLoRA recipe that transformers and peft document, as the peer for our training step."""

from collections.abc import Sequence
from typing import Any

import torch
from peft import get_peft_model, prepare_model_for_kbit_training
from torch.nn.utils.rnn import pad_sequence

from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.training import CLIP_NORM
from gpubook.measure.devices import native_dtype

IGNORED = -100


class DocumentedRecipe:
    """What transformers' Trainer does in a mixed-precision step, on a batch padded to its longest conversation."""

    def __init__(self, base: Any, config: Any, learning_rate: float, *, checkpointing: bool) -> None:
        options = {"use_reentrant": False} if checkpointing else None
        base = prepare_model_for_kbit_training(base, checkpointing, options)
        self.model, device = get_peft_model(base, config).train(), base.device
        self.weights = [weight for weight in self.model.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self.weights, learning_rate, weight_decay=0.0, fused=True)
        self.device, self.dtype = device, native_dtype(device)
        self.scaler = torch.amp.GradScaler(device.type, init_scale=2.0**10, enabled=self.dtype == torch.float16)

    def step(self, batch: Sequence[Example]) -> float:
        ids, scored, real = (
            pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(self.device)
            for rows in ([e.ids for e in batch], [e.scored for e in batch], [[1] * len(e.ids) for e in batch])
        )
        with torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32):
            labels = ids.masked_fill(~scored, IGNORED)
            loss = self.model(input_ids=ids, attention_mask=real, labels=labels, use_cache=False).loss
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.weights, CLIP_NORM)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return loss.item()
