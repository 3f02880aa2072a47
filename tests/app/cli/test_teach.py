import json

from models.model_file import load_model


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
