"""The names of the formats that a reader can ask for, by runtime."""

from gpubook.errors import unknown
from gpubook.quantized.presets import PRESETS

IN_TORCH = ("bnb-int8", "bnb-nf4", "torch-int8", "torch-int4")
MLX_BITS, MLX_GROUP = {f"mlx-{bits}": bits for bits in (8, 6, 5, 4, 3, 2)}, 64
ALIASES = {"q3_k": "Q3_K_M", "q4_k": "Q4_K_M", "q5_k": "Q5_K_M", "fp16": "F16"}


def canonical(name: str) -> str:
    names = {each.lower(): each for each in (*PRESETS, *IN_TORCH, *MLX_BITS)}
    if (found := (names | ALIASES).get(name.strip().lower())) is None:
        raise unknown("format", name, names.values())
    return found
