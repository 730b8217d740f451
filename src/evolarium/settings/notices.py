"""Finds the parts of a run's settings that will have no effect, and says so or refuses them."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from evolarium.engine.model.params import flat_values, read_changes
from evolarium.errors import InputError
from evolarium.plugins.registry import find_world
from evolarium.settings.settings import Settings, find_preset, preset_changes

log = logging.getLogger("evolarium")


def unused_genes(settings: Settings) -> Iterator[str]:
    """A sentence for each gene file with genomes that no founder will carry."""
    if not settings.gene_files:
        return
    world = settings.world_type(settings.params, settings.seed).start(settings.genes)
    for path, genes in settings.gene_files:
        members = world.members(genes.species)
        carried = {genome.tobytes() for genome in members._imported}
        if unused := sum(genome.tobytes() not in carried for genome in genes.genomes):
            yield (
                f"{path}: {unused:,} of its {len(genes.genomes):,} {genes.species} genomes "
                f"{'is' if unused == 1 else 'are'} not used. The world starts with {len(members):,} "
                "of that species."
            )


def tell_of_unused_genes(settings: Settings) -> None:
    for sentence in unused_genes(settings):
        log.warning(sentence)


def late_changes(settings: Settings, end: int) -> str | None:
    """Names the scheduled changes that act on no tick up to `end`. A change takes effect after its tick."""
    ticks = list(dict.fromkeys(tick for tick, _ in settings.schedule if tick >= end))
    if len(ticks) > 1:
        return f"The {len(ticks):,} changes scheduled from tick {ticks[0]:,} on"
    return f"The change scheduled for tick {ticks[0]:,}" if ticks else None


def require_schedule_within_length(settings: Settings) -> None:
    """For runs that are measured at their end, and go no further."""
    end = settings.length.ticks
    if end is not None and (late := late_changes(settings, end)):
        raise InputError(
            f"{late} would have no effect, since the runs end at tick {end:,}. "
            "Make the runs longer, or the change earlier."
        )


def require_no_clashing_changes(settings: Settings) -> None:
    values: dict[tuple[int, str], object] = {}
    for tick, changes in settings.schedule:
        for key, value in changes.items():
            if values.setdefault((tick, key), value) != value:
                raise InputError(f"{key} is scheduled twice for tick {tick:,}, with different values.")


def require_preset_in_effect(config: Mapping[str, Any]) -> None:
    """Refuses a config whose lines of defaults undo its preset.

    A line may set one of a preset's parameters back on purpose. It is taken for an accident if nothing is
    left of the preset, or if the file lists other defaults too, and lists the preset's mostly at theirs.
    """
    if config.get("preset") is None:
        return
    world_type = find_world(config["world"])
    defaults = flat_values(world_type.params_type())
    given = read_changes(world_type.params_type(), config.get("params", {}))
    preset = preset_changes(world_type, config["preset"])
    changes = {key: value for key, value in preset.items() if value != defaults[key]}
    at_default = [key for key, value in given.items() if value == defaults[key]]
    undone = [key for key in at_default if key in changes]
    repeated = [key for key, value in changes.items() if given.get(key) == value]
    lists_defaults = len(at_default) > len(undone)
    if undone and (len(undone) == len(changes) or (lists_defaults and len(undone) > len(repeated))):
        raise InputError(
            f"Its lines of default values undo its preset {find_preset(world_type, config['preset'])!r}: "
            f"{', '.join(undone)}. Delete those lines, or the preset. To set a part of a preset back on "
            "purpose, keep that line and delete the other lines of defaults."
        )
