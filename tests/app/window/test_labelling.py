import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from recognizer.sessions.labels import labels_path, read_labels
from sensors.mkv.reader import Recording

LEFT, CTRL, Key = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier, Qt.Key
LABELS_Y, PREDICTIONS_Y = 32, 58


class Labeller:
    def __init__(self, window, qtbot, wait):
        self.window, self.qtbot, self.wait = window, qtbot, wait
        self.timeline, self.bar = window.replay.timeline, window.replay.labels
        wait(lambda: (replay := window.workspace.replay) and replay.analysis and not replay.analysis.running)
        self.replay = window.workspace.replay
        self.replay.playhead.pause()
        window.refresh()

    def at(self, time_s, y=LABELS_Y):
        return QPoint(round(self.timeline.x_of(time_s)), y)

    def drag(self, from_s, to_s):
        self.qtbot.mousePress(self.timeline, LEFT, pos=self.at(from_s))
        for time_s in ((from_s + to_s) / 2, to_s):
            self.qtbot.mouseMove(self.timeline, self.at(time_s))
        self.qtbot.mouseRelease(self.timeline, LEFT, pos=self.at(to_s))

    def key(self, key, modifier=Qt.KeyboardModifier.NoModifier, at_s=None):
        if at_s is not None:
            self.replay.playhead.seek(at_s)
        self.qtbot.keyClick(self.window.focusWidget(), key, modifier)

    def type(self, text):
        self.qtbot.keyClicks(self.window.focusWidget(), text)
        self.key(Key.Key_Return)

    def on_disk(self):
        self.wait(lambda: self.replay.labelling.saved)
        path = labels_path(self.replay.path)
        return (
            [(round(s.start_s, 1), round(s.end_s, 1), s.label) for s in read_labels(path)]
            if path.exists()
            else None
        )


@pytest.fixture
def label(open_window, qtbot, wait):
    return lambda path: Labeller(open_window(path), qtbot, wait)


def test_the_mouse_draws_moves_resizes_and_renames_and_each_edit_is_saved(label, session, qtbot):
    user = label(session)
    user.drag(0.7, 0.2)
    assert user.on_disk() == [(0.2, 0.7, "wave"), (1, 2, "wave")]
    user.drag(1.5, 1.9)
    user.drag(1.4, 0.1)
    user.drag(2.4, 2.8)
    assert user.on_disk() == [(0.2, 0.7, "wave"), (0.7, 2.8, "wave")]
    qtbot.mouseDClick(user.timeline, LEFT, pos=user.at(0.4))
    user.type("Fan 0f zinnia")  # letters that are also keys of the window
    assert user.on_disk()[0] == (0.2, 0.7, "fan 0f zinnia")
    user.bar.delete_button.click()
    assert user.on_disk() == [(0.7, 2.8, "wave")]
    for _ in range(6):
        user.key(Key.Key_Z, CTRL)
    assert user.on_disk() == [(1, 2, "wave")]
    user.key(Key.Key_Y, CTRL)
    assert len(user.on_disk()) == 2


def test_the_keyboard_does_all_that_too_and_zooms(label, session):
    labels_path(session).unlink()
    user = label(session)
    user.key(Key.Key_N, at_s=0.5)
    user.key(Key.Key_O, at_s=1.0)
    user.key(Key.Key_I, at_s=0.2)
    for _ in range(3):
        user.key(Key.Key_Right, CTRL)
    user.key(Key.Key_F2)
    user.type("bow")
    user.key(Key.Key_N, at_s=2.0)
    assert user.on_disk() == [(0.3, 1.1, "bow"), (2, 3, "bow")]
    user.key(Key.Key_Up)
    assert user.replay.playhead.time_s == pytest.approx(0.3, abs=0.001)
    user.key(Key.Key_Delete)
    assert user.on_disk() == [(2, 3, "bow")]
    user.key(Key.Key_Plus)
    assert user.timeline.shown.length_s < 1.6
    user.key(Key.Key_0)
    assert user.timeline.shown.length_s > 2.9
    while user.bar.undo_button.isEnabled():
        user.bar.undo_button.click()
    assert user.on_disk() is None


def test_predictions_are_accepted_singly_or_all_at_once(label, session, qtbot, waves_each_second):
    labels_path(session).unlink()
    user = label(session)
    events = user.replay.analysis.events
    assert len(events) > 1
    qtbot.mouseDClick(user.timeline, LEFT, pos=user.at(events[1].at - 0.01, PREDICTIONS_Y))
    assert [end_s for _, end_s, *_ in user.on_disk()] == [round(events[1].end, 1)]
    user.bar.accept_button.click()
    assert [name for *_, name in user.on_disk()] == ["wave"] * len(events)


def test_a_faulty_file_is_never_replaced_and_is_read_again_once_corrected(label, session, wait):
    faulty = "start;end;label;person\n0,5;1,5;お辞儀;1\n1,2;2,0;wave;1\n"
    labels_path(session).write_text(faulty, encoding="utf-8-sig")
    user = label(session)
    wait(lambda: "row 3" in user.window.banner.problem.message.text())
    user.drag(2.2, 2.8)
    user.key(Key.Key_N)
    assert labels_path(session).read_text(encoding="utf-8-sig") == faulty
    labels_path(session).write_text(faulty.replace("1,2", "1,50"), encoding="utf-8-sig")
    wait(lambda: user.bar.isEnabled() and not user.window.banner.problem.isVisible())
    user.drag(2.2, 2.8)
    assert user.on_disk() == [(0.5, 1.5, "お辞儀"), (1.5, 2, "wave"), (2.2, 2.8, "wave")]


def test_a_save_that_fails_says_so_and_is_tried_again(label, session, wait):
    obstacle = labels_path(session).with_suffix(".csv.part")
    obstacle.mkdir()
    user = label(session)
    user.drag(2.2, 2.8)
    wait(lambda: "cannot be saved" in user.window.banner.problem.message.text())
    wait(lambda: "Not saved" in user.bar.state.text)
    obstacle.rmdir()
    assert len(user.on_disk()) == 2


def test_a_file_from_k4arecorder_can_be_labelled_and_is_left_as_it_was(data, label, tmp_path):
    path, original = tmp_path / "theirs.mkv", (data / "k4a" / "sdk_killed_binned.mkv").read_bytes()
    path.write_bytes(original)
    user = label(path)
    user.drag(0.1, 0.5)
    assert user.on_disk() == [(0.1, 0.5, "gesture")]
    assert path.read_bytes() == original


def test_a_compact_copy_takes_the_labels_along(label, session, wait):
    user = label(session)
    user.window.replay.convert_button.click()
    user.window.findChild(QFileDialog).accept()
    wait(lambda: "The copy is in" in user.window.banner.news.message.text())
    copy = session.with_name("take-compact.mkv")
    assert (Recording(copy).compact, len(Recording(copy))) == (True, 90)
    assert read_labels(labels_path(copy)) == read_labels(labels_path(session))
