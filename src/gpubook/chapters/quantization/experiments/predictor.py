"""Predict published results for each chip from a fit that has seen none of that chip's."""

from pathlib import Path

import numpy as np
import torch

from gpubook.chapters.quantization.predictor.published import BUILT_IN, read_rows
from gpubook.chapters.quantization.predictor.shapes import KNOWN
from gpubook.chapters.quantization.predictor.speeds import fitted
from gpubook.chapters.quantization.predictor.work import work_of
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.files import checksum
from gpubook.runs.provenance import note_input


def predictor(settings: Settings, device: torch.device, work: Path) -> Samples:
    known, rows = read_rows(), read_rows(Path(settings.public_rows or BUILT_IN))
    for table in (BUILT_IN, BUILT_IN.with_name("devices.csv")):
        note_input(table.name, f"sha256:{checksum(table)}")
    decode, prefill, by_bytes = [], [], []
    for row in rows:
        # A chip's variants and its rigs of several cards all go out with it.
        others = [other for other in known if other.device.name != row.device.name]
        speeds, load = fitted(row.device, others), work_of(KNOWN[row.model], row.format)
        decode.append(1 / speeds.decode_seconds(load, row.generated // 2) / row.decode_rate)
        prefill.append(1 / speeds.prefill_seconds(load, row.prompt) / row.prefill_rate)
        by_bytes.append(1e9 * row.device.gb_per_s / load.file_bytes / row.decode_rate)
    errors = {
        name: 100 * (np.array(ratios) - 1)
        for name, ratios in (("decode", decode), ("prefill", prefill), ("bytes", by_bytes))
    }
    chips = np.array([row.device.name for row in rows])
    by_chip = [np.median(np.abs(errors["decode"][chips == chip])) for chip in dict.fromkeys(chips)]
    return {f"{name}_error": series(values, "%", "row") for name, values in errors.items()} | {
        "row_error": series(np.abs(errors["decode"]), "%", "row"),
        "chip_error": series(by_chip, "%", "chip"),
        "is_apple": series([row.device.vendor == "Apple" for row in rows], "", "row"),
        "fitted_rows": series(len(known), ""),
    }
