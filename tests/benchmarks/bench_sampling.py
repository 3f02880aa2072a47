"""Farthest point sampling beside Open3D's, and a step of both interaction transformers, on one core.

Run: python -m tests.benchmarks.bench_sampling
"""

import time

import numpy as np
import open3d
import torch

from models.clouds import Clouds
from models.interaction import FrameEncoder, InteractionDesign, PaperInteractionDesign
from models.point_sampling import draw_points, farthest_points
from recognizer.training.feeding import keep_large_blocks


def cpu_ms(work, count):
    """The best of five runs."""
    work()
    runs = []
    for _ in range(5):
        start_s = time.process_time()
        for _ in range(count):
            work()
        runs.append((time.process_time() - start_s) * 1000 / count)
    return min(runs)


@torch.inference_mode()
def main():
    torch.set_num_threads(1)
    keep_large_blocks()
    rng = np.random.default_rng(0)
    clouds = [(rng.random((3000, 3)) * [1.2, 1.7, 0.2]).astype(np.float32) for _ in range(25)]

    points = clouds[0][:2048]
    peer = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
    peer_ms = cpu_ms(lambda: peer.farthest_point_down_sample(512), 20)
    own_ms = cpu_ms(lambda: farthest_points(draw_points(points, 2048), 512), 200)
    print(f"FPS of 2048 to 512 points: {own_ms:.3f} ms; Open3D {peer_ms:.2f} ms; {peer_ms / own_ms:.1f} x")

    published = PaperInteractionDesign()
    encoder, window = FrameEncoder(published).eval(), published.encode([Clouds.of([clouds])])
    window_ms = cpu_ms(lambda: encoder(*window), 1)
    tuned, step = InteractionDesign(), Clouds.of([clouds[:2]])
    network = tuned.build(11).eval()
    memory = network.empty_memory(1)
    step_ms = cpu_ms(lambda: network(tuned.encode([step]), memory), 100)
    print(f"The published frame encoder on a window of 24 frames, without sampling: {window_ms:.0f} ms")
    print(
        f"A step of the tuned network, from a cloud to scores: {step_ms:.2f} ms; {window_ms / step_ms:.0f} x"
    )


if __name__ == "__main__":
    main()
