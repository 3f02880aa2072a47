"""Teaching, from start to exit.

On 100 clips of MSR Action3D, beside a Python that only imports torch. Needs KINESIC_DATA.
"""

import sys
import tempfile
from pathlib import Path

from recognizer.recipes.teaching_exam import TEACHERS, draw
from recognizer.sessions.session import find_sessions
from tests.benchmarks.timing import KINESIC, Row, cost_of, figure, real_data


def rows():
    what = "`teach` on 100 clips of MSR Action3D (real depth, 320x240)"
    if not (data := real_data()):
        return [Row(what, "Unmeasured: KINESIC_DATA is not set", "")]
    with tempfile.TemporaryDirectory() as folder:
        cost_of(KINESIC, "import", "msr-action3d", data / "msr-action3d", folder)
        clips = [session.path for session in draw(find_sessions([Path(folder)], TEACHERS), 0)]
        out = Path(folder) / "own.kinesic"
        teach = cost_of(KINESIC, "teach", *clips, "--out", out, "--force", runs=2)  # the first may compile
    peer = cost_of(sys.executable, "-c", "import torch")
    return [Row(what, f"{figure(teach.seconds)} s", f"Importing torch: {figure(peer.seconds)} s")]
