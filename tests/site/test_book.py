"""From a run to a page, on a toy chapter."""

import json
import re
import shutil

import pytest
from toy_book import ToyBook


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    toy = ToyBook(tmp_path_factory.mktemp("published") / "book")
    toy.gpubook("run", "toy", "--profile", "full")
    toy.gpubook("publish", "runs/toy")
    return toy


@pytest.fixture
def book(original, toy):
    for name in ("book", "notebooks", "runs"):
        shutil.copytree(original.root / name, toy.root / name, dirs_exist_ok=True)
    return toy


def published_record(book):
    (path,) = book.root.glob("book/results/*/toy.json")
    return path


def page(book, *options):
    book.gpubook("build", *options)
    return book.read("_build/notebooks/toy.html")


def test_publishing_keeps_outputs_and_drops_what_belongs_to_the_run(book, original):
    text = book.read("notebooks/toy.ipynb")
    assert "42" in text
    for private in ("injected-parameters", "papermill", "stderr", str(original.root)):
        assert private not in text
    assert str(original.root) not in published_record(book).read_text(encoding="utf-8")


def test_a_ratio_of_a_half_turns_the_verdict_and_its_sentence(book):
    html = page(book)
    assert "The claim holds at this scale. Speed-up: 2x" in html
    assert "<math" in html
    assert not re.findall(r'<(?:script|link)[^>]+(?:src|href)="https?:', html)

    record = json.loads(published_record(book).read_bytes())
    record["experiments"]["speed"]["samples"]["theirs"]["values"] = [0.5] * 12
    published_record(book).write_text(json.dumps(record), encoding="utf-8")
    html = page(book)
    assert "The claim does not hold in this test. Speed-up: 0.5x" in html
    assert "holds-scaled-down" not in html
    assert book.claims()["toy-speed"]["verdict"] == "does-not-hold-here"


def test_editing_an_experiment_or_its_preset_stales_it_and_no_other(book):
    def stale():
        return [name for name, row in book.claims().items() if row["stale"]]

    assert stale() == []
    book.edit("src/gpubook/chapters/toy/experiments/size.py", "widths[0]", "widths[-1]")
    assert stale() == ["toy-size"]
    assert page(book).count("The experiment has changed since this run.") == 1
    book.edit("src/gpubook/chapters/toy/settings.py", "Field(12,", "Field(13,")
    assert stale() == ["toy-speed", "toy-size"]


def test_nbval_fails_on_a_wrong_result_and_not_on_a_warning(book):
    def nbval():
        return book.module("pytest", "--nbval-lax", "--nbval-current-env", "notebooks/toy.ipynb", PYTHONUTF8="1")

    book.edit("notebooks/toy.ipynb", "print(6 * 7)", "import warnings; warnings.warn('new'); print(6 * 7)")
    assert nbval().returncode == 0
    book.edit("notebooks/toy.ipynb", "6 * 7", "6 * 8")
    assert "1 failed" in nbval().stdout


def test_a_readers_record_gets_its_own_row_and_stays_text(book):
    record = book.record()
    for result in record["experiments"].values():
        result["machine"]["accelerator"] = "<b id=theirs>\n```\n# Heading\x1b[2J"
    book.write("theirs.json", json.dumps(record))
    book.gpubook("publish", "theirs.json")
    html = page(book, "--runs", "runs")
    assert html.count("The claim holds at this scale.") == 3
    assert "Your run: " in html
    assert "&lt;b id=theirs&gt;" in html
    assert "<b id=theirs>" not in html
    assert "\x1b" not in book.gpubook("claims").stdout


def test_adding_a_run_fills_only_new_cells_and_keeps_the_published_record(book):
    before, notebook = published_record(book).read_bytes(), json.loads(book.read("notebooks/toy.ipynb"))
    new = {"execution_count": None, "id": "new", "metadata": {}, "outputs": [], "source": "print(7 * 11)"}
    notebook["cells"].insert(-1, {"cell_type": "code", **new})
    book.write("notebooks/toy.ipynb", json.dumps(notebook))
    book.gpubook("run", "toy", "--profile", "full", "-p", "experiments", "size", "--out", "partial")
    book.gpubook("publish", "partial/toy", "--add")
    text = book.read("notebooks/toy.ipynb")
    assert '"77\\n"' in text
    assert "leaves out" not in text
    assert published_record(book).read_bytes() == before
    assert len(list(book.root.glob("book/results/*/toy.*.json"))) == 1


def test_publishing_refuses_what_would_mislead(book):
    book.gpubook("run", "toy")
    assert "quick run" in book.gpubook("publish", "runs/toy", status=2).stderr
    book.edit("notebooks/toy.ipynb", "6 * 7", "7 * 6")
    assert "code has changed" in book.gpubook("publish", "runs/toy", "--force", status=2).stderr
    book.gpubook("run", "toy", "-p", "data", "theirs/data-set")
    assert book.claims("--runs", "runs")["toy-speed"]["verdict"] == "not-tested"
    assert "own data" in book.gpubook("publish", "runs/toy", "--force", status=2).stderr


def test_a_failed_build_says_why_and_harms_nothing(book):
    assert "would be replaced" in book.gpubook("build", "--out", "seeds", status=2).stderr
    book.write("_build/.gpubook-site", "")
    book.write("_build/index.html", "the last good build")
    book.edit("book/index.md", "# Toy", "# Toy\n\n[a dead link](nowhere.md)")
    assert "nowhere.md" in book.gpubook("build", status=1).stderr
    book.write("src/jupyter_book/__init__.py", "")
    book.write("src/jupyter_book/cli/main.py", "def main(): pass")
    assert "wrote no page" in book.gpubook("build", status=1).stderr
    (book.root / "notebooks" / "toy.ipynb").unlink()
    assert "no notebook" in book.gpubook("build", status=1).stderr
    assert book.read("_build/index.html") == "the last good build"
