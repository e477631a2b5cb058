"""Train an adapter in phases. Only the adapter passes from one phase to the next, as a folder on disk."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpubook.chapters.qlora_advising.adapters import new_adapter, save_adapter, saved_adapter
from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.training import Phase, Trainer
from gpubook.files import write_text
from gpubook.report.progress import loss_curve


@dataclass(frozen=True)
class Recipe:
    rank: int
    alpha: int
    learning_rate: float
    phases: tuple[Phase, ...]
    eight_bit_optimizer: bool = False
    checkpointing: bool = False


@dataclass(frozen=True)
class Trained:
    adapter: Path
    losses: list[float]
    examples: list[Example]


def tune(
    base: Any, tokenizer: Any, examples: Sequence[Example], recipe: Recipe, seed: int, folder: Path, label: str
) -> list[Trained]:
    """Whatever `folder` already holds, a finished phase or a checkpoint within one, is not trained again."""
    done: list[Trained] = []
    for number, phase in enumerate(recipe.phases, 1):
        adapter = folder / f"phase-{number}"
        log, checkpoint = adapter.with_suffix(".json"), adapter.with_suffix(".checkpoint")
        batches = phase.batches(examples, f"{seed} {number}")
        if not (adapter.exists() and log.exists()):
            attached = (
                saved_adapter(base, done[-1].adapter, trainable=True)
                if done
                else new_adapter(base, recipe.rank, recipe.alpha, seed)
            )
            with attached as model, loss_curve(f"{label}, seed {seed}, phase {number}", len(batches)) as show:
                trainer = Trainer(
                    model,
                    recipe.learning_rate,
                    eight_bit=recipe.eight_bit_optimizer,
                    checkpointing=recipe.checkpointing,
                )
                write_text(log, json.dumps(trainer.fit(batches, checkpoint, show)))
                save_adapter(model, tokenizer, adapter)
        checkpoint.unlink(missing_ok=True)
        done.append(Trained(adapter, json.loads(log.read_bytes()), [example for b in batches for example in b]))
    return done
