"""Virtual scenes for the people finder's tests, and how to judge it on them."""

import math

import numpy as np

from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.rig import seat_height_m
from sensors.virtual.acting.routines import behaviour_routine
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Figure
from sensors.virtual.mesh import Placement
from sensors.virtual.room.layout import Spot, random_room
from sensors.virtual.stage import Camera, Stage

CAMERA = Camera(1.3, math.radians(8))


def actor(x, z, height_m=1.75, *, label=None, seated=False, yaw_rad=None, seed=0):
    """Someone who idles, or makes the gesture `label`."""
    name = "gesture" if label else "idle"
    motion = behaviour_routine(seed, name, 4, Performer(height_m), label=label, seated=seated)
    return Actor(Figure(height_m), motion, Placement(x, z, math.atan2(x, z) if yaw_rad is None else yaw_rad))


class Walker:
    """An actor carried along x at a steady speed."""

    def __init__(self, x, z, m_per_s, seed=0):
        self._actor, self._m_per_s = actor(x, z, yaw_rad=-math.copysign(1.5, m_per_s), seed=seed), m_per_s

    def mesh_at(self, time_s):
        mesh, to_stage = self._actor.mesh_at(time_s)
        to_stage[0, 3] += self._m_per_s * time_s
        return mesh, to_stage


def furnished(actors, camera=CAMERA, *, seed=0, radius_m=0.7, at_desk=False, **settings):
    seats = [seat_height_m(a.motion.pose_at(0), a.figure.height_m) if at_desk else None for a in actors]
    spots = [Spot(a.placement, radius_m, seat, at_desk) for a, seat in zip(actors, seats, strict=True)]
    room = random_room(seed, camera, spots, 0.7)
    return Stage(camera=camera, room=room, performers=actors, seed=seed, **settings)


def bare(performers, camera=CAMERA, **settings):
    """A large room with no furniture."""
    room = random_room(1, camera, [Spot(Placement(0, 3), 2.6)], 0)
    return Stage(camera=camera, room=room, performers=performers, **settings)


def play(finder, stage, start_s, end_s):
    """Each update's truth and scene, at 15 Hz."""
    for step in range(round(15 * start_s), round(15 * end_s)):
        truth = stage.truth_at(step / 15)
        yield truth, finder.update(truth.frame)


def match(truth, scene, performer=0):
    """The track that covers most of a performer (0 for none), and its intersection over union."""
    own, painted = truth.owners == performer + 1, scene.paint(truth.frame)
    track = int(np.bincount(painted[own], minlength=1).argmax())
    return track, (np.sum(own & (painted == track)) / np.sum(own | (painted == track)) if track else 0)
