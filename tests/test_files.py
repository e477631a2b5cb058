import pytest

from gpubook.files import replacing, write_text


def test_a_failed_write_leaves_the_old_file_and_no_scraps(tmp_path):
    write_text(tmp_path / "a", "old")
    with pytest.raises(OSError, match="disk"), replacing(tmp_path / "a") as scratch:
        scratch.write_bytes(b"half")
        raise OSError("disk")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"old")]


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("old", "new"):
        with replacing(tmp_path / "folder") as scratch:
            write_text(scratch / name, name)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "new"]
