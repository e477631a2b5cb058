"""Run llama.cpp's own programs, from PATH. They use Metal or CUDA if they were built for it."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
import torch

from gpubook.claims.samples import Array
from gpubook.errors import BadInput, RunFailed, one_line
from gpubook.quantized.programs import FEWEST_SCORED, HOW_TO_GET_IT, is_installed
from gpubook.runs.provenance import note_input


class Finished(NamedTuple):
    output: str
    log: str
    peak_bytes: int


class Rates(NamedTuple):
    """Seconds a token in each round, for each file."""

    prefill: dict[str, Array]
    decode: dict[str, Array]
    on_gpu: bool


@contextmanager
def llama_cpp(device: torch.device) -> Iterator["LlamaCpp"]:
    if not is_installed():
        raise RunFailed(HOW_TO_GET_IT)
    with tempfile.TemporaryDirectory(prefix="gpubook-") as scratch:
        yield LlamaCpp(Path(scratch), device)


@dataclass(frozen=True)
class LlamaCpp:
    """Models are named, and lie in `folder` as NAME.gguf: llama-bench would split a path at its commas."""

    folder: Path
    device: torch.device

    def file(self, model: str) -> Path:
        return self.folder / f"{model}.gguf"

    @property
    def placement(self) -> list[object]:
        # With no layers there, a GPU would still be lent the large products.
        where = ["-ngl", 0, "-dev", "none"] if self.device.type == "cpu" else ["-ngl", 999]
        return [*where, "-t", torch.get_num_threads()]

    def learn_importance(self, model: str, text: str, windows: int, length: int) -> None:
        """The mean square of every matrix's inputs. Later calls of `quantize` weigh each column's error by it."""
        self.run("llama-imatrix", *self._reading(model, text, windows, length), "--no-ppl", "-o", "importance.gguf")

    def quantize(self, model: str, preset: str) -> None:
        weighed = ["--imatrix", "importance.gguf"] if self.file("importance").exists() else []
        files = self.file(model).name, self.file(preset).name
        self.run("llama-quantize", "--allow-requantize", *weighed, *files, preset, torch.get_num_threads())

    def set_reference(self, model: str, text: str, windows: int, length: int) -> None:
        self.run("llama-perplexity", *self._reading(model, text, windows, length), "--kl-divergence-base", "reference")

    def quality(self, model: str, length: int) -> dict[str, tuple[float, float]]:
        """Means and standard errors against the reference, over the second half of each of its windows."""
        options = ["-c", length, "-b", length, "--kl-divergence-base", "reference", "--kl-divergence"]
        done = self.run("llama-perplexity", "-m", self.file(model).name, *self.placement, *options)
        if (chunks := re.search(r"over (\d+) chunks", done.log)) and int(chunks[1]) * (length // 2 - 1) < FEWEST_SCORED:
            raise BadInput(f"the held-out part of the text has under {FEWEST_SCORED} tokens to score; give more text")
        lines = {"perplexity": r"Mean PPL\(Q\)", "kl": r"Mean\s+KLD", "same_top": "Same top p"}
        found = {}
        for name, label in lines.items():
            if not (match := re.search(rf"{label}\s*:\s*(\S+) \S+\s+(\S+)", done.output + done.log)):
                raise RunFailed(f"llama-perplexity gave no {name} for {model}: {_last_words(done.log)}")
            found[name] = float(match[1]), float(match[2])
        return found

    def rates(self, models: list[str], prompt: int, generated: int, rounds: int) -> Rates:
        """Like the book's timer, every round takes the models in a new order. llama-bench warms each one up."""
        seconds: Mapping[bool, dict[str, list[float]]] = {
            phase: {model: [] for model in models} for phase in (True, False)
        }
        for _ in range(rounds):
            order = ",".join(self.file(model).name for model in random.SystemRandom().sample(models, len(models)))
            done = self._bench(order, prompt, generated)
            try:
                for row in json.loads(done.output):
                    seconds[row["n_prompt"] > 0][Path(row["model_filename"]).stem].append(1 / row["avg_ts"])
                on_gpu = self.device.type != "cpu" and bool(row["gpu_info"])
                note_input("llama.cpp", f"build {row['build_number']}, commit {row['build_commit']}, {row['backends']}")
            except (ValueError, LookupError, NameError):
                raise RunFailed(f"llama-bench gave no timings: {_last_words(done.log)}") from None
        prefill, decode = (
            {model: np.array(times) for model, times in seconds[phase].items()} for phase in (True, False)
        )
        return Rates(prefill, decode, on_gpu)

    def memory(self, model: str, prompt: int) -> int:
        """On a GPU, the buffers that llama.cpp says it made there. Else its peak resident bytes, file and all."""
        done = self._bench(self.file(model).name, prompt, 0, "-v")
        buffers = re.findall(r"(\w+) +(model|KV|compute) buffer size = +([\d.]+) MiB", done.log)
        sizes = {(place, use): float(size) for place, use, size in buffers if not re.search("CPU|Host|BLAS|AMX", place)}
        return round(sum(sizes.values()) * 2**20) if sizes and self.device.type != "cpu" else done.peak_bytes

    def run(self, program: str, *arguments: object) -> Finished:
        output, log, peak = self.folder / "output.txt", self.folder / "log.txt", 0
        with output.open("wb") as out, log.open("wb") as errors, self.started(program, arguments, out, errors) as child:
            watched = psutil.Process(child.pid)
            while child.poll() is None:
                with suppress(psutil.Error, subprocess.TimeoutExpired):
                    peak = max(peak, watched.memory_info().rss)
                    child.wait(0.02)
        done = Finished(output.read_bytes().decode(errors="replace"), log.read_bytes().decode(errors="replace"), peak)
        if child.returncode:
            raise RunFailed(f"{program} ended with status {child.returncode}: {_last_words(done.log)}")
        return done

    @contextmanager
    def started(self, program: str, arguments: Any, output: Any, log: Any) -> Iterator["subprocess.Popen[bytes]"]:
        command = [str(Path(shutil.which(program) or program).absolute()), *map(str, arguments)]
        environment, index = dict(os.environ), self.device.index or 0
        if self.device.type == "cuda":  # Left to itself, it spreads the layers over every card.
            cards = environment.get("CUDA_VISIBLE_DEVICES")
            environment["CUDA_VISIBLE_DEVICES"] = cards.split(",")[index] if cards else str(index)
        elif self.device.type == "cpu":  # Starting CUDA would count in its memory.
            environment["CUDA_VISIBLE_DEVICES"] = ""
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": log}
        with subprocess.Popen(command, cwd=self.folder, env=environment, **streams) as child:
            try:
                yield child
            finally:
                child.kill()

    def _bench(self, files: str, prompt: int, generated: int, *more: str) -> Finished:
        return self.run(
            "llama-bench", "-m", files, *self.placement, "-p", prompt, "-n", generated, "-r", 1, "-o", "json", *more
        )

    def _reading(self, model: str, text: str, windows: int, length: int) -> list[object]:
        (self.folder / "text.txt").write_bytes(text[: 20 * max(windows, 2) * length].encode())
        # Without --no-escape, a backslash and an n in the text would become a new line.
        sizes = ["-c", length, "-b", length, "--chunks", windows]
        return ["-m", self.file(model).name, *self.placement, "-f", "text.txt", "--no-escape", *sizes]


def _last_words(log: str) -> str:
    errors = [line for line in log.splitlines() if re.search("error|need at least|missing", line, re.IGNORECASE)]
    return one_line(" ".join(errors[:2]) or log)[-300:]
