"""From a 640x576 frame to a decision on one core, beside Open3D and the published frame encoder.

Run: python -m tests.benchmarks.bench_pipeline
"""

import itertools
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import open3d
import torch

from models.clouds import Clouds
from models.interaction import FrameEncoder, PaperInteractionDesign
from models.model_file import load_model, shipped_models
from models.voxels import BODY_ROI, sparse_patches
from recognizer.scene.finder import PeopleFinder
from recognizer.stream.anchor import Anchor
from recognizer.stream.pipeline import Pipeline
from recognizer.training.feeding import keep_large_blocks
from sensors.mkv.writer import RecordingWriter
from sensors.virtual.scenes import open_scene
from tests.recognizer.scene.stages import actor, furnished

PLACES = [(0, 2.4), (-0.9, 2.9), (0.9, 3.1), (1.6, 2.6)]
WARM_UP = 15


def times_ms(work, inputs):
    times = []
    for one in inputs:
        start_s = time.perf_counter()
        work(one)
        times.append(1000 * (time.perf_counter() - start_s))
    return np.array(times)


def frames_of(people):
    stage = furnished([actor(x, z, label="wave", seed=n) for n, (x, z) in enumerate(PLACES[:people])])
    return [stage.frame_at(step / 15) for step in range(300)]


def depth_to_voxels(frames):
    """Both are told where the person stands."""
    lens, scene = frames[0].calibration, PeopleFinder().update(frames[0])
    person, geometry = scene.people[0], open3d.geometry
    pinhole = open3d.camera.PinholeCameraIntrinsic(
        lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy
    )
    box = geometry.AxisAlignedBoundingBox(np.subtract(person.centre, 1.2), np.add(person.centre, 1.2))

    def peer(frame):
        cloud = geometry.PointCloud.create_from_depth_image(geometry.Image(frame.depth_mm.copy()), pinhole)
        geometry.VoxelGrid.create_from_point_cloud(cloud.crop(box), BODY_ROI.side_m / BODY_ROI.voxels)

    def own(frame):
        cloud = Anchor().follow([scene.points(person, frame)], math.inf)
        sparse_patches(Clouds.of([[cloud, cloud]]), BODY_ROI)

    own_ms, peer_ms = (np.median(times_ms(work, frames[:40])) for work in (own, peer))
    print(f"Depth to voxel grid: {own_ms:.2f} ms; Open3D {peer_ms:.1f} ms; {peer_ms / own_ms:.0f} x")


@torch.inference_mode()
def baseline_ms():
    design, rng = PaperInteractionDesign(), np.random.default_rng(0)
    clouds = [(rng.random((3000, 3)) * [1.2, 1.7, 0.2]).astype(np.float32) for _ in range(25)]
    encoder, window = FrameEncoder(design).eval(), design.encode([Clouds.of([clouds])])
    return np.median(times_ms(lambda _: encoder(*window), range(9)))


def frame_to_decision(name, crowds, peer_ms):
    alone_ms = None
    for people, frames in crowds.items():
        pipeline, decided = Pipeline(load_model(name), device=torch.device("cpu")), []
        times = times_ms(lambda frame, push=pipeline.push, log=decided: log.append(push(frame)), frames)
        times = times[[step is not None for step in decided]][WARM_UP:]
        median_ms = np.median(times)
        alone_ms = alone_ms or median_ms
        print(
            f"{name}, {people} in view: {median_ms:.2f} ms, {peer_ms / median_ms:.0f} x the baseline; "
            f"p99 {np.percentile(times, 99) / median_ms:.1f} x the median; "
            f"{median_ms / alone_ms:.1f} x one person"
        )


def recognize_a_file(seconds, compact):
    scene = open_scene("gestures", seed=3)
    frames = scene.frames()
    first = next(frames)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "show.mkv"
        with RecordingWriter(path, first.calibration, 30, compact=compact) as writer:
            for frame in itertools.chain([first], itertools.islice(frames, 30 * seconds - 1)):
                writer.write(frame)
        command = [Path(sys.executable).with_name("kinesic"), "recognize", path]
        took_s = (
            min(times_ms(lambda _: subprocess.run(command, check=True, capture_output=True), range(2))) / 1000
        )
    kind = "compact" if compact else "uncompressed"
    print(f"recognize, {seconds} s {kind}: {took_s:.1f} s with start-up, {seconds / took_s:.0f} x real time")


def main():
    torch.set_num_threads(1)
    keep_large_blocks()
    crowds = {people: frames_of(people) for people in (1, 2, 4)}
    depth_to_voxels(crowds[1])
    peer_ms = baseline_ms()
    print(f"Baseline, the published frame encoder on one window: {peer_ms:.0f} ms")
    for name in shipped_models():
        frame_to_decision(name, crowds, peer_ms)
    for seconds, compact in ((10, False), (120, False), (30, True)):
        recognize_a_file(seconds, compact)


if __name__ == "__main__":
    main()
