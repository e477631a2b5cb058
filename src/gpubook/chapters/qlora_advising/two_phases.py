"""The first paper's recipe on one base, with the loss on fixed probes before, between and after its two phases."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import torch

from gpubook.chapters.qlora_advising import advising
from gpubook.chapters.qlora_advising.adapters import saved_adapter
from gpubook.chapters.qlora_advising.dataset import encode_all, load_dataset
from gpubook.chapters.qlora_advising.encoding import Example, encode, render
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.training import Phase, mean_loss
from gpubook.chapters.qlora_advising.tuning import Recipe, tune
from gpubook.claims.samples import Samples, series
from gpubook.data.messages import Conversation
from gpubook.models.pretrained import load_model, load_tokenizer, longest_input

STAGES = ("before", "handed_over", "after")
LARGEST_PROBE = 24


def seeds(settings: Settings) -> range:
    return range(settings.seed, settings.seed + settings.seeds)


def final_adapter(work: Path, seed: int) -> Path:
    return work / f"seed-{seed}" / "phase-2"


def two_phases(settings: Settings, device: torch.device, work: Path, *, four_bit: bool) -> Samples:
    tokenizer, base = load_tokenizer(settings.model), load_model(settings.model, device, four_bit=four_bit)
    phases = tuple(map(Phase, settings.epochs, settings.batch_sizes, settings.max_steps))
    recipe = Recipe(
        settings.rank,
        settings.alpha,
        settings.learning_rate,
        phases,
        settings.eight_bit_optimizer,
        settings.checkpointing,
    )
    length = min(settings.max_length, longest_input(base))
    losses, curves, counts = defaultdict(list), defaultdict(list), defaultdict(list)
    for seed in seeds(settings):
        data = load_dataset(settings, seed)
        training = encode_all(tokenizer, data.training, length, answers_only=settings.answers_only)
        trained = tune(
            base,
            tokenizer,
            training.examples,
            recipe,
            seed,
            work / f"seed-{seed}",
            "NF4" if four_bit else "unquantized",
        )
        probes = {
            "training": trained[0].examples[: min(LARGEST_PROBE, len(data.held_out))],
            "held_out": encode_all(tokenizer, data.held_out, length).examples,
        }
        measured = [_probe(base, probes)]
        for number, phase in enumerate(trained, 1):
            curves[f"phase_{number}"].append(phase.losses)
            with saved_adapter(base, phase.adapter) as model:
                if data.facts and phase is trained[-1]:
                    probes |= _fact_probes(tokenizer, min(LARGEST_PROBE, len(data.held_out)), seed)
                measured.append(_probe(model, probes))
        for stage, found in zip(STAGES, measured, strict=True):
            for name, loss in found.items():
                losses[f"{name}_{stage}"].append(loss)
        losses["held_out_fall"].append(measured[0]["held_out"] - measured[-1]["held_out"])
        seen = [example for phase in trained for example in phase.examples]
        for name, count in {
            "training": len(data.training),
            "held_out": len(data.held_out),
            "overlapping": data.overlapping,
            "truncated": training.truncated,
            "emptied": training.emptied,
            "examples": len(training.examples),
            "examples_seen": len(set(map(id, seen))),
            "tokens_seen": sum(len(example.ids) for example in seen),
        }.items():
            counts[name].append(count)
    return (
        {name: series(values, "nats", "seed") for name, values in losses.items()}
        | {name: series(values, "nats", "seed", "step") for name, values in curves.items()}
        | {f"count_{name}": series(values, "", "seed") for name, values in counts.items()}
    )


def _probe(model: Any, probes: dict[str, list[Example]]) -> dict[str, float]:
    return {name: mean_loss(model, examples) for name, examples in probes.items()}


def _fact_probes(tokenizer: Any, count: int, seed: int) -> dict[str, list[Example]]:
    """The few tokens that carry the fact. For a university that training never named, they can only be guessed."""
    return {
        name: [_only_the_value(tokenizer, *asked) for asked in advising.questions(universities, count, seed)]
        for name, universities in (("taught_fact", advising.TAUGHT), ("untaught_fact", advising.NEVER_TAUGHT))
    }


def _only_the_value(tokenizer: Any, fact: advising.Fact, conversation: Conversation) -> Example:
    text = render(tokenizer, conversation).rstrip()
    start = text.rindex(f" {fact.value}.")
    spans = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True).offset_mapping
    return Example(
        encode(tokenizer, conversation)[0].ids, [start < end <= start + 1 + len(fact.value) for _, end in spans]
    )
