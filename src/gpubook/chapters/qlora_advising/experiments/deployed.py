"""The first seed's shopping adapter, merged and quantized by GPTQ and to GGUF: accuracy, memory and speed."""

import copy
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from peft import PeftModel
from torch import Tensor
from tqdm import tqdm

from gpubook.chapters.qlora_advising import shopping
from gpubook.chapters.qlora_advising.encoding import encode, prompt_ids, stop_ids
from gpubook.chapters.qlora_advising.experiments.intents import LONGEST_JSON
from gpubook.chapters.qlora_advising.generation import answer_all
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.claims.samples import Array, Samples, series
from gpubook.errors import BadInput
from gpubook.measure.memory import peak_memory
from gpubook.measure.peers import CPU
from gpubook.measure.timer import time_interleaved
from gpubook.models.decoding import decode, weight_bytes
from gpubook.models.pretrained import dequantized, load_model, load_tokenizer
from gpubook.quantized.gguf_files import require_convertible, write_gguf
from gpubook.quantized.grids import Quantized, round_to_nearest
from gpubook.quantized.llama_cpp import LlamaCpp, llama_cpp
from gpubook.quantized.llama_server import complete_all
from gpubook.quantized.packed_layers import TorchInt4, UnpackingInt4, pack_layers, why_no_torch_kernels
from gpubook.quantized.programs import is_installed
from gpubook.quantized.whole_model import projections, round_by_gptq, round_layers

PRESETS = ("F16", "Q8_0", "Q5_K_M", "Q4_K_M", "Q3_K_M")
GROUP = 64  # The usual 128 does not divide the small model's width.
CALIBRATION_REQUESTS, WINDOW, TIMED_TOKENS, MOST_ROUNDS = 128, 128, 12, 6
NEAREST = partial(round_to_nearest, bits=4, group=GROUP)
PROMPT = torch.tensor([1])


def deployed(settings: Settings, device: torch.device, work: Path, intents: Path) -> Samples:
    tokenizer, base = load_tokenizer(settings.model), load_model(settings.model, device, four_bit=True)
    adapter = intents / f"seed-{settings.seed}" / "phase-1"
    model = PeftModel.from_pretrained(dequantized(base), str(adapter)).merge_and_unload()
    tests = shopping.requests(len(shopping.LANGUAGES) * settings.intent_tests, f"familiar {settings.seed}")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="gpubook-"))
        # In fp16, or the baseline's peak would hold the file's wider weights as well as its own.
        copy.deepcopy(model).half().save_pretrained(folder)
        tools = stack.enter_context(llama_cpp(CPU)) if _has_gguf(model, tokenizer) else None
        # Each is a process of its own, and mostly waits for Python to start.
        with ThreadPoolExecutor(3 if _has_room(model) else 1) as pool:
            probes = {
                f"{where.type}_{arm}": pool.submit(peak_memory, _decode_once, folder, where, arm, device=where)
                for where, arm in {(CPU, "fp16"), (device, "fp16"), (device, "unpacking")} - {(CPU, "unpacking")}
            }
            said, rounded = _in_transformers(model, tokenizer, tests, settings.intent_examples)
        peaks = {arm: probe.result() for arm, probe in sorted(probes.items())}
        arms = _timed_models(model, folder, rounded, device)
        sizes = {arm: weight_bytes(each) for arm, each in arms.items()}
        if tools:
            write_gguf(model, tokenizer, tools.file("F16"), stop_ids(tokenizer))
            prompts = [prompt_ids(tokenizer, request.conversation[:1]) for request in tests]
            for preset in tqdm(PRESETS, "GGUF presets"):
                if preset != "F16":
                    tools.quantize("F16", preset)
                arm = preset.lower()
                said[arm] = tokenizer.batch_decode(complete_all(tools, preset, prompts, LONGEST_JSON))
                sizes[arm], peaks[arm] = tools.file(preset).stat().st_size, tools.memory(preset, TIMED_TOKENS)
        seconds = _seconds_a_token(arms, tools, device, min(settings.repeats, MOST_ROUNDS))

    samples: Samples = {"weights": series(model.num_parameters(), "weights")}
    if tools:
        samples["runtime_gain"] = series(seconds["cpu_fp16"] / seconds["f16"], "x", "round")
        samples["bits_gain"] = series(seconds["f16"] / seconds["q4_k_m"], "x", "round")
    for arm, answers in said.items():
        right = [shopping.parse_json(text) == request.intent for text, request in zip(answers, tests, strict=True)]
        samples[f"{arm}_exact"] = series(right, "right", "request")
    return (
        samples
        | {f"{arm}_bytes": series(size, "bytes") for arm, size in sizes.items()}
        | {f"{arm}_peak": series(peak, "bytes") for arm, peak in peaks.items()}
        | {f"{arm}_token": series(times, "s", "round") for arm, times in seconds.items()}
    )


def _in_transformers(
    model: Any, tokenizer: Any, tests: list[shopping.Request], taught: int
) -> tuple[dict[str, list[str]], dict[str, Quantized]]:
    """The answers with the merged weights, plainly rounded ones and GPTQ's, and then GPTQ's codes."""

    def answers(each: Any) -> list[str]:
        prompts = [request.conversation[:1] for request in tests]
        return [answer.text for answer in answer_all(each, tokenizer, prompts, LONGEST_JSON)]

    said, spare = {"merged": answers(model)}, copy.deepcopy(model)
    round_layers(projections(spare), NEAREST)
    said["nearest"] = answers(spare)
    spare.load_state_dict(model.state_dict())
    rounded = round_by_gptq(spare, _calibration(tokenizer, tests, min(CALIBRATION_REQUESTS, taught)), 4, GROUP)
    return said | {"gptq": answers(spare)}, rounded


def _timed_models(model: Any, folder: str, rounded: dict[str, Quantized], device: torch.device) -> dict[str, Any]:
    arms = {
        "cpu_fp16": _in_fp16(folder, CPU),
        f"{device.type}_unpacking": pack_layers(_in_fp16(folder, device), rounded, UnpackingInt4),
    }
    if _has_room(model):
        arms["cpu_native"] = load_model(folder, CPU, four_bit=False)
    if device.type != "cpu":
        arms[f"{device.type}_fp16"] = _in_fp16(folder, device)
    if not why_no_torch_kernels(device):
        arms[f"{device.type}_fused"] = pack_layers(copy.deepcopy(model), rounded, TorchInt4)
    return arms


def _calibration(tokenizer: Any, tests: list[shopping.Request], count: int) -> Tensor:
    requests = shopping.requests(count, "calibration", avoid=frozenset(request.text for request in tests))
    ids = torch.tensor([token for request in requests for token in encode(tokenizer, request.conversation)[0].ids])
    return ids.unfold(0, WINDOW, WINDOW)


def _in_fp16(folder: str, device: torch.device) -> Any:
    return load_model(folder, device, four_bit=False, dtype=torch.float16)


def _decode_once(folder: str, device: torch.device, arm: str) -> None:
    """Packed before it reaches the device. Which codes it holds makes no difference to its memory."""
    model = _in_fp16(folder, CPU)
    if arm == "unpacking":
        pack_layers(model, round_layers(projections(model), NEAREST), UnpackingInt4)
    decode(model.to(device), PROMPT, TIMED_TOKENS)


def _has_room(model: Any) -> bool:
    """For four copies in fp32, which Colab has not for a model of 1.7B."""
    return 16 * model.num_parameters() < psutil.virtual_memory().total


def _has_gguf(model: Any, tokenizer: Any) -> bool:
    try:
        require_convertible(model.config, tokenizer)
    except BadInput:
        return False
    return is_installed()


def _seconds_a_token(
    arms: dict[str, Any], tools: LlamaCpp | None, device: torch.device, rounds: int
) -> dict[str, Array]:
    calls: dict[str, Callable[[], object]] = {
        arm: partial(decode, model, PROMPT, TIMED_TOKENS) for arm, model in arms.items()
    }
    by_llama: list[dict[str, Array]] = []
    if tools:  # It takes its turn in each round, and keeps its own time, which leaves out loading.
        calls["llama.cpp"] = lambda: by_llama.append(tools.rates(list(PRESETS), 0, TIMED_TOKENS, 1).decode)
    timed = time_interleaved(calls, device, rounds)
    seconds = {arm: timed[arm] / TIMED_TOKENS for arm in arms}
    return seconds | {
        preset.lower(): np.concatenate([found[preset] for found in by_llama[1:]]) for preset in PRESETS if tools
    }
