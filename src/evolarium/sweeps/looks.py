"""How often a sweep has been compared as it grew. Each look is another chance of a false alarm."""

import contextlib

from evolarium.errors import EvolariumError
from evolarium.storage.files import write_text
from evolarium.sweeps.results import Results

_LOOKS = "looks"
"""A folder with an empty file for each look, named for its number of runs. So two at once lose nothing."""


def record_look(results: Results) -> list[int]:
    """Returns how many runs had finished at each earlier look."""
    folder, finished = results.folder.path / _LOOKS, int(results.finished.sum())
    seen = {int(file.name) for file in folder.glob("*") if file.name.isdecimal()}
    if finished not in seen:
        with contextlib.suppress(EvolariumError):  # A folder that cannot be written cannot grow either.
            write_text(folder / str(finished), "")
    return sorted(runs for runs in seen if runs < finished)
