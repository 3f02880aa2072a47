"""On a GPU.

Beside the same machine's CPU. With no GPU the rows say so.
"""

import sys
import tempfile
import time
from pathlib import Path

import torch

from models.live import live_model, sample_inputs
from models.model_file import load_model
from tests.benchmarks.timing import KINESIC, Row, against, cost_of, median_ms, real_data

UNMEASURED = "Unmeasured"


def step_ms(live):
    inputs = sample_inputs(live)
    return median_ms(lambda: live.step(*inputs), 300, time.perf_counter)


def step(name):
    what = f"`{name}`, from the network's input to scores on the host"
    if not torch.cuda.is_available():
        return Row(what, UNMEASURED, "")
    on_gpu, on_cpu = (step_ms(live_model(load_model(name), device)) for device in ("cuda", "cpu"))
    return against(f"{what}, on an {torch.cuda.get_device_name()}", on_gpu, "One core", on_cpu)


def training():
    what = "`train` on UTD-MHAD people 1, 3, 5 and 7"
    if not (torch.cuda.is_available() and (data := real_data())):
        return Row(what, UNMEASURED, "")
    with tempfile.TemporaryDirectory() as folder:
        cost_of(KINESIC, "import", "utd-mhad", data / "utd-mhad", folder)
        cost = cost_of(KINESIC, "train", folder, "--people", "1,3,5,7", "--out", Path(folder, "own.kinesic"))
    start = cost_of(sys.executable, "-c", "import torch; torch.ones(1).cuda()")
    return Row(what, f"{cost.seconds:.0f} s", f"Starting CUDA alone: {start.seconds:.1f} s")


def rows():
    return [step("gestures"), step("interactions"), training()]
