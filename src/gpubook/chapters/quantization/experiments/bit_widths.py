"""Our kernel at every width: against the same codes padded, against a trip through memory, and against torch."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gpubook.chapters.quantization.lowbit import LowBitMatrix
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.kernels.native import has_kernels
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.peers import CPU, SIXTEEN_BITS, Product, dense_products, fastest_form, require_agreement
from gpubook.measure.timer import time_interleaved
from gpubook.quantized.grids import round_to_nearest
from gpubook.quantized.packed_layers import TorchInt4, UnpackingInt4

INPUTS, GROUP, CACHED_ROWS, CACHED_CALLS, ROUNDS_A_REPEAT = 4096, 128, 128, 50, 5
PADDED_TO = {3: 4, 5: 8, 6: 8, 7: 8}


def bit_widths(settings: Settings, device: torch.device, work: Path) -> Samples:
    """The kernel is for CPUs, so it runs there whatever the device."""
    if not has_kernels(CPU):
        return {}
    generator, probe = torch.Generator().manual_seed(settings.seed), bandwidth_probe(CPU)
    w, x = (torch.randn(count, INPUTS, generator=generator) for count in (settings.kernel_rows, 1))
    arms: dict[str, Product] = {}
    expected, sizes, cached = dict[str, Tensor](), dict[str, int](), {}
    for bits in range(1, 9):
        rounded = round_to_nearest(w, bits, GROUP)
        layers = {f"bits_{bits}": (kernel := LowBitMatrix(rounded))}
        if bits in PADDED_TO:
            layers[f"padded_{bits}"] = LowBitMatrix(replace(rounded, bits=PADDED_TO[bits]))
        if bits in (4, 6):
            layers[f"staged_{bits}"] = LowBitMatrix(rounded, staged=True)
        sizes |= {name: layer.packed.nbytes for name, layer in layers.items()}
        arms |= {name: partial(layer, x) for name, layer in layers.items()}
        if bits == 4:
            arms |= {
                "torch_int4": partial(TorchInt4(rounded, None), x),
                "unpacking": partial(UnpackingInt4(rounded, None), x),
            }
        product = x @ rounded.dense().T
        expected |= {name: product for name in arms if name not in expected}
        cached[f"cached_{bits}"] = partial(
            _again_and_again, LowBitMatrix(round_to_nearest(w[:CACHED_ROWS], bits, GROUP)), x
        )
    peers = {
        str(dtype): dense_products(w.to(dtype), x)[form] for dtype, form in fastest_form(w, x, SIXTEEN_BITS).items()
    }
    expected |= dict.fromkeys(peers, x @ w.T)

    def check(outputs: dict[str, Tensor]) -> None:
        for name, output in outputs.items():
            require_agreement({name: output}, expected[name])

    rounds = ROUNDS_A_REPEAT * settings.repeats if settings.repeats > 2 else settings.repeats
    seconds = time_interleaved(arms | peers, CPU, rounds, check=check, prepare=probe.run)
    seconds["dense"] = min((seconds.pop(name) for name in peers), key=lambda times: float(np.median(times)))
    seconds |= {name: times / CACHED_CALLS for name, times in time_interleaved(cached, CPU, rounds).items()}
    won = [
        100 * (1 - seconds[f"bits_{b}"] / seconds[f"padded_{b}"]) / (1 - sizes[f"bits_{b}"] / sizes[f"padded_{b}"])
        for b in PADDED_TO
    ]
    return {name: series(times, "s", "round") for name, times in seconds.items()} | {
        "bytes": series([sizes[f"bits_{bits}"] for bits in range(1, 9)], "bytes", "bits"),
        "won": series(won, "%", "width", "round"),
        "third_won": series(sorted(won, key=lambda shares: float(np.median(shares)))[-3], "%", "round"),
        "bandwidth": series(probe.best_rate(CPU), "bytes/s"),
        "lanes": series({"AVX-512": 16, "AVX2": 8}.get(kernel.instructions, 4), ""),
    }


def _again_and_again(layer: LowBitMatrix, x: Tensor) -> None:
    for _ in range(CACHED_CALLS):
        layer(x)
