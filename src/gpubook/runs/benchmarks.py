"""Find the chapters' benchmarks. Each is the function `rows(device)` in a chapter's `benchmarks/<name>.py`."""

import importlib
from dataclasses import dataclass, field
from typing import Any

from gpubook.claims.catalogue import catalogue
from gpubook.files import package_folder, package_name


@dataclass(frozen=True)
class Row:
    """`speedup` is over the peer, with its 95% interval; `of_limit` is our share of this machine's `limit`."""

    peer: str
    speedup: float
    interval: tuple[float, float]
    of_limit: float
    limit: str
    details: dict[str, float | None] = field(default_factory=dict)


def benchmark_modules() -> dict[str, str]:
    found = {}
    for chapter in catalogue():
        for path in sorted((package_folder(chapter) / "benchmarks").glob("[a-z]*.py"), reverse=True):
            found[path.stem.replace("_", "-")] = f"{package_name(chapter)}.benchmarks.{path.stem}"
    return found


def run_benchmark(name: str, device: Any) -> list[Row]:
    return importlib.import_module(benchmark_modules()[name]).rows(device)
