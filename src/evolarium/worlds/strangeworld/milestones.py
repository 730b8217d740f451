"""The moments of StrangeWorld's story."""

from functools import partial

import numpy as np

from evolarium import kit

_SPAN = 2000


def _knack(eater: str, meal: str, eaten: str, stretches: kit.Stretches) -> kit.Array:
    """Meals for each eater and each meal on offer. Meals alone would only show how fast food appears."""
    return np.asarray(stretches.rate(eaten) / (stretches[eater] * stretches[meal]))


def _has_gained(
    columns: tuple[str, str, str], gain: float, now: kit.Stretches, start: kit.Stretches
) -> kit.Array:
    at_first = _knack(*columns, start)
    return (_knack(*columns, now) >= gain * at_first) & (at_first > 0)


_forage = partial(_has_gained, ("herbivore", "food", "food_eaten"))
_hunt = partial(_has_gained, ("carnivore", "herbivore", "herbivores_eaten"))

MILESTONES = (
    kit.Milestone("Herbivores find food twice as easily as at first", partial(_forage, 2), _SPAN),
    kit.Milestone("Herbivores find food three times as easily as at first", partial(_forage, 3), _SPAN),
    kit.Milestone("Carnivores catch prey 1.5 times as easily as at first", partial(_hunt, 1.5), _SPAN),
    kit.Milestone("Carnivores catch prey twice as easily as at first", partial(_hunt, 2), _SPAN),
    kit.Milestone(
        "Herbivores are 100 generations from their founders",
        lambda now, start: now["herbivore_generation"] >= 100,
    ),
    kit.Milestone(
        "Carnivores are 10 generations from their founders",
        lambda now, start: now["carnivore_generation"] >= 10,
    ),
    kit.Milestone("The herbivores die out, and are rescued", lambda now, start: now["herbivore_rescues"] > 0),
    kit.Milestone("The carnivores die out, and are rescued", lambda now, start: now["carnivore_rescues"] > 0),
)
