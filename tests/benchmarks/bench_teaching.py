"""`kinesic teach` on 100 clips of MSR Action3D, from start to exit, beside a Python that only imports torch.

Needs KINESIC_DATA.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from recognizer.recipes.teaching_exam import TEACHERS, draw
from recognizer.sessions.session import find_sessions

KINESIC = [sys.executable, "-c", "from app.cli.main import main; main()"]


def seconds(*command):
    began = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - began


def main(data):
    with tempfile.TemporaryDirectory() as folder:
        seconds(*KINESIC, "import", "msr-action3d", Path(data) / "msr-action3d", folder)
        clips = [session.path for session in draw(find_sessions([Path(folder)], TEACHERS), 0)]
        command = [*KINESIC, "teach", *clips, "--out", Path(folder) / "own.kinesic", "--force"]
        teach_s = min(seconds(*command) for _ in range(2))  # the first run may fill numba's cache
    torch_s = seconds(sys.executable, "-c", "import torch")
    print(f"Teaching from {len(clips)} clips: {teach_s:.1f} s, {teach_s / torch_s:.1f} x importing torch")


if __name__ == "__main__":
    if data := os.environ.get("KINESIC_DATA"):
        main(data)
    else:
        print("Teaching is not timed: KINESIC_DATA is not set.")
