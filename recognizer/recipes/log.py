"""How a recipe tells of its progress."""

import sys

from recognizer.training.progress import Progress


def log(progress: Progress) -> None:
    if line := progress.describe():
        print(line, file=sys.stderr, flush=True)
