"""The same model in MLX. On Linux this tests the Mac's code, and its speed means nothing."""

from collections.abc import Callable
from functools import partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import torch
from tqdm import tqdm

from gpubook.chapters.quantization.formats import MLX_BITS
from gpubook.chapters.quantization.quality import Reference, logits_of, text_windows
from gpubook.chapters.quantization.settings import Settings
from gpubook.chapters.quantization.sources import kind_of
from gpubook.claims.samples import Samples, series
from gpubook.errors import RunFailed
from gpubook.measure.peers import CPU
from gpubook.measure.timer import time_interleaved
from gpubook.models.pretrained import load_model
from gpubook.runs.provenance import note_input

# MLX's CPU back end multiplies at a few GFLOP/s, so without a GPU it gets one window and the shortest timings.
SLOW_TOKENS, SLOW_ROUNDS = 4, 2
SAME_MODEL_KL = 0.1  # On a GPU it computes in 16 bits. A misread model is out by several nats.


def mlx_formats(settings: Settings, device: torch.device, work: Path) -> Samples:
    if find_spec("mlx_lm") is None:
        return {}
    from gpubook.chapters.quantization.mlx_models import MlxModel, has_gpu

    already = kind_of(settings.model) == "mlx"
    if not (names := [name for name in settings.formats if name in MLX_BITS and not already]) and not already:
        return {}
    note_input("mlx", metadata.version("mlx"))
    _, windows = text_windows(settings.model, settings.corpus, settings.windows, settings.window_tokens)
    prompt, tokens, rounds = windows.flatten()[: settings.prompt_tokens], settings.new_tokens, settings.repeats
    if not has_gpu():
        windows, prompt, tokens, rounds = windows[:1], prompt[:SLOW_TOKENS], SLOW_TOKENS, min(rounds, SLOW_ROUNDS)
    models = {"given": MlxModel.load(settings.model)}
    reference = Reference(models["given"].logits, windows)
    samples = reference.compare("given") | {"on_gpu": series(has_gpu(), "")}
    if not already:
        samples |= reference.compare(
            "transformers", logits_of(load_model(settings.model, CPU, four_bit=False, dtype=torch.float32))
        )
        if (gap := samples["transformers_kl"].array.mean()) > SAME_MODEL_KL:
            raise RunFailed(f"MLX reads this model differently from transformers: their KL divergence is {gap:.3f}")
    for name in tqdm(names, "formats"):
        models[name] = models["given"].quantized(MLX_BITS[name])
        samples |= reference.compare(name, models[name].logits)
    calls: dict[str, Callable[[], object]] = {}
    for name, model in models.items():
        calls |= {
            f"{name}_prefill": partial(model.prefill, prompt),
            f"{name}_decode": partial(model.decode, prompt, tokens),
        }
        samples |= {f"{name}_bits": series(model.bits, "bits"), f"{name}_memory": series(model.bytes, "bytes")}
    for name, seconds in time_interleaved(calls, CPU, rounds).items():
        samples[name] = series(seconds / (len(prompt) if name.endswith("prefill") else tokens), "s", "round")
    return samples
