"""Does with a world all that a page can do with it, so that every kernel is called with every signature.

A page has no compiler. It holds the signatures that the rehearsal called for, and no others.
"""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from evolarium.ancestry.shares import founder_shares
from evolarium.arenas.assays import shown
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.space.contests import winners
from evolarium.engine.space.grid import Grid
from evolarium.engine.space.mates import choose_mates
from evolarium.engine.space.patches import Patches
from evolarium.engine.space.space import Space, checked_points
from evolarium.engine.world import World, default_switches
from evolarium.errors import InputError
from evolarium.evidence.cases import take_case
from evolarium.evidence.measuring import pieces, score_piece
from evolarium.evidence.sampling import arena_of, sample_of, score_and_meet
from evolarium.genetics.diploid import diploid_part
from evolarium.kinds.accounts import classified
from evolarium.kinds.hunts import watch_kills
from evolarium.plugins.registry import WorldType
from evolarium.plugins.user_errors import describe
from evolarium.publishing.variations import Variation, main_variations, minor_variations
from evolarium.runs.distributions import distributions
from evolarium.runs.events import DropFood, Kill, Press, Release, Select
from evolarium.runs.simulation import Simulation
from evolarium.scene.controls import Action
from evolarium.settings.settings import Length, Settings
from evolarium.tracing.choice import Choice
from evolarium.tracing.trace import subject_of
from evolarium.viewer.modes.challenge import Challenge
from evolarium.viewer.payloads.descent import describe_ancestor, describe_ancestors
from evolarium.viewer.payloads.describe import challenges_of
from evolarium.viewer.payloads.responses import responses

Outcomes = dict[str, str]
"""For each thing tried, the digest that it led to, or `FAILED` and the error."""

FAILED = "Failed: "
_TICKS = 60
_SHOWN = 20
_LONGEST_GENERATION = 20_000


def rehearse(world_type: WorldType, of_runs: Sequence[Variation] = ()) -> Outcomes:
    """Whatever fails is noted and passed over: a world may well refuse an odd setting."""
    outcomes: Outcomes = {}

    def attempt(name: str, act: Callable[[Simulation], object], settings: Settings) -> None:
        def digest() -> str:
            act(simulation := Simulation.start(settings, threads=1))
            return simulation.digest()

        outcomes[name] = outcome_of(digest)

    with _without_notices():
        for number, (name, settings) in enumerate([*main_variations(world_type), *of_runs]):
            for what, act in _ACTS.items():
                attempt(f"{what} with {name}", act, settings)
            if number == 0:
                attempt(f"a verdict with {name}", _testing, settings)
                attempt(f"ancestors with {name}", _tracing, settings)
        for name, settings in minor_variations(world_type):
            attempt(f"starting with {name}", _starting, settings)
    return outcomes


def outcome_of(digest: Callable[[], str]) -> str:
    try:
        return digest()
    except Exception as error:
        return f"{FAILED}{describe(error)}"


def run_whole(world_type: WorldType) -> None:
    """Each preset to its end, for kernels that are first called late."""
    with _without_notices():
        for _, settings in main_variations(world_type):
            with contextlib.suppress(Exception):
                Simulation.start(settings, threads=1).finish()


@contextlib.contextmanager
def _without_notices() -> Iterator[None]:
    log = logging.getLogger("evolarium")
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _starting(simulation: Simulation) -> None:
    simulation.step(2).world.scene(default_switches(type(simulation.world)))


def _running(simulation: Simulation) -> None:
    world = simulation.step(_TICKS).world
    while simulation.generation == 0 and simulation.tick < _LONGEST_GENERATION:
        simulation.stride()
    for is_on in (False, True):
        world.scene(dict.fromkeys(default_switches(type(world)), is_on))
    for members in filter(None, world.species.values()):
        world.inspect(members, 0)
        world.specimens(members)
    Simulation.from_archive(simulation.to_archive().copy()).step(2)


def _interfering(simulation: Simulation) -> None:
    world = simulation.step(2).world
    events: list[Any] = [DropFood(x=1, y=1)]
    for name, members in world.species.items():
        for identity in members.id[:1].tolist():
            events += [
                Select(id=identity),
                *(Press(key=key.key) for key in world.keys if isinstance(key, Action)),
            ]
            events += [
                Release(species=name, genomes=members.inherited([0]).tolist(), count=2),
                Kill(id=identity),
            ]
    for event in events:
        with contextlib.suppress(InputError):
            simulation.intervene(event)
        simulation.step()


def _breeding(simulation: Simulation) -> None:
    """What a rule may do at any tick, however seldom. Compiled phases do it when a buffer is full."""
    world = simulation.world
    world.random.normal("rehearsal", 1)
    world.random.round("rehearsal", 0.5)
    winners(world.random, "rehearsal", np.arange(2), world.random.order("rehearsal", 2))
    origin = checked_points(np.zeros(1), np.zeros(1))
    Space(10, 10, wrap=True).pairs(origin, origin, 1)
    for things in world.populations.values():
        if isinstance(things, Patches) and len(things):
            things.under(origin)
        for grid in (value for value in vars(world).values() if isinstance(value, Grid)):
            with contextlib.suppress(AttributeError, ValueError):  # It lacks the grid's columns.
                grid.fill(things)
    for members in filter(None, world.species.values()):
        _try_each_operator(world, members)


def _try_each_operator(world: World[Any], members: Organisms) -> None:
    choose_mates(world.random, members, [0])
    if part := diploid_part(members.genome):
        part.genome.strands(0, members.id[:1])
    with contextlib.suppress(NotImplementedError):  # A genome of somebody's own may not mutate.
        world.breed(members, [0])
        world.mate(members, [0], [1])
    world.rescue(members, 1)
    world.remove(members, [0])


def _dying_out(simulation: Simulation) -> None:
    world = simulation.step().world
    for members in world.species.values():
        for row in reversed(range(len(members))):
            if row < len(members):
                world.kill(members, row)
    simulation.run_to(Length(ticks=simulation.tick + world.sample_every))


def _assaying(simulation: Simulation) -> None:
    world = simulation.world
    for assay in world.assays:
        if len(genomes := sample_of(world, assay)[1]):
            score_and_meet(assay, genomes, arena_of(world))


def _testing(simulation: Simulation) -> None:
    """Each assay's scores, yardsticks and first gene drop, founders' shares, and a line of descent."""
    world = simulation.step(_TICKS).world
    case = take_case(simulation, world.assays, per_gene=True)
    for piece in pieces(case, runs=2):  # A run this short counts only among others.
        if piece.drops.start == 0 and piece.part != "trial":  # Trials repeat the rest, at length.
            score_piece(case, piece._replace(drops=piece.drops[:1]))
    for name in world.species:
        founder_shares(simulation.pedigree(), type(world), name, simulation.tick)


def _viewing(simulation: Simulation) -> None:
    """A kind's card, What it does, Then and now, and each challenge."""
    world = simulation.step(2).world
    for watched in classified(world):
        watch_kills(world, watched)
    for name, members in world.species.items():
        if members:
            responses(world, int(members.id[0]))
            headline = next((one for one in world.assays if one.species == name and one.headline), None)
            shown(headline, name, members.inherited()[:_SHOWN], arena_of(world)).run(2)
    for offer in challenges_of(world):
        challenge = Challenge(simulation, str(offer["species"]), offer["assay"], None)
        challenge.step((1, 0))
        for only_senses in (False, True):
            challenge.show(only_senses)


def _tracing(simulation: Simulation) -> None:
    """Ancestors with their portraits, a design, and distributions."""
    world = simulation.step(_TICKS).world
    for name, members in world.species.items():
        if members and members.genome.length:
            subject = subject_of(simulation, Choice(int(members.id.max())))
            describe_ancestor(subject, 0, describe_ancestors(subject, False)["reach"], False)
            simulation.release(name, members.inherited([0]))
            distributions(simulation.past_genomes(), name)


_ACTS = {
    "running": _running,
    "Hands on": _interfering,
    "breeding": _breeding,
    "dying out": _dying_out,
    "an assay": _assaying,
    "the viewer": _viewing,
}
