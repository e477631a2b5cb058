"""How long a device takes over each part of a token: fitted to others' results, or calibrated by one local run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from gpubook.chapters.quantization.predictor.devices import Device
from gpubook.chapters.quantization.predictor.published import Row
from gpubook.chapters.quantization.predictor.shapes import KNOWN
from gpubook.chapters.quantization.predictor.work import Work, type_bits, work_of
from gpubook.errors import BadInput

FAMILIES = ("plain", "k")


@dataclass(frozen=True)
class Speeds:
    """Seconds for a byte, a layer, a weight to unpack and a FLOP of prefill. The last two depend on the tensor type."""

    byte: float
    layer: float
    unpacking: Callable[[str], float]
    flop: Callable[[str], float]

    def decode_seconds(self, work: Work, context: int) -> float:
        unpacking = sum(part.weights * self.unpacking(part.kind) for part in (work.blocks, work.head))
        return work.bytes_read(context) * self.byte + unpacking + work.shape.layers * self.layer

    def prefill_seconds(self, work: Work, context: int) -> float:
        return work.prefill_flops(context) * self.flop(work.blocks.kind)


def family(kind: str) -> str:
    """Plain types have one scale to 32 weights. The rest also have scales of scales, or a code book."""
    return "float" if kind == "F16" else "k" if "_K" in kind or kind.startswith("IQ") else "plain"


def fitted(device: Device, rows: Sequence[Row]) -> Speeds:
    """Four constants for all of a vendor's devices, scaled by this one's bandwidth and arithmetic."""
    if not (rows := [row for row in rows if row.device.vendor == device.vendor]):
        raise BadInput(f"there are no published results for {device.vendor} to fit to; calibrate the device instead")
    terms, slowdowns = [], dict[str, list[float]]()
    for row in rows:
        work, peaks = work_of(KNOWN[row.model], row.format), row.device
        unpacked = [sum(p.weights for p in (work.blocks, work.head) if family(p.kind) == name) for name in FAMILIES]
        reading = work.bytes_read(row.generated // 2) / (1e9 * peaks.gb_per_s)
        # As shares of the measured time, so that a slow device counts no more than a fast one.
        shares = [reading, work.shape.layers, *(weights / (1e12 * peaks.fp32_tflops) for weights in unpacked)]
        terms.append(np.array(shares) * row.decode_rate)
        at_peak = 1e12 * peaks.matmul_tflops / work.prefill_flops(row.prompt)
        slowdowns.setdefault(family(work.blocks.kind), []).append(at_peak / row.prefill_rate)
    byte, layer, plain, k = nnls(np.array(terms), np.ones(len(rows)))[0]
    # With no rows of the plain types, they are taken to cost what the K types do.
    unpacking = {"float": 0.0, "plain": plain if "plain" in slowdowns else k, "k": k}
    return Speeds(
        byte / (1e9 * device.gb_per_s),
        layer,
        lambda kind: unpacking[family(kind)] / (1e12 * device.fp32_tflops),
        lambda kind: float(np.median(slowdowns.get(family(kind), slowdowns["k"]))) / (1e12 * device.matmul_tflops),
    )


def calibrated(decode: Mapping[str, float], prefill: Mapping[str, float]) -> Speeds:
    """From the seconds that one weight of each tensor type took. The type that read fastest gives the bandwidth.

    One shape cannot tell a layer's overhead from unpacking, so this flatters narrow models, most of all on a GPU.
    """
    byte = min(seconds / (type_bits(kind) / 8) for kind, seconds in decode.items())
    unpacking = {kind: seconds - byte * type_bits(kind) / 8 for kind, seconds in decode.items()}

    def nearest(kind: str) -> str:
        def distance(other: str) -> tuple[bool, bool, float]:
            return family(other) != family(kind), other[0] != kind[0], abs(type_bits(other) - type_bits(kind))

        return min(decode, key=distance)

    return Speeds(byte, 0.0, lambda kind: unpacking[nearest(kind)], lambda kind: prefill[nearest(kind)] / 2)
