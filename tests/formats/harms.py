"""What disks, cables and interrupted copies do to a file."""

from typing import NamedTuple

KINDS = ("cut", "bit", "byte", "zeros", "ones", "noise", "lost", "inserted", "misplaced")


class Harm(NamedTuple):
    """The bytes from `start` to `end` give way to `filling`."""

    kind: str
    start: int
    end: int
    filling: bytes

    def done_to(self, whole):
        return whole[: self.start] + self.filling + whole[self.end :]

    def touches(self, start, end):
        return self.start < end and start < self.end

    def __str__(self):
        return f"{self.kind} at {self.start} to {self.end}: {self.filling[:20]!r}"


def random_harm(rng, whole, heads=(0,)):
    """Half of them begin near one of the `heads`, since most of a large file is payload."""
    start = rng.randrange(len(whole))
    if rng.random() < 0.5:
        start = min(rng.choice(heads) + int(2 ** rng.uniform(0, 11)) - 1, len(whole) - 1)
    kind, length = rng.choice(KINDS), int((len(whole) / 3) ** rng.random())
    end = min(start + length, len(whole))
    size, elsewhere = end - start, rng.randrange(len(whole))
    return Harm(
        kind,
        start,
        *{
            "cut": (len(whole), b""),
            "bit": (start + 1, bytes([whole[start] ^ 1 << rng.randrange(8)])),
            "byte": (start + 1, rng.randbytes(1)),
            "zeros": (end, bytes(size)),
            "ones": (end, b"\xff" * size),
            "noise": (end, rng.randbytes(size)),
            "lost": (end, b""),
            "inserted": (start, rng.randbytes(size)),
            "misplaced": (end, whole[elsewhere : elsewhere + size]),
        }[kind],
    )
