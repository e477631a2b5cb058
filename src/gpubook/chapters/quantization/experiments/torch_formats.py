"""The same model through bitsandbytes and through torch's own int8 and int4 kernels."""

import gc
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from gpubook.chapters.quantization.formats import IN_TORCH
from gpubook.chapters.quantization.quality import Logits, Reference, logits_of, text_windows
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.measure.timer import time_interleaved
from gpubook.models.decoding import decode, prefill, weight_bytes
from gpubook.models.pretrained import load_for_inference, load_model
from gpubook.quantized.grids import round_to_nearest
from gpubook.quantized.packed_layers import TorchInt4, TorchInt8, pack_layers, why_no_torch_kernels
from gpubook.quantized.whole_model import projections, round_layers

GROUP = 64


def in_format(name: str, model: str, device: torch.device) -> Any:
    if name.startswith("bnb"):
        return load_for_inference(model, device, bits=8 if name == "bnb-int8" else 4)
    loaded = load_model(model, device, four_bit=False)
    if name == "torch-int8":
        return pack_layers(
            loaded, round_layers(projections(loaded), partial(round_to_nearest, bits=8, symmetric=True)), TorchInt8
        )
    return pack_layers(
        loaded, round_layers(projections(loaded), partial(round_to_nearest, bits=4, group=GROUP)), TorchInt4
    )


def torch_formats(settings: Settings, device: torch.device, work: Path) -> Samples:
    usable = [name for name in IN_TORCH if name.startswith("bnb") or not why_no_torch_kernels(device)]
    if not (names := [name for name in settings.formats if name in usable]):
        return {}
    _, windows = text_windows(settings.model, settings.corpus, settings.windows, settings.window_tokens)
    models = {"given": load_model(settings.model, device, four_bit=False)}
    reference, weights = Reference(_wide_logits(models["given"]), windows), models["given"].num_parameters()
    samples = reference.compare("given")
    prompt = windows.flatten()[: settings.prompt_tokens]
    with warnings.catch_warnings(action="ignore"):  # bitsandbytes says at every layer that int8 computes in fp16.
        for name in tqdm(names, "formats"):
            models[name] = in_format(name, settings.model, device)
            samples |= reference.compare(name, _wide_logits(models[name]))
            gc.collect()
        calls: dict[str, Callable[[], object]] = {}
        for name, model in models.items():
            calls[f"{name}_prefill"] = partial(prefill, model, prompt)
            calls[f"{name}_decode"] = partial(decode, model, prompt, settings.new_tokens)
            samples[f"{name}_bits"] = series(8 * weight_bytes(model) / weights, "bits")
            samples[f"{name}_memory"] = series(weight_bytes(model), "bytes")
        for name, seconds in time_interleaved(calls, device, settings.repeats).items():
            samples[name] = series(
                seconds / (len(prompt) if name.endswith("prefill") else settings.new_tokens), "s", "round"
            )
    return samples


def _wide_logits(model: Any) -> Logits:
    """With the head in fp32. GPT-2's logits lie near -100, where bf16 steps by a half."""

    def again(head: Any, inputs: tuple[torch.Tensor, ...], _: torch.Tensor) -> torch.Tensor:
        bias = None if head.bias is None else head.bias.float()
        return torch.nn.functional.linear(inputs[0].float(), head.weight.float(), bias)

    def logits(window: torch.Tensor) -> torch.Tensor:
        with model.get_output_embeddings().register_forward_hook(again):
            return logits_of(model)(window)

    return logits
