"""Importing, preparing and one epoch of training at ten times the data, beside the usual amount.

Run: python -m tests.benchmarks.bench_training
"""

import itertools
import multiprocessing
import os
import resource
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
from tests.recognizer.training.samples import LABELS, LENS, write_sessions

RECIPE = replace(RECIPES["gesture"], epochs=1)
NTU_CLIPS = 25_000


def ignore(*progress):
    pass


def images(source, repeats):
    return (frame.depth_mm for _ in range(repeats) for frame in source.frames())


def stage_seconds(source, folder, recordings, repeats):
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
    prepare_tracks(sessions, RECIPE.design.subject, RECIPE.step_hz, folder, ignore)
    marks.append(time.process_time())
    train(Split(sessions, [], "nothing"), LABELS[:1], RECIPE, folder, ignore)
    marks.append(time.process_time())
    return [after - before for before, after in itertools.pairwise(marks)]


def measure(source, recordings, repeats):
    """In a process of its own: CPU seconds for each stage, and peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        stage_seconds(source, Path(folder, "warm-up"), 1, 1)
        seconds = stage_seconds(source, Path(folder, "timed"), recordings, repeats)
    return *seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def megabytes_for_ntu(source, folder):
    """What training holds in memory of that many prepared clips."""
    arguments = RECIPE.design.subject, RECIPE.step_hz
    prepare_tracks([source], *arguments, folder, ignore)
    index = folder / f"{fingerprint(source, *arguments)}.json"
    tracemalloc.start()
    takes = [replace(source, spans=[replace(source.spans[0], person=f"p{n}")]) for n in range(NTU_CLIPS)]
    for take in takes:
        shutil.copy(index, index.with_stem(fingerprint(take, *arguments)))
    prepare_tracks(takes, *arguments, folder, ignore)
    return tracemalloc.get_traced_memory()[1] / 2**20


def main():
    os.environ.update(KINESIC_WORKERS="1", OMP_NUM_THREADS="1")
    sizes = {"6 recordings of 12 s": (6, 3), "ten times as many": (60, 3), "ten times as long": (6, 30)}
    columns = "import s", "prepare s", "epoch s", "peak MB"
    with tempfile.TemporaryDirectory() as folder:
        source = find_sessions([write_sessions(Path(folder), [1])])[0]
        usual = None
        for name, size in sizes.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                figures = pool.submit(measure, source, *size).result()
            usual = usual or figures
            cells = zip(columns, figures, usual, strict=True)
            print(
                f"{name}: " + ", ".join(f"{what} {one:.1f} ({one / peer:.2f} x)" for what, one, peer in cells)
            )
        print(f"{NTU_CLIPS:,} prepared clips take {megabytes_for_ntu(source, Path(folder)):.0f} MB of memory")


if __name__ == "__main__":
    main()
