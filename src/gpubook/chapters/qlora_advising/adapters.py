"""Put a LoRA adapter on a base model, and take it off again, so that one loaded base serves many runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from gpubook.files import replacing


def lora_config(rank: int, alpha: int) -> Any:
    return LoraConfig(r=rank, lora_alpha=alpha, lora_dropout=0.0, target_modules="all-linear", task_type="CAUSAL_LM")


@contextmanager
def new_adapter(base: Any, rank: int, alpha: int, seed: int) -> Iterator[Any]:
    torch.manual_seed(seed)
    yield from _attached(get_peft_model(base, lora_config(rank, alpha)))


@contextmanager
def saved_adapter(base: Any, folder: Path, *, trainable: bool = False) -> Iterator[Any]:
    yield from _attached(PeftModel.from_pretrained(base, str(folder), is_trainable=trainable))


def _attached(model: Any) -> Iterator[Any]:
    try:
        yield model
    finally:
        model.unload()


def save_adapter(model: Any, tokenizer: Any, folder: Path) -> None:
    """With the tokenizer, because its chat template is part of what the adapter learned."""
    with replacing(folder) as scratch:
        # Left to itself, peft asks the hub whether the vocabulary has changed.
        model.save_pretrained(str(scratch), save_embedding_layers=False)
        tokenizer.save_pretrained(str(scratch))
