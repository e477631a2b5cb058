"""Add each request's own LoRA update to a shared product: a reference, a portable path, and a C kernel.

`a` is (adapter, rank, inputs) and `b` is (adapter, rank, outputs), with alpha / r folded in. `x` is
(request, token, inputs), and `owners` names each request's adapter.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from gpubook.kernels.c_library import compiler, load_library

AddUpdates = Callable[[Tensor, Tensor, Tensor], Tensor]


def add_by_loop(a: Tensor, b: Tensor, y: Tensor, x: Tensor, owners: Tensor) -> Tensor:
    for adapter in owners.unique():
        rows = owners == adapter
        y[rows] += x[rows] @ a[adapter].T @ b[adapter]
    return y


def add_by_gather(a: Tensor, b: Tensor, y: Tensor, x: Tensor, owners: Tensor) -> Tensor:
    """Two launches for the whole batch, at the price of copying the weights for every request."""
    return y.baddbmm_(x @ a.index_select(0, owners).mT, b.index_select(0, owners))


class _Layer(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in "ab"] + [(name, ctypes.c_int64) for name in ("r", "i", "o")]


class Kernel:
    """sgmv.c for one layer's adapters. It reads their weights where they lie, in one call for the batch."""

    def __init__(self, a: Tensor, b: Tensor) -> None:
        defines = {torch.bfloat16: ["BFLOAT16"], torch.float32: []}[a.dtype]
        self.call = load_library(Path(__file__).with_suffix(".c"), *defines).sgmv
        self.call.argtypes, self.call.restype = [*[ctypes.c_void_p] * 4, ctypes.c_int64], None
        self.a, self.b = a.contiguous(), b.contiguous()
        self.layer = _Layer(self.a.data_ptr(), self.b.data_ptr(), *a.shape[1:], b.shape[2])
        self.address = ctypes.addressof(self.layer)

    def __call__(self, y: Tensor, x: Tensor, owners: Tensor) -> Tensor:
        requests, tokens, _ = x.shape
        if tokens > 1:  # A prompt has enough tokens for real matrix products.
            return add_by_gather(self.a, self.b, y, x, owners)
        x, y = x.contiguous(), y.contiguous()
        self.call(self.address, y.data_ptr(), x.data_ptr(), owners.data_ptr(), requests)
        return y


def has_kernel(device: torch.device) -> bool:
    return device.type == "cpu" and compiler() is not None


def operator(method: str, a: Tensor, b: Tensor) -> AddUpdates:
    return Kernel(a, b) if method == "sgmv" else partial({"loop": add_by_loop, "gather": add_by_gather}[method], a, b)
