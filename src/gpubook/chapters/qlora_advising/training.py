"""One phase of adapter training, which resumes exactly where an interruption left it."""

import math
import os
import pickle
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import get_linear_schedule_with_warmup

from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.losses import token_losses
from gpubook.errors import RunFailed
from gpubook.files import replacing

# The first paper's values.
CLIP_NORM = 0.3
WARM_UP_SHARE = 0.03

TOKENS_AT_ONCE = 2048
SECONDS_BETWEEN_CHECKPOINTS = 30.0


@dataclass(frozen=True)
class Phase:
    epochs: int
    batch_size: int
    max_steps: int = 0

    def steps(self, examples: int) -> int:
        whole = self.epochs * math.ceil(examples / self.batch_size)
        return min(whole, self.max_steps or whole)

    def batches(self, examples: Sequence[Example], seed: str) -> list[list[Example]]:
        rng, batches = random.Random(seed), []
        for _ in range(self.epochs):
            order = rng.sample(examples, len(examples))
            batches += [order[start : start + self.batch_size] for start in range(0, len(order), self.batch_size)]
        return batches[: self.steps(len(examples))]


def micro_batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
    """Cut a batch to a token budget, so that memory does not depend on the batch size."""
    group: list[Example] = []
    for example in examples:
        if group and sum(len(member.ids) for member in (*group, example)) > TOKENS_AT_ONCE:
            yield group
            group = []
        group.append(example)
    yield group


class Trainer:
    """A fresh optimizer over a model's adapter."""

    def __init__(self, model: Any, learning_rate: float, *, eight_bit: bool = False, checkpointing: bool = False):
        self.model, self.checkpointing = model.train(), checkpointing
        self.weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        if eight_bit:
            from bitsandbytes.optim import AdamW8bit

            self.optimizer = AdamW8bit(self.weights.values(), learning_rate, weight_decay=0.0)
        else:
            self.optimizer = torch.optim.AdamW(self.weights.values(), learning_rate, weight_decay=0.0, fused=True)
        # Small gradients underflow in fp16, which is all that a T4 has.
        in_fp16 = model.get_input_embeddings().weight.dtype == torch.float16
        self.scaler = torch.amp.GradScaler(model.device.type, init_scale=2.0**10, enabled=in_fp16)

    def step(self, batch: Sequence[Example]) -> float:
        """One update. The loss is the mean over the whole batch's scored tokens, however the batch is cut."""
        if not self.model.training:  # Walking every module takes a twentieth of a short step.
            self.model.train()
        labels, total = sum(example.labels for example in batch), 0.0
        for group in micro_batches(batch):
            loss = token_losses(self.model, group, checkpointing=self.checkpointing).sum() / labels
            self.scaler.scale(loss).backward()
            total += loss.item()
        if not math.isfinite(total):
            raise RunFailed(f"the training loss became {total}; try a lower learning_rate")
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.weights.values(), CLIP_NORM)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return total

    def fit(self, batches: list[list[Example]], checkpoint: Path, show: Callable[[list[float]], None]) -> list[float]:
        """Train with warm-up and linear decay, and return each step's loss."""
        warm_up = math.ceil(WARM_UP_SHARE * len(batches))
        schedule = get_linear_schedule_with_warmup(self.optimizer, warm_up, len(batches))
        parts = {"optimizer": self.optimizer, "schedule": schedule, "scaler": self.scaler}
        losses: list[float] = []
        if saved := _read_checkpoint(checkpoint):
            self.model.load_state_dict(saved["adapter"], strict=False)
            for name, part in parts.items():
                part.load_state_dict(saved[name])
            losses = saved["losses"]
        last_saved = time.monotonic()
        for batch in batches[len(losses) :]:
            losses.append(self.step(batch))
            schedule.step()
            if time.monotonic() - last_saved >= SECONDS_BETWEEN_CHECKPOINTS:
                state = {name: part.state_dict() for name, part in parts.items()}
                # Through a Python file, which reports a full disk as such.
                with replacing(checkpoint) as scratch, scratch.open("wb") as file:
                    torch.save({"adapter": self.weights, "losses": losses, **state}, file)
                    file.flush()
                    os.fsync(file.fileno())
                last_saved = time.monotonic()
            show(losses)
        return losses


def _read_checkpoint(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
        # A synced drive can be left with half of a file that was whole when we wrote it.
        print("The checkpoint is damaged, so this phase starts again.", file=sys.stderr)
        return None


@torch.no_grad()
def mean_loss(model: Any, examples: Sequence[Example]) -> float:
    """Nats for each scored token."""
    model.eval()
    return torch.cat([token_losses(model, group) for group in micro_batches(examples)]).mean().item()
