"""docs/your-first-gesture.md from end to end, in the real window with the virtual Kinect."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from app.window.state.workspace import View
from models.model_file import load_model, shipped_models
from recognizer.sessions.guided.plan import Course
from recognizer.sessions.labels import IGNORE, labels_path, read_labels
from sensors.virtual.scenes import VirtualKinect

LEFT = Qt.MouseButton.LeftButton
NEW = {"flap", "stir", "raise_the_roof"}
REPEATS = 5
ROUNDS = 2


def takes_in(recording):
    return [span for span in read_labels(labels_path(recording)) if span.label != IGNORE]


@pytest.mark.timeout(1200)
def test_record_fix_a_label_teach_go_live_and_receive_osc(open_window, brisk, osc, qtbot, wait, monkeypatch):
    assert all(NEW.isdisjoint(load_model(name).labels) for name in shipped_models())
    monkeypatch.setenv("KINESIC_WORKERS", "1")
    window = open_window("virtual", "gestures")
    workspace, form, tabs = window.workspace, window.record.form, window.toolbar.tabs

    def go_to(view):
        qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(list(View).index(view)).center())
        window.refresh()

    def type_in(field, text):
        field.setFocus()
        field.selectAll()
        qtbot.keyClicks(field, text)

    # Record. The performer mixes up one prompt, as people do.
    asked, request, owed = [], VirtualKinect.request, Course.owed
    monkeypatch.setattr(Course, "owed", lambda course, _: owed(course, np.random.default_rng(0)))

    def follow_but_for_the_second(kinect, label):
        asked.append(label)
        kinect._show._rng = np.random.default_rng(len(asked))  # the same takes, whenever the click came
        request(kinect, asked[0] if len(asked) == 2 else label)

    go_to(View.RECORD)
    wait(form.start_button.isEnabled)
    type_in(form.gestures, "Flap, stir, raise_the_roof")
    type_in(form.person, "Anna")
    type_in(form.repeats, str(REPEATS))
    type_in(form.natural, "15")
    teacher = workspace.live.source
    with monkeypatch.context() as patch:
        patch.setattr(VirtualKinect, "request", follow_but_for_the_second)
        qtbot.mouseClick(form.start_button, LEFT)
        for made in range(1, len(NEW) * REPEATS + 1):
            wait(lambda made=made: (studio := workspace.booth.studio) and studio.prompt.made >= made)
        wait(window.record.check_button.isVisible)
    recorder = workspace.booth.finished.recorder
    began_s = recorder.first_us / 1e6
    performed = [act.label for act in teacher.acts if act.label in NEW]
    assert [take.label for take in takes_in(recorder.path)] == asked != performed

    # Fix the label.
    qtbot.mouseClick(window.record.check_button, LEFT)
    wait(lambda: window.replay.isVisible() and window.replay.labels.isEnabled())
    wrong, timeline = takes_in(recorder.path)[1], window.replay.timeline
    qtbot.mouseDClick(timeline, LEFT, pos=QPoint(round(timeline.x_of((wrong.start_s + wrong.end_s) / 2)), 32))
    qtbot.keyClicks(window.focusWidget(), performed[1])
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    wait(lambda: [take.label for take in takes_in(recorder.path)] == performed)
    for take, act in zip(takes_in(recorder.path), (a for a in teacher.acts if a.label in NEW), strict=True):
        assert take.start_s < act.start_s - began_s < act.end_s - began_s < take.end_s

    # Teach.
    go_to(View.RECORD)
    qtbot.mouseClick(window.record.teach_button, LEFT)
    qtbot.waitUntil(lambda: bool(workspace.school.made) or not workspace.school.busy, timeout=900_000)
    assert workspace.school.made, workspace.notices.current
    wait(lambda: set(workspace.model.labels) == NEW and window.train.isVisible())

    # Go live with another body in another room, and send OSC.
    go_to(View.LIVE)
    workspace.choose_sensor("virtual:empty")
    wait(lambda: workspace.live and workspace.live.spec == "virtual:empty")
    qtbot.mouseClick(window.toolbar.outputs, LEFT)
    output = window.outputs.forms["osc"]
    wait(output.isVisible)
    workspace.outputs.switch("osc", False, {"osc": [osc.port]})
    output.switch.click()
    wait(lambda: workspace.outputs.status("osc")[0])
    qtbot.keyClick(window, Qt.Key.Key_Escape)
    workspace.choose_sensor("virtual:custom:2")
    wait(lambda: workspace.live.spec == "virtual:custom:2")
    stranger = workspace.live.source
    assert stranger.stage.performers[0].figure != teacher.stage.performers[0].figure
    wait(lambda: len(stranger.acts) > ROUNDS * len(NEW) + 1)

    *made, later = stranger.acts[: ROUNDS * len(NEW) + 1]
    heard = [message for message in osc.messages() if message[4] < later.start_s]
    assert [message[:2] for message in heard] == [("/kinesic/event", act.label) for act in made]
    for act, (_, _, _, _, at_s, *_) in zip(made, heard, strict=True):
        assert act.start_s < at_s < act.end_s + 1.5
