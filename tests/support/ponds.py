"""Variations on the world that `evolarium new` writes."""

import textwrap
from pathlib import Path

from support.processes import POND

QUICK_POND = POND.read_text().replace("run(100)", "run(20)").replace("in 100 ticks", "in 20 ticks")
"""Its source with a shorter assay, since a verdict runs that some hundreds of times."""


def write_quick_pond(folder):
    (folder / "pond.py").write_text(QUICK_POND)
    return folder / "pond.py"


def write_pond(body="", top="", file="variant.py"):
    """A file with the quick pond, this top-level code, and a subclass `variant` that has this body."""
    subclass = "class Variant(Pond):\n    name = 'variant'\n" + textwrap.indent(textwrap.dedent(body), "    ")
    Path(file).write_text("\n".join([QUICK_POND, textwrap.dedent(top), subclass]))
    return Path(file)


def line_of(file, text):
    """The number of the last line that holds `text`."""
    return max(number for number, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)
