"""The people finder's time for an update on one core, beside Open3D's floor fit and clustering.

Run: python -m tests.benchmarks.bench_people
"""

import time

import numpy as np
import open3d
import torch

from recognizer.scene.finder import PeopleFinder
from tests.recognizer.scene.stages import actor, furnished

PLACES = [(0, 2.4), (-0.9, 2.9), (0.9, 3.1), (1.6, 2.6)]


def floor_and_clusters(frame):
    """The usual recipe, which does not yet tell people from furniture."""
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(frame.cloud()[::4].astype(float)))
    cloud = cloud.voxel_down_sample(0.05)
    _, floor = cloud.segment_plane(0.04, 3, 100)
    cloud.select_by_index(floor, invert=True).cluster_dbscan(0.1, 5)


def cpu_ms(work, frames):
    times_ms = []
    for frame in frames:
        start_s = time.process_time()
        work(frame)
        times_ms.append(1000 * (time.process_time() - start_s))
    return np.array(times_ms)


def measure(count):
    stage = furnished([actor(x, z, label="wave", seed=n) for n, (x, z) in enumerate(PLACES[:count])])
    frames = [stage.frame_at(step / 15) for step in range(150)]
    scene = PeopleFinder().update(frames[0])  # compiles
    scene.paint(frames[0])
    first_ms, *later_ms = cpu_ms(PeopleFinder().update, frames)
    paint_ms = np.median(cpu_ms(scene.paint, frames[:20]))
    peer_ms = np.median(cpu_ms(floor_and_clusters, frames[:5]))
    print(
        f"{count} people: {np.mean(later_ms):.2f} ms an update ({peer_ms / np.mean(later_ms):.0f} x Open3D), "
        f"99% within {np.percentile(later_ms, 99):.2f}, the first {first_ms:.1f}; painting {paint_ms:.2f}"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    print("640x576, a furnished room")
    for people in (0, 1, 2, 4):
        measure(people)
