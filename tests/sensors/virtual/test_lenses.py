import numpy as np
import pytest

from sensors.azure_calibration import DEPTH_MODES, azure_calibration
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.lenses import azure_lens
from sensors.virtual.scenes import open_scene

SAVE_CLOUD = """
import sys, numpy, pyk4a
playback = pyk4a.PyK4APlayback(sys.argv[1])
playback.open()
numpy.save(sys.argv[2], playback.get_next_capture().depth_point_cloud)
"""


@pytest.mark.parametrize("mode", DEPTH_MODES)
def test_the_sdk_opens_a_recording_quietly_and_finds_the_same_points(mode, tmp_path, run_with_sdk):
    scene, recording, cloud = open_scene("gestures", mode), tmp_path / "virtual.mkv", tmp_path / "cloud.npy"
    frame = next(scene.frames())
    with RecordingWriter(recording, frame.calibration, scene.fps) as writer:
        writer.write(frame)
    assert run_with_sdk("-c", SAVE_CLOUD, recording, cloud) == ""  # it logs to standard output
    assert np.abs(np.load(cloud)[frame.depth_mm > 0] - 1000 * frame.cloud()).max() < 0.6


@pytest.mark.parametrize("mode", DEPTH_MODES)
def test_the_nominal_lens_sees_about_as_wide_as_a_real_one(mode, data):
    real = azure_calibration((data / "k4a/calibration.json").read_bytes(), mode)
    widths_deg = [
        np.degrees(np.ptp(np.arctan(lens.rays[0, lens.height // 2]))) for lens in (azure_lens(mode), real)
    ]
    assert widths_deg[0] == pytest.approx(widths_deg[1], rel=0.03)
