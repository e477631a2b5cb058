"""Compile a C file for this very processor and load it."""

import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from gpubook.errors import RunFailed, one_line

# Best first. The vector width is for x86 alone, Apple's compiler has no OpenMP, and some have no -march=native.
FLAG_CHOICES = (
    ("-march=native", "-fopenmp", "-mprefer-vector-width=512"),
    ("-march=native", "-fopenmp"),
    ("-march=native", "-fopenmp-simd"),
    (),
)


def compiler() -> list[str] | None:
    command = shlex.split(os.environ.get("CC") or "cc")
    return command if shutil.which(command[0]) else None


@cache
def load_library(source: Path, *defines: str) -> ctypes.CDLL:
    """Built anew in each process: that takes under a second, and a cached build may not suit the next machine."""
    command = compiler()
    if command is None:
        raise RunFailed(f"{source.name} needs a C compiler; install one, or name it in CC")
    with tempfile.TemporaryDirectory(prefix="gpubook-") as scratch:
        library = str(Path(scratch, f"{source.stem}.so"))
        common = ["-O3", "-shared", "-fPIC", *(f"-D{define}" for define in defines), str(source), "-o", library]
        for flags in FLAG_CHOICES:
            build = subprocess.run([*command, *flags, *common], capture_output=True, check=False)
            if build.returncode == 0:
                return ctypes.CDLL(library)
    raise RunFailed(f"cannot compile {source.name}: {one_line(build.stderr.decode(errors='replace'))[:300]}")
