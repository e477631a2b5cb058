"""Factored products of three kinds of matrix, with the error beside every time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from gpubook.chapters.quantization.factored import factored_product, factorize, through_fp8, through_fp16
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.measure.devices import native_dtype
from gpubook.measure.peers import CPU
from gpubook.measure.timer import time_interleaved
from gpubook.models.linears import blocks, linear_layers, matrix
from gpubook.models.pretrained import load_model

STORAGE = {"fp8": through_fp8, "fp16": through_fp16}
ACCEPTABLE_ERROR, WORTHWHILE_GAIN, PLANTED_FALL = 5.0, 2.0, 0.75


def low_rank(settings: Settings, device: torch.device, work: Path) -> Samples:
    device = CPU if device.type == "mps" else device  # MPS has neither FP8 nor an SVD.
    torch.manual_seed(settings.seed)
    side, ranks, least = settings.matrix_side, settings.ranks, {}
    samples: Samples = {}
    families = {
        "gaussian": lambda: (torch.randn(side, side, device=device), torch.randn(side, side, device=device)),
        "planted": lambda: _planted(side, device),
        "real": lambda: _feed_forward(settings.model, device),
    }
    for name, make in tqdm(families.items(), "matrices"):
        a, b = make()
        exact = a @ b
        errors = {
            stored: [_error(_from_scratch(a, b, rank, keep), exact) for rank in ranks]
            for stored, keep in STORAGE.items()
        }
        if name != "planted":  # It takes as long as the Gaussian pair, whose shape it has.
            seconds = time_interleaved(_arms(a, b, ranks, device), device, settings.repeats)
        samples |= {f"{name}_{stored}": series(values, "%", "rank") for stored, values in errors.items()}
        samples[f"{name}_dense_fp8"] = series(_error(through_fp8(a) @ through_fp8(b), exact), "%")
        samples |= {f"{name}_{arm}": series(seconds[arm], "s", "round") for arm in ("dense", "native")}
        for arm in ("whole", "product"):
            samples[f"{name}_{arm}"] = series([seconds[f"{arm}_{rank}"] for rank in ranks], "s", "rank", "round")
        fast = np.array([np.median(seconds["dense"] / seconds[f"whole_{rank}"]) >= WORTHWHILE_GAIN for rank in ranks])
        # A matrix of zeros is always fast enough, and errs by 100%.
        least[name] = np.array(list(errors.values()))[:, fast].min(initial=100)
    return samples | {
        "least_error": series(min(least["gaussian"], least["real"]), "%"),
        "planted_least_error": series(least["planted"], "%"),
        "real_size": series(_least_size(a, b), "x"),
    }


def _from_scratch(a: Tensor, b: Tensor, rank: int, keep: Callable[[Tensor], Tensor]) -> Tensor:
    return factored_product(factorize(a, rank, keep), factorize(b, rank, keep))


def _arms(a: Tensor, b: Tensor, ranks: list[int], device: torch.device) -> dict[str, Callable[[], Tensor]]:
    narrow = (part.to(native_dtype(device)) for part in (a, b))
    arms: dict[str, Callable[[], Tensor]] = {"dense": partial(torch.mm, a, b), "native": partial(torch.mm, *narrow)}
    for rank in ranks:
        arms[f"whole_{rank}"] = partial(_from_scratch, a, b, rank, through_fp8)
        arms[f"product_{rank}"] = partial(factored_product, *(factorize(part, rank, through_fp8) for part in (a, b)))
    return arms


def _error(found: Tensor, exact: Tensor) -> float:
    return 100 * float((found - exact).norm() / exact.norm())


def _planted(side: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Each singular value is three quarters of the one before."""
    u, v = (torch.linalg.qr(torch.randn(side, 128, device=device)).Q for _ in range(2))
    a = u * PLANTED_FALL ** torch.arange(128, device=device) @ v.T
    return a, a.T.contiguous()


def _feed_forward(name: str, device: torch.device) -> tuple[Tensor, Tensor]:
    """The two largest matrices of the middle block, turned so that their product is large."""
    stack = list(blocks(load_model(name, CPU, four_bit=False)).values())
    *_, a, b = sorted((matrix(layer) for layer in linear_layers(stack[len(stack) // 2]).values()), key=torch.numel)
    a, b = (w if len(w) > w.shape[1] else w.T for w in (a, b))
    return a.to(device, torch.float32).contiguous(), b.T.to(device, torch.float32).contiguous()


def _least_size(a: Tensor, b: Tensor) -> float:
    """The smallest factors that keep the error acceptable, over the matrices in plain FP8. By exact SVDs."""
    exact, full, sizes = a @ b, [torch.linalg.svd(part, full_matrices=False) for part in (a, b)], []
    for width, keep in enumerate(STORAGE.values(), 1):
        for rank in np.linspace(0, min(a.shape), 17).astype(int)[1:]:
            first, second = ((keep(u[:, :rank]), s[:rank], keep(v[:rank].T)) for u, s, v in full)
            if _error(factored_product(first, second), exact) <= ACCEPTABLE_ERROR:
                sizes.append(width * rank * (sum(a.shape) + sum(b.shape)) / (a.numel() + b.numel()))
                break
    return min(sizes)
