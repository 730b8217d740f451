"""The fish, drawn from the side. Each faces +x, with its back toward -y."""

from itertools import pairwise

from evolarium import kit

Point = tuple[float, float]


def _rounded(line: list[Point]) -> list[Point]:
    for _ in range(2):
        cuts = [
            (x + share * (next_x - x), y + share * (next_y - y))
            for (x, y), (next_x, next_y) in pairwise(line)
            for share in (0.25, 0.75)
        ]
        line = [line[0], *cuts[1:-1], line[-1]]
    return line


def _path(text: str, back_up: bool = True) -> list[Point]:
    """Points "x,y" in hundredths. The line rounds off each of them, except its ends and those marked "!"."""
    curves: list[list[Point]] = [[]]
    for word in text.split():
        x, y = map(int, word.removesuffix("!").split(","))
        curves[-1].append((x / 100, (y if back_up else -y) / 100))
        if word.endswith("!"):
            curves.append(curves[-1][-1:])
    points = [curves[0][0], *(point for curve in curves for point in _rounded(curve)[1:])]
    return [(round(x, 3), round(y, 3)) for x, y in points]


def _patch(text: str, colour: str | None = None, opacity: float = 1.0) -> kit.Polygon:
    return kit.Polygon(_path(text), colour, opacity)


def _eye(x: float, y: float, radius: float, iris: str) -> kit.Shape:
    return kit.Circle(x, y, radius, iris), kit.Circle(x + radius / 8, y, radius * 0.62, "#06101a")


_TETRA_FINS = (
    "-62,0 -90,-28 -118,-38! -94,0 -118,38! -90,28 -62,0",
    "15,-30 0,-54 -20,-58! -22,-24",
    "-5,28 -28,52! -42,28 -56,14",
)
_TETRA_BODY = "-76,-8 -20,-28 40,-38 90,-20 105,2 85,22 35,39 -20,29 -76,9"
TETRA: kit.Shape = (
    *(_patch(fin, "#a9dff5", 0.45) for fin in _TETRA_FINS),
    _patch(_TETRA_BODY, "#1878c8"),
    _patch("99,6 85,22 55,33 30,34! 30,0", "#cfe6f2"),
    _patch("-82,10 -20,30 20,37 42,33! 54,14 48,0! -82,-7", "#ff3445"),
    _patch("-66,-7 10,-28 70,-26 94,-8! 96,5! 20,10 -66,-7"),
    *_eye(0.74, -0.04, 0.11, "#d9fbff"),
)

_ANGELFISH_FINS = (
    "35,-45 0,-95 -72,-135! -42,-70 -50,-15",
    "20,50 -10,98 -76,132! -42,70 -50,15",
    "-50,-9 -120,-48! -92,0 -120,48! -50,9",
)
_ANGELFISH_BELLY = "-62,8 -35,56 25,66 68,32 95,5!"
_ANGELFISH_BODY = f"{_ANGELFISH_BELLY} 62,-24 25,-66 -35,-56 -62,-8"
_ANGELFISH_BARS = (
    "47,-38 60,0 50,42! 58,35! 73,0 56,-30",
    "4,-59 14,0 4,60! 17,58! 36,0 18,-57",
    "-55,-115 -28,-60 -36,0 -28,60 -58,114! -10,65 -14,0 -10,-65 -55,-115",
)
ANGELFISH: kit.Shape = (
    _patch("42,45 36,100 -5,145! 27,98 33,50", "#fff3cf", 0.8),
    *(_patch(fin, None, 0.72) for fin in _ANGELFISH_FINS),
    _patch(_ANGELFISH_BODY),
    _patch(f"{_ANGELFISH_BELLY} 20,-20 -62,0", "#fff6dc", 0.7),
    *(_patch(bar, "#20222e", 0.85) for bar in _ANGELFISH_BARS),
    *_eye(0.62, -0.07, 0.085, "#ff8a4a"),
)

# A shark is twice as long for its size, which keeps its glow as close to the body as the others'.
_SHARK_FINS = (
    "48,-32 22,-78 -22,-100! -9,-56 -26,-28",
    "-126,-9 -163,-56 -215,-85! -159,0 -190,52! -160,34 -130,9",
    "-78,-17 -104,-37! -104,-11",
    "-41,22 -74,48! -70,17",
)
_SHARK_BELLY = "-141,8 -56,26 46,44 144,31 200,-4!"
_SHARK_BODY = f"{_SHARK_BELLY} 148,-30 41,-44 -56,-28 -141,-8"
SHARK: kit.Shape = (
    *(_patch(fin, "#5f728b") for fin in _SHARK_FINS),
    _patch(_SHARK_BODY),
    _patch(f"{_SHARK_BELLY} 111,13 0,12 -141,6", "#d5e0ea"),
    _patch("81,19 56,67 7,89! 30,50 33,20", "#5f728b"),
    *(_patch(f"{x},-13 {x - 4},0 {x - 2},13! {x - 1},0 {x + 3},-13", "#344253") for x in (88, 98, 108)),
    _patch("168,13 148,17 128,15! 132,20! 150,20 168,13", "#344253"),
    kit.Circle(1.52, -0.08, 0.05, "#06101a"),
)


def _skeleton(outline: tuple[str, ...], skull: str, eye: Point, ribs: dict[int, int], tail: int) -> kit.Shape:
    """Bones in a faint body, belly up. `ribs` gives the reach of the rib at each place along the spine."""
    neck = max(ribs) + 40
    bones = [
        f"{neck},-4 {neck},4! {tail},4! {tail},-4",
        *(
            f"{x - 10},{-reach} {x + 19},0 {x - 10},{reach}! {x},0 {x - 10},{-reach}"
            for x, reach in ribs.items()
        ),
        skull,
    ]
    *fins, body = outline
    return (
        *(kit.Polygon(_path(part, back_up=False), None, 0.3) for part in fins),
        kit.Polygon(_path(body, back_up=False), None, 0.18),
        *map(_patch, bones),
        kit.Circle(*eye, 0.11, "#0a1c2c"),
    )


DEAD_TETRA = _skeleton(
    (*_TETRA_FINS, _TETRA_BODY),
    "48,-32 88,-22 106,0 88,22 48,32! 38,0 48,-32",
    (0.7, 0.03),
    {-42: 17, -12: 26, 18: 31},
    -80,
)
DEAD_ANGELFISH = _skeleton(
    (*_ANGELFISH_FINS, _ANGELFISH_BODY),
    "44,-44 68,-30 95,-4! 66,24 44,42! 30,0 44,-44",
    (0.58, 0.02),
    {-44: 34, -18: 52, 8: 56},
    -70,
)
DEAD_SHARK = _skeleton(
    (*_SHARK_FINS, _SHARK_BODY),
    "108,-35 150,-29 200,3! 150,28 108,35! 96,0 108,-35",
    (1.45, 0.04),
    {-90: 16, -60: 23, -30: 29, 0: 34, 30: 37, 60: 37},
    -150,
)

KELP: kit.Shape = (
    _patch("0,-3 30,-12 60,4 100,-14 140,-6! 100,-6 60,14 30,-2 0,3"),
    _patch("0,2 25,10 50,26 78,16 102,30! 76,24 48,34 22,18 0,8"),
    _patch("0,-8 20,-24 44,-20 72,-38! 46,-12 22,-14 0,-2"),
)
"""It grows along +x from its foot."""
STONE: kit.Shape = (_patch("-100,0 -85,-45 -20,-70 60,-50 100,0"),)
