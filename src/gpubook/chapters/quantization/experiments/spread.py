"""Does the spread of a matrix's rows predict what GLM's INT4 does to it? One kind of projection at a time."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.stats import spearmanr
from torch import Tensor, nn
from tqdm import tqdm

from gpubook.chapters.quantization.quality import Reference, logits_of, text_windows
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.models.linears import matrix
from gpubook.models.pretrained import load_model
from gpubook.quantized.grids import round_to_nearest
from gpubook.quantized.whole_model import projections, round_layers

MOST_WINDOWS, LONGEST_WINDOW = 8, 128


def peak_over_rms(w: Tensor) -> Tensor:
    """For each row. Its grid's step is the peak over 7, so rounding errs by about this over 7 sqrt(12) of the RMS."""
    return w.abs().amax(1).float() / w.float().square().mean(1).sqrt().clamp(min=1e-30)


def spread(settings: Settings, device: torch.device, work: Path) -> Samples:
    found: dict[str, list[Any]] = defaultdict(list)
    sizes = min(settings.windows, MOST_WINDOWS), min(settings.window_tokens, LONGEST_WINDOW)
    for index, name in enumerate(tqdm(settings.width_models, "models")):
        model = load_model(name, device, four_bit=False, dtype=torch.float32)
        reference = Reference(logits_of(model), text_windows(name, settings.corpus, *sizes)[1])
        kinds: dict[str, dict[str, nn.Module]] = defaultdict(dict)
        for place, layer in projections(model).items():
            kinds[re.sub(r"\.\d+\.", ".", place)][place] = layer
        for layers in kinds.values():
            originals = [matrix(layer).clone() for layer in layers.values()]
            round_layers(layers, partial(round_to_nearest, bits=4, symmetric=True))
            found["kl"].append(reference.compare("int4", logits_of(model))["int4_kl"].array)
            for layer, w in zip(layers.values(), originals, strict=True):
                matrix(layer).copy_(w)
            found["spread"].append(torch.cat(list(map(peak_over_rms, originals))).mean().item())
            found["weights"].append(sum(w.numel() for w in originals))
            found["model_weights"].append(model.num_parameters())
            found["model"].append(index)
    windows = min(map(len, found["kl"]))
    kl = np.array([row[:windows] for row in found.pop("kl")])
    harm = kl.T / found["weights"]
    return {name: series(values, "", "group") for name, values in found.items()} | {
        "kl": series(kl, "nats", "group", "window"),
        "by_spread": series([spearmanr(found["spread"], row).statistic for row in harm], "", "window"),
        "by_smallness": series([-spearmanr(found["model_weights"], row).statistic for row in harm], "", "window"),
    }
