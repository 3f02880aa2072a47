"""Prints the tables of docs/benchmarks.md: python -m tests.benchmarks [NAME ...]

A benchmark is a file bench_NAME.py. Its docstring's first line is its heading, and `rows()` gives its table.
"""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FIRST = ["pipeline", "commands", "window", "recordings"]


def print_table(name):
    benchmark = importlib.import_module(f"tests.benchmarks.bench_{name}")
    print(f"## {benchmark.__doc__.splitlines()[0].rstrip('.')} (`{name}`)\n")
    print("| What | Kinesic | Peer |\n|---|---|---|", flush=True)
    for row in benchmark.rows():
        print(f"| {' | '.join(row)} |", flush=True)
    print(flush=True)


def main(names):
    found = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(found):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose among: {', '.join(found)}.")
    if len(names) == 1:
        with tempfile.TemporaryDirectory() as home:  # the user's zones and settings would change the work
            os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
            return print_table(*names)
    # A process each, so that none inherits another's heap or threads.
    names = names or dict.fromkeys(FIRST + found)
    failed = [name for name in names if subprocess.run([sys.executable, "-m", __package__, name]).returncode]
    return sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
