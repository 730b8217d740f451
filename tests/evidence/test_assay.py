"""`assay`: who is scored against whom, given as files, arrays or dates."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support.cells import only_test
from support.moths import CAMOUFLAGE, Moths, MothWood
from support.runs import cli, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium import kit
from evolarium.settings.genefiles import gene_file_text
from evolarium.worlds.strangeworld.assays import WILD_HUNTING

# ruff: noqa: F811


def hunting(genomes, arena):
    prey = arena.residents.get("moth", np.full((1, 2), 0.5))
    return genomes.mean() - prey[:5, 0].mean()


class Hunt(MothWood):
    name = "hunt"
    owls = kit.Species("owl", Moths, kit.RealGenes(["sight"], 0, 1))
    assays = (CAMOUFLAGE, kit.Assay("hunting", "owl", hunting, against="grey moths", sample_size=5))

    def populate(self):
        super().populate()
        self.found(self.owls, 5)

    def step(self):
        super().step()
        self.breed(self.owls, np.full(5, self.owls.genes.argmax()))
        self.remove(self.owls, np.arange(5))


def test_opponents_are_named_whatever_the_order_of_their_files():
    for name, species, genomes in [
        ("a", "moth", [[0, 0]] * 9),
        ("b", "moth", [[1, 0]] * 9),
        ("o", "owl", [[1]]),
    ]:
        Path(name).write_text(gene_file_text("hunt", species, np.array(genomes)))
    one, other = (evolarium.assay(Hunt, list(order), assays="hunting") for order in ("abo", "oba"))
    assert one == other and "Owls, hunting (points), against the moths of a and b" in str(one)
    assert "against grey moths" in str(evolarium.assay(Hunt, "o"))


@pytest.mark.parametrize(
    "read", [lambda all: all["moth"], lambda all: {**all}["moth"], lambda all: dict(all.items())["moth"]]
)
def test_a_verdict_names_the_residents_however_they_are_read(read):
    assay = kit.Assay("stare", "owl", lambda genomes, arena: read(arena.residents).mean())
    assert only_test(start(Hunt).step(5), assays=assay)["against"] == "the run's own living moths"


def test_a_verdict_says_when_the_prey_have_died_out():
    simulation = start(Hunt, params={"frost": 1}).step(5)
    assert "against grey moths." in only_test(simulation, assays="hunting")["sentence"]
    assert (
        only_test(simulation, assays=replace(Hunt.assays[1], against=""))["against"]
        == "stand-ins for the moths"
    )


def test_arrays_are_scored_like_files():
    genomes = np.array([[0.5, 0], [1, 0]])
    for given in (genomes, genomes.tolist(), [genomes], {"moth": genomes}, [0.75, 0], np.array([0.75, 0])):
        [file] = evolarium.assay(MothWood, given)["assays"][0]["files"]
        assert (file["file"], file["score"]) == ("array 1", 0.75)
    assert "(a random 60 of its 100 genomes)" in str(evolarium.assay(MothWood, np.zeros((100, 2))))


def test_a_file_of_one_genome_is_said_to_be_one():
    one, two = (" ".join(str(evolarium.assay(MothWood, np.zeros((size, 2)))).split()) for size in (1, 2))
    assert "array 1 (one genome)" in one and "The score of one genome is that individual's" in one
    assert "one genome" not in two


@pytest.mark.parametrize(
    ("world", "given", "message"),
    [
        (Hunt, np.zeros((1, 2)), "which species"),
        (MothWood, np.zeros((1, 3)), "2 genes"),
        (MothWood, 7, "not 7"),
    ],
)
def test_a_wrong_array_gets_a_message(world, given, message):
    with pytest.raises(evolarium.InputError, match=message):
        evolarium.assay(world, given)


def test_every_date_meets_every_date(cli):
    folder = make_run(world=Hunt, ticks=60, checkpoint_every=25)
    table = cli("assay run --at 60,0,30 --assay hunting --json").json
    assert (table["ticks"], table["opponents"]) == ([0, 30, 60], ["moth"])
    for date, tick in enumerate(table["ticks"][1:], 1):
        assert table["scores"][date][date] == only_test(start(Hunt).step(tick), assays="hunting")["evolved"]
    scores = np.array(table["scores"])
    assert (scores[0] < scores[2]).all() and (scores[:, 0] > scores[:, 2]).all()
    assert evolarium.assay(start(Hunt).step(60), at=[0, 30, 60], assays="hunting") == table
    alone = evolarium.assay(folder, at="0, 60", assays="camouflage")
    assert np.shape(alone["scores"]) == (2, 1) and "a random 20 of the 60 living moths" in str(alone)


def test_dates_after_an_extinction_say_so():
    simulation = start(Hunt, params={"frost": 1}).step(3)
    assert [row[1] for row in evolarium.assay(simulation, at="0,3", assays="hunting")["scores"]] == [None] * 2
    assert evolarium.assay(simulation, at=3, assays="camouflage")["scored"] == ["the last 16 moths to die"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --at 0,5", "--assay: moth.camouflage, owl.hunting"),
        ("run --at 0,11 --assay hunting", "ends at tick 10"),
        ("run --at 0,5,000 --assay hunting", "thousands"),
        ("run --at 0,x --assay hunting", "whole number"),
        ("hunt --at 0", "take a run"),
        ("run", "--at"),
        ("hunt", "--genes"),
    ],
)
def test_a_mistake_gets_a_message(cli, line, message):
    make_run(world=Hunt, ticks=10)
    result = cli(f"assay {line}")
    assert result.status == 2 and message in result.err


def test_wild_hunting_names_its_prey_whatever_their_order():
    for name, seed, species in (("a", 1, "herbivore"), ("b", 2, "herbivore"), ("c", 3, "carnivore")):
        evolarium.export(start("strangeworld", seed), "genes", f"{name}.json", species=species)
    quick = replace(WILD_HUNTING, yardsticks={}, knockouts={})
    one, other, alone = (
        evolarium.assay("strangeworld", [f"{name}.json" for name in order], assays=quick)["assays"][0]
        for order in ("abc", "cba", "c")
    )
    assert one == other and one["against"] == "the herbivores of a.json and b.json"
    assert alone["against"] == "herbivores with random genes" and alone["files"] != one["files"]


def fickle(genomes, arena):
    """On average, darkness."""
    return genomes[:, 0].mean() + kit.Random(arena.seed).normal("weather", 1, 0, 0.3)[0]


def test_a_margin_covers_the_mean_over_samples_and_arenas():
    assay = replace(CAMOUFLAGE, score=fickle, yardsticks={"ink": partial(fickle, np.ones((1, 2)))})
    simulation, covered = start(MothWood).step(10), []
    genomes = simulation.world.moths.inherited()
    for seed in range(20):
        [table] = evolarium.assay(MothWood, genomes, assays=assay, seed=seed)["assays"]
        dated = evolarium.assay(simulation, at=10, assays=assay, seed=seed)
        [file] = table["files"]
        covered += [
            abs(file["score"] - genomes[:, 0].mean()) <= file["margin"] < 1.5,
            abs(table["founders"] - 0.5) <= table["founders_margin"],
            abs(table["yardsticks"]["ink"] - 1) <= table["yardstick_margins"]["ink"],
            abs(dated["scores"][0][0] - genomes[:, 0].mean()) <= dated["margins"][0][0],
        ]
        assert file["knockout_margins"] == {"wings bleached": 0} and "±" in str(dated)
    assert np.mean(covered) >= 0.9


def test_a_configs_own_gene_files_are_scored():
    start(MothWood)
    Path("dark.json").write_text(gene_file_text("moths", "moth", np.ones((1, 2))))
    Path("dark.toml").write_text('world = "moths"\ngenes = ["dark.json"]')
    assert [file["score"] for file in evolarium.assay("dark.toml")["assays"][0]["files"]] == [1]


def test_a_score_that_is_not_one_number_names_its_function():
    def each(genomes, arena):
        return genomes[:, 0]

    with pytest.raises(evolarium.EvolariumError, match=r"each` \(test_assay.py, line \d+\) returns an array"):
        evolarium.assay(MothWood, np.ones((3, 2)), assays=replace(CAMOUFLAGE, score=each))
