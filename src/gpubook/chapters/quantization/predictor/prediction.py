"""The predictor's answer for one model, format, context and device."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from gpubook.chapters.quantization.formats import MLX_BITS, canonical
from gpubook.chapters.quantization.predictor.devices import GIB, Device, find_device
from gpubook.chapters.quantization.predictor.published import read_rows
from gpubook.chapters.quantization.predictor.shapes import shape_of
from gpubook.chapters.quantization.predictor.speeds import Speeds, family, fitted
from gpubook.chapters.quantization.predictor.work import Work, work_of
from gpubook.errors import BadInput

# Assumptions: CUDA's own memory on each card, llama.cpp's batch, and how long a device is used without a pause.
CUDA_BYTES, BATCH, LIFE_SECONDS = GIB / 2, 512, 3 * 365 * 86400
CHECKED_CONTEXT = 512


@dataclass(frozen=True)
class Prediction:
    """Rates are in tokens a second for one request, and None if it does not fit. The cost is the hardware's alone."""

    fits: bool
    needed_gib: float
    usable_gib: float
    decode_rate: float | None
    prefill_rate: float | None
    usd_per_million_tokens: float | None
    notes: tuple[str, ...]


def predict(model: Any, format: str, context: int, device: str) -> Prediction:
    """For `model` in `format`, with `context` tokens in its cache, on a device such as "M2 Pro 16GB" or "2x RTX 3090".

    `model` is a hub id, a folder, a config, a GGUF file, or Llama-3-8B, -70B or -405B. `format` is one of llama.cpp's
    presets, such as Q4_K_M, or mlx-2 to mlx-8.
    """
    chosen = find_device(device)
    return predict_with(model, format, context, chosen, _published_speeds(chosen))


def predict_with(model: Any, format: str, context: int, device: Device, speeds: Speeds) -> Prediction:
    if isinstance(context, bool) or not isinstance(context, int) or context < 1:
        raise BadInput(f"context must be a whole number of tokens, at least 1, and is {context!r}")
    work = work_of(shape_of(model), format)
    needed = needed_bytes(work, context, device)
    sizes, notes = (needed / GIB, device.usable_bytes / GIB), _notes(canonical(format), work, context, device)
    if needed > device.usable_bytes:
        return Prediction(False, *sizes, None, None, None, notes)
    seconds = float(speeds.decode_seconds(work, context))
    cost = 1e6 * seconds * device.count * device.usd / LIFE_SECONDS
    return Prediction(True, *sizes, 1 / seconds, 1 / speeds.prefill_seconds(work, context), cost or None, notes)


def needed_bytes(work: Work, context: int, device: Device) -> float:
    """The weights, the cache and a batch's logits. A card also holds CUDA, and leaves the embedding on the host."""
    logits = 4 * min(BATCH, context) * work.shape.vocabulary
    on_a_card = device.count * CUDA_BYTES - work.embedding.bytes if device.vendor == "NVIDIA" else 0
    return work.file_bytes + work.shape.cache_bytes(context) + logits + on_a_card


@cache
def _published_speeds(device: Device) -> Speeds:
    return fitted(device, read_rows())


def _notes(format: str, work: Work, context: int, device: Device) -> tuple[str, ...]:
    checked = {
        family(work_of(work.shape, row.format).blocks.kind) for row in read_rows() if row.device.vendor == device.vendor
    }
    notes = {
        "MLX predictions are unvalidated: they borrow llama.cpp's speeds.": format in MLX_BITS,
        "On NVIDIA, the prefill rate can be out by a factor of two or more.": device.vendor == "NVIDIA",
        "No published result for this vendor is in a format like this, and it may well be slower.": bool(checked)
        and format not in MLX_BITS
        and (family(work.blocks.kind) not in checked or work.blocks.bits < 4.5 or format.startswith("IQ")),
        f"Rates were checked up to {CHECKED_CONTEXT} tokens of context. Beyond, only the cache's bytes and attention's "
        "FLOPs are added, which is optimistic.": context > CHECKED_CONTEXT,
    }
    return tuple(note for note, applies in notes.items() if applies)
