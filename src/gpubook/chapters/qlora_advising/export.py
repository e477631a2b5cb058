"""Put a run's adapter and merged model where a reader will look for them."""

import os
import shutil
from pathlib import Path

from gpubook.files import replacing


def export(source: Path, target: Path) -> Path:
    """The original stays in its experiment's folder, so a later run with other settings loses nothing."""
    with replacing(target) as scratch:
        shutil.copytree(source, scratch, copy_function=_link_or_copy)
    return target


def _link_or_copy(source: str, target: str) -> None:
    # Only weights are linked: people edit the small files, and that must not reach the original.
    try:
        (os.link if source.endswith(".safetensors") else shutil.copyfile)(source, target)
    except OSError:  # Google Drive has no hard links.
        shutil.copyfile(source, target)
