"""On a simulated clock, so that no test depends on the machine. `gpubook doctor --measure` tries the real one."""

import random

import pytest
import torch

from gpubook.measure.timer import speedup, time_interleaved

CPU = torch.device("cpu")


class NoisyMachine:
    """It jitters, stalls now and then, and slows down as it runs."""

    def __init__(self, seed):
        self.now, self.calls, self.rng = 0.0, 0, random.Random(seed)

    def work(self, size):
        self.calls += 1
        stall = 3 if self.rng.random() < 0.03 else 1
        self.now += size * self.rng.lognormvariate(0, 0.05) * stall * (1 + 0.01 * self.calls)


def trial(seed, gap):
    machine = NoisyMachine(seed)
    arms = {"a": lambda: machine.work(1), "b": lambda: machine.work(gap)}
    seconds = time_interleaved(arms, CPU, 20, clock=lambda: machine.now)
    return speedup(seconds["a"], over=seconds["b"])


def test_identical_functions_differ_in_at_most_one_trial_of_twenty():
    assert sum(not (found := trial(seed, 1)).low <= 1 <= found.high for seed in range(1000)) <= 50


def test_a_planted_gap_of_a_fifth_is_found():
    assert sum(trial(seed, 1.2).low > 1 for seed in range(200)) >= 198


def test_a_wrong_output_stops_the_timing():
    calls = []

    def check(outputs):
        assert outputs["fast"] == outputs["reference"]

    with pytest.raises(AssertionError):
        time_interleaved({"fast": lambda: calls.append(1), "reference": lambda: 2}, CPU, 5, check=check)
    assert calls == [1]
