"""Can you beat evolution? fields those whom the assay scores, and says truly who they are."""

from dataclasses import replace
from functools import cache
from operator import attrgetter

import numpy as np
import pytest
from scipy.stats import sem
from support.controlled import Garden
from support.evolved import WORLDS, evolved

import evolarium
from evolarium import kit
from evolarium.compiler.activity import compile_clock
from evolarium.evidence.sampling import arena_of, further_arena, sample_of
from evolarium.viewer.hosting import precompile
from evolarium.viewer.modes.challenge import Challenge
from evolarium.worlds.gravitoids import Gravitoids
from evolarium.worlds.origins import Origins, assays
from evolarium.worlds.origins.params import DIET
from evolarium.worlds.strangeworld import StrangeWorld
from evolarium.worlds.strangeworld.assays import FORAGING

AHEAD, ROUNDS = (0, -1), 11
TASKS = [(world, assay) for world in WORLDS for assay in world.assays if assay.episode]
each_task = pytest.mark.parametrize(
    ("world", "assay"), TASKS, ids=[f"{assay.species}-{assay.name}" for _, assay in TASKS]
)


def play(simulation, species, assay=None, before=None):
    challenge = Challenge(simulation, species, assay, before)
    while challenge.stage != "over":
        challenge.step(AHEAD)
    return challenge


def news_of(challenge):
    return challenge.show(False)[1]


@cache
def match(world, species, assay):
    """With one key held: every round's three scores, and the genomes that played for each side."""
    challenge, scores, today, first = None, [], [], []
    for _ in range(ROUNDS):
        challenge = play(evolved(world), species, assay, challenge)
        scores.append([team["score"] for team in news_of(challenge)["teams"]])
        for genomes, team in zip((today, first), challenge._teams[1:], strict=True):
            genomes += list(challenge._game._genomes[team.places])
    return np.array(scores), np.array(today), np.array(first)


@each_task
def test_the_evolved_team_is_of_the_assays_sample_and_wins_as_the_assay_says(world, assay):
    run = evolved(world).world
    sample, arena = sample_of(run, assay)[1], arena_of(run)
    scores, today, first = match(world, assay.species, assay.name)
    assert {genome.tobytes() for genome in today} <= {genome.tobytes() for genome in sample}
    size = assay.sample_size
    of_sample, of_team, of_first = (assay.score(some[:size], arena) for some in (sample, today, first))
    assert of_team > 0.75 * of_sample and of_team > of_first
    assert scores[:, 1].mean() > scores[:, 2].mean()
    if assay.name in ("grazing", "survival"):  # These count the same in one life as in the assay.
        assert scores[:, 1].mean() == pytest.approx(of_team, rel=0.2)


@each_task
def test_the_evolved_team_gains_in_one_life_what_its_genes_do_in_the_assays_arenas(world, assay):
    scores, today, _ = match(world, assay.species, assay.name)
    one_life, usual = replace(assay.episode, score=None), arena_of(evolved(world).world)
    arenas = [further_arena(usual, usual.seed + number) for number in range(5)]
    gains = [kit.Attempt(one_life, assay.species, one_life.take_part(today), one).score() for one in arenas]
    error = np.hypot(sem(scores[:, 1]), sem(gains))
    assert scores[:, 1].mean() == pytest.approx(np.mean(gains), abs=3 * error)


def test_a_herbivore_that_has_the_challenges_field_to_itself_eats_what_the_assay_says():
    """In company it eats more, since whatever the others eat reappears elsewhere, and often close by."""
    run = evolved(StrangeWorld).world
    sample, usual = sample_of(run, FORAGING)[1], arena_of(run)
    meals = [
        kit.Attempt(FORAGING.episode, "herbivore", genome[None], further_arena(usual, usual.seed + number))
        .run()
        .food_eaten
        for number, genome in enumerate(sample)
    ]
    assert np.mean(meals) == pytest.approx(FORAGING.score(sample, usual), rel=0.2)


@each_task
def test_holding_one_key_loses_where_evolution_beats_driving_straight(world, assay):
    run = evolved(world).world
    arena, driving_straight = arena_of(run), next(iter(assay.yardsticks.values()))
    is_better = assay.score(sample_of(run, assay)[1], arena) > driving_straight(arena)
    assert is_better or assay.name == "wild-hunting"  # There, speed alone does as well.
    if is_better:
        scores, _, _ = match(world, assay.species, assay.name)
        assert (scores[:, 0] < scores[:, 1]).sum() > ROUNDS / 2


def test_at_hunting_the_rivals_are_the_hunters_that_the_assay_scores():
    simulation = evolved(Origins)
    scored = assays._most_carnivorous(sample_of(simulation.world, assays.HUNTING)[1])
    hunters = scored[scored[:, DIET] > 0.7]
    _, today, _ = match(Origins, "animal", "hunting")
    assert {genome.tobytes() for genome in today} == {genome.tobytes() for genome in hunters}
    assert news_of(Challenge(simulation, "animal", "hunting", None))["rivals"].startswith(
        f"Evolved: 5 drawn from the {len(hunters)} most carnivorous of a random 240 of the "
        f"{len(simulation.world.animals):,} living animals at tick 300."
    )


@pytest.mark.parametrize(
    ("options", "ticks", "names"),
    [
        ({}, 0, ["Unbred", "Founders"]),
        ({}, 300, ["Evolved", "Founders"]),
        ({"params": {"selection": False}}, 300, ["Drifted", "Founders"]),
        ({"genes": {"snail": [[1, 0, 0, 1]]}}, 0, ["Starting genes", "Unevolved"]),
        ({"genes": {"snail": [[1, 0, 0, 1]]}}, 300, ["Evolved", "Unevolved"]),
    ],
)
def test_teams_are_named_for_what_they_are(options, ticks, names):
    challenge = Challenge(evolarium.make(Garden, seed=1, **options).step(ticks), "snail", None, None)
    assert [team["name"] for team in news_of(challenge)["teams"][1:]] == names
    of_a_plain_run = {genome.tobytes() for genome in evolarium.make(Garden, seed=1).world.snails.inherited()}
    assert {genome.tobytes() for genome in challenge._game._genomes[-5:]} <= of_a_plain_run


def test_no_ship_is_called_the_champion_before_there_is_one():
    unflown = Challenge(evolarium.make(Gravitoids, seed=1), "ship", None, None)
    assert "champion" not in news_of(unflown)["rivals"]
    assert "Evolved: the champion" in news_of(Challenge(evolved(Gravitoids), "ship", None, None))["rivals"]


def test_a_round_that_is_left_once_it_is_lost_still_counts():
    simulation = evolved(Gravitoids)
    lost = Challenge(simulation, "ship", None, None)
    while lost.stage != "out":
        lost.step(AHEAD)
    outcome = news_of(play(simulation, "ship", before=lost))["outcome"]
    assert outcome.startswith("In this round you lost to the evolved, and ")
    assert outcome.endswith("You have beaten the evolved in 0 of 2 rounds.")


def test_the_tally_says_which_ticks_it_spans_and_begins_anew_for_another_team():
    simulation = evolarium.make(Garden, seed=1)
    unbred = play(simulation, "snail")
    early = play(simulation.step(300), "snail", before=unbred)
    assert news_of(early)["rounds"] == 1
    late = play(simulation.step(100), "snail", before=early)
    assert "beaten the evolved of ticks 300 to 400 in" in news_of(late)["outcome"]


@pytest.mark.parametrize("world", WORLDS)
def test_once_a_class_has_warmed_a_worlds_arenas_up_no_round_waits_for_the_compiler(world):
    precompile._warm_up_arenas(world)
    simulation, before = evolved(world), compile_clock.seconds
    for assay in filter(attrgetter("episode"), world.assays):
        Challenge(simulation, assay.species, assay.name, None).step(AHEAD)
    assert compile_clock.seconds == before
