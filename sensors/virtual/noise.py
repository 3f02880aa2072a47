"""What a depth camera makes of a perfect image: noise, steps, shadows, ragged edges and holes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sensors.calibration import Calibration
from sensors.virtual.raster import BRIGHTNESS_SHIFT, BYTE, DEPTH_SHIFT, Canvas, Singles

PERIOD_PX = 256
BASELINE_MM = 75.0
DISPARITY_STEPS_MM = 348_000.0  # a Kinect v1 resolves 1/8 px: 8 x 580 px x 75 mm
EDGE_JUMP = 0.04
HEXAGON_SLOPE = 0.62
HEXAGON_HALF_WIDTH = 0.54


@dataclass(frozen=True)
class Noise:
    """A sensor's defects. The defaults are a time-of-flight camera in good conditions."""

    structured_light: bool = False
    """Measure disparity in steps, beside a projector that casts shadows, as a Kinect v1 does."""
    jitter: float = 1.0
    """Scales the random error of each reading."""
    near_m: float = 0.25
    far_m: float = 10.0
    reach_m: float = 16.0
    """Where a white wall, seen square on, fades out. Dark and slanted surfaces go sooner."""
    patchiness: float = 0.35
    """How much that reach varies from patch to patch of the image."""
    edge_holes: float = 0.7
    """The share of the pixels on a depth edge that give no reading."""
    flying: float = 0.1
    """The share of them that land somewhere between the two surfaces."""
    ragged_px: float = 0.0
    """Structured light only: how far outlines wander."""
    shadow_side: int = 1
    """Structured light only: shadows fall to the right (1) or the left (-1) of what casts them."""
    step_mm: float = 1.0
    """Readings are rounded to this."""
    border: float = 0.0
    """Up to this share of the image is blank along each side, as after warping it to a colour camera."""


TIME_OF_FLIGHT = Noise()
STRUCTURED_LIGHT = Noise(True, near_m=0.5, reach_m=25.0, edge_holes=0.25, flying=0.0, ragged_px=0.9)
PERFECT = Noise(jitter=0.0, near_m=0.0, far_m=30.0, reach_m=np.inf, edge_holes=0.0, flying=0.0)


def random_noise(rng: np.random.Generator, structured_light: bool) -> Noise:
    """Anything from a good sensor to a poor one in a difficult room."""
    if not structured_light:
        return Noise(
            jitter=rng.uniform(0.6, 3.0),
            near_m=rng.uniform(0.25, 0.5),
            far_m=float(rng.choice([4.5, 5.5, 8.0, 12.0])),
            reach_m=rng.uniform(9, 24),
            patchiness=rng.uniform(0.1, 0.7),
            edge_holes=rng.uniform(0.1, 1.0),
            flying=rng.uniform(0, 0.5),
        )
    return Noise(
        structured_light=True,
        jitter=rng.uniform(0.5, 1.8),
        near_m=rng.uniform(0.4, 0.7),
        far_m=float(rng.choice([4.0, 6.0, 8.0, 10.0, 10.0])),
        reach_m=rng.uniform(12, 40),
        patchiness=rng.uniform(0.2, 1.0),
        edge_holes=rng.uniform(0, 0.6),
        flying=0.0,
        ragged_px=rng.uniform(0.4, 1.5),
        shadow_side=int(rng.choice([-1, 1])),
        step_mm=rng.uniform(10, 35) if rng.random() < 0.25 else 1.0,
        border=float(rng.choice([0.015, 0.08])),
    )


class _Settings(NamedTuple):
    structured_light: bool
    jitter: np.float32
    near_mm: np.float32
    far_mm: np.float32
    edge_holes: np.float32
    edge_faults: np.float32
    step_mm: np.float32


class Sensor:
    """One camera's defects: the same weak patches in every frame, and new noise in each."""

    def __init__(self, lens: Calibration, noise: Noise, seed: int) -> None:
        self._lens, self._noise, self._seed = lens, noise, seed
        numbers = [noise.jitter, noise.near_m * 1000, noise.far_m * 1000, noise.edge_holes]
        numbers += [noise.edge_holes + noise.flying, noise.step_mm]
        self._settings = _Settings(noise.structured_light, *np.array(numbers, np.float32))
        rng = np.random.default_rng(seed)
        patches = self._pattern(rng, 14.0) + np.float32(0.4) * self._pattern(rng, 3.0)
        self._least_brightness = np.exp(np.float32(noise.patchiness) * patches)
        self._least_brightness *= np.float32(BYTE / (noise.reach_m * 1000) ** 2)
        top, bottom, left, right = (rng.uniform(0, noise.border, 4) * lens.width).astype(int)
        lit = np.zeros_like(lens.valid)
        lit[top : lens.height - bottom, left : lens.width - right] = True
        self._least_brightness[~(lit & _lit(lens))] = np.inf

    def read(self, canvas: Canvas, timestamp_us: int) -> tuple[NDArray[np.uint16], Canvas]:
        """The depth image in millimetres, and the canvas with its outlines where that image has them."""
        noise, lens = self._noise, self._lens
        shifts = np.random.default_rng([self._seed, timestamp_us]).integers(0, PERIOD_PX, (4, 2))
        grain = _texture(lens.width, 1.6 if noise.structured_light else 0.45)
        if noise.structured_light:
            wander = _texture(lens.width, 1.6)
            canvas = _fray(canvas, wander, shifts[2:], np.float32(noise.ragged_px))
            _cast_shadows(canvas, np.float32(lens.fx * BASELINE_MM), noise.shadow_side)
        return _measure(canvas, self._least_brightness, grain, shifts, self._settings), canvas

    def _pattern(self, rng: np.random.Generator, blur_px: float) -> Singles:
        row, column = rng.integers(0, PERIOD_PX, 2)
        texture = _texture(self._lens.width, blur_px)[:, column : column + self._lens.width]
        return np.take(texture, np.arange(row, row + self._lens.height), axis=0, mode="wrap")


@lru_cache(maxsize=16)
def _lit(lens: Calibration) -> NDArray[np.bool_]:
    """The pixels that can give a reading: an Azure Kinect lights only a hexagon in its narrow modes."""
    if not (lens.azure_mode or "").startswith("NFOV"):
        return lens.valid
    row, column = np.indices((lens.height, lens.width))
    across: NDArray[np.float64] = np.abs(column - lens.width / 2) + HEXAGON_SLOPE * np.abs(
        row - lens.height / 2
    )
    return lens.valid & (across < HEXAGON_HALF_WIDTH * lens.width)


@lru_cache(maxsize=32)
def _texture(width: int, blur_px: float) -> Singles:
    """(PERIOD_PX, more than width + PERIOD_PX) of blurred unit noise. A frame takes a window of it.

    Drawing a normal number for each pixel would take several times as long as all the rest of a frame.
    """
    white = np.random.default_rng(0).standard_normal((PERIOD_PX, PERIOD_PX))
    falloff = np.exp(-2 * (np.pi * blur_px * np.fft.fftfreq(PERIOD_PX)) ** 2)
    blurred = np.fft.ifft2(np.fft.fft2(white) * np.outer(falloff, falloff)).real
    return np.tile(((blurred - blurred.mean()) / blurred.std()).astype(np.float32), width // PERIOD_PX + 2)


@njit(cache=True, nogil=True)
def _window(texture: Singles, shifts: NDArray[np.int64], which: int, row: int) -> Singles:
    return texture[(row + shifts[which, 0]) % PERIOD_PX, shifts[which, 1] :]


@njit(cache=True, nogil=True, fastmath=True)
def _fray(canvas: Canvas, wander: Singles, shifts: NDArray[np.int64], ragged_px: np.float32) -> Canvas:
    height, width = canvas.shape
    frayed = np.empty_like(canvas)
    pixels = canvas.reshape(-1)
    sources = np.empty(width, np.uint32)
    half = np.float32(0.5)
    for row in range(height):
        across, down = _window(wander, shifts, 0, row), _window(wander, shifts, 1, row)
        for column in range(width):
            x = min(max(np.float32(column) + half + ragged_px * across[column], half), np.float32(width - 1))
            y = min(max(np.float32(row) + half + ragged_px * down[column], half), np.float32(height - 1))
            sources[column] = np.int32(y) * width + np.int32(x)
        for column in range(width):
            frayed[row, column] = pixels[sources[column]]
    return frayed


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _cast_shadows(canvas: Canvas, disparity_px_mm: np.float32, side: int) -> None:
    """Darken the pixels that something nearer hides from the projector."""
    height, width = canvas.shape
    beams = np.empty(width, np.int32)
    for row in range(height):
        for column in range(width):
            depth_mm = np.float32(max(canvas[row, column] >> DEPTH_SHIFT, 1))
            beams[column] = side * column + np.int32(disparity_px_mm / depth_mm)
        furthest = -width
        for step in range(width):
            at = np.uint64(step if side > 0 else width - 1 - step)
            if beams[at] < furthest - 1:
                canvas[row, at] &= ~(BYTE << BRIGHTNESS_SHIFT)
            furthest = max(furthest, beams[at])


@njit(cache=True, nogil=True, fastmath={"contract", "arcp", "afn", "nsz"}, error_model="numpy")
def _measure(
    canvas: Canvas, least_brightness: Singles, grain: Singles, shifts: NDArray[np.int64], settings: _Settings
) -> NDArray[np.uint16]:
    height, width = canvas.shape
    depth_mm = np.empty((height, width), np.uint16)
    padded = np.empty(width + 2, np.int32)
    single = np.float32
    half, one = single(0.5), single(1)
    for row in range(height):
        above, below = canvas[max(row - 1, 0)], canvas[min(row + 1, height - 1)]
        for column in range(width):
            padded[column + 1] = canvas[row, column]
        padded[0], padded[-1] = padded[1], padded[-2]
        errors, chances = _window(grain, shifts, 0, row), _window(grain, shifts, 1, row)
        for column in range(width):
            left, pixel, right = padded[column], padded[column + 1], padded[column + 2]
            z = single(np.int32(pixel >> DEPTH_SHIFT))
            brightness = single(np.int32(pixel >> BRIGHTNESS_SHIFT & BYTE))
            nearest = single(np.int32(min(left, right, above[column], below[column]) >> DEPTH_SHIFT))
            furthest = single(np.int32(max(left, right, above[column], below[column]) >> DEPTH_SHIFT))
            error, chance = errors[column], chances[column]
            lost = brightness < least_brightness[row, column] * z * z * (one + single(0.15) * chance)

            if settings.structured_light:
                steps = np.floor(
                    single(DISPARITY_STEPS_MM) / z + single(0.35) * settings.jitter * error + half
                )
                reading = single(DISPARITY_STEPS_MM) / steps
            else:  # shot noise grows as the light that comes back falls
                reading = z + settings.jitter * error * (one + single(0.008) * z / np.sqrt(brightness + one))

            on_edge = furthest - nearest > single(EDGE_JUMP) * z + single(30)
            share = half + half * chance / np.sqrt(one + chance * chance)  # nearly uniform from 0 to 1
            lost |= on_edge & (share < settings.edge_holes)
            mixed = nearest + min(furthest - nearest, single(600)) * min(abs(error) * half, one)
            reading = mixed if on_edge & (share < settings.edge_faults) else reading

            reading = np.floor(reading / settings.step_mm + half) * settings.step_mm
            seen = ~lost & (z > settings.near_mm) & (z < settings.far_mm) & (reading > 0)
            depth_mm[row, column] = np.int32(reading + half if seen else single(0))
    return depth_mm
