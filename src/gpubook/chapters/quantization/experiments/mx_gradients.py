"""How far each MXFP8 recipe moves a pretrained model's weight gradients from those of fp32."""

from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from gpubook.chapters.quantization.mx_linear import RECIPES, Recipe, use_recipe
from gpubook.chapters.quantization.quality import text_windows
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.models.linears import block_layers
from gpubook.models.pretrained import load_model

ARMS = ("up", "floor", "spared", "e5m2")
MOST_BATCHES, LONGEST_WINDOW = 8, 128
EXACT = Recipe(torch.clone, torch.clone)


def mx_gradients(settings: Settings, device: torch.device, work: Path) -> Samples:
    sizes = min(settings.windows, MOST_BATCHES), min(settings.window_tokens, LONGEST_WINDOW)
    windows = text_windows(settings.model, settings.corpus, *sizes)[1].to(device)
    model = load_model(settings.model, device, four_bit=False, dtype=torch.float32)
    weights = [layer.get_parameter("weight").requires_grad_() for layer in block_layers(model).values()]

    def gradients(recipe: Recipe, window: Tensor) -> list[Tensor]:
        use_recipe(model, recipe)
        loss = cross_entropy(model(window[None], use_cache=False).logits[0, :-1], window[1:])
        return [gradient.cpu() for gradient in torch.autograd.grad(loss, weights)]

    found = defaultdict(list)
    for window in tqdm(windows, "batches"):
        exact = gradients(EXACT, window)
        size = sum(float(gradient.square().sum()) for gradient in exact)
        for arm in ARMS:
            pairs = list(zip(gradients(RECIPES[arm], window), exact, strict=True))
            found[arm].append(100 * (sum(float((ours - true).square().sum()) for ours, true in pairs) / size) ** 0.5)
            found[f"{arm}_along"].append(100 * sum(float((ours * true).sum()) for ours, true in pairs) / size)
    return {name: series(values, "%", "batch") for name, values in found.items()}
