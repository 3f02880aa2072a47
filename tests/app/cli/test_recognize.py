import json
import signal
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest
import torch
from websockets.sync.client import connect

from app.cli import recognize as command
from app.outputs.spot import Spot
from app.settings import OutputChoice, update_settings
from models.interaction import InteractionDesign
from models.model_file import Model, save_model
from recognizer.scene.zones import Zone, save_zones
from recognizer.stream.pipeline import Pipeline
from sensors import thread
from sensors.errors import SourceError
from tests.app.receivers import free_port
from tests.sensors.samples import wait_until

PROGRAM = [sys.executable, "-c", "from app.cli.main import main; main()"]
FIELDS = ["label", "start", "end", "at", "confidence", "track", "zone"]


@pytest.fixture
def recognize(kinesic, eager_model, waves_each_second):
    before, torch_threads = set(threading.enumerate()), torch.get_num_threads()

    def run(source, *options, seconds=1.5):
        result = kinesic(
            "recognize", source, "--model", eager_model, "--json", "--seconds", seconds, *options
        )
        result.events = [json.loads(line) for line in result.out.splitlines()]
        return result

    yield run
    torch.set_num_threads(torch_threads)
    wait_until(lambda: not set(threading.enumerate()) - before)


def test_events_are_json_lines_and_what_the_window_remembers_turns_nothing_on(recognize, session, osc):
    update_settings(outputs={"osc": OutputChoice(on=True, options={"osc": (osc.port,)})})
    result = recognize(session)
    (event,) = result.events
    assert (result.code, result.err, list(event)) == (0, "", FIELDS)
    assert 0 <= event["start"] <= event["end"] <= event["at"] < 1.5
    assert not osc.messages()
    assert not recognize(session, seconds=0.5).events


def test_all_outputs_get_the_performers_event_in_real_time(recognize, session, osc, focused, monkeypatch):
    (expected,) = recognize(session).events
    port, pushed_s, push = free_port(), [], Pipeline.push
    pages = []

    def timed_push(self, frame):
        if not pages:
            pages.append(connect(f"ws://127.0.0.1:{port}", origin="http://localhost:8000", proxy=None))
        pushed_s.append(time.monotonic())
        return push(self, frame)

    monkeypatch.setattr(Pipeline, "push", timed_push)
    web = ["--websocket", port, "--origin", "http://localhost:8000"]
    result = recognize(session, "--osc", osc.port, *web, "--key", f"{expected['label']}=right")
    assert result.events == [expected]
    with pages[0] as page:
        assert json.loads(page.recv(5)) == expected
    assert osc.messages() == [pytest.approx(("/kinesic/event", *list(expected.values())[:-1], ""))]
    assert focused.strokes() == ["+Right", "-Right"]
    assert pushed_s[-1] - pushed_s[0] > 1.2


def test_somebody_off_the_spot_is_printed_but_not_sent(recognize, session, osc):
    update_settings(spots={"studio": Spot(x_m=2.0)})
    result = recognize(session, "--osc", osc.port)
    assert (len(result.events), osc.messages()) == (1, [])
    assert "does not hold the spot" in result.err
    for count, options in enumerate([["--spot", "0,2.2,1,1"], ["--everyone"]], 1):
        assert "Not sent" not in recognize(session, "--osc", osc.port, *options).err
        assert len(osc.messages()) == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--osc", "nine"], "not a port"),
        (["--origin", "http://localhost"], "needs one port"),
        (["--key", "wave=rihgt"], "no key called"),
        (["--everyone"], "only to outputs"),
        (["--websocket", "1", "--spot", "1"], "not a spot"),
        (["--websocket", "1", "--spot", "nan,2"], "within 15 m"),
    ],
)
def test_a_bad_option_is_one_message(recognize, session, options, message):
    result = recognize(session, *options)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_a_key_for_a_gesture_that_the_model_lacks_is_one_message(recognize, session, focused):
    result = recognize(session, "--key", "wvae=a")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "It knows wave, clap" in result.err


def test_an_output_that_cannot_start_is_one_message(recognize, session):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = recognize(session, "--websocket", taken.getsockname()[1])
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "another program" in result.err


def test_no_camera_at_the_start_is_one_message(recognize, camera):
    camera.plugged_in = False
    result = recognize("azure")
    assert (result.code, result.out, result.err) == (
        1,
        "",
        "The <i>camera</i> was unplugged. Plug it in again.\n",
    )


@pytest.fixture
def lockstep(camera, frames, monkeypatch):
    """A camera that waits until each frame is recognised, so that a busy machine skips none.

    Each time it is opened it delivers the next number of frames, and is then unplugged.
    """
    taken, push, counts = threading.Semaphore(0), Pipeline.push, []

    def deliver(self):
        for number in range(counts.pop(0) if counts else 0):
            self.camera_id = "serial-1"
            yield replace(frames[number % len(frames)], timestamp_us=number * 33_333)
            taken.acquire(timeout=60 if number == 0 else 1)
        raise SourceError("It was unplugged.")

    monkeypatch.setattr(camera, "frames", deliver)
    monkeypatch.setattr(Pipeline, "push", lambda self, frame: (push(self, frame), taken.release())[0])
    monkeypatch.setattr(thread, "RETRY_S", 0.01)
    monkeypatch.setattr(thread, "STUCK_S", 60)
    return counts


def test_a_camera_that_drops_out_is_waited_for_and_has_its_own_zones(recognize, lockstep, osc, monkeypatch):
    save_zones("serial-1", [Zone("Stage", -1, 1, 1, 3)])
    lockstep += [2, 0, 0, 10**6]
    print_event = command._print

    def print_and_interrupt(*arguments):
        print_event(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(command, "_print", print_and_interrupt)
    result = recognize("azure", "--osc", osc.port, seconds=100)
    assert result.err.splitlines()[-2:] == ["It was unplugged. Kinesic keeps trying.", "Test camera is back."]
    assert (result.code, [event["zone"] for event in result.events]) == (130, ["Stage"])
    assert [message[-1] for message in osc.messages()] == ["Stage"]


@pytest.mark.parametrize("count", [2, 10**6])
def test_seconds_end_a_camera_whether_it_runs_or_stays_away(recognize, lockstep, count):
    lockstep.append(count)
    result = recognize("azure", seconds=0.4)
    assert (result.code, result.events, "keeps trying" in result.err) == (0, [], count == 2)


def test_a_failure_on_the_workers_thread_ends_the_command(recognize, camera, monkeypatch):
    monkeypatch.setattr(Pipeline, "push", lambda *_: 1 / 0)
    result = recognize("azure")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_an_endless_source_quietly(eager_model):
    arguments = ["recognize", "virtual", "--model", eager_model, "--json"]
    with subprocess.Popen([*PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["track"] == 1
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=100)
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, b"")


@pytest.mark.parametrize("x_m", [-1.2, 1.2])
def test_of_two_people_one_is_heard_and_their_interaction_from_either_side(recognize, osc, tmp_path, x_m):
    source, options = "virtual:interactions", ["--osc", osc.port, "--spot", f"{x_m},3,2.2,4"]
    assert {event["track"] for event in recognize(source, *options).events} == {1, 2}
    assert len(osc.messages()) == 1
    design, model = InteractionDesign(), tmp_path / "pairs.kinesic"
    save_model(Model(design, design.build(1), ("hug",), 15, 0.5), model)
    recognize(source, *options, "--model", model)
    assert [message[1] for message in osc.messages()] == ["wave", "hug"]
