"""How urges become motion."""

import numpy as np

from evolarium import kit
from evolarium.kit import lanes
from evolarium.worlds.fishtank.params import Traits
from evolarium.worlds.fishtank.searching import TINY, span
from evolarium.worlds.fishtank.state import FULL_STEERING, INFANT, Fish

WEIGHT_UNIT = kit.ByteGenes.unit
WALL_MARGIN, WALL_PUSH = 20.0, 3.0
INFANT_SPEED, LEAST_SPEED = 0.7, 0.4


@kit.kernel
def weigh(start: int, stop: int, fish: Fish) -> None:
    """Sum the urges, each times its gene."""
    for row in span(start, stop):
        sum_x = sum_y = np.float32(0)
        for urge in range(fish.genes.shape[1]):
            byte = np.float32(fish.genes[row, urge])
            sum_x += byte * fish.urges[row, 2 * urge]
            sum_y += byte * fish.urges[row, 2 * urge + 1]
        fish.sum_x[row], fish.sum_y[row] = sum_x * WEIGHT_UNIT, sum_y * WEIGHT_UNIT


@kit.helper
def _draw_noise(start: int, stop: int, fish: Fish, key: int) -> None:
    for row in span(start, stop):
        chance_x, chance_y = kit.uniform_pair(key, fish.id[row], 0)
        fish.noise_x[row], fish.noise_y[row] = 2 * chance_x - 1, 2 * chance_y - 1


@kit.helper
def _wall_push(position: kit.Array, side: float) -> kit.Array:
    near_start, near_end = 1 - position / WALL_MARGIN, 1 - (side - position) / WALL_MARGIN
    return WALL_PUSH * (np.maximum(near_start, 0) - np.maximum(near_end, 0))  # type: ignore[no-any-return]


@kit.helper
def _steer(
    start: int, stop: int, fish: Fish, top_acceleration: float, noise: float, width: float, height: float
) -> None:
    """Add noise and the push of the walls to the sum, and smooth the result with earlier ones."""
    for first in range(start, stop, lanes.WIDTH):
        sum_x, sum_y = lanes.load(fish.sum_x, first), lanes.load(fish.sum_y, first)
        length = np.maximum(np.sqrt(sum_x * sum_x + sum_y * sum_y), FULL_STEERING)
        wish_x = sum_x / length + noise * lanes.load(fish.noise_x, first)
        wish_y = sum_y / length + noise * lanes.load(fish.noise_y, first)
        wish_x += _wall_push(lanes.load(fish.x, first), width)
        wish_y += _wall_push(lanes.load(fish.y, first), height)
        lanes.store(fish.ax, first, (lanes.load(fish.ax, first) + top_acceleration * wish_x) / 2)
        lanes.store(fish.ay, first, (lanes.load(fish.ay, first) + top_acceleration * wish_y) / 2)


@kit.helper
def _reflect(position: kit.Array, velocity: kit.Array, side: float) -> tuple[kit.Array, kit.Array]:
    outward = np.where(position < 0, abs(velocity), np.where(position > side, -abs(velocity), velocity))
    return np.maximum(np.minimum(abs(position), 2 * side - abs(position)), 0), outward


@kit.helper
def _move(
    start: int, stop: int, fish: Fish, traits: Traits, direct: bool, width: float, height: float
) -> None:
    """Integrate to second order or, if `direct`, read the steering as a velocity."""
    gain = traits.top_speed / traits.top_acceleration
    for first in range(start, stop, lanes.WIDTH):
        old_x, old_y = lanes.load(fish.vx, first), lanes.load(fish.vy, first)
        ax, ay = lanes.load(fish.ax, first), lanes.load(fish.ay, first)
        vx, vy = (ax * gain, ay * gain) if direct else (old_x + ax, old_y + ay)
        stalled = vx * vx + vy * vy < TINY  # With no direction to swim in, it keeps the old one.
        vx, vy = np.where(stalled, old_x, vx), np.where(stalled, old_y, vy)
        top = traits.top_speed * np.where(lanes.load(fish.stage, first) == INFANT, INFANT_SPEED, 1.0)
        speed = np.maximum(np.sqrt(vx * vx + vy * vy), TINY)
        clamp = np.minimum(np.maximum(speed, LEAST_SPEED * top), top) / speed
        vx, vy = vx * clamp, vy * clamp
        step_x, step_y = (vx, vy) if direct else ((old_x + vx) / 2, (old_y + vy) / 2)
        x, vx = _reflect(lanes.load(fish.x, first) + step_x, vx, width)
        y, vy = _reflect(lanes.load(fish.y, first) + step_y, vy, height)
        lanes.store(fish.x, first, x)
        lanes.store(fish.y, first, y)
        lanes.store(fish.vx, first, vx)
        lanes.store(fish.vy, first, vy)


@kit.kernel
def swim(
    start: int,
    stop: int,
    fish: Fish,
    traits: Traits,
    noise: float,
    direct: bool,
    width: float,
    height: float,
    key: int,
) -> None:
    _draw_noise(start, stop, fish, key)
    _steer(start, stop, fish, traits.top_acceleration, noise, width, height)
    _move(start, stop, fish, traits, direct, width, height)
