import pytest
from PySide6.QtCore import Qt

from app.settings import recordings_folder
from app.window import theme
from app.window.panels.record import cues
from app.window.state.workspace import View
from recognizer.sessions.guided.prompt import Phase, Prompt, Verdict
from recognizer.sessions.labels import IGNORE
from recognizer.sessions.session import find_sessions
from sensors.mkv.reader import Recording

pytestmark = pytest.mark.usefixtures("brisk")


@pytest.fixture
def open_record(open_window, wait):
    def open_record(source):
        window = open_window(source)
        window.toolbar.tabs.setCurrentIndex(list(View).index(View.RECORD))
        wait(lambda: window.record.form.isVisible() and window.record.form.start_button.isEnabled())
        return window

    return open_record


def saved_labels():
    sessions = find_sessions([recordings_folder()])
    return [span.label for session in sessions for span in session.spans if span.label != IGNORE]


def test_prompts_lead_through_takes_with_a_redo_and_a_resume(open_record, wait, qtbot, monkeypatch):
    given = []
    monkeypatch.setattr(cues.Cues, "give", lambda _, tune, words: given.append((tune, words)))
    window = open_record("virtual")
    form, booth, prompter = window.record.form, window.workspace.booth, window.stage.prompter
    form.gestures.setText("Stir, flap")
    form.repeats.setValue(1)
    form.natural.setValue(0)
    form.compact.setChecked(True)
    wait(lambda: "The disk has room for over" in form.estimate.text())
    qtbot.keyClick(window.stage, Qt.Key.Key_Return)

    wait(lambda: prompter.frame == theme.ACCENT)
    first, picture = booth.studio.prompt.label, window.stage.picture
    assert prompter.headline.text == first.capitalize()
    assert prompter.headline.height() > window.stage.height() / 7
    assert not window.toolbar.tabs.isEnabled()
    wait(lambda: window.record.count.text() == "1 of 2 takes")
    assert window.stage.picture is not picture
    assert "disk for" in window.record.storage.text()
    qtbot.keyClick(window.stage, Qt.Key.Key_R)
    wait(lambda: prompter.news.text == Verdict.REDONE.value)
    wait(lambda: booth.studio.prompt.made == 1)  # the count and the file may still hold the dropped take
    qtbot.keyClick(window.stage, Qt.Key.Key_Escape)

    wait(form.resume_button.isVisible)
    assert form.resume_button.text() == "Resume virtual: 1 of 2 takes"
    assert saved_labels() == [first]
    assert Recording(booth.finished.recorder.path).compact
    form.resume_button.click()
    wait(lambda: booth.finished and booth.finished.prompt.made == 2 and not form.resume_button.isVisible())
    assert sorted(saved_labels()) == ["flap", "stir"]
    assert {(cues.GO, ""), (cues.TICK, "")} <= set(given)
    wait(lambda: {"Flap", "Stir", "Done"} <= {words for _, words in given})  # cues follow at the next refresh
    assert not window.workspace.live.readout().events[1:]

    window.record.check_button.click()
    wait(lambda: window.workspace.view is View.REPLAY and window.workspace.replay.spans)


def test_in_free_mode_number_keys_label_the_takes_in_full_screen_too(open_record, wait, qtbot):
    window = open_record("virtual")
    form, booth = window.record.form, window.workspace.booth
    form.free.setChecked(True)
    form.start_button.click()
    wait(
        lambda: (
            window.stage.prompter.headline.text == "Press a number" and booth.studio.recorder.duration_s > 5
        )
    )
    window.set_demo(True)
    qtbot.keyClick(window.stage, Qt.Key.Key_2)
    wait(lambda: booth.studio.saved_takes)
    window.close()
    window.workspace.close()
    assert saved_labels() == ["stir"]
    assert all(Recording(path).complete for path in recordings_folder().glob("*.mkv"))


def test_a_mistake_in_the_form_and_an_unplugged_camera_each_give_a_message(open_record, wait, camera):
    window = open_record("azure")
    form, booth, problem = window.record.form, window.workspace.booth, window.banner.problem
    form.gestures.setText("<b>mine</b>")
    form.start_button.click()
    wait(lambda: "person is not named" in problem.message.text())
    form.person.setText("A&B")
    form.start_button.click()
    wait(lambda: booth.studio and booth.studio.recorder.written > 5)
    camera.plugged_in = False
    wait(lambda: "The recording has stopped" in problem.message.text() and form.resume_button.isVisible())
    assert Recording(booth.finished.recorder.path).complete
    assert not form.resume_button.isEnabled()
    camera.plugged_in = True
    wait(form.resume_button.isEnabled)


def test_a_warning_is_sounded_once_and_qt_speaks_the_words(qapp, qtbot):
    speech = pytest.importorskip("PySide6.QtTextToSpeech", exc_type=ImportError)
    calm, warned = Prompt(Phase.GO, "wave"), Prompt(Phase.GO, "wave", warning="Step back")
    assert cues.cue_for(warned, warned) == ((), "")
    player, said = cues.Cues(), []
    player.give((), "")
    player.voice = speech.QTextToSpeech("mock")
    player.voice.sayingWord.connect(lambda word, *_: said.append(word))
    player.give(*cues.cue_for(calm, warned))
    qtbot.waitUntil(lambda: said == ["Step", "back"], timeout=120_000)
