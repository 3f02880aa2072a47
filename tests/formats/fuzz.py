"""Opens harmed copies of every format, under caps on time and memory. For Linux.

`python -m tests.formats.fuzz ROUNDS SEED`. Each copy must be read truly, or refused in one line.
"""

import json
import random
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from models.errors import ModelError
from models.model_file import load_model
from recognizer.errors import DataError
from sensors.errors import SourceError
from tests.formats import victims
from tests.formats.answers import FILES
from tests.formats.harms import random_harm
from tests.models.test_model_file import redescribe

MAX_CPU_S = 2
MAX_GROWTH_MB = 300
HARD_CAP_MB = 2000
"""Far above the growth allowed, since an allocation that fails would pass for a refusal."""
GREEDY_NUMBERS = (-1, 0, 4096, 10**6, 10**9, 10**30)


class Trials:
    def __init__(self):
        self.outcomes, self.slowest_s = Counter(), 0.0
        signal.signal(signal.SIGPROF, lambda *_: sys.exit(f"Over {MAX_CPU_S} s of CPU: {self._what}"))
        resource.setrlimit(resource.RLIMIT_DATA, ((_status_mb("VmData") + HARD_CAP_MB) * 10**6,) * 2)
        self._first_peak_mb = _status_mb("VmHWM")

    @property
    def growth_mb(self):
        return _status_mb("VmHWM") - self._first_peak_mb

    def run(self, name, what, check, *arguments):
        self._what, started_s = f"{name}, {what}", time.process_time()
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_S)
        try:
            check(*arguments)
            self.outcomes[name, "opened"] += 1
        except (SourceError, ModelError, DataError) as error:
            self.outcomes[name, "refused"] += 1
            if "\n" in str(error) or str(arguments[0]) not in str(error):
                sys.exit(f"{self._what}: not one line that names the file: {error}")
        except Exception as error:
            error.add_note(self._what)
            raise
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        self.slowest_s = max(self.slowest_s, time.process_time() - started_s)
        assert self.growth_mb < MAX_GROWTH_MB, self._what


def greedy(value):
    """Copies of a design, each with one of its numbers changed."""
    if isinstance(value, dict):
        yield from (value | {name: new} for name, old in value.items() for new in greedy(old))
    elif isinstance(value, list) and value:
        yield from ([*value[:-1], new] for new in greedy(value[-1]))
        yield value * 3000
    elif type(value) is int:
        yield from GREEDY_NUMBERS


def main(rounds, seed, folder):
    models = {path.stem: victims.Models(path) for path in sorted(FILES.glob("*.kinesic"))}
    formats = {
        "uncompressed": [victims.Recordings(folder, compact=False)],
        "compact": [victims.Recordings(folder, compact=True)],
        "models": list(models.values()),
        "labels": [victims.Labels()],
        "settings": [victims.Settings(FILES / "v1-settings.json")],
        "zones": [victims.Zones(FILES / "v1-zones.json")],
    }
    trials, rng, path = Trials(), random.Random(seed), folder / "harmed"
    for _ in range(rounds):
        for name, choices in formats.items():
            victim = rng.choice(choices)
            harm = random_harm(rng, victim.whole, victim.heads)
            path.unlink(missing_ok=True)
            path.write_bytes(harm.done_to(victim.whole))
            trials.run(name, harm, victim.check, path, harm)
    for victim in models.values():
        for design in greedy(json.loads(json.dumps(vars(victim.model.design)))):
            path.unlink()
            path.write_bytes(victim.whole)
            redescribe(path, design=design)
            trials.run("designs", str(design)[:600], load_model, path)
    for (name, outcome), count in sorted(trials.outcomes.items()):
        print(name, outcome, count)
    print(f"The slowest took {trials.slowest_s:.2f} s, and memory grew by {trials.growth_mb} MB.")


def _status_mb(name):
    """getrusage's peak would be that of the process which started this one."""
    return int(Path("/proc/self/status").read_text().split(f"{name}:")[1].split()[0]) // 1000


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), int(sys.argv[2]), Path(scratch))
