"""The examples that show patches, contests and genomes of parts, and the kit's generated reference."""

import re
import runpy

import numpy as np
import pytest
from support.processes import EXAMPLES

import evolarium
from evolarium import kit


@pytest.fixture
def pasture():
    """Ten cells by ten, where nobody walks and nobody is born."""
    world = evolarium.make(EXAMPLES / "wolf_sheep.py", seed=1, params={"scale": 0.01}).world
    world = type(world)(world.params, 1)
    world.random.chance = lambda purpose, ids, probability: np.zeros(len(ids), bool)
    world.walk = world.land.under
    return world


def test_one_sheep_gets_the_grass_which_is_back_in_ten_ticks(pasture):
    pasture.found(pasture.sheep, 3, x=0.5, y=0.5, energy=50)
    assert sorted(pasture.run(1).sheep.energy) == [49, 49, 54]
    assert pasture.run(9).sheep.energy.sum() == 150 - 30 + 5
    assert pasture.run(1).sheep.energy.sum() == 150 - 33 + 10


def test_each_wolf_eats_one_sheep_of_its_own_cell(pasture):
    pasture.found(pasture.sheep, 4, x=[0.5, 0.5, 0.5, 1.5], y=0.5, energy=50)
    pasture.found(pasture.wolves, 5, x=[0.5, 0.5, 1.5, 1.5, 2.5], y=0.5, energy=[9, 9, 9, 9, 0])
    pasture.run(1)
    assert pasture.sheep.x.tolist() == [0.5] and sorted(pasture.wolves.energy) == [8, 21, 21, 21]


def test_a_walk_ends_on_one_of_the_eight_next_cells_inside_the_walls(pasture):
    pasture.found(pasture.sheep, 200, x=np.repeat([0.5, 5.5], 100), y=np.repeat([0.5, 5.5], 100))
    cells = type(pasture).walk(pasture, pasture.sheep)
    assert set(cells[:100]) == {1, 10, 11} and set(cells[100:]) == {44, 45, 46, 54, 56, 64, 65, 66}


@pytest.mark.parametrize("scale", [0.01, 0.3])
def test_wolves_and_sheep_have_the_same_history_in_kernels(scale):
    plain, quick = (
        evolarium.make(EXAMPLES / name, seed=2, params={"scale": scale}).world.run(60)
        for name in ("wolf_sheep.py", "wolf_sheep_kernels.py")
    )
    assert plain.sheep.deaths > 1000 * scale and plain.wolves.births > 0
    assert np.array_equal(quick.birth_log.rows, plain.birth_log.rows)
    assert np.array_equal(quick.death_log.rows, plain.death_log.rows)
    assert np.array_equal(quick.land.wait, plain.land.wait)
    for name, members in plain.species.items():
        assert np.array_equal(quick.species[name].cell, plain.land.under(members))
        assert np.array_equal(quick.species[name].energy, members.energy)


def test_grazers_evolve_in_body_and_brain():
    simulation = evolarium.make(EXAMPLES / "grazers.py", seed=1)
    animals = simulation.world.animals
    founders = animals.inherited()
    simulation.step(1500)
    before, after = (
        type(simulation.world).assays[0].score(genes, arena(simulation))
        for genes in (founders, animals.inherited())
    )
    assert after > before + 0.3
    assert simulation.world.inspect(animals, 0)[0].links


def arena(simulation):
    return kit.Arena(type(simulation.world), simulation.world.params, 99)


def test_the_reference_matches_the_code():
    script = runpy.run_path(str(EXAMPLES.parent / "scripts" / "kit_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run `make docs`."


def test_the_guides_cover_the_kit_and_begin_with_what_the_pond_needs():
    def text(path):
        return (EXAMPLES.parent / path).read_text(encoding="utf-8")

    guides = "".join(text(f"docs/{page}.md") for page in ("kit", "tasks", "kernels"))
    assert [name for name in kit.__all__ if not re.search(rf"(`@?|kit\.){name}\b", guides)] == []
    first = text("docs/kit.md").split("| For | Names |")[1].split("\n\n")[0]
    pond = text("src/evolarium/authoring/pond.py")
    assert set(re.findall(r"`(\w+)`", first)) == set(re.findall(r"kit\.(\w+)", pond))


def test_a_species_with_no_genes_is_saved_and_reported(pytestconfig, tmp_path):
    simulation = evolarium.make(pytestconfig.rootpath / "examples" / "wolf_sheep.py", seed=1).step(25)
    assert simulation.world.species["sheep"].genes.shape[1] == 0
    simulation.save(tmp_path / "pasture.evo")
    assert evolarium.load(tmp_path / "pasture.evo").step(5).digest() == simulation.step(5).digest()
    evolarium.report(simulation, tmp_path / "pasture.html")
    assert "wolves" in (tmp_path / "pasture.html").read_text(encoding="utf-8").lower()
