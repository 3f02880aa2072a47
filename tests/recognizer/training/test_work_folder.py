import pytest

from recognizer.errors import DataError
from recognizer.training.work_folder import work_folder

CACHED = "0123456789abcdef0123.points"


def test_work_stays_when_broken_off_and_goes_when_finished(tmp_path):
    def broken_off():
        with work_folder(tmp_path / "m") as folder:
            (folder / CACHED).touch()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        broken_off()
    with work_folder(tmp_path / "m") as folder:
        assert (folder / CACHED).exists()
    assert not list(tmp_path.iterdir())


def test_a_folder_of_the_users_is_left_alone(tmp_path):
    (tmp_path / "m.training").mkdir()
    (tmp_path / "m.training" / CACHED).touch()
    with pytest.raises(DataError, match="which is taken"), work_folder(tmp_path / "m"):
        pass
    assert [path.name for path in (tmp_path / "m.training").iterdir()] == [CACHED]


def test_what_the_user_adds_is_kept(tmp_path):
    with work_folder(tmp_path / "m") as folder:
        (folder / "notes.json").touch()
    assert (folder / "notes.json").exists()


def test_a_second_run_is_refused_and_harms_nothing(tmp_path):
    with work_folder(tmp_path / "m") as folder:
        (folder / CACHED).touch()
        with pytest.raises(DataError, match="being trained already"), work_folder(tmp_path / "m"):
            pass
        assert (folder / CACHED).exists()
