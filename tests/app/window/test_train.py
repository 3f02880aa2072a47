import multiprocessing
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from app.settings import recordings_folder
from app.window.state.workspace import View
from recognizer.sessions.labels import IGNORE, read_labels, write_labels
from tests.recognizer.teaching.samples import GESTURES, perform

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Person 2's last gesture has the wrong label."""
    folder = tmp_path_factory.mktemp("recorded")
    perform(folder / "first.mkv", GESTURES * 2, 1)
    second = perform(folder / "second.mkv", (*GESTURES, "push"), 2)
    path = second.path.with_suffix(".labels.csv")
    write_labels(path, [*second.spans[:2], replace(second.spans[2], label="flap")])
    return folder


@pytest.fixture
def window(open_window, recorded, camera, wait, monkeypatch):
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    shutil.copytree(recorded, recordings_folder())
    (recordings_folder() / "broken.mkv").write_text("not a recording")
    (recordings_folder() / "broken.labels.csv").write_text("start,end,label,person\n")
    window = open_window("azure")
    window.toolbar.tabs.setCurrentIndex(list(View).index(View.TRAIN))
    wait(lambda: window.train.controls.teach.isEnabled() and window.train.isVisible())
    return window


def cells(table, row):
    return [table.item(row, column).text() for column in range(table.columnCount())]


def test_teach_goes_live_and_reports_on_the_held_out_person(window, qtbot, wait):
    view, workspace = window.train, window.workspace
    assert [view.sessions.list.item(row).text() for row in (0, 1)] == [
        "broken  ·  cannot be read",
        "first  ·  4 examples",
    ]
    assert cells(view.sessions.examples, 0) == ["Flap", "4", "2", "2"]

    qtbot.mouseClick(view.controls.teach, LEFT)
    wait(lambda: view.report.isVisible() and workspace.model.labels == GESTURES)
    assert view.report.fair.text().startswith("Tested on person 2, by a copy")
    assert cells(view.report.matrix, 0) == ["1  Flap", "100%", "50%", "1", "·", "1"]
    assert view.report.mistakes.item(0).text().startswith("Flap missed")

    mistakes = view.report.mistakes
    qtbot.mouseClick(mistakes.viewport(), LEFT, pos=mistakes.visualItemRect(mistakes.item(0)).center())
    wrong = read_labels(recordings_folder() / "second.labels.csv")[2]
    wait(lambda: window.replay.isVisible() and abs(workspace.replay.playhead.time_s - wrong.start_s) < 0.6)
    assert workspace.replay.path.name == "second.mkv"


def test_training_runs_beside_live_and_resumes_where_it_was_cancelled(window, qtbot, wait):
    view, school, live = window.train, window.workspace.school, window.workspace.live
    qtbot.mouseClick(view.controls.train, LEFT)
    wait(lambda: view.curves.isVisible() and school.update and school.update.done >= 3)
    before_s = live.readout().time_s
    wait(lambda: live.readout().time_s > before_s and "left" in view.controls.status.text)
    reached = school.update.done
    qtbot.mouseClick(view.controls.cancel, LEFT)
    wait(lambda: view.controls.train.isEnabled() and view.controls.train.text() == "Resume")
    assert not multiprocessing.active_children()
    assert not list(recordings_folder().rglob("*.kinesic"))

    qtbot.mouseClick(view.controls.train, LEFT)
    first = []
    wait(lambda: first.extend(filter(None, [school.update])) or first)
    assert first[0].done > reached

    multiprocessing.active_children()[0].kill()
    wait(lambda: "ended from outside" in window.banner.problem.message.text())


def test_one_key_saves_a_false_alarm_and_teaches_again(open_window, camera, waves_each_second, qtbot, wait):
    window = open_window("azure")
    workspace = window.workspace
    wait(
        lambda: (
            workspace.live and len(workspace.live.readout().events) > 1 and window.live.correct.isEnabled()
        )
    )
    labels = workspace.model.labels
    qtbot.keyClick(window, Qt.Key.Key_M)
    assert window.live.correct.choices.actions()[3].text() == "&3  Missed: <b>own</b> && sign"
    window.live.correct.choices.close()
    with qtbot.waitActive(window, timeout=120_000):
        window.activateWindow()

    qtbot.keyClick(window, Qt.Key.Key_0)
    wait(lambda: workspace.model.architecture == "taught")
    [saved] = (recordings_folder() / "Corrections").glob("*.labels.csv")
    assert {span.label for span in read_labels(saved)} <= {IGNORE}
    assert (workspace.model.labels, len(workspace.model.card["sessions"])) == (labels, 1)
    saved.with_name(saved.name.replace(".labels.csv", ".mkv")).unlink()  # pytest keeps its folders
