"""Ten times the data.

Importing, preparing and one epoch of training on one core, beside the usual amount.
"""

import itertools
import multiprocessing
import os
import shutil
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from recognizer.sessions.importers.clips import Clip, import_clips
from recognizer.sessions.labels import labels_path, write_labels
from recognizer.sessions.session import find_sessions
from recognizer.training.recipe import RECIPES
from recognizer.training.splits import Split
from recognizer.training.tracks import fingerprint, prepare_tracks
from recognizer.training.train import train
from tests.benchmarks.timing import Row, figure
from tests.recognizer.training.samples import LABELS, LENS, write_sessions

RECIPE = replace(RECIPES["gesture"], epochs=1)
MANY_CLIPS = 2500
UNITS = "s", "s", "s", "MB"


def ignore(*progress):
    pass


def own_megabytes():
    """Without mapped files, such as the prepared clouds, which the system drops when it needs the room."""
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if "RssAnon" in line)
    return int(line.split()[1]) / 1024


def images(source, repeats):
    return (frame.depth_mm for _ in range(repeats) for frame in source.frames())


def stage_seconds(source, folder, recordings, repeats, watch=ignore):
    marks = [time.process_time()]
    clips = [Clip(str(number), partial(images, source, repeats), LENS, 15) for number in range(recordings)]
    import_clips(clips, folder)
    (span,), length_s = source.spans, sum(1 for _ in source.frames()) / 15
    starts_s = [repeat * length_s for repeat in range(repeats)]
    spans = [replace(span, start_s=span.start_s + at, end_s=span.end_s + at) for at in starts_s]
    for path in folder.glob("*.mkv"):
        write_labels(labels_path(path), spans)
    marks.append(time.process_time())
    sessions = find_sessions([folder])
    prepare_tracks(sessions, RECIPE.design.subject, RECIPE.step_hz, folder, watch)
    marks.append(time.process_time())
    train(Split(sessions, [], "nothing"), LABELS[:1], RECIPE, folder, watch)
    marks.append(time.process_time())
    return [after - before for before, after in itertools.pairwise(marks)]


def measure(source, recordings, repeats):
    """In a process of its own: CPU seconds for each stage, and peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        stage_seconds(source, Path(folder, "warm-up"), 1, 1)
        seen_mb, timed = [], Path(folder, "timed")
        seconds = stage_seconds(
            source, timed, recordings, repeats, lambda *_: seen_mb.append(own_megabytes())
        )
    return *seconds, max(seen_mb)


def megabytes_for_many(source, folder):
    """What training holds in memory of that many prepared clips."""
    arguments = RECIPE.design.subject, RECIPE.step_hz
    prepare_tracks([source], *arguments, folder, ignore)
    index = folder / f"{fingerprint(source, *arguments)}.json"
    tracemalloc.start()
    takes = [replace(source, spans=[replace(source.spans[0], person=f"p{n}")]) for n in range(MANY_CLIPS)]
    for take in takes:
        shutil.copy(index, index.with_stem(fingerprint(take, *arguments)))
    prepare_tracks(takes, *arguments, folder, ignore)
    return tracemalloc.get_traced_memory()[1] / 2**20


def rows():
    os.environ.update(KINESIC_WORKERS="1", OMP_NUM_THREADS="1")
    sizes = {"4 recordings of 12 s": (4, 3), "Ten times as many": (40, 3), "Ten times as long": (4, 30)}
    with tempfile.TemporaryDirectory() as folder:
        source = find_sessions([write_sessions(Path(folder), [1])])[0]
        usual = None
        for name, size in sizes.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                figures = pool.submit(measure, source, *size).result()
            usual = usual or figures
            own = ", ".join(f"{figure(one)} {unit}" for one, unit in zip(figures, UNITS, strict=True))
            ratios = ", ".join(f"{one / peer:.1f}" for one, peer in zip(figures, usual, strict=True))
            peer = "" if figures is usual else f"{ratios} times the first row"
            yield Row(f"{name}: import, prepare, one epoch, peak memory", own, peer)
        held_mb = megabytes_for_many(source, Path(folder))
        yield Row(f"Memory that {MANY_CLIPS:,} prepared clips take", f"{held_mb:.0f} MB", "")
