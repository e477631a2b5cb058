"""Our NF4 against bitsandbytes' on the model's own matrices, three code books compared, and the bytes counted."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from gpubook.chapters.qlora_advising.adapters import new_adapter
from gpubook.chapters.qlora_advising.nf4 import dequantize, from_codes, nf4_levels, quantize, to_codes
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.models.pretrained import dense_weight, load_model

MATRICES = 14
CODE_BOOKS = {
    "int4": torch.arange(-7, 8) / 7,
    "fp4": torch.tensor([-6, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6]) / 6,  # E2M1
    "nf4": nf4_levels(),
}


def nf4(settings: Settings, device: torch.device, work: Path) -> Samples:
    small = load_model(settings.model, device, four_bit=True)
    dense = load_model(settings.model, torch.device("cpu"), four_bit=False, dtype=small.dtype)
    layers = {name: layer for name, layer in small.named_modules() if hasattr(layer, "quant_state")}
    found = defaultdict(list)
    # Evenly spaced, with a stride that meets every kind of projection.
    for name in list(layers)[:: len(layers) // MATRICES // 7 * 7 + 1][:MATRICES]:
        module = dense.get_submodule(name)
        weight = module.weight.float() if isinstance(module, torch.nn.Linear) else module.weight.float().T
        for book, levels in CODE_BOOKS.items():
            found[f"{book}_error"].append(_error(from_codes(*to_codes(weight, levels, 64), levels, 64), weight))
        ours = quantize(weight)
        found["double_error"].append(_error(dequantize(ours), weight))
        found["library_error"].append(_error(dense_weight(layers[name]), weight))
        found["equal_bytes"].append(100 * (ours.packed == layers[name].weight.flatten().cpu()).float().mean().item())

    sizes = {
        "dense_bytes": _stored_bytes(dense.bfloat16()),
        "nf4_bytes": _stored_bytes(small),
        "other_bits": 8 * small.get_input_embeddings().weight.element_size(),
    }
    with new_adapter(small, settings.rank, settings.alpha, settings.seed) as model:
        sizes["adapter_weights"] = model.get_nb_trainable_parameters()[0]
    return {name: series(values, "%", "matrix") for name, values in found.items()} | {
        name: series(size, name.split("_")[-1]) for name, size in sizes.items()
    }


def _error(decoded: Tensor, weight: Tensor) -> float:
    return 100 * ((decoded.float().cpu().view(weight.shape) - weight).norm() / weight.norm()).item()


def _stored_bytes(model: Any) -> int:
    """Every tensor that the weights need, the scales and code books too, which get_memory_footprint leaves out."""
    tensors = list(model.parameters())
    for weight in model.parameters():
        if (state := getattr(weight, "quant_state", None)) is not None:
            tensors += [state.absmax, state.code, state.offset, state.state2.absmax, state.state2.code]
    return sum(tensor.nbytes for tensor in tensors)
