from dataclasses import replace

import numpy as np

from recognizer.recipes import papers_table
from recognizer.sessions.importers import utd_mhad
from recognizer.sessions.importers.clips import import_clips
from recognizer.sessions.session import find_sessions
from tests.recognizer.training.samples import SMALL


def test_a_published_clip_is_what_import_makes_of_it(data, tmp_path):
    path = data / "utd-mhad" / "Depth" / "a3_s5_t1_depth.mat"
    import_clips(utd_mhad.find_clips(path), tmp_path)
    (session,), clip = find_sessions([tmp_path]), papers_table.PublishedClip.of(*utd_mhad.find_files(path))
    assert [replace(span, end_s=round(span.end_s, 4)) for span in clip.spans] == session.spans
    np.testing.assert_array_equal(*([frame.depth_mm for frame in take.frames()] for take in (clip, session)))


def test_a_row_of_the_table(data, tmp_path, monkeypatch, capsys):
    (tmp_path / "utd-mhad").mkdir()
    for action in (6, 27):
        for source, name in [("s1_t1", "s1_t1"), ("s1_t2", "s1_t2"), ("s3_t1", "s3_t1"), ("s1_t3", "s2_t1")]:
            clip = (data / "utd-mhad" / "Depth" / f"a{action}_{source}_depth.mat").read_bytes()
            (tmp_path / "utd-mhad" / f"a{action}_{name}_depth.mat").write_bytes(clip)
    monkeypatch.setenv("KINESIC_DATA", str(tmp_path))
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    monkeypatch.setitem(papers_table.RECIPES, "forest", SMALL["forest"])
    papers_table.main(tmp_path / "work", arch=["forest"])
    assert "| Random forest | 100.0% | 100.0% |" in capsys.readouterr().out
