"""What the window does with nobody at the keyboard."""

import multiprocessing
import sys
import time

import pytest
from PySide6.QtCore import QPoint

from app.window.panels import banner
from app.window.state import lessons
from app.window.state import workspace as workspace_module
from recognizer.stream.pipeline import Pipeline


@pytest.fixture
def frequent_rounds(monkeypatch):
    monkeypatch.setattr(workspace_module, "ROUNDS_S", 0.1)


def test_a_camera_that_comes_late_takes_the_virtual_kinects_place(open_window, wait, camera, frequent_rounds):
    camera.plugged_in = False
    window = open_window(None)
    wait(window.stage.simulated.isVisible)
    camera.plugged_in = True
    wait(lambda: window.workspace.live.spec == "azure" and window.workspace.readout().scores)

    window.workspace.choose_sensor("virtual:empty")
    wait(lambda: window.workspace.live.simulated)
    window.workspace._follow_up()
    assert window.workspace.live.spec == "virtual:empty"


def test_a_failed_recogniser_is_reported_and_started_again(
    open_window, wait, camera, frequent_rounds, monkeypatch
):
    with monkeypatch.context() as failing:
        failing.setattr(Pipeline, "push", lambda *_: 1 / 0)
        window = open_window("azure")
        wait(lambda: "ZeroDivisionError" in window.banner.problem.message.text())
        picture = window.stage.picture
        wait(lambda: window.stage.picture is not picture)
    wait(lambda: window.workspace.readout().scores)


def test_in_full_screen_a_notice_goes_by_itself_and_is_kept_for_later(open_window, wait, camera, monkeypatch):
    monkeypatch.setattr(banner, "UNATTENDED_S", 1000)
    window = open_window("azure")
    window.set_demo(True)
    window.workspace.notices.tell("News")
    wait(window.banner.news.isVisible)
    monkeypatch.setattr(banner, "UNATTENDED_S", 0)
    wait(lambda: window.stage.mapTo(window, QPoint()).y() == 0 and not window.banner.news.isVisible())
    window.set_demo(False)
    wait(window.banner.news.isVisible)


def test_a_change_of_model_brings_its_scene_its_figures_and_its_notice(open_window, wait):
    window = open_window(None, "interactions")
    workspace, models = window.workspace, window.toolbar.models

    def showing(name):
        wait(
            lambda: workspace.live and workspace.live.spec == f"virtual:{name}" and workspace.readout().scores
        )
        wait(
            lambda: (
                tuple(card.label for card in window.live.gestures.cards if card.preview)
                == workspace.model.labels
            )
        )
        assert workspace.model_name == name
        assert workspace.model.card["notice"].startswith(window.model_notice.text())
        assert window.model_notice.isVisible()
        return {card.label: card.preview for card in window.live.gestures.cards}

    assert showing("interactions")["push"].joints.shape[1] == 2
    models.activated.emit(models.findData("japanese"))
    assert showing("japanese")["money"].hand
    window.set_demo(True)
    assert window.demo_notice.isVisible()
    assert "scripted" in window.demo_notice.text()


class Stalled:
    """A lesson whose process hangs as it starts, as in an import."""

    def __reduce__(self):
        return time.sleep, (1000,)


def test_closing_does_not_wait_for_a_lesson(monkeypatch, tmp_path):
    monkeypatch.setattr(lessons, "_PATIENCE_S", 1000)
    assert not list(lessons.give_in_process(Stalled(), tmp_path, lambda: True, lambda: True))
    assert not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform != "linux", reason="it counts through /proc")
def test_a_short_soak_leaks_no_thread_file_or_widget(qapp):
    from tests.app.window.soak import FPS, Exhibition, leaked, make_film

    readings = list(Exhibition(make_film(3), draw_every=45).readings(4, 2 * FPS))
    assert not leaked(readings[1], readings[2:])
