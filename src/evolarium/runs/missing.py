"""Finds the pieces that a run's folder should have, and has not."""

from collections.abc import Iterator
from pathlib import Path

from evolarium.runs.layout import RunLayout
from evolarium.runs.simulation import Simulation
from evolarium.storage.chunked_table import row_count


def missing_files(folder: RunLayout, simulation: Simulation) -> list[Path]:
    """Those that a checkpoint has all it takes to write again."""
    files = [folder.settings_file, folder.provenance_file, folder.events_file]
    files += [folder.founders_file(species) for species in simulation.settings.genes]
    return [file for file in files if not file.exists()]


def missing_rows(simulation: Simulation) -> Iterator[str]:
    """Of a simulation at its folder's newest checkpoint."""
    history = simulation.history
    for first, end in history.tables["stats"].gaps(0):
        if _had_statistics(simulation, first, end):
            yield f"statistics for ticks {first:,} to {end - 1:,}"
    for name, counted in (("births", "births with ids"), ("deaths", "deaths numbered")):
        table = history.tables[name]
        for first, end in table.gaps(0):
            if first or history.whole_size(name) < table.budget / 2:  # Or the budget may have taken them.
                yield f"{counted} {first:,} to {end - 1:,}"


def _had_statistics(simulation: Simulation, first: int, end: int) -> bool:
    """A run that stops between two rows leaves a gap with nothing in it."""
    if simulation.generation is None:
        return first + -first % simulation.world.sample_every < end
    if not first:
        return True
    table = simulation.history.tables["stats"]
    earlier = next(filter(row_count, table.up_to(first).parts(newest_first=True)), None)
    later = next(filter(row_count, table.parts(end)), None)
    following = later["generation"][0] if later else simulation.generation + 1
    return earlier is None or bool(following > earlier["generation"][-1] + 1)
