"""Make a run the published one, or add a reader's record to the book."""

from pathlib import Path

from gpubook.claims.catalogue import written_chapter
from gpubook.errors import BadInput
from gpubook.files import checksum, notebook_path
from gpubook.runs.findings import results_folder
from gpubook.runs.records import Record, read_record, write_record
from gpubook.site.notebooks import read_notebook, with_outputs, write_notebook


def publish(source: Path, *, force: bool = False, add: bool = False) -> list[Path]:
    """Return the files written. `source` is a chapter's folder in a run, or a record.

    With `add`, the run fills only the cells that are new or cleared, and its record goes beside the published one.
    """
    record = read_record(source / "record.json" if source.is_dir() else source)
    written_chapter(record.chapter)
    if any(result.own_data for result in record.experiments.values()):
        raise BadInput(f"{source}: a run on your own data has no verdicts, and its outputs would show your text")
    folder = results_folder() / record.latest.machine.slug
    if not source.is_dir():
        target = folder / f"{record.chapter}.{checksum(source)[:8]}.json"
        write_record(target, record)
        return [target]

    mark = f".{checksum(source / 'record.json')[:8]}" if add else ""
    target, page = folder / f"{record.chapter}{mark}.json", notebook_path(record.chapter)
    if (source / "unfinished.ipynb").exists():
        raise BadInput(f"{source}: the last run there did not finish; run it again to resume")
    executed = read_notebook(source / page.name)
    ran_with = executed["metadata"].get("papermill", {}).get("parameters", {})
    if {result.profile for result in record.experiments.values()} != {ran_with.get("profile")}:
        raise BadInput(f"{source}: its notebook and its record come from different runs; run it again")
    notebook = with_outputs(read_notebook(page), executed, only_unrun=add)
    if notebook is None:
        raise BadInput(f"{source}: the notebook's code has changed since this run; run it again, which resumes")
    if not force and (loss := _what_is_lost(record, target)):
        raise BadInput(f"{source}: {loss}; pass --force to publish it anyway")
    if not add:
        notebook["metadata"]["gpubook"] = {"machine": folder.name}
    write_record(target, record)
    write_notebook(page, notebook)
    return [target, page]


def _what_is_lost(record: Record, target: Path) -> str:
    if record.latest.profile == "quick":
        return "a quick run is too short to decide most claims"
    earlier = read_record(target).experiments if target.exists() else {}
    missing = sorted(set(earlier) - set(record.experiments))
    return f"it lacks {', '.join(missing)}, which the published run has" if missing else ""
