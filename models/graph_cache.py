"""Keeps exported graphs between runs, as numba keeps its loops. Losing one costs only a second."""

import hashlib
import json
import os
import uuid
import zipfile
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from models.graph import Graph

MAX_BYTES = 2**27
_CODE = Path(__file__).parent


class Cached(NamedTuple):
    graph: Graph
    facts: Any
    """Whatever JSON was stored with it."""


def cache_key(*sources: bytes) -> str:
    """Changes with the sources, and with this package's code."""
    digest = hashlib.sha256(_code_digest())
    for source in sources:
        digest.update(source)
    return digest.hexdigest()[:32]


def recall(key: str) -> Cached | None:
    try:
        return _read(folder() / key)
    except OSError, EOFError, KeyError, RuntimeError, ValueError, zipfile.BadZipFile:
        return None


def remember(key: str, graph: Graph, facts: Any = None) -> None:
    """Those used longest ago make room. A full or read-only disk is no error."""
    draft = folder() / uuid.uuid4().hex  # several processes may export one network at once
    with suppress(OSError):
        draft.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(draft, "w") as archive:  # for its checksums
            archive.writestr("graph.onnx", graph.onnx)
            archive.writestr("facts.json", json.dumps(facts))
        draft.replace(draft.with_name(key))
    with suppress(OSError):
        total = 0
        for path in sorted(draft.parent.iterdir(), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > MAX_BYTES:
                path.unlink()


def folder() -> Path:
    if os.access(_CODE, os.W_OK):
        return _CODE / "__pycache__" / "graphs"
    return platformdirs.user_cache_path("kinesic", appauthor=False) / "graphs"


@lru_cache(maxsize=8)
def _read(path: Path) -> Cached:
    with zipfile.ZipFile(path) as archive:
        onnx, facts = archive.read("graph.onnx"), json.loads(archive.read("facts.json"))
    with suppress(OSError):
        path.touch()
    return Cached(Graph(onnx), facts)


@cache
def _code_digest() -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_CODE.glob("*.py")))).digest()
