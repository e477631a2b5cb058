"""Train the adapter on the 4-bit base."""

from pathlib import Path

import torch

from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.two_phases import two_phases
from gpubook.claims.samples import Samples


def finetune(settings: Settings, device: torch.device, work: Path) -> Samples:
    return two_phases(settings, device, work, four_bit=True)
