import os
import sys

import pytest

from models.whole_file import replacing, write_whole

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "私の file").write_bytes(b"old")
    return tmp_path / "私の file"


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_write_that_is_broken_off_leaves_the_old_file_and_no_draft(path, failure):
    def write_half():
        with replacing(path) as draft:
            draft.write_bytes(b"half")
            raise failure

    with pytest.raises(failure):
        write_half()
    assert (path.read_bytes(), list(path.parent.iterdir())) == (b"old", [path])


@posix
def test_a_link_stays_a_link_and_a_private_file_private(path):
    link = path.with_name("link")
    link.symlink_to(path)
    path.chmod(0o600)
    write_whole(link, b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o600)


def test_a_read_only_file_is_not_replaced(path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    with pytest.raises(PermissionError):
        write_whole(path, b"new")
    assert path.read_bytes() == b"old"


def test_a_failure_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as failure:
        write_whole(tmp_path / "nowhere" / "a", b"")
    assert failure.value.filename == str(tmp_path / "nowhere" / "a")
