"""Frame to decision, on one core.

Beside the published frame encoder on one window, and Open3D's parts of the work.
"""

import math
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import open3d
import torch

from models.clouds import Clouds
from models.export import Eager, Streaming, exported
from models.interaction import FrameEncoder, PaperInteractionDesign
from models.live import live_model, sample_inputs
from models.model_file import Model, load_model, shipped_models
from models.point_sampling import draw_points, farthest_points
from models.voxels import BODY_ROI, sparse_patches
from recognizer.scene.finder import PeopleFinder
from recognizer.stream.anchor import Anchor
from recognizer.stream.pipeline import Pipeline
from recognizer.teaching.teach import teach
from recognizer.training.feeding import keep_large_blocks
from recognizer.training.recipe import RECIPES
from tests.benchmarks.subjects import APART, IN_A_ROW, waving
from tests.benchmarks.timing import Row, against, each_ms, median_ms
from tests.recognizer.teaching.samples import perform

ROUNDS = 5
"""The baseline and the crowds take turns, so that a change in the machine's pace falls on all alike."""


def models():
    """The shipped ones, and what `kinesic train` makes. Its weights do not change its time."""
    recipe = RECIPES["gesture"]
    untrained = Model(
        recipe.design, recipe.design.build(11).eval(), tuple("abcdefghijk"), recipe.step_hz, 0.5
    )
    shipped = {f"`{name}`": load_model(name) for name in shipped_models()}
    return shipped | {"A model from `train`": untrained, "A model from `teach --keep`": taught()}


def taught():
    with tempfile.TemporaryDirectory() as name:
        session = perform(Path(name, "lesson.mkv"), ("flap", "stir", "raise_the_roof") * 5, 1)
        return teach([session], load_model("gestures"), Path(name), keep=True).model


def baselines():
    """One window through the published frame encoder: in torch, and as a graph like our own networks."""
    design, rng = PaperInteractionDesign(), np.random.default_rng(0)
    clouds = [(rng.random((3000, 3)) * [1.2, 1.7, 0.2]).astype(np.float32) for _ in range(25)]
    two, three, window = (design.encoding([Clouds.of([clouds[:count]])]) for count in (3, 4, 25))
    encoder = FrameEncoder(design)
    return partial(Eager(encoder), *window), partial(exported(encoder, two, three), *window)


def steps_ms(pipeline, frames):
    """Each frame is fresh in memory, as a camera's or a file's is."""
    fresh = (replace(one, depth_mm=one.depth_mm.copy()) for one in frames if pipeline.wants(one.timestamp_us))
    return each_ms(pipeline.push, fresh)


def frame_to_decision(name, model, crowds, baseline):
    live = live_model(model, "cpu")
    pipelines, rounds = [Pipeline(live) for _ in crowds], []
    for shares in zip(*(np.array_split(frames, 1 + ROUNDS) for frames in crowds), strict=True):
        rounds.append(
            [each_ms(lambda _: baseline(), range(1)), *map(steps_ms, pipelines, shares, strict=True)]
        )
    peer, alone, *others = map(np.concatenate, zip(*rounds[1:], strict=True))  # the first round warms up
    peer_ms, (median, p99) = np.median(peer), np.percentile(alone, [50, 99])
    own = f"{median:.2f} ms; mean {alone.mean():.2f} ms; p99 {p99 / median:.1f} times the median"
    yield Row(
        f"{name}, one person", own, f"The baseline: {peer_ms:.0f} ms, {peer_ms / median:.0f} times as long"
    )
    times = np.median(others, axis=1)
    own, ratios = ", ".join(map("{:.2f}".format, times)), ", ".join(map("{:.1f}".format, times / median))
    yield Row(f"{name}: two; four; four shoulder to shoulder", f"{own} ms", f"{ratios} times one person")
    inputs, in_torch = sample_inputs(live), Eager(Streaming(model.network))
    own_ms, peer_ms = (median_ms(partial(step, *inputs), 100) for step in (live.step, in_torch))
    yield against(f"{name}, the network alone", own_ms, "In torch", peer_ms)


def floor_and_clusters(frame):
    """The usual recipe, which does not yet tell people from furniture."""
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(frame.cloud()[::4].astype(float)))
    cloud = cloud.voxel_down_sample(0.05)
    _, floor = cloud.segment_plane(0.04, 3, 100)
    cloud.select_by_index(floor, invert=True).cluster_dbscan(0.1, 5)


def finding(what, frames):
    own_ms = np.mean(each_ms(PeopleFinder().update, frames)[1:])
    peer_ms = np.median(each_ms(floor_and_clusters, frames[:5]))
    return against(f"The finder's mean update, {what}", own_ms, "Open3D's floor fit and clustering", peer_ms)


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

    own_ms, peer_ms = (np.median(each_ms(work, frames[:40])) for work in (own, peer))
    return against("Depth to voxel grid, given where the person stands", own_ms, "Open3D", peer_ms)


def sampling():
    points = (np.random.default_rng(0).random((2048, 3)) * [1.2, 1.7, 0.2]).astype(np.float32)
    peer = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    peer_ms = median_ms(lambda: peer.farthest_point_down_sample(512), 20)
    own_ms = median_ms(lambda: farthest_points(draw_points(points, 2048), 512), 200)
    return against("Farthest point sampling, 2048 to 512", own_ms, "Open3D", peer_ms)


def rows():
    torch.set_num_threads(1)
    keep_large_blocks()  # for the baseline, which would otherwise spend its time on page faults
    crowds = [waving(places) for places in (APART[:1], APART[:2], APART, IN_A_ROW)]
    baseline, as_graph = baselines()
    for name, model in models().items():
        yield from frame_to_decision(name, model, crowds, baseline)
    yield against(
        "The baseline, if it too runs as a graph", median_ms(as_graph, 5), "In torch", median_ms(baseline, 5)
    )
    yield finding("nobody", waving([], 100))
    yield finding("one person", crowds[0])
    yield finding("four people", crowds[2])
    yield depth_to_voxels(crowds[0])
    yield sampling()
