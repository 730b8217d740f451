"""The arenas, the claims' judges, and the look, with one evolved run."""

from dataclasses import replace

import numpy as np
import pytest

import evolarium
from evolarium import kit
from evolarium.errors import InputError
from evolarium.kinds.tree import bands
from evolarium.worlds.origins import Origins, OriginsParams, art, claims, roles
from evolarium.worlds.origins.assays import BLIND_TO_FOOD, DRIVING_STRAIGHT, FLEEING, GRAZING, HUNTING
from evolarium.worlds.origins.params import DIET, HIDDEN, INPUTS, LINKS, genome

ARENA = kit.Arena(Origins, OriginsParams(), 99)


def wired(sense, weight, pace):
    genes, first_action = genome(ARENA.params).draw(1, np.arange(1)), len(INPUTS) + HIDDEN
    genes[0, LINKS : LINKS + 7] = 2, 0, first_action, pace, INPUTS.index(sense), first_action + 1, weight
    return genes


GOOD = {
    "grazing": wired("food right", 8, -0.4),
    "fleeing": wired("stronger right", -8, 1),
    "hunting": wired("weaker right", 8, 1),
}
each_behaviour = pytest.mark.parametrize("assay", [GRAZING, FLEEING, HUNTING], ids=list(GOOD))


@each_behaviour
def test_the_right_link_scores_as_the_script_does_and_the_others_do_not(assay):
    scripted, straight = (
        assay.yardsticks[name](ARENA) for name in (f"scripted {assay.name}", DRIVING_STRAIGHT)
    )
    assert scripted > straight + 5
    assert assay.score(GOOD[assay.name], ARENA) == pytest.approx(scripted, rel=0.15)
    assert all(
        assay.score(genes, ARENA) <= straight + 1 for name, genes in GOOD.items() if name != assay.name
    )


def test_a_knock_out_takes_away_the_gain():
    assert GRAZING.knockouts[BLIND_TO_FOOD](GOOD["grazing"], ARENA) < 0.9 * GRAZING.score(
        GOOD["grazing"], ARENA
    )


def test_hunting_tries_the_most_carnivorous():
    genomes = np.repeat([GOOD["grazing"][0], GOOD["hunting"][0]], [200, 16], axis=0)
    assert HUNTING.score(genomes, ARENA) == 0
    genomes[200:, DIET] = 0.9
    assert HUNTING.score(genomes, ARENA) > 5


def test_a_variant_is_scored_by_its_own_rules():
    class Rooted(Origins):
        def decide(self, kind):
            kind.pace, kind.turn = -1, 0

    assert HUNTING.score(GOOD["hunting"], replace(ARENA, world_type=Rooted)) == 0


def test_it_has_one_headline_assay():
    assert [assay.name for assay in Origins.assays if assay.headline] == ["specialisation"]


def test_every_claim_can_hold_and_can_fail():
    def course(holds):
        drop = kit.GeneDrop(30.0 * holds, np.linspace(-1, 1, 19))
        drops = dict.fromkeys(("specialisation", "fleeing", "hunting", "brain-size"), drop)
        return claims.Course(holds, holds, 2.0 + holds, drops)

    for usual, control, expected in ((True, False, True), (False, False, False)):
        runs = [claims.Runs(course(usual), course(control), course(control))] * 5
        assert {claim.judge(runs).reproduced for claim in claims.CLAIMS} == {expected}
    runs = [claims.Runs(*[course(True)] * 3)] * 5
    assert [claim.judge(runs).reproduced for claim in claims.CLAIMS] == [True, False, False, False, True]


@pytest.fixture(scope="module")
def evolved():
    return evolarium.make("origins", seed=3).step(30_000)


def test_a_food_web_arises_and_the_tracker_names_it(evolved):
    animals = evolved.world.animals
    kinds = {animals.role_of(taxon): taxon for taxon in animals.taxa.living}
    assert {roles.HUNTER, roles.CLOVER_GRAZER, roles.HEATHER_GRAZER} <= set(kinds)
    hunters = animals.taxon == kinds[roles.HUNTER]
    assert animals.meat[hunters].sum() > 3 * (animals.clover + animals.heather)[hunters].sum()
    living = [band for band in bands(animals, evolved.tick, 800, 300) if band.taxon in animals.taxa.living]
    assert np.ptp([band.top[-1] for band in living]) > 50


def test_kinds_are_scored_apart(evolved):
    animals = evolved.world.animals
    names = {animals.role_of(taxon): animals.taxa.name(taxon) for taxon in animals.taxa.living}
    hunter, grazer = names[roles.HUNTER], names[roles.CLOVER_GRAZER]
    (result,) = evolarium.assay(evolved, kinds=[hunter.upper(), grazer], assays="hunting")["assays"]
    scores = {file["file"]: file["score"] for file in result["files"]}
    assert scores[hunter] > scores[grazer]
    for name, problem in (("Nessie", hunter), (animals.taxa.name(0), "no living members")):
        with pytest.raises(InputError, match=problem):
            evolarium.assay(evolved, kinds=name)


def test_each_animal_is_drawn_once_from_its_genes_in_its_kinds_colour(evolved):
    animals = evolved.world.animals
    layers = [layer for layer in evolved.world.scene({}).layers if getattr(layer, "ids", None) is not None]
    assert sorted(np.concatenate([layer.ids for layer in layers])) == sorted(animals.id)
    for layer in layers:
        for row in map(animals.row_of, layer.ids[:3]):
            form = art.form_of(animals.diet[row], animals.top_speed[row], animals.sight[row])
            assert layer.shape is art.animal(int(form)) and layer.colour == animals.taxa.hex_colour(
                animals.taxon[row]
            )
    assert sum(bool(layer.label) for layer in layers) == len(animals.taxa.living)
    assert len({art.animal(form).__repr__() for form in range(np.prod(art.FORMS))}) == np.prod(art.FORMS)


def test_evolved_genes_bring_back_the_food_web(evolved):
    world = Origins(OriginsParams(), 1).start({"animal": evolved.world.specimens(evolved.world.animals)})
    assert {roles.HUNTER, roles.CLOVER_GRAZER} <= set(map(world.animals.role_of, world.animals.taxa.living))


@pytest.mark.parametrize("preset", Origins.presets)
def test_every_preset_lives_and_is_drawn(preset):
    simulation = evolarium.make("origins", seed=1, preset=preset).step(500)
    assert simulation.world.animals.births and simulation.world.scene({"v": True, "d": True}).layers
