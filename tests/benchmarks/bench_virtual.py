"""The virtual Kinect, on one core.

Beside Open3D's ray caster on the same meshes and rays.
"""

from dataclasses import replace

import numpy as np
from open3d.t.geometry import RaycastingScene

from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import mixed_routine
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import random_figure
from sensors.virtual.mesh import Placement
from sensors.virtual.noise import STRUCTURED_LIGHT
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.stage import Camera, Stage
from tests.benchmarks.timing import against, each_ms

CAMERA = Camera(1.2, tilt_rad=0.1)


def two_people(distance_m, motions, seed=0):
    rng = np.random.default_rng(seed)
    places = Placement(-0.4, distance_m), Placement(0.4, distance_m)
    actors = [
        Actor(random_figure(rng, motion.height_m), motion, at)
        for motion, at in zip(motions, places, strict=True)
    ]
    return Stage(
        camera=CAMERA, room=random_room(seed, CAMERA, [Spot(at) for at in places]), performers=actors
    )


def ray_caster(stage):
    """Casts at the bodies alone, with no room and no noise."""
    rays = np.zeros((stage.lens.height, stage.lens.width, 6), np.float32)
    rays[..., 3], rays[..., 4], rays[..., 5] = *stage.lens.rays, 1

    def cast(time_s):
        scene = RaycastingScene(nthreads=1)
        for actor in stage.performers:
            mesh, to_stage = actor.mesh_at(time_s)
            to_camera = (CAMERA.matrix() @ to_stage).astype(np.float32)
            scene.add_triangles(
                mesh.vertices @ to_camera[:3, :3].T + to_camera[:3, 3], mesh.faces.astype("u4")
            )
        scene.cast_rays(rays, nthreads=1)

    return cast


def frame_ms(work, count):
    return each_ms(work, np.linspace(0, 10, 1 + count))[1:].mean()


def rows():
    motions = [mixed_routine(seed, 10, Performer()) for seed in (0, 1)]
    for distance_m in (1.2, 2.5):
        stage = two_people(distance_m, motions)
        peer = "Open3D's ray caster", frame_ms(ray_caster(stage), 10)
        for noise, source in (
            ("time of flight", stage),
            ("structured light", replace(stage, noise=STRUCTURED_LIGHT)),
        ):
            yield against(f"Two people at {distance_m} m, {noise}", frame_ms(source.frame_at, 300), *peer)
    fresh_ms = frame_ms(lambda time_s: two_people(2.5, motions, round(3 * time_s)).frame_at(0), 30)
    yield against("A new room, two new bodies and their first frame", fresh_ms, *peer)
