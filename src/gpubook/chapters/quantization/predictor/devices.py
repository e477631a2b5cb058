"""Devices and their makers' figures. devices.csv gives each row's sources, and names the figures that have none."""

import csv
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from gpubook.errors import unknown

GIB = 2**30
# Sizes of memory that were sold only with fewer GPU cores, or with less bandwidth.
SMALLER_GPU = {("M3 Max", "36"): "30", ("M3 Max", "96"): "30", ("M4 Max", "36"): "32"}
SLOWER_MEMORY = {("A100 PCIe", "40"): 1555.0, ("A100 SXM", "40"): 1555.0}
NAME = re.compile(r"(?:([1-9]\d*) ?x ?)?(.+?)(?: ([1-9]\d*)-core gpu)?(?: ([1-9]\d*) ?gb)?")


@dataclass(frozen=True)
class Device:
    """`count` cards share a model by layers, so they add their memory and take turns. The figures are for one."""

    name: str
    vendor: str
    memory_gib: float
    gb_per_s: float
    fp32_tflops: float
    matmul_tflops: float
    usd: float
    gpu_cores: int = 0
    count: int = 1

    @property
    def usable_bytes(self) -> float:
        """Metal's default working set is two thirds of a small Mac's memory, and three quarters of a large one's."""
        share = 1 if self.vendor != "Apple" else 2 / 3 if self.memory_gib <= 32 else 3 / 4
        return share * self.count * self.memory_gib * GIB


@cache
def listed_devices() -> dict[str, Device]:
    """Each chip with its largest GPU and memory."""
    figures = ("memory_gib", "gb_per_s", "fp32_tflops", "matmul_tflops", "usd")
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    sizes: list[dict[str, Any]] = [{key: float(row[key]) for key in figures} for row in rows]
    return {
        row["name"]: Device(row["name"], row["vendor"], gpu_cores=int(row["gpu_cores"]), **size)
        for row, size in zip(rows, sizes, strict=True)
    }


def find_device(text: str) -> Device:
    """From a name such as "M2 Pro", "M1 Max 24-core GPU 32GB" or "2x RTX 3090"."""
    found = NAME.fullmatch(" ".join(text.lower().split()))
    count, chip, cores, memory = found.groups() if found else ("", "", "", "")
    by_name = {name.lower(): device for name, device in listed_devices().items()}
    if (device := by_name.get(chip.removeprefix("apple ").removeprefix("nvidia "))) is None:
        raise unknown("device", text, listed_devices())
    cores = cores or SMALLER_GPU.get((device.name, memory))
    share = int(cores) / device.gpu_cores if cores and device.gpu_cores else 1
    # These two come with fewer memory channels when they have fewer cores.
    narrower = device.name in ("M3 Max", "M4 Max") and share < 1
    return replace(
        device,
        count=int(count or 1),
        memory_gib=float(memory or device.memory_gib),
        gb_per_s=SLOWER_MEMORY.get((device.name, memory), device.gb_per_s * (3 / 4 if narrower else 1)),
        fp32_tflops=share * device.fp32_tflops,
        matmul_tflops=share * device.matmul_tflops,
    )
