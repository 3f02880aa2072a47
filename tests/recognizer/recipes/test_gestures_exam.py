from collections import Counter
from types import SimpleNamespace

from models.gesture_cnn import GestureDesign
from models.model_file import Model, save_model
from recognizer.evaluation.evaluate import Outcome
from recognizer.evaluation.scoring import match_events
from recognizer.recipes.exam.questions import Part, Question, questions
from recognizer.recipes.exam.tables import tables
from recognizer.recipes.gestures_exam import gestures_exam
from recognizer.sessions.labels import Span
from recognizer.stream.events import Event
from sensors.virtual.acting.scripts import GESTURES


def cells(table):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    return {row[0]: row[1:] for row in rows}


def test_false_events_are_laid_at_the_action_that_caused_them():
    spans = [
        Span(0, 2, "wave", "7"),
        Span(4, 6, "bowling", "7"),
        Span(8, 10, "jog", "7"),
        Span(12, 14, "jog", "7"),
    ]
    events = [Event("wave", 0, at, at, 1, 1, None) for at in (1.5, 6.4, 11)]
    outcome = Outcome(SimpleNamespace(spans=spans), match_events(events, spans, GESTURES, 60), [])
    placed, others = map(cells, tables({Question(Part.PLACED, "here", None): [outcome]}, GESTURES))
    assert placed == {"here": ["0.500", "-0.50", "1", "0", "2", "-", "1 wave in bowling, 1 wave in pause"]}
    assert others == {
        "bowling": ["1", "1", "100.0"],
        "jog": ["2", "0", "0.0"],
        "all": ["3", "1", "33.3"],
        "held-out kinds": ["1", "1", "100.0"],
    }


def test_the_exam_shows_only_its_people_every_clip_once_and_ten_everyday_minutes(data):
    takes = {part: [] for part in Part}
    for question in questions(data, ["7"]):
        if question.part is not Part.MSR:
            takes[question.part] += question.takes()
    real = [take for part in (Part.JOINED, Part.PLACED, Part.VARIED, Part.BEHAVING) for take in takes[part]]
    assert {clip.file.person for take in real for clip in take.montage.clips} == {"7"}
    assert (
        list(Counter(span.label for take in takes[Part.JOINED] for span in take.spans).values()) == [4] * 27
    )
    assert sum(take.motion.duration_s for take in takes[Part.EVERYDAY]) > 600
    assert not any(take.spans for take in takes[Part.EVERYDAY])


def test_a_model_that_never_fires_misses_everything(data, tmp_path, capsys):
    design, path = GestureDesign(), tmp_path / "untrained.safetensors"
    save_model(Model(design, design.build(len(GESTURES)), GESTURES, 15, 0.9), path)
    gestures_exam(data, str(path), people="7", size=0.01, only="three swipes")
    assert cells(capsys.readouterr().out)["three swipes"][:5] == ["0.000", "-", "0", "18", "0"]
