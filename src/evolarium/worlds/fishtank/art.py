"""The fish, drawn from the side. Each faces +x with its back toward -y, and is about 2 long."""

from dataclasses import replace
from itertools import pairwise

from evolarium import kit

Point = tuple[float, float]


def _curve(*points: Point) -> list[Point]:
    """A line from the first point to the last, with the corners between them rounded off."""
    line = list(points)
    for _ in range(2):
        cut = [
            (ax + share * (bx - ax), ay + share * (by - ay))
            for (ax, ay), (bx, by) in pairwise(line)
            for share in (0.25, 0.75)
        ]
        line = [line[0], *cut[1:-1], line[-1]]
    return [(round(x, 3), round(y, 3)) for x, y in line]


def _eye(x: float, y: float, radius: float, iris: str) -> kit.Shape:
    return kit.Circle(x, y, radius, iris), kit.Circle(x + radius / 8, y, radius * 0.62, "#06101a")


# fmt: off
_TETRA_FINS = (
    [(-0.62, 0), (-1.15, -0.36), (-0.98, 0), (-1.15, 0.36)],
    [(0.15, -0.3), (-0.18, -0.58), (-0.22, -0.24)],
    [(-0.05, 0.28), (-0.3, 0.52), (-0.55, 0.14)],
)
_TETRA_BODY = _curve((-0.74, -0.08), (-0.2, -0.28), (0.4, -0.38), (0.9, -0.2), (1.05, 0.02), (0.85, 0.22), (0.35, 0.39), (-0.2, 0.29), (-0.74, 0.09))
TETRA: kit.Shape = (
    *(kit.Polygon(fin, "#bfe6f5", 0.5) for fin in _TETRA_FINS),
    kit.Polygon(_TETRA_BODY, "#2a6f8f"),
    kit.Polygon([*_curve((0.98, 0.04), (0.85, 0.22), (0.35, 0.39), (0.1, 0.33)), (0.1, 0)], "#dcebf2"),
    kit.Polygon([*_curve((-0.8, 0.1), (-0.2, 0.3), (0.3, 0.36)), (0.42, 0), (-0.8, -0.06)], "#ff3445"),
    kit.Polygon([*_curve((-0.6, -0.08), (0.1, -0.25), (0.75, -0.2)), (0.9, 0), (0.2, 0.04)]),
    *_eye(0.72, -0.04, 0.12, "#d9fbff"),
)

_ANGELFISH_FINS = (
    [*_curve((0.35, -0.45), (0.0, -0.95), (-0.72, -1.35)), *_curve((-0.72, -1.35), (-0.42, -0.7), (-0.5, -0.15))],
    [*_curve((0.2, 0.5), (-0.1, 0.98), (-0.76, 1.32)), *_curve((-0.76, 1.32), (-0.42, 0.7), (-0.5, 0.15))],
    [(-0.5, -0.09), *_curve((-1.2, -0.48), (-0.92, 0), (-1.2, 0.48)), (-0.5, 0.09)],
)
_ANGELFISH_BODY = [*_curve((0.95, 0.02), (0.62, -0.24), (0.25, -0.66), (-0.35, -0.56), (-0.62, -0.08)), *_curve((-0.62, 0.08), (-0.35, 0.56), (0.25, 0.66), (0.68, 0.32), (0.95, 0.06))]
_BAR = "#20222e"
ANGELFISH: kit.Shape = (
    kit.Stroke(_curve((0.38, 0.45), (0.3, 1.0), (-0.05, 1.45)), 0.035, "#fff3cf", 0.75),
    *(kit.Polygon(fin, None, 0.68) for fin in _ANGELFISH_FINS),
    kit.Polygon(_ANGELFISH_BODY),
    kit.Polygon([*_curve((-0.6, 0.08), (-0.35, 0.56), (0.25, 0.66), (0.68, 0.32), (0.95, 0.05)), *_curve((0.95, 0.05), (0.2, -0.2), (-0.6, 0))], "#fff6dc", 0.75),
    kit.Polygon([*_curve((0.47, -0.4), (0.6, 0), (0.5, 0.44)), *_curve((0.58, 0.38), (0.73, 0), (0.56, -0.32))], _BAR, 0.85),
    kit.Polygon([*_curve((0.04, -0.6), (0.14, 0), (0.04, 0.61)), *_curve((0.17, 0.6), (0.36, 0), (0.18, -0.58))], _BAR, 0.9),
    kit.Polygon([*_curve((-0.55, -1.15), (-0.28, -0.6), (-0.36, 0), (-0.28, 0.6), (-0.58, 1.14)), *_curve((-0.58, 1.14), (-0.1, 0.65), (-0.14, 0), (-0.1, -0.65), (-0.55, -1.15))], _BAR, 0.9),
    *_eye(0.62, -0.07, 0.085, "#ff8a4a"),
)

_SHARK_FINS = (
    [*_curve((0.26, -0.17), (0.12, -0.42), (-0.12, -0.54)), *_curve((-0.12, -0.54), (-0.05, -0.3), (-0.14, -0.15))],
    [*_curve((-0.68, -0.05), (-0.88, -0.3), (-1.16, -0.46)), *_curve((-1.16, -0.46), (-0.86, 0.0), (-1.03, 0.28)), (-0.7, 0.05)],
    [(-0.42, -0.09), (-0.56, -0.2), (-0.56, -0.06)],
    [(-0.22, 0.12), (-0.4, 0.26), (-0.38, 0.09)],
)
_SHARK_BELLY = _curve((-0.76, 0.045), (-0.3, 0.14), (0.25, 0.24), (0.78, 0.17), (1.08, -0.02))
_SHARK_BODY = [*_curve((1.08, -0.02), (0.8, -0.16), (0.22, -0.24), (-0.3, -0.15), (-0.76, -0.045)), *_SHARK_BELLY]
SHARK: kit.Shape = (
    *(kit.Polygon(fin, "#66788f") for fin in _SHARK_FINS),
    kit.Polygon(_SHARK_BODY),
    kit.Polygon([*_SHARK_BELLY, *_curve((1.08, -0.02), (0.6, 0.06), (0.0, 0.05), (-0.76, 0.03))], "#e6edf3"),
    kit.Polygon([*_curve((0.44, 0.1), (0.3, 0.36), (0.04, 0.48)), (0.18, 0.11)], "#66788f"),
    *(kit.Polygon([(x, -0.07), (x + 0.018, -0.07), (x + 0.004, 0.07), (x - 0.014, 0.07)], "#3c4a5c") for x in (0.46, 0.52, 0.58)),
    kit.Polygon([(0.9, 0.075), (0.7, 0.085), (0.72, 0.11)], "#3c4a5c"),
    kit.Circle(0.82, -0.045, 0.028, "#06101a"),
)
# fmt: on


def _corpse(fins: tuple[list[Point], ...], body: list[Point], eye: Point, eye_size: float) -> kit.Shape:
    """One pale colour, belly up, with a cross for an eye."""
    x, y = eye
    parts: list[kit.Polygon | kit.Stroke] = [
        *(kit.Polygon(fin, None, 0.6) for fin in fins),
        kit.Polygon(body),
        *(
            kit.Stroke([(x - eye_size, y - tilt), (x + eye_size, y + tilt)], eye_size / 2, "#14202c")
            for tilt in (eye_size, -eye_size)
        ),
    ]
    return [replace(part, points=[(x, -y) for x, y in part.points]) for part in parts]


DEAD_TETRA = _corpse(_TETRA_FINS, _TETRA_BODY, (0.6, -0.02), 0.12)
DEAD_ANGELFISH = _corpse(_ANGELFISH_FINS, _ANGELFISH_BODY, (0.48, -0.05), 0.11)
DEAD_SHARK = _corpse(_SHARK_FINS, _SHARK_BODY, (0.72, -0.02), 0.05)
