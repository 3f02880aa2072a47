"""For each format: a whole file, and what must hold when a harmed copy of it is opened.

A `check` may raise the product's own refusal wherever that is allowed.
"""

import itertools
import json
import re
from dataclasses import asdict, replace
from unittest.mock import patch

import numpy as np
import torch

from app import settings
from models.model_file import load_model
from recognizer.scene import zones
from recognizer.sessions.labels import Span, labels_file, read_labels
from sensors.errors import SourceError
from sensors.mkv import ebml
from sensors.mkv.reader import Recording
from tests.formats.answers import FILES
from tests.sensors.samples import write


class Recordings:
    """Every untouched frame plays, at its own time, and nothing else does."""

    def __init__(self, folder, compact):
        with Recording(FILES / "v1-uncompressed.mkv") as fixture:
            self.frames = list(fixture.frames())
        self.whole = write(folder / f"{compact}.mkv", self.frames, compact=compact).read_bytes()
        starts = [found.start() for found in re.finditer(ebml.shortest(ebml.CLUSTER), self.whole)]
        self.extents = list(
            zip(starts, [*starts[1:], self.whole.rindex(ebml.shortest(ebml.CUES))], strict=True)
        )
        self.heads = [0, *starts, self.extents[-1][1]]

    def check(self, path, harm):
        owed = {number for number, extent in enumerate(self.extents) if not harm.touches(*extent)}
        try:
            with Recording(path) as recording:
                found = list(recording.frames())
        except SourceError:
            assert harm.start < self.extents[0][0] or not owed, "frames were lost"
            raise
        # Damaged tags cost the device's clock, of which only differences mean anything.
        true = [_seen(frame, self.frames[0]) for frame in self.frames]
        empty = _seen(replace(self.frames[0], depth_mm=np.zeros_like(found[0].depth_mm)), self.frames[0])
        seen = [_seen(frame, found[0]) for frame in found]
        assert seen[0] in (true[0], empty), "the first frame was misread"
        assert all(one in true for one in seen[1:]), "a frame was misread"
        assert all(true[number] in seen for number in owed), "a frame was lost"
        assert np.all(np.diff([frame.timestamp_us for frame in found]) > 0)
        assert seen == true or recording.warning, "frames were lost in silence"
        assert (recording.calibration, recording.fps) == (self.frames[0].calibration, 30)


def _seen(frame, first):
    gravity = frame.gravity and tuple(np.round(frame.gravity, 4))
    return frame.timestamp_us - first.timestamp_us, frame.depth_mm.tobytes(), gravity


class Models:
    """It is refused, or is the same model."""

    heads = (0,)

    def __init__(self, path):
        self.whole, self.model = path.read_bytes(), load_model(path)

    def check(self, path, harm):
        model = load_model(path)
        assert vars(model) | {"network": None} == vars(self.model) | {"network": None}
        torch.testing.assert_close(
            model.network.state_dict(), self.model.network.state_dict(), rtol=0, atol=0
        )


class Labels:
    """Text that people edit can have no checksum. But harm to some rows must leave the others as they are."""

    heads = (0,)

    def __init__(self):
        names = ["wave", "お辞儀", "a,b", "=1+1", 'say "hi"']
        self.spans = [Span(3 * n + 0.5, 3 * n + 2.25, names[n % 5], "anna") for n in range(12)]
        self.whole = labels_file(self.spans)
        ends = [found.end() for found in re.finditer(b"\n", self.whole)]
        self.extents = [(start - 1, end) for start, end in itertools.pairwise(ends)]

    def check(self, path, harm):
        found = read_labels(path, 40)
        for span, extent in zip(self.spans, self.extents, strict=True):
            assert span in found or harm.touches(*extent), "an untouched row was misread"
        if harm.kind == "cut":  # it may pass for a shorter name of the last person, but for nothing else
            assert [replace(span, person="anna") for span in found] == self.spans[: len(found)]


class Json:
    """Likewise. What is accepted must be all that the file says, with no field passed over."""

    heads = (0,)

    def __init__(self, path):
        self.whole = path.read_bytes()

    def check(self, path, harm):
        found = json.loads(json.dumps(self.load(path)))
        said = json.loads(path.read_bytes())
        assert _holds(found, {name: said[name] for name in said.keys() - {"version", "camera"}})
        assert harm.kind != "cut" or said == json.loads(self.whole)


class Settings(Json):
    def load(self, path):
        with patch.object(settings, "settings_path", lambda: path):
            return settings.load_settings().model_dump()


class Zones(Json):
    def load(self, path):
        with patch.object(zones, "zones_path", lambda _: path):
            return {"zones": list(map(asdict, zones.load_zones("virtual")))}


def _holds(found, said):
    if isinstance(said, dict):
        return all(name in found and _holds(found[name], value) for name, value in said.items())
    if isinstance(said, list):
        return len(found) == len(said) and all(map(_holds, found, said, strict=True))
    return found == said or (isinstance(said, str) and found.split() == said.split())
