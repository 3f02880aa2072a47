import json
import shutil
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent

from app.window.state import analysis as analysis_module
from app.window.state.palette import label_colour
from app.window.state.workspace import View
from recognizer.scene.zones import Zone, save_zones
from recognizer.sessions.labels import labels_path

LEFT = Qt.MouseButton.LeftButton


def kinesic(*arguments):
    command = [sys.executable, "-c", "from app.cli.main import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def printed_events(*arguments):
    return [json.loads(line) for line in kinesic("recognize", *arguments, "--json").splitlines()]


@pytest.fixture
def analysed(wait):
    def analysed(window, but_not=None):
        workspace = window.workspace
        wait(lambda: workspace.replay and workspace.replay.analysis not in (None, but_not))
        wait(lambda: not workspace.replay.analysis.running and not workspace.replay.playhead.untouched)
        return workspace.replay

    return analysed


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.ShiftModifier
    entering, dropping = QDragEnterEvent(QPointF(), *how), QDropEvent(QPointF(), *how)
    window.dragEnterEvent(entering)
    assert entering.isAccepted()
    window.dropEvent(dropping)
    assert dropping.dropAction() == Qt.DropAction.CopyAction


def test_a_real_persons_gesture_is_named_as_the_command_line_names_it(
    data, tmp_path, open_window, wait, analysed, pixels_of
):
    """Person 2 swipes left. A check of the wiring: the shipped model may have learnt from them."""
    (tmp_path / "utd" / "Depth").mkdir(parents=True)
    shutil.copy(data / "utd-mhad" / "Depth" / "a1_s2_t1_depth.mat", tmp_path / "utd" / "Depth")
    kinesic("import", "utd-mhad", tmp_path / "utd", tmp_path / "sessions")
    (path,) = (tmp_path / "sessions").rglob("*.mkv")

    window = open_window(path, "gestures")
    replay = analysed(window)
    wait(lambda: not replay.playhead.playing and window.stage.caption.text)

    assert window.stage.caption.text == "Swipe left"
    assert window.stage.caption.isVisible()
    (figure,) = window.stage.picture.figures
    rows, columns = np.nonzero(pixels_of(window, figure.colour))
    assert len(rows) > 3000
    assert np.ptp(rows) > window.stage.height() / 2 > np.ptp(columns) / 1.5  # upright, and filling the view
    assert [(span.label, span.person) for span in replay.spans] == [("swipe_left", "2")]
    (event,) = replay.analysis.events
    assert printed_events(path) == [asdict(event)]


def test_events_equal_the_command_lines_with_the_same_saved_zones(
    session, eager_model, open_window, analysed
):
    save_zones("studio", [Zone("Stage", -1, 1, 1, 3)])
    events = analysed(open_window(session)).analysis.events
    assert {event.zone for event in events} == {"Stage"}
    assert printed_events(session, "--model", eager_model) == [asdict(event) for event in events]


def test_a_new_zone_or_sensitivity_analyses_the_file_again(session, open_window, analysed):
    window = open_window(session)
    first = analysed(window).analysis
    assert {event.zone for event in first.events} == {None}
    window.zones.add_button.click()
    second = analysed(window, but_not=first).analysis
    assert {event.zone for event in second.events} == {"Zone 1"}
    window.toolbar.sensitivity.setValue(0)
    assert analysed(window, but_not=second).analysis.events == ()


def test_space_arrows_drag_and_the_log_move_the_playhead(session, open_window, analysed, qtbot, wait):
    window = open_window(session)
    replay, timeline = analysed(window), window.replay.timeline
    playhead = replay.playhead
    playhead.pause()
    qtbot.keyClick(window.stage, Qt.Key.Key_Home)
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Left):
        qtbot.keyClick(window.stage, key)
    assert (playhead.index, playhead.playing) == (2, False)
    qtbot.keyClick(window.stage, Qt.Key.Key_Space)
    assert playhead.playing
    qtbot.keyClick(window.stage, Qt.Key.Key_Space)
    assert not playhead.playing

    window.refresh()
    picture = window.stage.picture
    qtbot.mousePress(timeline, LEFT, pos=QPoint(round(timeline.x_of(0.5)), 50))
    qtbot.mouseMove(timeline, QPoint(round(timeline.x_of(2.8)), 50))
    qtbot.mouseRelease(timeline, LEFT, pos=QPoint(round(timeline.x_of(2.8)), 50))
    assert playhead.time_s == pytest.approx(2.8, abs=0.01)
    wait(lambda: window.stage.picture is not picture and not window.stage.caption.text)

    first = window.log.model().index(window.log.model().rowCount() - 1, 1)
    qtbot.mouseClick(window.log.viewport(), LEFT, pos=window.log.visualRect(first).center())
    wait(lambda: window.stage.caption.text == first.data())
    assert playhead.time_s == pytest.approx(replay.analysis.events[0].at, abs=0.01)


def test_the_timeline_shows_labels_predictions_and_scores(session, open_window, analysed):
    window = open_window(session)
    replay, timeline = analysed(window), window.replay.timeline
    replay.playhead.seek(replay.playhead.end_s)
    window.refresh()
    image = timeline.grab().toImage()

    def colour(time_s, y):
        return image.pixelColor(round(timeline.x_of(time_s)), y).getRgbF()[:3]

    event = replay.analysis.events[0]
    predicted = label_colour(window.workspace.model.labels.index(event.label))
    assert colour(1.9, 32) == pytest.approx(label_colour(0), abs=0.01)
    assert max(colour(2.1, 32)) < 0.1
    inside = int(timeline.x_of(event.start)) + 1  # an untrained model's event may have no length
    assert image.pixelColor(inside, 59).getRgbF()[:3] == pytest.approx(predicted, abs=0.01)
    assert max(colour(2.5, 118)) > 0.5


def test_of_a_long_file_fewer_steps_are_kept_but_every_event(session, open_window, analysed, monkeypatch):
    whole = analysed(open_window(session)).analysis
    monkeypatch.setattr(analysis_module, "FRAMES_WITH_EVERY_STEP", 30)
    thinned = analysed(open_window(session)).analysis
    assert len(thinned.times_s) <= len(whole.times_s) / 3 + 1
    assert thinned.events == whole.events
    assert thinned.at(2.9)[0].people


def test_a_dropped_session_opens_and_a_bad_file_leaves_it_open(session, open_window, analysed, wait, camera):
    window = open_window("azure")
    drop(window, labels_path(session), session)
    replay = analysed(window)
    assert window.workspace.view is View.REPLAY
    assert window.workspace.live is not None

    bad = session.with_name("notes.mkv")
    bad.write_text("not a recording")
    drop(window, bad)
    wait(window.banner.problem.isVisible)
    assert "notes.mkv" in window.banner.problem.message.text()
    assert window.workspace.replay is replay


def test_bad_labels_give_a_message_and_the_recording_still_plays(session, open_window, analysed, wait):
    labels_path(session).write_text("start,end,label,person\nsoon,2,wave,1\n")
    window = open_window(session)
    assert analysed(window).spans is None
    wait(window.banner.problem.isVisible)
    assert "row 2" in window.banner.problem.message.text()


def test_a_cut_off_recording_says_so_and_plays(session, open_window, analysed, wait):
    labels_path(session).unlink()
    session.write_bytes(session.read_bytes()[:250_000])
    window = open_window(session)
    assert len(analysed(window).recording) == 1
    wait(lambda: window.banner.news.isVisible() and window.stage.picture)
    assert "cut off" in window.banner.news.message.text()
