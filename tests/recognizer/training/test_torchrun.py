import os
import re
import subprocess
import sys
from pathlib import Path

from models.model_file import load_model
from recognizer.evaluation.evaluate import evaluate

# The real command with a small recipe. Each process also keeps the weights that it ended with.
SCRIPT = """
import os, sys
import safetensors.torch
from app.cli.main import main
from recognizer.training import fitting, recipe
from tests.recognizer.training.samples import SMALL

def finish(self, finish=fitting._Fitting.finish):
    fitted = finish(self)
    safetensors.torch.save_file(dict(fitted.model.network.named_parameters()), f"weights{os.environ['RANK']}")
    return fitted

recipe.RECIPES["gesture"], fitting._Fitting.finish = SMALL["gesture"], finish
main()
"""


def test_two_processes_learn_together_and_write_one_model(sessions, tmp_path):
    (tmp_path / "kinesic.py").write_text(SCRIPT)
    (tmp_path / "out").mkdir()
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = [
        "kinesic.py",
        "train",
        sessions[0].path.parent,
        "--people",
        "1,2,3",
        "--out",
        "out/m",
        "--updates",
        "80",
    ]
    root = str(Path(__file__).parents[3])
    done = subprocess.run(
        [*torchrun, "--nproc-per-node", "2", *command],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": root, "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["m"]
    assert done.stderr.count("Wrote ") == 1
    assert (tmp_path / "weights0").read_bytes() == (tmp_path / "weights1").read_bytes()
    losses = [float(loss) for loss in re.findall(r", loss ([\d.]+)", done.stderr)]
    assert losses[-1] < losses[0] / 2
    stranger = [session for session in sessions if session.spans[0].person == "4"]
    assert evaluate(stranger, load_model(tmp_path / "out" / "m")).clip_accuracy == 1
