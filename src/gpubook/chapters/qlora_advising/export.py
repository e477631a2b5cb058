"""Put a run's adapter and merged model where a reader will look for them."""

import os
import shutil
from pathlib import Path

from gpubook.files import replacing


def export_folder(run_folder: Path, *, own_data: bool) -> Path:
    """Apart, so that trying the demonstration never displaces what a reader has trained."""
    return run_folder if own_data else run_folder / "stand-in"


def export_adapter(source: Path, folder: Path) -> None:
    # An earlier merged model would no longer be this adapter's.
    for stale in ("merged", "gguf"):
        shutil.rmtree(folder / stale, ignore_errors=True)
    export(source, folder / "adapter")


def export(source: Path, target: Path) -> None:
    """The original stays in its experiment's folder, so a later run with other settings loses nothing."""
    with replacing(target) as scratch:
        shutil.copytree(source, scratch, copy_function=_link_or_copy)


def _link_or_copy(source: str, target: str) -> None:
    # Only weights are linked: people edit the small files, and that must not reach the original.
    try:
        (os.link if source.endswith((".safetensors", ".gguf")) else shutil.copyfile)(source, target)
    except OSError:  # Google Drive has no hard links.
        shutil.copyfile(source, target)
