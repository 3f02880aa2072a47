"""The people in training pictures: virtual bodies in any pose, and real ones cut out of UTD-MHAD."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recognizer.recipes.staging.footage import utd_footage
from recognizer.sessions.importers.research import CALIBRATION, read_mat
from sensors.virtual.acting import rig
from sensors.virtual.acting.performer import Performer
from sensors.virtual.acting.routines import random_pose
from sensors.virtual.body.actor import Actor
from sensors.virtual.body.figure import Held, random_figure
from sensors.virtual.cutout import surface
from sensors.virtual.mesh import Floats, Mesh, rotation
from sensors.virtual.motion import Joint, Motion, Pose

FRAMES_A_CLIP = 8
UTD_NECK_AND_HANDS = [1, 7, 11]
NECK_AND_HANDS = [Joint.NECK, Joint.LEFT_HAND, Joint.RIGHT_HAND]
HELD: tuple[Held, Held] = ("phone", "cup")
WILD_POSES = 10
SCRIPTED_POSES = 2
SEATED_SHARE = 0.25
KICK_SHARE = 0.03
LEANING_SHARE = 0.12


@dataclass(frozen=True, eq=False)
class Statue:
    """A performer who holds one pose."""

    mesh: Mesh
    to_stage: Floats
    """(4, 4)"""
    landmarks: Floats
    """(3, 3): the neck and both hands, in the mesh's frame."""
    seat_m: float | None = None

    def mesh_at(self, time_s: float) -> tuple[Mesh, Floats]:
        return self.mesh, self.to_stage

    def landmarks_in(self, from_stage: Floats) -> Floats:
        matrix = from_stage @ self.to_stage
        moved: Floats = self.landmarks @ matrix[:3, :3].T + matrix[:3, 3]
        return moved


class RealBodies(NamedTuple):
    depths_mm: NDArray[np.uint16]
    """(n, 240, 320)"""
    uprights: Floats
    """(n, 4, 4), from the camera that filmed them to the stage."""
    landmarks: Floats
    """(n, 3, 3), in that camera's frame."""

    def some(self, rng: np.random.Generator, count: int) -> RealBodies:
        chosen = rng.choice(len(self.uprights), count)
        return RealBodies(self.depths_mm[chosen], self.uprights[chosen], self.landmarks[chosen])

    def statue(self, rng: np.random.Generator) -> Statue:
        n = rng.integers(len(self.uprights))
        return Statue(surface(self.depths_mm[n], CALIBRATION), self.uprights[n], self.landmarks[n])


def read_real_bodies(data: Path, people: Sequence[str]) -> RealBodies:
    """A few frames of each of these people's UTD-MHAD clips."""
    rng = np.random.default_rng(0)
    depths_mm, uprights, landmarks = [], [], []
    for footage in (utd_footage(data, person) for person in people):
        for clip in footage.clips:
            file = clip.file
            skeleton = read_mat(file.path.parents[1] / "Skeleton" / f"{file.name}_skeleton.mat", "d_skel")
            joints = np.asarray(skeleton, np.float64)[UTD_NECK_AND_HANDS].transpose(2, 0, 1) * [-1, -1, 1]
            images = clip.read_depth(file.path)
            frames = rng.choice(min(len(images), len(joints)), FRAMES_A_CLIP, replace=False)
            depths_mm.append(images[frames])
            landmarks.append(joints[frames])
            uprights += [footage.upright] * FRAMES_A_CLIP
    return RealBodies(np.concatenate(depths_mm), np.array(uprights), np.concatenate(landmarks))


class Extra:
    """One virtual person and their poses. Making a body costs more than posing it."""

    def __init__(self, rng: np.random.Generator) -> None:
        performer = Performer.random(rng)
        self._seated = rng.random() < SEATED_SHARE
        poses = [random_pose(rng, performer, seated=self._seated) for _ in range(SCRIPTED_POSES)]
        poses += _wild_poses(rng, performer, self._seated)
        joints, palms, curls = (np.stack(track) for track in zip(*poses, strict=True))
        self._motion = Motion(joints, palms, curls, 1.0, performer.height_m)
        held = HELD[rng.integers(2)] if rng.random() < 0.1 else None
        self._actor = Actor(random_figure(rng, performer.height_m, held), self._motion)

    def statue(self, rng: np.random.Generator) -> Statue:
        """In one of their poses, stretched and dented, so that no exact shape can be learnt."""
        index = int(rng.integers(SCRIPTED_POSES if rng.random() < 0.25 else len(self._motion.joints)))
        mesh, _ = self._actor.mesh_at(index)
        pose = self._motion.pose_at(index)
        stretch = np.diag([rng.uniform(0.85, 1.12), 1, rng.uniform(0.85, 1.2), 1])
        stretch[[0, 2], 3] = -(stretch[:3, :3] @ pose.joints[Joint.PELVIS])[[0, 2]]
        if not self._seated and rng.random() < LEANING_SHARE:  # the whole body, about the hips
            stretch[1, 3] = -pose.joints[Joint.PELVIS, 1]
            stretch[:3] = rotation(2, rng.normal(0, 0.3)) @ rotation(0, rng.normal(0, 0.25)) @ stretch[:3]
            stretch[1, 3] -= (mesh.vertices @ stretch[1, :3] + stretch[1, 3]).max()
        seat_m = rig.seat_height_m(pose, self._motion.height_m) if self._seated else None
        return Statue(dented(mesh, rng), stretch, pose.joints[NECK_AND_HANDS].astype(np.float64), seat_m)


def dented(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """The mesh, pushed about by a few smooth waves."""
    waves = rng.normal(0, 9, (3, 4)).astype(np.float32)
    pushes_m = rng.normal(0, rng.uniform(0.002, 0.012), (4, 3)).astype(np.float32)
    phases = rng.uniform(0, 2 * np.pi, 4).astype(np.float32)
    vertices = mesh.vertices + np.sin(mesh.vertices @ waves + phases) @ pushes_m
    return mesh._replace(vertices=vertices.astype(np.float32))


def _wild_poses(rng: np.random.Generator, performer: Performer, seated: bool) -> list[Pose]:
    """Arms anywhere, any bend and any stride: far more than scripts show."""
    count = WILD_POSES

    def sometimes(odds: float, low: float, high: float) -> Floats:
        return rng.uniform(low, high, count) * (rng.random(count) < odds)

    arms = np.zeros((count, 2, rig.ARM_CONTROLS))
    raised = rng.normal([0.35, -0.05, 0.55], [0.7, 0.75, 0.5], (count, 2, 3))
    raised *= rng.triangular(0.15, 0.7, 0.75, (count, 2, 1)) / np.linalg.norm(raised, axis=2, keepdims=True)
    hanging = rng.normal([0.06, -0.62, 0.04], [0.05, 0.07, 0.1], (count, 2, 3))
    arms[..., rig.PLACE] = np.where(rng.random((count, 2, 1)) < 0.45, hanging, raised) + np.array(
        [0.18, 0, 0]
    )
    arms[..., rig.Arm.ELBOW : rig.Arm.TILT] = rng.uniform([-5, -90, -40], [55, 110, 40], (count, 2, 3))
    arms[..., rig.CURLS] = rng.random((count, 2, 1))
    alike = rng.random(count) < 0.25
    arms[alike, 1] = arms[alike, 0]

    body = np.zeros((count, len(rig.Body)))
    body[:, rig.Body.SIT] = seated
    body[:, rig.Body.CROUCH] = sometimes(0.12, 0, 0.6)
    body[:, rig.Body.BEND] = rng.normal(0, 5, count) + sometimes(0.22, -15, 45 if seated else 75)
    body[:, rig.Body.LEAN] = rng.normal(0, 3, count) + sometimes(0.18, -28, 28)
    body[:, rig.Body.TWIST] = rng.normal(0, 14, count)
    body[:, rig.Body.SHIFT] = rng.normal(0, 0.03, count)
    body[:, rig.Body.SHRUG] = rng.normal(0, 0.02, count)
    body[:, rig.Body.NOD] = rng.normal(3, 15, count)
    motion = rig.solve(arms, body, performer)
    for joints in motion.joints:
        for hip in (Joint.LEFT_HIP, Joint.RIGHT_HIP):  # swing each leg about its hip
            swing = rng.normal(0, 0.3 if rng.random() < 0.35 else 0.05, 3) * [0.6, 0, 1]
            if rng.random() < KICK_SHARE:
                swing = rng.normal([0, -0.6, -1], [0.4, 0.25, 0.3])
            leg = joints[hip + 1 : hip + 4] - joints[hip]
            lengths = np.linalg.norm(leg, axis=1, keepdims=True)
            leg += lengths * swing
            joints[hip + 1 : hip + 4] = joints[hip] + leg * lengths / np.linalg.norm(
                leg, axis=1, keepdims=True
            )
    return [Pose(*pose) for pose in zip(motion.joints, motion.palms, motion.curls, strict=True)]
