"""What must be true of every committed notebook and record."""

import json
import re

import pytest

from gpubook.claims.catalogue import catalogue
from gpubook.files import notebook_path, root
from gpubook.runs.findings import findings, stored_runs
from gpubook.runs.fingerprints import experiment_names, outline
from gpubook.runs.parameters import PROFILES, resolve, settings_class

each_chapter = pytest.mark.parametrize("name", [name for name, chapter in catalogue().items() if chapter.written])


def cells(name, tag):
    notebook = json.loads(notebook_path(name).read_bytes())
    return [cell for cell in notebook["cells"] if tag in cell["metadata"].get("tags", [])]


@each_chapter
def test_checked_cells_have_something_to_compare(name):
    assert cells(name, "nbval-check-output")
    assert all(cell["outputs"] for cell in cells(name, "nbval-check-output"))


@each_chapter
def test_the_notebook_declares_every_parameter_and_forces_none(name):
    (cell,) = cells(name, "parameters")
    assert re.findall(r"(?m)^(\w+) = None", "".join(cell["source"])) == list(settings_class(name).model_fields)
    assert not cells(name, "injected-parameters")


@each_chapter
def test_every_profile_resolves_and_every_experiment_reads_real_parameters(name):
    assert [resolve(name, {"profile": profile}).profile for profile in PROFILES] == list(PROFILES)
    for experiment in experiment_names(name):
        assert set(outline(name, experiment).parameters) <= set(settings_class(name).model_fields)


@each_chapter
def test_a_published_run_has_every_series_that_the_criteria_name(name):
    chapter = catalogue()[name]
    rows = [row for row in findings(chapter, stored_runs(chapter)) if row.profile not in ("", "quick")]
    assert {row.claim.id for row in rows} == {claim.id for _, claim in chapter.claims if claim.test}
    assert all(row.judgement.conditions or row.claim.test.requires for row in rows)
    assert all(check.estimate for row in rows for check in (*row.judgement.conditions, *row.judgement.gates))


def test_nothing_published_names_a_path_of_the_machine():
    for path in [*root().glob("notebooks/*.ipynb"), *root().glob("book/results/*/*.json")]:
        text = re.sub(r"base64,[\w+/=]+", "", path.read_text(encoding="utf-8"))
        assert not re.findall(r"(?<![\w.])/(?:home|root|tmp|Users|work|content)/\w+|site-packages", text), path
