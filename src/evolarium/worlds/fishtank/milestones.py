"""The moments of the tank's story."""

from functools import partial

from evolarium import kit
from evolarium.worlds.fishtank.claims import CLEVER, RANDOM, SCHOOLED

_SPAN = 1000
_PULL = 1.5
_FEWEST = 20
"""A handful of fish can look like a school, or come to share a gene, by chance."""


def _has_evolved(species: str, gene: str, now: kit.Stretches, start: kit.Stretches) -> kit.Array:
    """Founders from a gene file may have had it all along."""
    column = f"{species}_gene_{gene}"
    return (now[column] > CLEVER) & (start[column] <= CLEVER) & (now[species] >= _FEWEST)


def _school(now: kit.Stretches, start: kit.Stretches) -> kit.Array:
    return (now["tetra_polarisation"] > SCHOOLED) & (now["tetra"] >= _FEWEST)


def _only_tetras_school(now: kit.Stretches, start: kit.Stretches) -> kit.Array:
    return _school(now, start) & (now["shark_polarisation"] < RANDOM)


def _gather(now: kit.Stretches, start: kit.Stretches) -> kit.Array:
    """Density alone is no sign of evolution: some founders follow sharks, and some sharks follow tetras."""
    pull = "tetra_gene_shark_cohesion"
    is_drawn = pull in now and (now[pull] > _PULL) & (start[pull] <= _PULL)
    return is_drawn & (now["tetras_by_sharks"] >= 2) & (now["tetra"] >= _FEWEST)


MILESTONES = (
    kit.Milestone(
        "Tetras have evolved a strong gene for seeking food", partial(_has_evolved, "tetra", "food")
    ),
    kit.Milestone("Tetras have evolved a strong gene for fleeing", partial(_has_evolved, "tetra", "flee")),
    kit.Milestone(
        "Angelfish have evolved a strong gene for hunting", partial(_has_evolved, "angelfish", "food")
    ),
    kit.Milestone(
        "Angelfish have evolved a strong gene for fleeing", partial(_has_evolved, "angelfish", "flee")
    ),
    kit.Milestone("Tetras are schooling", _school, _SPAN),
    kit.Milestone("Tetras school, and sharks do not", _only_tetras_school, 3 * _SPAN),
    kit.Milestone("Tetras have evolved a pull toward sharks, and crowd round them", _gather, 2 * _SPAN),
)
