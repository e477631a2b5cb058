"""Generated weights in Llama-3-8B's very shape and Q4_K_M's mix, to set beside others' results and the calibration."""

from pathlib import Path

import numpy as np
import psutil
import torch

from gpubook.chapters.quantization.generated_gguf import write_generated
from gpubook.chapters.quantization.predictor.calibration import local_speeds
from gpubook.chapters.quantization.predictor.shapes import KNOWN
from gpubook.chapters.quantization.predictor.work import work_of
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.peers import CPU
from gpubook.quantized.llama_cpp import llama_cpp
from gpubook.quantized.programs import is_installed
from gpubook.runs.records import read_record

MODEL, PRESET, MEMORY_BYTES, MOST_ROUNDS = "Llama-3-8B", "Q4_K_M", 11 * 10**9, 6


def q4_k_m(name: str) -> str:
    """The preset widens the head, and the values and the last projection in half of the blocks."""
    wider = name == "output" or (name.endswith(("attn_v", "ffn_down")) and int(name.split(".")[1]) % 2 == 0)
    return "Q6_K" if wider else "Q4_K"


def large_model(settings: Settings, device: torch.device, work: Path, tensor_types: Path) -> Samples:
    if not is_installed() or psutil.virtual_memory().total < MEMORY_BYTES:
        return {}
    rounds = min(settings.repeats, MOST_ROUNDS)
    timed = read_record(tensor_types / "result.json").experiments["tensor_types"]
    with llama_cpp(device) as tools:
        write_generated(tools.file(PRESET), KNOWN[MODEL], q4_k_m)
        size = tools.file(PRESET).stat().st_size
        rates = tools.rates([PRESET], settings.prompt_tokens if timed["on_gpu"] else 0, settings.new_tokens, rounds)
    speeds = local_speeds(timed)
    predicted = speeds.decode_seconds(work_of(KNOWN[MODEL], PRESET), settings.new_tokens // 2)
    used = device if rates.on_gpu else CPU
    return {
        "file_bytes": series(size, "bytes"),
        "on_gpu": series(rates.on_gpu, ""),
        "bandwidth": series(bandwidth_probe(used).best_rate(used), "bytes/s"),
        "decode": series(rates.decode[PRESET], "s", "round"),
        "predicted": series(np.full(rounds, predicted), "s", "round"),
    } | ({"prefill": series(rates.prefill[PRESET], "s", "round")} if len(rates.prefill[PRESET]) else {})
