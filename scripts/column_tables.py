"""Rewrites the tables of docs/columns.md from the declarations of the engine and of each built-in world."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Column, declared
from evolarium.engine.world import World, species_of
from evolarium.plugins.registry import find_world
from evolarium.runs.columns import GENES, OF_DIPLOIDS, STATISTICS

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGE, MARK = DOCS / "columns.md", "<!-- The rest is written by `make docs`. -->"
COMMON = declared(Organisms, Column)


def table(heading: str, definitions: Mapping[str, tuple[str, str]]) -> str:
    """Neighbours with one definition, such as `x` and `y`, share a row."""
    names: dict[tuple[str, str], list[str]] = {}
    for name, definition in definitions.items():
        names.setdefault(tuple(definition), []).append(f"`{name}`")
    rows = [f"| {', '.join(own)} | {meaning} | {unit} |" for (meaning, unit), own in names.items()]
    return "\n".join([f"| {heading} | Meaning | Unit |", "|---|---|---|", *rows])


def defined(columns: Iterable[tuple[str, Column]]) -> dict[str, tuple[str, str]]:
    return {name: (column.meaning, column.unit) for name, column in columns}


def world_tables(world: World[Any]) -> Iterator[str]:
    yield f"## {world.title}"
    yield table("Statistic", world.measure_meanings)
    alike: dict[str, list[str]] = {}
    for population in world.populations.values():
        columns = declared(type(population), Column)
        shown = {name: one for name, one in columns.items() if not one.scratch and name not in COMMON}
        if species := species_of(type(world)).get(population.name):
            for role, names in (("sense", species.senses), ("action", species.actions)):
                shown |= {f"{role}_{name}": columns[name] for name in names(world.params) if name in columns}
        alike.setdefault(table("{}", defined(shown.items())), []).append(f"`{population.name}`")
    for text, names in alike.items():
        yield text.replace("{}", f"Column of {', '.join(names)}", 1)


def text() -> str:
    worlds = [find_world(page.stem) for page in sorted((DOCS / "worlds").glob("*.md"))]
    parts = [
        PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK,
        "## In every world",
        table("Statistic", STATISTICS),
        table("Statistic of a [diploid](sex.md) species", OF_DIPLOIDS),
        table("Column of a species", defined(COMMON.items()) | GENES),
        *(part for world in worlds for part in world_tables(world(world.params_type(), seed=0))),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
