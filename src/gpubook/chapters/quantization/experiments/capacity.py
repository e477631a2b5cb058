"""Tokens a second for each dollar, once a model outgrows a card. It is arithmetic on assumed prices."""

from pathlib import Path

import torch

from gpubook.chapters.quantization.predictor.devices import find_device
from gpubook.chapters.quantization.predictor.prediction import needed_bytes
from gpubook.chapters.quantization.predictor.shapes import KNOWN
from gpubook.chapters.quantization.predictor.work import work_of
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series

RIGS = ("M2 Ultra", "RTX A6000", "2x RTX A6000", "4x RTX A6000")
MODELS = (("Llama-3-8B", "Q4_K_M"), ("Llama-3-70B", "Q4_K_M"), ("Llama-3-70B", "F16"), ("Llama-3-405B", "Q2_K"))
HOST_GB_PER_S = {"desktop": 89.6, "workstation": 204.8}  # Two channels of DDR5-5600, and eight of DDR4-3200.
MAC_SHARE, CONTEXT = 0.5, 512


def rate_for_1000_dollars(model: str, format: str, rig: str, host_gb_per_s: float) -> float:
    """Kind to the cards: they and their free host read at peak bandwidth, and the Mac at half of its own."""
    device, work = find_device(rig), work_of(KNOWN[model], format)
    spilled = max(needed_bytes(work, CONTEXT, device) - device.usable_bytes, 0)
    if device.vendor == "Apple" and spilled:
        return 0.0
    gb_per_s = device.gb_per_s * (MAC_SHARE if device.vendor == "Apple" else 1)
    seconds = ((work.bytes_read(CONTEXT) - spilled) / gb_per_s + spilled / host_gb_per_s) / 1e9
    return 1000 / seconds / (device.count * device.usd)


def capacity(settings: Settings, device: torch.device, work: Path) -> Samples:
    values = {
        host: [[rate_for_1000_dollars(*model, rig, speed) for rig in RIGS] for model in MODELS]
        for host, speed in HOST_GB_PER_S.items()
    }
    mac, *cards = [row for row in values["desktop"] if row[0]][-1]
    return {host: series(table, "tokens/s per $1,000", "model", "rig") for host, table in values.items()} | {
        "lead": series([mac / card for card in cards[:2]], "x", "rig")
    }
