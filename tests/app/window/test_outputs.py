import socket
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from app.outputs import courier
from app.settings import OutputChoice, load_settings, update_settings
from app.window.state.workspace import View
from recognizer.stream.events import Trigger

LEFT = Qt.MouseButton.LeftButton

pytestmark = pytest.mark.usefixtures("waves_each_second")


@pytest.fixture
def next_event(wait):
    """Waits for an event that is decided from now on."""

    def next_event(window):
        wait(lambda: window.workspace.live)
        live = window.workspace.live
        count = len(live.readout().events)
        wait(lambda: len(live.readout().events) > count)

    return next_event


@pytest.fixture
def leave(wait, monkeypatch):
    """As if the user had turned to another program."""

    def leave(window):
        monkeypatch.setattr("PySide6.QtWidgets.QApplication.activeWindow", lambda: None)
        wait(lambda: not window.workspace.has_focus)

    return leave


def enter(qtbot, line, text):
    line.setFocus()
    line.selectAll()
    qtbot.keyClicks(line, text)
    qtbot.keyClick(line, Qt.Key.Key_Return)


def test_osc_is_off_until_chosen_then_follows_the_spot_and_is_remembered(
    open_window, camera, osc, wait, qtbot, next_event
):
    update_settings(outputs={"osc": OutputChoice(options={"osc": (osc.port,)})})
    window = open_window("azure")
    outputs, stage, form = window.workspace.outputs, window.stage, window.outputs.forms["osc"]
    next_event(window)
    assert (osc.messages(), stage.spot.performer) == ([], None)

    qtbot.keyClick(window, Qt.Key.Key_U)
    wait(form.isVisible)
    form.switch.click()
    wait(lambda: osc.messages() and "sent" in form.status.text())
    assert osc.messages()[0][:2] == ("/kinesic/event", "wave")
    assert stage.spot.performer.track == osc.messages()[0][6]

    def drag(act, place):
        act(stage.to_screen((-place[0], place[1], stage.picture.floor_m)).toPoint())

    stage.following = False
    stage.setCameraPosition(elevation=52, distance=6)
    drag(lambda at: qtbot.mousePress(stage, LEFT, pos=at), (0.2, 2.0))
    drag(lambda at: qtbot.mouseMove(stage, at), (1.7, 2.5))
    drag(lambda at: qtbot.mouseRelease(stage, LEFT, pos=at), (1.7, 2.5))
    spot = outputs.spot_of(window.workspace.live)
    assert (spot.x_m, spot.z_m) == pytest.approx((1.5, 2.7), abs=0.1)
    assert not window.workspace.live.zones.zones
    window.outputs.refresh()
    window.outputs.measures["width_m"].setValue(1.0)
    qtbot.keyClick(window, Qt.Key.Key_Escape)
    wait(lambda: outputs.performer is None)
    next_event(window)
    count = len(osc.messages())
    next_event(window)
    assert (len(osc.messages()), stage.spot.hint()) == (count, "Stand in the oval to take control")

    window.outputs.only_spot.click()
    wait(lambda: len(osc.messages()) > count)
    window.close()
    window.workspace.close()
    assert load_settings().spots == {"serial-1": replace(spot, width_m=1.0)}
    count = len(osc.messages())
    open_window("azure")
    wait(lambda: len(osc.messages()) > count)


def test_the_performer_is_ringed_and_named(open_window, camera, osc, wait, pixels_of, monkeypatch):
    monkeypatch.setattr(Trigger, "update", lambda *_: None)  # a gesture's name would take the tag
    window = open_window("azure")
    wait(lambda: window.stage.picture and window.stage.picture.figures)
    window.workspace.outputs.switch("osc", True, {"osc": [osc.port]})
    wait(lambda: any("in control" in tag.text for tag in window.stage.tags))
    figure, stage = window.stage.spot.performer, window.stage
    at = stage.to_screen((figure.centre[0] + 0.35, figure.centre[1], stage.picture.floor_m + 0.04)).toPoint()
    around = slice(at.y() - 6, at.y() + 6), slice(at.x() - 6, at.x() + 6)
    assert pixels_of(window, figure.colour)[around].any()
    window.workspace.outputs.set_everyone(True)
    stage.refresh()
    assert not pixels_of(window, figure.colour)[around].any()


def test_keys_go_out_only_from_live_and_only_to_other_programs(
    qapp, open_window, camera, session, focused, wait, qtbot, next_event, leave
):
    window = open_window("azure")
    workspace, form = window.workspace, window.outputs.forms["keys"]
    window.toolbar.outputs.click()
    form.switch.click()
    wait(lambda: form.fields["key"].boxes)
    enter(qtbot, form.fields["key"].boxes["wave"].lineEdit(), "f")
    wait(lambda: workspace.outputs.performer and "Kinesic is the program in front" in form.status.text())
    next_event(window)
    assert not focused.strokes()

    workspace.open_file(session)
    wait(lambda: workspace.view is View.REPLAY and workspace.readout().events)
    leave(window)
    for time_s in (2.5, 0):
        workspace.replay.playhead.seek(time_s)
    workspace.replay.playhead.play()
    wait(lambda: workspace.readout().captions())
    next_event(window)  # the camera runs on
    assert not focused.strokes()

    workspace.show(View.LIVE)
    wait(lambda: focused.strokes()[:2] == ["+f", "-f"])


def test_the_virtual_kinect_presses_no_keys_unless_it_was_chosen(
    qapp, open_window, focused, wait, next_event, leave
):
    update_settings(everyone=True, outputs={"keys": OutputChoice(on=True, options={"key": ("wave=a",)})})
    window = open_window(None)
    leave(window)
    next_event(window)
    next_event(window)
    assert not focused.strokes()
    window.workspace.choose_sensor("virtual", "NFOV_2X2BINNED")
    wait(focused.strokes)


def test_a_problem_shows_until_it_is_over(open_window, session, wait, qtbot, monkeypatch):
    monkeypatch.setattr(courier, "RETRY_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        update_settings(outputs={"websocket": OutputChoice(on=True, options={"websocket": (port,)})})
        window = open_window(session)
        window.toolbar.outputs.click()
        form, banner = window.outputs.forms["websocket"], window.banner.problem
        wait(lambda: "another program" in banner.message.text() and form.problem.isVisible())
    wait(lambda: "Listening" in form.status.text() and not banner.isVisible())
    enter(qtbot, form.fields["origin"].line, "<b>x")
    wait(lambda: "'<b>x' is not" in form.problem.text() and banner.isVisible())
    enter(qtbot, form.fields["origin"].line, "http://localhost:8000, null")
    wait(lambda: "Listening" in form.status.text() and not banner.isVisible())
    assert window.workspace.outputs.values("websocket")["origin"] == ("http://localhost:8000", "null")
