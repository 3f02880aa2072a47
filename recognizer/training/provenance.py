"""Names for cached work that change with whatever made it, so that nothing stale is reused."""

import hashlib
from functools import cache

import resources

TRACK_MAKERS = (
    "models/*_net.py",
    "models/relief.py",
    "recognizer/scene/*.py",
    "recognizer/stream/*.py",
    "recognizer/training/tracks.py",
    "resources/models/*.safetensors",
)
CHECKPOINT_MAKERS = ("models/**/*.py", "recognizer/training/*.py")


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


@cache
def digest_of_files(patterns: tuple[str, ...]) -> str:
    """Of Kinesic's own files, as they were when this process first asked."""
    root = resources.FOLDER.parent
    return digest([path.read_bytes() for pattern in patterns for path in sorted(root.glob(pattern))])
