"""Export the first seed's adapter merged into its base, and score it again as plain transformers loads it."""

from pathlib import Path

import torch
from peft import PeftModel

from gpubook.chapters.qlora_advising.adapters import saved_adapter
from gpubook.chapters.qlora_advising.dataset import encode_all, load_dataset
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.training import mean_loss
from gpubook.chapters.qlora_advising.two_phases import LARGEST_PROBE, final_adapter
from gpubook.claims.samples import Samples, series
from gpubook.files import replacing
from gpubook.models.pretrained import dequantized, load_model, load_tokenizer, longest_input


def merged(settings: Settings, device: torch.device, work: Path, finetune: Path) -> Samples:
    adapter, folder = final_adapter(finetune, settings.seed), work / "model"
    tokenizer, base = load_tokenizer(settings.model), load_model(settings.model, device, four_bit=True)
    held_out = load_dataset(settings, settings.seed).held_out[:LARGEST_PROBE]
    probe = encode_all(tokenizer, held_out, min(settings.max_length, longest_input(base))).examples
    with saved_adapter(base, adapter) as model:
        losses = {"adapter": mean_loss(model, probe)}
    # Into the decoded 4-bit weights, which are the ones that the adapter learned to correct.
    model = PeftModel.from_pretrained(dequantized(base), str(adapter)).merge_and_unload()
    with replacing(folder) as scratch:
        model.save_pretrained(str(scratch))
        tokenizer.save_pretrained(str(scratch))
    del model, base
    for name, four_bit in (("merged", False), ("requantized", True)):
        losses[name] = mean_loss(load_model(str(folder), device, four_bit=four_bit), probe)
    return {name: series(loss, "nats") for name, loss in losses.items()}
