import pytest

from gpubook.errors import BadInput
from gpubook.files import root
from gpubook.runs.records import LARGEST_RECORD, read_record, write_record


@pytest.fixture
def published():
    return next(root().glob("book/results/*/qlora-advising.json"))


def test_a_record_is_written_back_unchanged(published, tmp_path):
    write_record(tmp_path / "copy.json", read_record(published))
    assert (tmp_path / "copy.json").read_bytes() == published.read_bytes()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: raw[: len(raw) // 2], "not a readable record"),
        (lambda raw: raw.replace(b'"format": 1', b'"format": 2'), "its format is 2"),
        (lambda raw: raw.replace(b'"chapter": "', b'"chapter": "../'), "chapter: String should match"),
        (lambda raw: raw.replace(b'"values": [', b'"values": [1,', 1), "do not fill the axes"),
        (lambda raw: raw.replace(b'"values": [', b'"values": [NaN,', 1), "finite"),
        (lambda raw: raw + b" " * LARGEST_RECORD, "at most 5 MB"),
        (lambda raw: b"[" * 100_000, "not a readable record"),
    ],
)
def test_a_damaged_record_is_refused_by_name(published, tmp_path, damage, cause):
    (tmp_path / "theirs.json").write_bytes(damage(published.read_bytes()))
    with pytest.raises(BadInput, match=rf"theirs\.json: .*{cause}"):
        read_record(tmp_path / "theirs.json")
