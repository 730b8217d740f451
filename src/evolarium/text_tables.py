"""Tables for a terminal."""

import io
from collections.abc import Container, Sequence

_ANY_WIDTH = 10**6


def text_table(rows: Sequence[Sequence[str]], to_right: Container[int] = (), indent: str = "") -> str:
    """A line for each row, never wrapped. The columns whose numbers are in `to_right` align to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for number in range(len(rows[0])):
        table.add_column(justify="right" if number in to_right else "left")
    for row in rows:
        table.add_row(*map(Text, row))  # As `Text`, a name in [brackets] is not taken for markup.
    output = io.StringIO()
    Console(
        file=output, width=_ANY_WIDTH, color_system=None, force_terminal=False, force_jupyter=False
    ).print(table)
    return "\n".join(indent + line.rstrip() for line in output.getvalue().splitlines())
