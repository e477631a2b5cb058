"""Run a chapter's notebook through papermill."""

import json
import sys
import tempfile
from pathlib import Path

from gpubook.errors import BadInput, RunFailed, one_line
from gpubook.files import notebook_path, write_text
from gpubook.runs.parameters import BaseSettings
from gpubook.runs.processes import run_python

# Nobody sees this kernel's outputs as they are drawn, so it needs neither live figures nor widgets.
UNWATCHED = {"GPUBOOK_UNWATCHED": "1", "PYTHONWARNINGS": "ignore:IProgress not found"}


def run_notebook(chapter: str, settings: BaseSettings) -> Path:
    """Return the run's folder. An earlier executed notebook there is replaced only by a complete one."""
    folder = Path(settings.output_dir) / chapter
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / "unfinished.ipynb"
    with tempfile.TemporaryDirectory(prefix="gpubook-") as scratch:
        # The user's own "python3" kernel may belong to another environment.
        command = [sys.executable, "-m", "ipykernel_launcher", "--log-level=ERROR", "-f", "{connection_file}"]
        kernel = {"argv": command, "display_name": "Python 3", "language": "python"}
        write_text(Path(scratch, "kernels", "python3", "kernel.json"), json.dumps(kernel))
        status, cause = run_python(
            ["-m", "gpubook.runs.worker", str(notebook_path(chapter)), str(unfinished), settings.model_dump_json()],
            dict.fromkeys(["JUPYTER_PATH", "TMPDIR", "IPYTHONDIR"], scratch) | UNWATCHED,
        )
    if status == 2:
        raise BadInput(one_line(cause))
    if status != 0:
        cause = one_line(cause) or f"papermill ended with status {status}"
        raise RunFailed(f"{cause} (finished experiments are kept; the same command resumes)")
    unfinished.replace(folder / f"{chapter}.ipynb")
    return folder
