"""Rewrites the parameter tables on each world's page from the world's own declarations."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from evolarium.engine.model.params import Parameter, parameters
from evolarium.engine.world import species_of
from evolarium.plugins.registry import find_world

PAGES = Path(__file__).resolve().parents[1] / "docs" / "worlds"


def description(parameter: Parameter) -> tuple[str, str, str]:
    """What is allowed, whether it may change in mid-run, and what it means."""
    allowed = parameter.allowed.removeprefix("a number from ").replace("a whole number from", "whole,")
    meaning = parameter.meaning.rstrip(".") + (f" ({parameter.unit})" if parameter.unit else "")
    return allowed, "yes" if parameter.live else "", meaning


def table(default_headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    headings = ("Key", *default_headings, "Allowed", "Mid-run", "Meaning")
    head, *body = (f"| {' | '.join(cells)} |" for cells in (headings, *rows))
    return "\n".join([head, "|" + "---|" * len(headings), *body])


def tables(world: str) -> str:
    """Where several species have a group of parameters, their defaults stand side by side."""
    world_type = find_world(world)
    species = [declared.name for declared in species_of(world_type).values()]
    general, by_species = [], defaultdict(dict)
    for parameter in parameters(world_type.params_type()):
        group, _, name = parameter.key.partition(".")
        if len(species) > 1 and group in species:
            by_species[name, description(parameter)][group] = json.dumps(parameter.value)
        else:
            general.append((f"`{parameter.key}`", json.dumps(parameter.value), *description(parameter)))
    text = table(["Default"], general)
    if by_species:
        rows = [
            (f"`{name}`", *(defaults.get(one, "") for one in species), *described)
            for (name, described), defaults in by_species.items()
        ]
        example = f"{species[0]}.{next(iter(by_species))[0]}"
        text += f"\n\nEach species has its own values of the rest, with keys such as `{example}`.\n\n"
        text += table([f"`{one}`" for one in species], rows)
    return text


def with_table(page: Path) -> str:
    before, _, after = re.split(r"<!-- /?parameters -->", page.read_text(encoding="utf-8"))
    return f"{before}<!-- parameters -->\n{tables(page.stem)}\n<!-- /parameters -->{after}"


if __name__ == "__main__":
    for page in PAGES.glob("*.md"):
        page.write_text(with_table(page), encoding="utf-8")
