import signal

import pytest
import torch

from gpubook.errors import RunFailed
from gpubook.measure.memory import peak_memory

CPU = torch.device("cpu")


def test_the_peak_is_the_childs_own_and_counts_what_was_freed():
    ballast = torch.ones(200_000_000)
    small, large = (peak_memory(torch.ones, size, device=CPU) for size in (1, 100_000_000))
    assert large - small == pytest.approx(400e6, rel=0.05)
    assert small < ballast.nbytes


def test_running_out_of_memory_is_a_result_and_a_bug_is_not():
    assert peak_memory(torch.empty, 2**60, device=CPU) is None
    assert peak_memory(signal.raise_signal, signal.SIGKILL, device=CPU) is None
    with pytest.raises(RunFailed, match="ValueError"):
        peak_memory(int, "seven", device=CPU)
