"""Cases that start a run: the same settings and seed must give the same digest and statistics."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from common import SHORT_TRIALS, Answer, Case, command, fresh

TICKS = {"strangeworld": 1000, "gravitoids": 12_000, "fishtank": 1000, "origins": 1000}
LARGE_PRESETS = ("vast", "ocean", "continent")
VARIANTS = {
    "strangeworld": ("timid", "wandering", "restless", "culled"),
    "fishtank": ("neverland", "murky", "seasonal"),
    "gravitoids": ("windy", "heavy"),
}
EXAMPLE_WORLDS = ("flock.py", "grazers.py", "oasis.py", "snails.py", "wolf_sheep.py")


def variant(name: str, world: str) -> Answer:
    command("worlds --plugin", Path(__file__).with_name("variants.py"))
    return fresh(name, 600, params=SHORT_TRIALS.get(world))


def cases(presets: Mapping[str, Sequence[str]]) -> Iterator[Case]:
    """The release's examples are in the working folder."""
    for world in presets:
        yield Case(world, partial(fresh, world, 3 * TICKS[world]))
        for preset in presets[world]:
            ticks = TICKS[world] // (10 if preset in LARGE_PRESETS else 1)
            yield Case(f"{world} preset {preset}", partial(fresh, world, ticks, preset=preset))
        no_selection = {"selection": False}
        yield Case(f"{world} without selection", partial(fresh, world, TICKS[world], params=no_selection))
        yield Case(f"{world} on two threads", partial(fresh, world, 60, threads=2, params={"scale": 40}))
        for name in VARIANTS.get(world, ()):
            yield Case(f"{world} variant {name}", partial(variant, name, world))
    for example in EXAMPLE_WORLDS:
        yield Case(f"example {example}", partial(fresh, Path("examples", example), 300))
    yield Case("example starter", partial(fresh, "starter.py", 300), partial(command, "new starter.py"))
