"""Score a changed model against the one that it came from, on the same windows and by llama-perplexity's rule."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from gpubook.claims.samples import Samples, series
from gpubook.data.corpus import split_text
from gpubook.errors import BadInput, RunFailed
from gpubook.models.perplexity import departures, later_half, token_windows
from gpubook.models.pretrained import load_config, load_tokenizer

Logits = Callable[[Tensor], Tensor]
CORPUS_MEGABYTES = 20
UNITS = {"loss": "nats", "kl": "nats", "same_top": "%"}


def text_windows(model: str, corpus: str, count: int, length: int) -> tuple[Tensor, Tensor]:
    """Windows to calibrate on and windows to score, which share no paragraph."""
    if length > (longest := getattr(load_config(model), "max_position_embeddings", None) or length):
        raise BadInput(f"window_tokens is {length}, and the model takes {longest} at most")
    tokenizer, (training, held_out) = load_tokenizer(model), split_text(corpus, CORPUS_MEGABYTES)
    return (
        token_windows(tokenizer, training, count, length, "calibration"),
        token_windows(tokenizer, held_out, count, length, "held-out"),
    )


def logits_of(model: Any) -> Logits:
    return torch.no_grad()(lambda window: model(window[None].to(model.device), use_cache=False).logits[0])


class Reference:
    def __init__(self, logits: Logits, windows: Tensor) -> None:
        self.windows, self.expected = windows, [later_half(logits(window)) for window in windows]

    def compare(self, arm: str, logits: Logits | None = None) -> Samples:
        """With no `logits`, the reference's own scores."""
        found = [
            departures(later_half(logits(window)) if logits else expected, expected, window)
            for window, expected in zip(self.windows, self.expected, strict=True)
        ]
        samples = {
            f"{arm}_{name}": series([each[name] for each in found], unit, "window") for name, unit in UNITS.items()
        }
        if None in samples[f"{arm}_loss"].values:
            raise RunFailed(f"the model's loss is not finite as {arm}; its weights may not be, or it overflows fp16")
        return samples
