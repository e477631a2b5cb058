"""One small vision transformer on platforms that differ in number format, or only in their order of sums."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from gpubook.chapters.quantization.fingerprinting import Platform, border_inputs, identify, in_int8, platform
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.measure.peers import CPU
from gpubook.models.digits import load_digits, on_labels
from gpubook.models.networks import Vit, initialise

FORMATS = ("fp32", "bf16", "fp16", "int8")
BORDERS = ("bf16", "int8", "stack", "twin")
BORDER_INPUTS = 64


def platforms(settings: Settings, device: torch.device, work: Path) -> Samples:
    digits, model = load_digits(CPU, settings.probes), Vit(depth=2)
    initialise(model, settings.seed, deviation=0.05)
    digits.fit(model, on_labels, settings.probes // 2, 3e-3, settings.seed)
    runs = {
        "fp32": platform(model),
        "bf16": platform(model, torch.bfloat16),
        "fp16": platform(model, torch.float16),
        "int8": platform(in_int8(model)),
        # In fp32 like the first. With a GPU it is other hardware, and without one another attention kernel.
        "stack": platform(model, device=device, fused=device.type != "cpu"),
        "twin": platform(model),
    }
    with torch.no_grad():
        logits = {name: run(digits.test_images) for name, run in runs.items()}
    formats = [logits[name] for name in FORMATS]
    guesses = {
        "formats": identify(formats),
        "masked": identify([each.bfloat16().float() for each in formats]),
        "stack": identify([logits["fp32"], logits["stack"]]),
        "twin": identify(logits["fp32"].split(settings.probes // 40 * 20)[:2]),
    }
    samples = {
        "accuracy": series(digits.right(model), "right", "image"),
        "guesses": series(guesses["formats"], "", "platform", "group"),
        **{name: series((np.arange(len(made)) == made.T).ravel(), "right", "group") for name, made in guesses.items()},
    }
    for name in (*FORMATS[1:], "stack", "twin"):
        samples[f"{name}_differs"] = series(100 * (logits[name] != logits["fp32"]).any(1).float().mean(), "%")
        samples[f"{name}_relabels"] = series(
            100 * (logits[name].argmax(1) != logits["fp32"].argmax(1)).float().mean(), "%"
        )
    for name in tqdm(BORDERS, "border inputs"):
        torch.manual_seed(settings.seed)
        images, found = border_inputs(
            runs["fp32"], runs[name], digits.test_images[:BORDER_INPUTS], settings.border_steps
        )
        samples[f"{name}_found"] = series(found, "found", "image")
        if found.any():
            samples[f"{name}_replayed"] = series(
                _named_alone(runs["fp32"], runs[name], images, found), "right", "query"
            )
    return samples


@torch.no_grad()
def _named_alone(first: Platform, second: Platform, images: Tensor, found: Tensor) -> list[bool]:
    """Sent again in the same batch, a border input could not fail. So each is sent alone, to each platform."""
    return [
        bool(run(image[None]).argmax() == label)
        for run in (first, second)
        for image, label in zip(images[found], run(images).argmax(1)[found], strict=True)
    ]
