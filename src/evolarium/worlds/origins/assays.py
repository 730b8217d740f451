"""How the genomes of Origins are scored: by their bodies, and by what their brains do in an arena."""

from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.origins import arenas, scripts
from evolarium.worlds.origins.arenas import HUNT, HUNTED, PASTURE, TICKS
from evolarium.worlds.origins.params import DIET, GUT, LINKS
from evolarium.worlds.origins.roles import LEAST_HUNTER_DIET

DRIVING_STRAIGHT, BLIND_TO_FOOD, SILENCED = "driving straight", "no sense of food", "hidden neurons silenced"
_SAME_BODY = "This test puts every brain in the same body, so only a change in the brain can move its score."


def specialisation(diet: kit.Array, gut: kit.Array) -> float:
    """1 for a pure hunter or a pure grazer of one plant, and 0.4 for a founder."""
    return float(np.maximum(diet, (1 - diet) * abs(2 * gut - 1)).mean(dtype=np.float64))


def _specialisation(genomes: kit.Array, arena: kit.Arena) -> float:
    return specialisation(genomes[:, DIET], genomes[:, GUT])


def _links(genomes: kit.Array, arena: kit.Arena) -> float:
    return float(genomes[:, LINKS].mean(dtype=np.float64))


def _grazing(attempt: kit.Attempt) -> float:
    return arenas.grazed(attempt.run())


def _fleeing(attempt: kit.Attempt) -> float:
    """Against the same animals blinded, since speed that evolved for grazing also saves lives."""
    seeing, blind = attempt.run().kills, attempt.run(scripts.BLIND_TO_HUNTERS).kills
    return float(100 * (blind - seeing) / max(blind, 1))


def _hunting(attempt: kit.Attempt) -> float:
    seeing, blind = attempt.run().kills, attempt.run(scripts.BLIND_TO_PREY).kills
    return float((seeing - blind) / HUNT.tested)


def _most_carnivorous(genomes: kit.Array) -> kit.Array:
    """Chosen inside the score, so that each gene drop has its own chosen in the same way."""
    return genomes[np.argsort(-genomes[:, DIET], kind="stable")[: HUNT.tested]]


def _hunters(scored: kit.Array) -> kit.Array:
    """Leaves out any grazers that only fill up the places of too few hunters."""
    hunters = scored[scored[:, DIET] > LEAST_HUNTER_DIET]
    return hunters if len(hunters) else scored


def _behaviour(
    name: str, trial: arenas.Trial, script: scripts.Script, measured_in: str, **details: Any
) -> kit.Assay:
    episode = kit.Episode(
        ticks=TICKS,
        deaths=attrgetter("restarts"),
        stage=partial(arenas.stage, trial),
        places=trial.tested,
        scripts={
            DRIVING_STRAIGHT: scripts.STRAIGHT.for_rows(0, trial.tested),
            f"scripted {name}": script.for_rows(0, trial.tested),
        },
        knockouts={BLIND_TO_FOOD: scripts.BLIND_TO_FOOD, SILENCED: scripts.silence_hidden_neurons},
        **details,
    )
    return kit.episode_assay(
        name, "animal", episode, unit=measured_in, headline=False, sample_size=arenas.GRAZERS, note=_SAME_BODY
    )


SPECIALISATION = kit.Assay(
    "specialisation", "animal", _specialisation, unit="out of 1", sample_size=arenas.GRAZERS
)
GRAZING = _behaviour(
    "grazing",
    PASTURE,
    scripts.FORAGING,
    f"energy grazed in {TICKS} ticks",
    score=_grazing,
    gain=attrgetter("clover"),
    unit="energy grazed",
)
FLEEING = _behaviour(
    "fleeing", HUNTED, scripts.FLEEING, "percent fewer deaths than when blind to hunters", score=_fleeing
)
HUNTING = _behaviour(
    "hunting",
    HUNT,
    scripts.CHASING,
    f"more kills than when blind to prey, for each of the {HUNT.tested} most carnivorous",
    score=_hunting,
    gain=attrgetter("kills"),
    unit="kills",
    scored=_most_carnivorous,
    scored_name="most carnivorous",
    rivals=_hunters,
)
BRAIN_SIZE = kit.Assay(
    "brain-size", "animal", _links, unit="links", headline=False, sample_size=arenas.GRAZERS
)
ASSAYS = (SPECIALISATION, GRAZING, FLEEING, HUNTING, BRAIN_SIZE)
