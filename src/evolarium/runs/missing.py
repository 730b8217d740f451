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


def missing_rows(folder: RunLayout, simulation: Simulation) -> Iterator[str]:
    """Of a simulation at its folder's newest checkpoint."""
    history = simulation.history
    for first, end in history.tables["stats"].gaps(_recorded_from(folder, simulation, "stats")):
        if _had_statistics(simulation, first, end):
            yield f"statistics for ticks {first:,} to {end - 1:,}"
    for name, counted in (("births", "births with ids"), ("deaths", "deaths numbered")):
        table, ancestors = history.tables[name], history.ancestors.tables[name]
        start = _recorded_from(folder, simulation, name)
        if ancestors.first < ancestors.end or history.whole_size(name) >= table.budget / 2:
            start = table.first  # The budget has taken those before, or may have.
        for first, end in table.gaps(start):
            yield f"{counted} {first:,} to {end - 1:,}"
        for first, end in ancestors.gaps(ancestors.first):
            yield f"ancestors' {counted} {first:,} to {end - 1:,}"


def _recorded_from(folder: RunLayout, simulation: Simulation, name: str) -> int:
    """A run that began from a lone checkpoint never had the rows before it."""
    starts = folder.provenance().get("history_from")
    if isinstance(starts, dict) and isinstance(start := starts.get(name), int):
        return start
    # Older folders do not say. One that began at tick 0 keeps that checkpoint.
    return 0 if 0 in simulation.history.checkpoints else simulation.history.tables[name].first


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
