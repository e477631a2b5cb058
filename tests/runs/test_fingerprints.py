import shutil

import pytest

from gpubook.files import package_folder
from gpubook.runs import fingerprints

CHAPTER = "qlora-advising"


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("experiments/intents.py", "SHOTS = 6", "SHOTS = 7", {"intents", "deployed"}),
        ("experiments/intents.py", "SHOTS = 6", "# A remark.\n\nSHOTS   =   (6)", set()),
        ("experiments/intents.py", '"""Turn shopping', '"""Make shopping', set()),
        ("experiments/finetune.py", "four_bit=True", "four_bit=1", {"finetune", "answers", "merged", "merged_gguf"}),
        ("retrieval.py", "(3, 5)", "(3, 4)", {"answers"}),
        ("sgmv.c", "LANES 64", "LANES 32", {"serving"}),
        ("sgmv.c", "// shrink", "// down", set()),
        ("display/quality.py", "Untuned", "Plain", set()),
    ],
)
def test_an_edit_changes_the_fingerprints_of_what_it_can_affect(tmp_path, monkeypatch, file, old, new, changed):
    copy = shutil.copytree(package_folder(CHAPTER), tmp_path / "chapter")
    monkeypatch.setattr(fingerprints, "package_folder", lambda _: copy)

    def sources():
        return {name: fingerprints.outline(CHAPTER, name).source for name in fingerprints.experiment_names(CHAPTER)}

    before, text = sources(), (copy / file).read_text(encoding="utf-8")
    assert old in text
    (copy / file).write_text(text.replace(old, new), encoding="utf-8")
    assert {name for name, source in sources().items() if source != before[name]} == changed


def test_only_the_parameters_that_an_experiment_reads_count():
    serving = fingerprints.outline(CHAPTER, "serving")
    assert serving.fingerprint({"rank": 1}) == serving.fingerprint({"rank": 2})
    assert serving.fingerprint({"requests": 1}) != serving.fingerprint({"requests": 2})
