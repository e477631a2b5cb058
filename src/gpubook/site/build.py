"""Build the site from stored results. Nothing is executed."""

import re
import shutil
import tempfile
from pathlib import Path

import yaml

from gpubook.claims.catalogue import catalogue
from gpubook.errors import BadInput, RunFailed, one_line
from gpubook.files import replacing, root, write_text
from gpubook.runs.findings import Finding, findings, stored_runs
from gpubook.runs.processes import run_python
from gpubook.site.notebooks import write_notebook
from gpubook.site.pages import chapter_page, front_page, papers_page

MARKER = ".gpubook-site"


def build(out: Path, own_runs: Path | None = None) -> Path:
    """Return the front page. An earlier site in `out` is replaced only by a complete one."""
    out = out.resolve()
    if out.exists() and not (out.is_dir() and ((out / MARKER).exists() or not any(out.iterdir()))):
        raise BadInput(f"{out} holds something other than a built book, and would be replaced; choose another --out")
    with tempfile.TemporaryDirectory(prefix="gpubook-") as scratch:
        staging = Path(scratch)
        pages = _stage(staging, own_runs)
        command = ["-c", "from jupyter_book.cli.main import main; main()", "build", scratch, "-W", "--keep-going", "-q"]
        status, log = run_python(command, capture_stderr=True)
        built = staging / "_build" / "html"
        if status != 0:
            raise RunFailed(f"the book did not build: {_cause(log).replace(scratch, 'book')}")
        if missing := [page for page in pages if not (built / f"{page}.html").is_file()]:
            raise RunFailed(f"the build wrote no page for {', '.join(missing)}")
        (built / MARKER).touch()
        with replacing(out) as site:
            shutil.copytree(built, site)
    return out / "index.html"


def _stage(staging: Path, own_runs: Path | None) -> list[str]:
    """Jupyter Book wants its config at the root of all the pages. Return their names."""
    shutil.copytree(root() / "book", staging, ignore=shutil.ignore_patterns("results"), dirs_exist_ok=True)
    found, notebooks = list[Finding](), []
    for name, chapter in catalogue().items():
        runs = stored_runs(chapter, own_runs)
        found += findings(chapter, runs)
        if chapter.written:
            write_notebook(staging / "notebooks" / f"{name}.ipynb", chapter_page(chapter, runs, own_runs))
            notebooks.append(f"notebooks/{name}")
    if not notebooks:
        raise RunFailed("there is no notebook to build a book from")
    front = front_page((staging / "index.md").read_text(encoding="utf-8"), found)
    write_text(staging / "index.md", front)
    write_text(staging / "papers.md", papers_page(found))
    # A page's place in the guide is where the front page first links to it.
    guide = sorted((f"guide/{page.stem}" for page in staging.glob("guide/*.md")), key=front.find)
    parts = {"Chapters": [*notebooks, "papers"], "Guide": guide}
    contents = [{"caption": name, "chapters": [{"file": f} for f in files]} for name, files in parts.items() if files]
    write_text(staging / "_toc.yml", yaml.safe_dump({"format": "jb-book", "root": "index", "parts": contents}))
    return ["index", "papers", *notebooks, *guide]


def _cause(log: str) -> str:
    lines = re.sub(r"\x1b\[[\d;]*m", "", log).strip().splitlines() or ["no output"]
    problems = [line for line in lines if re.search(r"WARNING|ERROR|Error:", line)]
    return one_line(problems[0] if problems else lines[-1])
