"""Vector art: an animal from above, drawn from its genes, and the plants."""

import math
from functools import cache

import numpy as np

from evolarium import kit

_INK, _IVORY, _WHITE = "#14100e", "#fff8e6", "#ffffff"
_DIETS, _SPEEDS, _SIGHTS = (0.3, 0.5, 0.7), (2.6, 3.8), (32.0, 52.0)
"""Where the look changes. Animals that look alike share a picture, which is what makes them quick to draw."""
FORMS = (len(_DIETS) + 1, len(_SPEEDS) + 1, len(_SIGHTS) + 1)

Points = list[tuple[float, float]]


def form_of(diet: kit.Array | float, top_speed: kit.Array | float, sight: kit.Array | float) -> kit.Array:
    """The number of the look that goes with these genes."""
    steps = (
        np.searchsorted(_DIETS, diet),
        np.searchsorted(_SPEEDS, top_speed),
        np.searchsorted(_SIGHTS, sight),
    )
    return np.asarray(np.ravel_multi_index(steps, FORMS))


def _smooth(corners: Points) -> Points:
    """Chaikin's corner cutting, twice, on a closed outline."""
    points = np.array(corners)
    for _ in range(2):
        following = np.roll(points, -1, axis=0)
        points = np.stack([3 * points + following, points + 3 * following], axis=1).reshape(-1, 2) / 4
    return [(x, y) for x, y in points.round(3).tolist()]


def _mirrored(half: Points) -> Points:
    return half + [(x, -y) for x, y in reversed(half)]


def _sides(points: Points) -> tuple[Points, Points]:
    return points, [(x, -y) for x, y in points]


def _inked(points: Points, colour: str | None = None, edge: float = 0.16) -> list[kit.Polygon | kit.Stroke]:
    return [kit.Stroke([*points, points[0]], edge, _INK, 0.85), kit.Polygon(points, colour)]


@cache
def animal(form: int) -> kit.Shape:
    steps = zip(np.unravel_index(form, FORMS), FORMS, strict=True)
    return _animal(*(float(step) / (most - 1) for step, most in steps))


def portrait(diet: float, top_speed: float, sight: float) -> kit.Shape:
    """The same with all the shades between two looks, so that a child is a little unlike its parent."""
    meat = np.interp(diet, (0.2, 0.8), (0, 1)) if diet >= _DIETS[0] else 0
    lean, keen = np.interp(top_speed, (2, 4.4), (0, 1)), np.interp(sight, (22, 62), (0, 1))
    return _animal(float(meat), float(lean), float(keen))


def _animal(meat: float, lean: float, keen: float) -> kit.Shape:
    """Meat gives it jaws, stripes and a tail; speed a lean body and long legs; sight large eyes."""
    belly, rump = 0.94 - 0.2 * lean - 0.18 * meat, -1.15 - 0.2 * lean
    tail, cheek, nose = rump - 0.05 - 1.35 * meat, 0.56 + 0.16 * meat, 1.62 - 0.3 * meat
    stride, waist = belly + 0.1 + 0.28 * lean + 0.08 * meat, belly * (1 - 0.3 * meat)
    parts: list[kit.Circle | kit.Polygon | kit.Stroke] = []
    for leg in (
        [(0.15, 0.3), (0.3, stride - 0.1), (0.55, stride)],
        [(-0.7, 0.3), (-0.65, stride - 0.1), (-1.05, stride)],
    ):
        for points in _sides(leg):
            parts += [kit.Stroke(points, 0.36, _INK, 0.85), kit.Stroke(points, 0.2, opacity=0.75)]
    if meat:
        reach, gape = nose + 0.2 + 0.75 * meat, cheek * (0.75 + 0.2 * meat)
        fang = [
            (0.95, gape),
            ((nose + reach) / 2, gape + 0.03),
            (reach, 0.2),
            (nose + 0.2 * meat, gape - 0.27),
            (1, 0.15),
        ]
        for points in _sides(fang):
            parts += _inked(points, _IVORY, 0.12)
    else:
        for points in _sides(_smooth([(1.0, 0.3), (1.1, 0.85), (0.7, 1.25), (0.6, 0.4)])):
            parts += _inked(points)
    outline = [
        (nose, 0.22),
        (1.1 - 0.15 * meat, cheek + 0.06),
        (0.55, cheek * 0.72),
        (0.2, belly),
        (-0.75, waist),
    ]
    outline += [(rump, 0.5 - 0.3 * meat), (tail, 0.03), (tail, 0.0)]
    parts += _inked(_smooth(_mirrored(outline)))
    back = [(0.4, 0.1), (0.1, 0.55 * belly), (-0.7, 0.5 * waist), (rump + 0.15, 0.08)]
    parts.append(kit.Polygon(_smooth(_mirrored(back)), _WHITE, 0.34 - 0.2 * meat))
    for stripe in range(round(3 * meat)):
        x, half = 0.25 - 0.45 * stripe, (0.85 * belly, 0.9 * waist, 0.7 * waist)[stripe]
        parts.append(kit.Polygon([(x - 0.32, half), (x, 0), (x - 0.32, -half), (x - 0.24, 0)], _INK, 0.6))
    if not meat:
        parts.append(kit.Circle(rump - 0.02, 0, 0.2, _WHITE))
    eye, ahead, aside = 0.15 + 0.1 * keen, 1.12 - 0.1 * meat, 0.33 - 0.02 * meat
    for y in (aside, -aside):
        parts.append(kit.Circle(ahead, y, eye, "#ffee70" if meat > 0.5 else _WHITE))
        parts.append(kit.Circle(ahead + 0.3 * eye, y * (1.1 - 0.15 * meat), 0.62 * eye, _INK))
    return tuple(parts)


def _around(count: int, radius: float, turn: float = 0.0) -> Points:
    angles = [turn + 2 * math.pi * place / count for place in range(count)]
    return [(round(radius * math.cos(angle), 3), round(radius * math.sin(angle), 3)) for angle in angles]


def _clover() -> kit.Shape:
    return tuple(
        kit.Circle(x + dx, y + dy, 0.2, opacity=0.55 + 0.15 * sprig)
        for sprig, (x, y) in enumerate(_around(3, 0.58, 0.4))
        for dx, dy in _around(3, 0.22, 1.3 * sprig)
    )


def _heather() -> kit.Shape:
    tips = [(-0.75, -0.25), (-0.35, -0.7), (0.12, -0.85), (0.55, -0.55), (0.8, -0.05)]
    stalks = [kit.Stroke([(0, 0.7), (0.55 * x, 0.2 + 0.3 * y), (x, y)], 0.07, opacity=0.55) for x, y in tips]
    bells = [
        kit.Circle(x * along, 0.3 + (y - 0.3) * along, radius, opacity=0.9)
        for x, y in tips
        for along, radius in ((1, 0.11), (0.76, 0.14))
    ]
    return (*stalks, *bells)


def _sedge() -> kit.Shape:
    tips = [(-0.85, -0.2), (-0.45, -0.75), (0.05, -0.95), (0.5, -0.7), (0.85, -0.1)]
    return tuple(
        kit.Polygon([(x / 5, 0.7), (x / 2 - 0.08, 0), (x, y), (x / 2 + 0.08, 0.05)], opacity=0.8)
        for x, y in tips
    )


PLANTS = {"clover": _clover(), "heather": _heather(), "sedge": _sedge()}
STONES: kit.Shape = (
    kit.Polygon(_smooth([(-1, 0.45), (-0.7, -0.5), (0.3, -0.7), (0.9, 0), (0.6, 0.6)])),
    kit.Polygon(_smooth([(-0.7, 0), (-0.5, -0.42), (0.25, -0.55), (0.4, -0.1)]), _WHITE, 0.12),
    kit.Circle(1.35, 0.6, 0.28),
)
HEART: kit.Shape = (
    kit.Circle(-0.45, -0.35, 0.55),
    kit.Circle(0.45, -0.35, 0.55),
    kit.Polygon([(-0.88, 0), (0, -0.3), (0.88, 0), (0, 1)]),
)
KILL: kit.Shape = (
    kit.Circle(0, 0, 1, opacity=0.22),
    *(kit.Circle(x, y, 0.09 + 0.03 * (spot % 3)) for spot, (x, y) in enumerate(_around(7, 0.85, 0.3))),
)
