"""The ways of taking a training step that are timed against each other, each from the same first adapter."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from peft import get_peft_model

from gpubook.chapters.qlora_advising.adapters import lora_config
from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.recipe import DocumentedRecipe
from gpubook.chapters.qlora_advising.training import Trainer
from gpubook.measure.memory import peak_memory
from gpubook.models.pretrained import load_model


@dataclass(frozen=True)
class Contenders:
    """The arms are nf4 and dense, which are ours, and recipe and uncheckpointed, which are the documented one."""

    model: str
    device: torch.device
    rank: int
    alpha: int
    learning_rate: float

    def trainer(self, arm: str) -> Trainer | DocumentedRecipe:
        base, config = load_model(self.model, self.device, four_bit=arm != "dense"), lora_config(self.rank, self.alpha)
        torch.manual_seed(0)
        if arm in ("nf4", "dense"):
            return Trainer(get_peft_model(base, config), self.learning_rate)
        return DocumentedRecipe(base, config, self.learning_rate, checkpointing=arm == "recipe")

    def peak_memory(self, arm: str, batch: Sequence[Example]) -> int | None:
        return peak_memory(self.take_two_steps, arm, batch, device=self.device)

    def take_two_steps(self, arm: str, batch: Sequence[Example]) -> None:
        """The second runs with the optimizer's state in memory."""
        trainer = self.trainer(arm)
        trainer.step(batch)
        trainer.step(batch)
