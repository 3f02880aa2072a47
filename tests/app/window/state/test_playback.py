import numpy as np
import pytest

from app.window.state.feed import Readout
from app.window.state.playhead import Playhead
from app.window.state.time_span import TimeSpan
from app.window.state.wording import clock
from recognizer.stream.events import Event
from sensors.mkv.reader import Recording


def test_the_playhead_follows_the_clock_stops_at_the_end_and_starts_over(session):
    now = [100.0]
    with Recording(session) as recording:
        playhead = Playhead(recording, lambda: now[0])
        playhead.toggle()
        now[0] += 1.01
        assert playhead.index == 30
        playhead.seek(2)
        now[0] += 0.51
        assert (playhead.index, playhead.playing) == (75, True)
        now[0] += 60
        assert (playhead.index, playhead.playing) == (89, False)
        playhead.toggle()
        assert (playhead.index, playhead.playing) == (0, True)
        for index in range(1, 95):
            playhead.step(1)
            assert playhead.index == min(index, 89)


def test_each_person_keeps_their_latest_gesture_for_two_seconds():
    events = [
        Event(label, 0, at, at, 1, track, None)
        for label, at, track in (("a", 1, 1), ("b", 1.5, 2), ("c", 2, 1))
    ]

    def captions(time_s):
        return [(track, event.label) for track, event in Readout(time_s, {}, events).captions().items()]

    assert captions(0.9) == captions(4.1) == []
    assert captions(0.9996) == [(1, "a")]
    assert captions(2.5) == [(2, "b"), (1, "c")]
    assert captions(3.6) == [(1, "c")]


def test_the_timeline_zooms_about_the_playhead_and_stays_in_the_recording():
    rng, span = np.random.default_rng(0), TimeSpan.whole(600)
    assert span.zoomed(0.1, 150) == pytest.approx((135, 60, 600))
    for _ in range(200):
        time_s = rng.uniform(0, 600)
        span = span.showing(time_s).zoomed(rng.lognormal(0, 2), time_s)
        assert 0 <= span.start_s <= time_s <= span.end_s <= 600 + 1e-9


def test_the_clock_carries():
    assert [clock(59.96), clock(67.3), clock(3600, tenths=False)] == ["1:00.0", "1:07.3", "1:00:00"]
