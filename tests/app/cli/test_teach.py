import json
import shutil

from models.model_file import load_model
from recognizer.sessions.labels import labels_path


def test_teach_writes_a_model_whose_report_admits_that_nothing_was_held_out(
    kinesic, session, eager_model, tmp_path
):
    out, page = tmp_path / "own.kinesic", tmp_path / "report.html"
    result = kinesic("teach", session, "--out", out, "--base", eager_model, "--keep")
    assert (result.code, result.out) == (0, "")
    assert "Warning: There are fewer than 3 examples of wave" in result.err
    assert load_model(out).labels == load_model(eager_model).labels
    assert "--force" in kinesic("teach", session, "--out", out, "--base", eager_model).err

    result = kinesic("evaluate", session, "--model", out, "--report", page, "--json")
    assert json.loads(result.out)["clips"] == 1
    assert "Nothing was held out" in result.err
    assert "Nothing was held out" in page.read_text(encoding="utf-8")
    assert "--force" in kinesic("evaluate", session, "--model", out, "--report", page).err


def test_a_session_that_has_lost_frames_is_named(kinesic, session, eager_model, tmp_path):
    damaged, content = tmp_path / "holed.mkv", bytearray(session.read_bytes())
    lost = slice(len(content) // 10, len(content) // 5)
    content[lost] = bytes(len(content[lost]))
    damaged.write_bytes(content)
    shutil.copyfile(labels_path(session), labels_path(damaged))
    for command in (
        ("teach", "--base", eager_model, "--out", tmp_path / "taught.kinesic"),
        ("train", "--updates", "1", "--out", tmp_path / "trained.kinesic"),
        ("evaluate", "--model", eager_model),
    ):
        result = kinesic(*command, session, damaged)
        assert result.code == 0
        assert [line.split()[0] for line in result.err.splitlines() if "damaged" in line] == ["holed.mkv"]
