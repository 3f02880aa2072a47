import threading
from datetime import datetime

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from app.empty_room import empty_room_path
from app.window.state import empty_room, new_files
from app.window.state.new_files import MODEL_SUFFIX
from app.window.state.palette import UNWATCHED, person_colour
from app.window.state.workspace import View
from models import live as live_models
from models import model_file
from recognizer.scene.zones import Zone, load_zones, save_zones
from sensors.mkv.reader import Recording

LEFT = Qt.MouseButton.LeftButton


def figures(window):
    return window.stage.picture.figures if window.stage.picture else ()


def test_without_a_camera_the_virtual_kinect_makes_the_chosen_gesture_and_it_is_named(
    open_window, brisk, wait, qtbot, pixels_of
):
    window = open_window(None, "gestures")
    wait(lambda: "Click a gesture" in window.stage.hint.text and figures(window))
    assert window.stage.simulated.isVisible()
    assert "no camera was found" in window.stage.simulated.text
    assert window.live.sensors.currentText() == "Virtual Kinect: gestures"
    assert pixels_of(window, figures(window)[0].colour).sum() > 2000

    cards = {card.label: card for card in window.live.gestures.cards}
    assert tuple(cards) == window.workspace.model.labels
    wait(lambda: all(card.preview for card in cards.values()))
    asked_s = window.workspace.readout().time_s
    qtbot.mouseClick(cards["cross_arms"], LEFT)
    wait(
        lambda: window.stage.caption.text == "Cross arms" or window.workspace.readout().time_s > asked_s + 12
    )

    assert window.stage.caption.text == "Cross arms"
    assert window.stage.caption.height() > window.stage.height() / 8
    assert "Cross arms" in [tag.text for tag in window.stage.tags]
    event = window.workspace.readout().events[-1]
    acts = window.workspace.live.source.acts
    assert any(act.label == event.label and act.start_s > asked_s for act in acts)
    wait(lambda: window.log.model().index(0, 1).data() == "Cross arms")
    wait(lambda: all(word in window.status.figures.text for word in ("frames/s", "latency", "skipped", "PU")))


def test_the_cloud_shows_while_the_model_still_loads(open_window, wait, monkeypatch):
    may_load, load_model = threading.Event(), live_models.open_live_model
    monkeypatch.setattr(live_models, "open_live_model", lambda name: may_load.wait(250) and load_model(name))
    window = open_window("virtual")
    wait(lambda: window.stage.hint.text == "Loading the model…")
    assert len(window.stage.picture.cloud.positions) > 10_000
    may_load.set()
    wait(lambda: figures(window))


def test_a_camera_is_preferred_and_others_can_be_chosen(open_window, wait, camera):
    window = open_window(None)
    controls, workspace = window.live, window.workspace
    wait(lambda: figures(window) and controls.sensors.currentText() == "Test camera")
    assert not window.stage.simulated.isVisible()
    assert not any(card.isEnabled() for card in controls.gestures.cards)

    controls.modes.activated.emit(controls.modes.findData("FAR"))
    wait(lambda: workspace.live.source.mode == "FAR" and controls.modes.currentText() == "Far")
    controls.sensors.activated.emit(controls.sensors.findData("virtual:empty"))
    wait(lambda: window.stage.simulated.isVisible() and window.stage.picture)
    assert "no camera" not in window.stage.simulated.text


def test_unplugging_gives_a_banner_closes_the_recording_and_recovers(open_window, wait, camera):
    window = open_window("azure")
    wait(lambda: figures(window))
    window.live.record.click()
    wait(lambda: window.workspace.live.recorder and window.workspace.live.recorder.written > 5)
    path = window.workspace.live.recorder.path

    camera.plugged_in = False
    wait(lambda: window.banner.trouble.isVisible() and window.banner.problem.isVisible())
    assert "<i>camera</i> was unplugged" in window.banner.trouble.message.text()
    assert str(path) in window.banner.problem.message.text()
    with Recording(path) as recording:
        assert recording.complete
        assert len(recording) > 5

    camera.plugged_in = True
    wait(lambda: not window.banner.trouble.isVisible() and window.workspace.readout().scores)
    assert not window.live.record.isChecked()


def test_recording_never_overwrites_and_closing_the_window_ends_it_whole(
    open_window, wait, camera, monkeypatch
):
    class SameSecond(datetime):
        now = classmethod(lambda cls: cls(2030, 1, 1))

    monkeypatch.setattr(new_files, "datetime", SameSecond)
    window = open_window("azure")
    wait(lambda: window.stage.picture and window.live.record.isEnabled())
    live, paths = window.workspace.live, []
    for stop in (window.live.record.click, window.workspace.close):
        window.live.record.click()
        wait(lambda: live.recorder and live.recorder.written > 2)
        paths.append(live.recorder.path)
        stop()
        wait(lambda: live.recorder is None)

    assert paths[0] != paths[1]
    for path in paths:
        with Recording(path) as recording:
            assert recording.complete
            assert recording.camera_id == "serial-1"


def test_zones_are_drawn_moved_resized_renamed_and_deleted_in_the_view(
    open_window, wait, qtbot, camera, pixels_of
):
    window = open_window("azure")
    stage = window.stage
    wait(lambda: figures(window))
    qtbot.keyClick(stage, "z")
    wait(lambda: abs(stage.opts["elevation"] - 52) < 0.5)
    stage.following = False

    def at(x, z):
        return stage.to_screen((-x, z, stage.picture.floor_m)).toPoint()

    def drag(start, end, expected):
        qtbot.mousePress(stage, LEFT, pos=at(*start))
        qtbot.mouseMove(stage, at(*end))
        qtbot.mouseRelease(stage, LEFT, pos=at(*end))
        wait(lambda: load_zones("serial-1") == window.workspace.live.zones.zones)
        (zone,) = load_zones("serial-1")
        assert (zone.x_min, zone.x_max, zone.z_min, zone.z_max) == pytest.approx(expected, abs=0.1)

    assert at(1, 2).x() < at(-1, 2).x()  # a mirror
    drag((1.5, 0.8), (2.5, 1.8), (1.5, 2.5, 0.8, 1.8))
    wait(lambda: figures(window)[0].colour == UNWATCHED and not window.workspace.readout().scores)
    drag((2.0, 1.3), (0.0, 2.2), (-0.5, 0.5, 1.7, 2.7))
    wait(lambda: figures(window)[0].watched and window.workspace.readout().scores)
    drag((0.5, 2.7), (0.9, 3.2), (-0.5, 0.9, 1.7, 3.2))
    assert pixels_of(window, (0.95, 0.86, 0.55)).sum() > 500

    qtbot.mouseDClick(stage, LEFT, pos=at(0, 2.2))
    editor = window.focusWidget()
    qtbot.keyClicks(editor, "<b>fez</b> & co")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    wait(lambda: load_zones("serial-1")[0].name == "<b>fez</b> & co")
    wait(lambda: "<b>fez</b> & co" in [tag.text for tag in stage.tags])
    assert not window.isFullScreen()

    qtbot.keyClick(stage, Qt.Key.Key_Delete)
    wait(lambda: load_zones("serial-1") == ())


def test_a_model_for_pairs_asks_one_person_for_a_partner(open_window, wait, camera):
    window = open_window("azure", "interactions")
    wait(lambda: figures(window) and "with a partner" in window.stage.hint.text)


def test_a_cameras_zones_come_back_and_name_its_events(open_window, wait, camera):
    save_zones("serial-1", [Zone("Stage", -1, 1, 1, 3)])
    window = open_window("azure")
    wait(lambda: window.log.model().rowCount())
    assert window.log.model().index(0, 1).data().endswith(" · Stage")


def test_the_empty_room_is_captured_after_a_countdown_and_kept_until_forgotten(
    open_window, wait, camera, monkeypatch
):
    monkeypatch.setattr(empty_room, "LEAVE_ROOM_S", 1000)
    window = open_window("azure")
    wait(lambda: figures(window) and window.live.empty_room.isEnabled())
    window.live.empty_room.click()
    wait(lambda: window.stage.hint.text.startswith("Leave the camera's view"))
    window.live.empty_room.click()
    wait(lambda: window.live.empty_room.text() == "Capture the empty room")

    monkeypatch.setattr(empty_room, "LEAVE_ROOM_S", 0)
    window.live.empty_room.click()  # the figure stays, as a mannequin would
    wait(lambda: window.live.empty_room.text() == "Forget the empty room")
    captured = window.workspace.live.empty_room.frame
    window.close()
    window.workspace.close()

    window = open_window("azure", "gestures")
    wait(
        lambda: (
            window.stage.picture and window.stage.picture.searched and window.workspace.readout().time_s > 1
        )
    )
    assert (window.workspace.live.worker.pipeline.finder.empty_room.depth_mm == captured.depth_mm).all()
    assert not figures(window)
    window.live.empty_room.click()
    wait(lambda: figures(window) and not empty_room_path("serial-1").exists())


def test_a_damaged_empty_room_gives_a_message_and_people_are_found(open_window, wait, camera):
    empty_room_path("serial-1").parent.mkdir(parents=True)
    empty_room_path("serial-1").write_text("no recording")
    window = open_window("azure")
    wait(lambda: "Capture it again" in window.banner.problem.message.text() and figures(window))


def test_sensitivity_reaches_the_pipeline_and_is_remembered(open_window, wait, camera):
    window = open_window("azure")
    wait(lambda: figures(window))
    window.toolbar.sensitivity.setValue(15)
    wait(lambda: window.workspace.live.worker.pipeline.sensitivity == 0.75)
    window.toolbar.sensitivity.setValue(16)
    window.close()  # before the slider has settled
    window.workspace.close()
    assert open_window("azure").toolbar.sensitivity.value() == 16


def test_a_damaged_model_gives_a_message_and_the_one_in_use_stays(open_window, wait, camera, tmp_path):
    assert MODEL_SUFFIX == model_file.SUFFIX
    window = open_window("azure")
    wait(lambda: figures(window))
    worker = window.workspace.live.worker
    (tmp_path / "bad.kinesic").write_text("no model")
    window.workspace.open_file(tmp_path / "bad.kinesic")
    wait(lambda: window.banner.problem.isVisible() and window.toolbar.models.currentText() == "eager.kinesic")
    assert "bad.kinesic is damaged" in window.banner.problem.message.text()
    assert window.workspace.live.worker is worker


def test_labels_are_plain_text_and_those_without_a_script_have_no_figure(open_window, wait, camera):
    window = open_window("azure")
    wait(lambda: window.live.gestures.cards and window.live.gestures.cards[0].preview)
    assert [card.preview is not None for card in window.live.gestures.cards] == [True, True, False]
    assert window.model_notice.text() == "<i>Untrained</i>"
    for label in window.findChildren(QLabel):
        assert not label.text() or label.textFormat() == Qt.TextFormat.PlainText


def test_one_key_gives_a_demo_that_keeps_the_screen_awake(open_window, wait, qtbot, camera):
    window = open_window("azure")
    qtbot.keyClick(window.stage, Qt.Key.Key_F11)
    assert window.isFullScreen()
    assert not window.toolbar.isVisible()
    assert window.live.gestures.isVisible()
    wait(lambda: window.workspace.awake.active)
    qtbot.keyClick(window.stage, Qt.Key.Key_Escape)
    assert not window.isFullScreen()
    assert window.toolbar.isVisible()
    wait(lambda: not window.workspace.awake.active)


def test_the_virtual_kinect_rests_behind_replay(open_window, wait, pixels_of):
    window = open_window("virtual")
    wait(lambda: figures(window))
    window.toolbar.tabs.setCurrentIndex(list(View).index(View.REPLAY))
    wait(lambda: "Drop a .mkv" in window.stage.hint.text and not window.stage.picture)
    wait(lambda: not {"sensor", "inference"} & {thread.name for thread in threading.enumerate()})
    assert not pixels_of(window, person_colour(1)).any()
    window.toolbar.tabs.setCurrentIndex(list(View).index(View.LIVE))
    wait(lambda: figures(window))
