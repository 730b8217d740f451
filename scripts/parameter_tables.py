"""Rewrites the parameter table on each world's page from the world's own declarations."""

import json
import re
from pathlib import Path

from evolarium.engine.model.params import parameters
from evolarium.plugins.registry import find_world

PAGES = Path(__file__).resolve().parents[1] / "docs" / "worlds"


def table(world: str) -> str:
    rows = ["| Key | Default | Allowed | Mid-run | Meaning |", "|---|---|---|---|---|"]
    for parameter in parameters(find_world(world).params_type()):
        allowed = parameter.allowed.removeprefix("a number from ").replace("a whole number from", "whole,")
        meaning = parameter.meaning.rstrip(".") + (f" ({parameter.unit})" if parameter.unit else "")
        cells = (
            f"`{parameter.key}`",
            json.dumps(parameter.value),
            allowed,
            "yes" if parameter.live else "",
            meaning,
        )
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def with_table(page: Path) -> str:
    before, _, after = re.split(r"<!-- /?parameters -->", page.read_text(encoding="utf-8"))
    return f"{before}<!-- parameters -->\n{table(page.stem)}\n<!-- /parameters -->{after}"


if __name__ == "__main__":
    for page in PAGES.glob("*.md"):
        page.write_text(with_table(page), encoding="utf-8")
