"""Quantization: which format is fast and faithful on which device.

The names in `__all__` are public. They load on first use, so that reading the chapter's settings needs no torch.
"""

from typing import TYPE_CHECKING

from gpubook.chapters import lazy_exports

if TYPE_CHECKING:
    from gpubook.chapters.quantization.mxfp8 import mxfp8_round
    from gpubook.chapters.quantization.predictor.prediction import predict

__all__ = ["mxfp8_round", "predict"]
__getattr__, __dir__ = lazy_exports(__name__, mxfp8_round="mxfp8", predict="predictor.prediction")
