"""Each of llama.cpp's tensor types alone, in blocks of a large model's shape that no cache can hold."""

from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from gpubook.chapters.quantization.generated_gguf import write_generated
from gpubook.chapters.quantization.predictor.shapes import KNOWN
from gpubook.chapters.quantization.predictor.work import type_bits
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Array, Samples, series
from gpubook.measure.devices import native_dtype
from gpubook.measure.limits import bandwidth_probe, matmul_probe
from gpubook.measure.peers import CPU
from gpubook.measure.timer import time_interleaved
from gpubook.quantized.llama_cpp import llama_cpp
from gpubook.quantized.programs import is_installed

FEWER_BYTES, CHOOSING_ROUNDS, GPU_PROMPT = 0.8, 2, 512
BLOCKS = replace(KNOWN["Llama-3-8B"], vocabulary=256, tied=True)


def worst_inversion(seconds: dict[str, Array]) -> tuple[str, str] | None:
    """Of the pairs in which the first has a fifth fewer bytes, the one in which it is slowest beside the second."""
    pairs = [(a, b) for a, b in permutations(seconds, 2) if type_bits(a) <= FEWER_BYTES * type_bits(b)]
    return max(pairs, key=lambda pair: np.median(seconds[pair[0]] / seconds[pair[1]]), default=None)


def tensor_types(settings: Settings, device: torch.device, work: Path) -> Samples:
    if not is_installed():
        return {}
    shape, kinds = replace(BLOCKS, layers=settings.generated_blocks), settings.tensor_types
    weights = shape.block_weights + shape.head_weights
    # A GPU multiplies so fast that a shorter prompt would still wait for memory.
    prompt = settings.prompt_tokens if device.type == "cpu" else max(settings.prompt_tokens, GPU_PROMPT)
    with llama_cpp(device) as tools:
        for kind in tqdm(kinds, "writing"):
            write_generated(tools.file(kind), shape, kind)
        # Among so many pairs one would look inverted by luck, so it is chosen in rounds that do not count.
        pair = worst_inversion(
            tools.rates(kinds, 0, settings.new_tokens, min(CHOOSING_ROUNDS, settings.repeats - 1) or 1).decode
        )
        rates = tools.rates(kinds, prompt, settings.new_tokens, settings.repeats)
    used = device if rates.on_gpu else CPU
    bandwidth = bandwidth_probe(used).best_rate(used)
    shares = {kind: 100 * weights * type_bits(kind) / 8 / rates.decode[kind] / bandwidth for kind in kinds}
    samples = {
        "weights": series(weights, "weights"),
        "on_gpu": series(rates.on_gpu, ""),
        "bandwidth": series(bandwidth, "bytes/s"),
        "matmul_rate": series(matmul_probe(used, native_dtype(used)).best_rate(used), "FLOP/s"),
        "f16_prompt": series(prompt * rates.prefill["F16"], "s", "round"),
    }
    for kind in kinds:
        samples[f"{kind.lower()}_prefill"] = series(rates.prefill[kind], "s", "round")
        samples[f"{kind.lower()}_decode"] = series(rates.decode[kind], "s", "round")
        samples[f"{kind.lower()}_share"] = series(shares[kind], "%", "round")
    if pair:
        block = torch.ones(int(weights * type_bits(pair[1]) / 32), device=used)
        parts = {"smaller": block[: int(weights * type_bits(pair[0]) / 32)].clone(), "larger": block}
        reads = time_interleaved({name: part.sum for name, part in parts.items()}, used, settings.repeats)
        samples["pair"] = series([kinds.index(kind) for kind in pair], "", "smaller_and_larger")
        for name, kind in zip(parts, pair, strict=True):
            samples |= {
                name: series(rates.decode[kind], "s", "round"),
                f"{name}_read": series(reads[name], "s", "round"),
            }
    return samples
