"""This machine as a device of the predictor's, from one run of the tensor_types experiment."""

import numpy as np

from gpubook.chapters.quantization.predictor.speeds import Speeds, calibrated
from gpubook.runs.records import Result


def local_speeds(timed: Result) -> Speeds:
    kinds = [name.removesuffix("_decode").upper() for name in timed.samples if name.endswith("_decode")]
    decode, prefill = (
        {kind: float(np.median(timed[f"{kind.lower()}_{phase}"]) / timed["weights"]) for kind in kinds}
        for phase in ("decode", "prefill")
    )
    return calibrated(decode, prefill)
