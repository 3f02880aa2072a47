"""Finds the active hand in a body's cloud, for the fine region of interest.

The body is seen from the front as a coarse grid. From the depths around each cell, a tiny network says
whether a hand is there and where its knuckles are. Extremities alone would not do: when a hand is at the
face or the chest, what sticks out is the elbow. `recognizer.recipes.hand` trains it.
"""

from functools import cache

import numba
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

import resources

type Singles = NDArray[np.float32]
type Layers = tuple[Singles, ...]
"""Each is (outputs, inputs + 1), with the bias last."""

HAND_PITCH_M = 0.006
HAND_RADIUS_M = 0.13
WEIGHTS = resources.FOLDER / "models" / "hand.safetensors"

CELL_M = 0.04
ASIDE_M, TOP_M, BOTTOM_M = 1.04, -0.8, 0.96
COLUMNS, ROWS = round(2 * ASIDE_M / CELL_M), round((BOTTOM_M - TOP_M) / CELL_M)
RINGS = np.array([1, 2, 3, 5, 8])
"""How many cells away the depth is probed, in eight directions each."""
MARGIN = int(RINGS[-1])
STRIDE = COLUMNS + 2 * MARGIN
PROBES = np.array(
    [
        round(ring * np.sin(angle)) * STRIDE + round(ring * np.cos(angle))
        for index, ring in enumerate(RINGS)
        for angle in (np.arange(8) + 0.5 * (index in (2, 4))) * np.pi / 4
    ]
)
FEATURES = len(PROBES) + 4
RELIEF_M = 0.2
VOTE_M = 0.1
"""The unit of the network's offsets, and how close the votes for one hand lie."""
SURE = 0.55
KEEP_M = 0.12
"""How much higher or further out another hand must be to take over from the one that is followed."""
STEADY_M = 0.025


def find_hand(body: Singles, last: Singles) -> Singles:
    """The knuckles of the hand that is held highest and furthest out, in the body frame of `Clouds`.

    `body` has a point every 2 cm. `last` is the answer of the step before, and stands if no body is left.
    """
    return _find(body, last, _shipped_layers())


@cache
def _shipped_layers() -> Layers:
    weights = safetensors.numpy.load_file(WEIGHTS)
    return tuple(weights[name] for name in sorted(weights))


@numba.njit(cache=True, nogil=True)
def activity_m(place: Singles) -> float:
    """Of two hands, the one for which this is greater is the active one."""
    return float(-place[1] + 0.5 * max(abs(place[0]) - 0.25, 0) - 0.5 * place[2])


@numba.njit(cache=True, nogil=True, fastmath=True)
def describe_cells(body: Singles) -> tuple[Singles, Singles]:
    """The nearest point (cells, 3) of each occupied cell, and the network's input (FEATURES, cells)."""
    depths = np.full((ROWS + 2 * MARGIN) * STRIDE, 1e3, np.float32)
    slots = np.empty(len(depths), np.int32)
    cells, nearest = np.empty(len(body), np.uint32), np.empty(len(body), np.uint32)
    count = 0
    for index in range(len(body)):
        x, y, z = body[index, 0], body[index, 1], body[index, 2]
        if abs(x) < ASIDE_M and TOP_M < y < BOTTOM_M:
            row, column = int((y - TOP_M) * (1 / CELL_M)), int((x + ASIDE_M) * (1 / CELL_M))
            cell = np.uint32((min(row, ROWS - 1) + MARGIN) * STRIDE + min(column, COLUMNS - 1) + MARGIN)
            if z < depths[cell]:
                if depths[cell] == 1e3:
                    slots[cell], cells[count] = count, cell
                    count += 1
                depths[cell], nearest[slots[cell]] = z, index

    places, features = np.empty((count, 3), np.float32), np.empty((FEATURES, count), np.float32)
    for slot in range(count):
        for axis in range(3):
            places[slot, axis] = body[nearest[slot], axis]
            features[len(PROBES) + axis, slot] = 4 * places[slot, axis]
        features[-1, slot] = 4 * abs(places[slot, 0])
    own, scale = places[:, 2].copy(), np.float32(1 / RELIEF_M)
    for probe in range(len(PROBES)):
        line = features[probe]
        for slot in range(count):
            line[slot] = depths[np.uint32(cells[slot] + PROBES[probe])]
        for slot in range(count):
            line[slot] = min(max((line[slot] - own[slot]) * scale, np.float32(-1)), np.float32(1))
    return places, features


@numba.njit(cache=True, nogil=True, fastmath=True)
def _dense(inputs: Singles, layer: Singles, floor: float) -> Singles:
    """One layer on (inputs, cells). Inputs come in fours, which saves loads and stores."""
    outputs = np.empty((len(layer), inputs.shape[1]), np.float32)
    for unit in range(len(layer)):
        line = outputs[unit]
        line[:] = layer[unit, -1]
        for at in range(0, len(inputs), 4):
            a, b, c, d = layer[unit, at], layer[unit, at + 1], layer[unit, at + 2], layer[unit, at + 3]
            for cell in range(len(line)):
                line[cell] += (
                    a * inputs[at, cell]
                    + b * inputs[at + 1, cell]
                    + c * inputs[at + 2, cell]
                    + d * inputs[at + 3, cell]
                )
        for cell in range(len(line)):
            line[cell] = max(line[cell], np.float32(floor))
    return outputs


@numba.njit(cache=True, nogil=True)
def _distance_m(one: Singles, other: Singles) -> float:
    return float(np.sqrt((one[0] - other[0]) ** 2 + (one[1] - other[1]) ** 2 + (one[2] - other[2]) ** 2))


@numba.njit(cache=True, nogil=True)
def _take_hand(votes: Singles, chances: Singles) -> tuple[Singles, float]:
    """The mean of the votes around the likeliest one, and their total chance. They are then struck out."""
    peak = votes[np.argmax(chances)]
    hand, total = np.zeros(3, np.float32), 1e-12
    for cell in range(len(votes)):
        distance_m = _distance_m(votes[cell], peak)
        if distance_m < 0.7 * VOTE_M:
            total += chances[cell]
            for axis in range(3):
                hand[axis] += chances[cell] * votes[cell, axis]
        if distance_m < 1.5 * VOTE_M:
            chances[cell] = 0
    return hand / np.float32(total), total


@numba.njit(cache=True, nogil=True)
def _find(body: Singles, last: Singles, layers: Layers) -> Singles:
    votes, values = describe_cells(body)
    if not len(votes):
        return last
    for index in range(len(layers)):
        values = _dense(values, layers[index], 0.0 if index < len(layers) - 1 else -20.0)
    chances = np.empty(len(votes), np.float32)
    for cell in range(len(votes)):
        chances[cell] = 1 / (1 + np.exp(-values[0, cell]))
        for axis in range(3):
            votes[cell, axis] += VOTE_M * values[1 + axis, cell]

    best, best_score = last, -np.inf
    for _ in range(3):  # two hands, and whatever looks like one
        hand, support = _take_hand(votes, chances)
        followed = _distance_m(hand, last) < 2 * VOTE_M
        score = activity_m(hand) + KEEP_M * followed + SURE * np.log(min(support / 2.5, 1))
        if score > best_score:
            best, best_score = hand, score
    # Noise is averaged away; real movement is followed at once.
    share = min(0.3 + 0.7 * _distance_m(best, last) / STEADY_M, 1)
    return last + np.float32(share) * (best - last)
