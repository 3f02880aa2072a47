"""Everything the window shows. Its methods return at once: what is slow happens on a thread."""

import threading
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from app.settings import Settings, load_settings, update_settings
from app.window.state.awake import KeepAwake
from app.window.state.booth import Booth
from app.window.state.chores import AllAtOnce, Chores, Rounds
from app.window.state.converter import Converter
from app.window.state.feed import Feed, Readout
from app.window.state.live import Live, is_virtual
from app.window.state.new_files import MODEL_SUFFIX
from app.window.state.notices import Notices
from app.window.state.outlets import Outlets
from app.window.state.picture import Picture, PictureWorker
from app.window.state.previews import Preview, previews_of
from app.window.state.replay import Replay
from app.window.state.school import School
from models.clouds import Subject
from sensors.catalog import VIRTUAL, SensorEntry, list_sensors, open_source
from sensors.mkv.reader import Recording
from sensors.source import Source

if TYPE_CHECKING:
    from models.live import LiveModel

_FIRST_CLOUD_S = 3.0
ROUNDS_S = 5.0


class View(Enum):
    LIVE = "Live"
    RECORD = "Record"
    REPLAY = "Replay"
    TRAIN = "Train"


class Workspace:
    def __init__(self, source_spec: str | None, model: str) -> None:
        """Raises SourceError if a source is named that cannot be opened."""
        source = open_source(source_spec) if source_spec else None
        self.notices = Notices()
        self.view = View.REPLAY if isinstance(source, Recording) else View.LIVE
        self.live: Live | None = None
        self.replay: Replay | None = None
        self.opening: Path | None = None
        self.sensors: list[SensorEntry] = []
        self.model: LiveModel | None = None
        self.model_name = ""
        self.model_choices = [model]
        self.loading: str | None = model
        self.previews: dict[str, Preview] = {}
        settings = Settings()
        with self.notices.reporting():
            settings = load_settings()
        self.sensitivity = settings.sensitivity
        self.has_focus = False
        self._sensor_chosen = source is not None and self.view is View.LIVE
        # What is saved has a thread to itself, so that closing need wait for nothing else.
        self._saves = Chores("saves", self.notices)
        self._closing = False
        self._asking_drivers = threading.Lock()
        self.outputs = Outlets(settings, self._saves, self.notices, self._why_hands_off)
        self._last_watched: tuple[str, str | None] | None = None
        self.cloud_shown = threading.Event()
        """The model waits for this, since its imports would hold up the first cloud."""
        self.awake = KeepAwake(self.notices)
        self._pictures = PictureWorker(self.notices)
        # Models have a thread to themselves, so that importing torch for a new one holds up no other request.
        self._loader, self._chores = Chores("models", self.notices), Chores("chores", self.notices)
        self.booth = Booth(lambda: self.live, self._chores, self.notices)
        self.converter = Converter(self.notices)
        self.school = School(self.notices, lambda: self.loading or self.model_name, self.choose_model)

        if isinstance(source, Recording):
            self._chores.do(lambda: self._replay(source))
        elif source and source_spec:
            self._chores.do(lambda: self._watch(source, source_spec, None))
            self._chores.do(self._list_sensors)
        else:
            self._chores.do(self._watch_again)
        self._loader.do(lambda: self.cloud_shown.wait(_FIRST_CLOUD_S))
        self.choose_model(model)
        self._rounds = Rounds(self._look_after, ROUNDS_S, self.notices)

    @property
    def on_camera(self) -> bool:
        return self.view in (View.LIVE, View.RECORD)

    @property
    def feed(self) -> Feed | None:
        return self.live if self.on_camera else self.replay if self.view is View.REPLAY else None

    @property
    def picture(self) -> Picture | None:
        return self._pictures.newest_of(self.feed)

    def readout(self) -> Readout:
        feed = self.feed
        return feed.readout() if feed and self.view is not View.RECORD else Readout()

    def show(self, view: View) -> None:
        if view is not self.view:
            self.view = view
            self._chores.do(self._switch)

    def look_for_sensors(self) -> None:
        self._chores.do(self._list_sensors)
        self._chores.do(self._tell_cameras)

    def choose_sensor(self, spec: str, mode: str | None = None) -> None:
        self._sensor_chosen = True
        self._chores.do(lambda: self._watch(open_source(spec, mode), spec, mode))

    def open_file(self, path: Path, from_s: float | None = None) -> None:
        """A model is put to use; anything else is taken for a recording, and shown from that time."""
        if path.suffix.lower() == MODEL_SUFFIX:
            self.choose_model(str(path))
        else:
            self.opening = path
            self._chores.do(lambda: self._open_recording(path, from_s))

    def choose_model(self, name_or_path: str) -> None:
        """If it cannot be loaded, the model in use stays."""
        self.loading = name_or_path
        self._loader.do(lambda: self._load_model(name_or_path))

    def set_sensitivity(self, sensitivity: float) -> None:
        self.sensitivity = sensitivity
        self._chores.do(self._recognise)
        self._saves.do(lambda: update_settings(sensitivity=sensitivity))

    def close(self, patience_s: float | None = None) -> None:
        """Whatever is being written is waited for. The rest may still run when the patience ends."""
        self._closing = True
        self.cloud_shown.set()
        recorder = self.live and self.live.recorder
        parts = self._rounds, self.outputs, self.school, self._loader, self.awake
        rest = AllAtOnce([self._close_feeds, *(part.close for part in parts)], self.notices)
        if self.replay:
            self.replay.labelling.save()
        self.converter.close()
        if recorder:
            recorder.close()
        self._saves.close()
        rest.wait(patience_s)

    def _close_feeds(self) -> None:
        if self.live:  # first, so that the camera is released however long a chore takes
            self.live.close()
        self._pictures.close()
        self._chores.close()
        for feed in (self.live, self.replay):
            if feed:
                feed.close()

    @property
    def _standing_in(self) -> bool:
        """Whether the virtual Kinect runs only because no camera was found."""
        live = self.live
        return live is not None and live.simulated and not self._sensor_chosen

    def _look_after(self) -> None:
        """Nobody attends a kiosk: take up a camera that came late, and restart a recogniser that failed."""
        if self._standing_in:
            self._list_sensors()
        self._chores.do(self._follow_up)

    def _follow_up(self) -> None:
        live = self.live
        if self._standing_in and live and not live.recorder and live.spec != self._best_sensor():
            self._watch_again()
        self._recognise()

    def _why_hands_off(self) -> str:
        if self.view is View.REPLAY:
            return "Replay is shown"
        if self._standing_in:
            return "the virtual Kinect stands in for a camera"
        return "Kinesic is the program in front" if self.has_focus else ""

    def _list_sensors(self) -> None:
        with self._asking_drivers:
            self.sensors = list_sensors()

    def _tell_cameras(self) -> None:
        names = ", ".join(entry.name for entry in self.sensors if not is_virtual(entry.spec))
        nothing = "No camera was found. `kinesic doctor` checks the drivers and says what to do."
        self.notices.tell(f"Found: {names}. Choose one under Sensor." if names else nothing)

    def _watch_again(self) -> None:
        """The sensor last chosen, else the best one there is."""
        if not self.sensors:
            self._list_sensors()
        spec, mode = (self._sensor_chosen and self._last_watched) or (self._best_sensor(), None)
        self._watch(open_source(spec, mode), spec, mode)

    def _best_sensor(self) -> str:
        """The first camera, else the virtual scene that shows the model's gestures."""
        specs = [entry.spec for entry in self.sensors]
        last = self._last_watched[0] if self._last_watched else ""
        wanted = (f"{VIRTUAL}:{self.loading or self.model_name}", last) if is_virtual(specs[0]) else ()
        return next((spec for spec in wanted if spec in specs), specs[0])

    def _watch(self, source: Source, spec: str, mode: str | None) -> None:
        if self.live:
            self.live.close()
        self._last_watched = spec, mode
        self.live = Live(source, spec, mode, self._chores, self._saves, self.notices, self.outputs.push)
        self._switch()

    def _open_recording(self, path: Path, from_s: float | None) -> None:
        try:
            recording = Recording(path)
            self.notices.dismiss()
            self.view = View.REPLAY
            self._replay(recording)
            if from_s is not None and self.replay:
                self.replay.playhead.pause()
                self.replay.playhead.seek(from_s)
        finally:
            self.opening = None

    def _replay(self, recording: Recording) -> None:
        earlier, self.replay = self.replay, Replay(recording, self._chores, self._saves, self.notices)
        self._switch()
        if earlier:
            earlier.close()

    def _switch(self) -> None:
        live = self.live
        if self.view is View.RECORD:
            self.booth.look_around()
        elif studio := self.booth.studio:  # nobody could see its prompts
            studio.stop()
        if self.view is View.TRAIN:
            self.school.look()
        if self.on_camera and live is None:
            self._watch_again()
        elif not self.on_camera and live and live.simulated and not live.recorder:
            self.live = None  # a real camera runs on, and keeps what it has learnt of the room
            live.close()
        if self.replay:
            self.replay.set_on_screen(self.view is View.REPLAY)
        self._pictures.feed = self.feed
        self._recognise()

    def _load_model(self, name_or_path: str) -> None:
        try:
            if self._closing:
                return
            from models.live import open_live_model
            from models.model_file import shipped_models
            from recognizer.stream import worker  # noqa: F401 (so that no other thread waits for it)

            self.model_choices = list(dict.fromkeys([*shipped_models(), *filter(None, [self.model_name])]))
            self.model, self.model_name = open_live_model(name_or_path), name_or_path
            self.model_choices = list(dict.fromkeys([*self.model_choices, name_or_path]))
            self._chores.do(self._follow_up)
            self.previews = {}  # not the last model's: `push` means another thing for two people
            self.previews = previews_of(self.model.labels, pairs=self.model.subject is Subject.PAIR)
        finally:
            if self.loading == name_or_path:
                self.loading = None

    def _recognise(self) -> None:
        for feed in (self.live, self.replay):
            if feed and self.model:
                feed.recognise(self.model, self.sensitivity)
