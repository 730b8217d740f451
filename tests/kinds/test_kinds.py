"""The observer, on populations made by hand. In `Shore`, two kinds differ by 1 in a gene."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from support import snails
from support.snails import Shore

import evolarium
from evolarium import kit
from evolarium.engine import state
from evolarium.errors import InputError
from evolarium.kinds import pictures
from evolarium.kinds.accounts import account, news
from evolarium.kinds.taxa import MOST_DATES
from evolarium.kinds.tree import bands


def shore(world_type=Shore):
    return world_type(kit.Params(), 1).start()


def set_shells(world, rows, shell):
    genomes = world.snails.inherited()
    genomes[rows, 0] = shell
    world.snails._give_genes(0, genomes, len(genomes))


def branched():
    """The first ten branch off at tick 40."""
    world = shore()
    set_shells(world, slice(10), 2)
    return world.run(40)


def texts(world):
    names = [world.snails.taxa.name(taxon) for taxon in range(len(world.snails.taxa))]
    told = [(one.tick, one.text) for one in news(world.snails)]
    for name, letter in zip(names, "ABCDEF", strict=False):
        told = [(tick, text.replace(name, letter)) for tick, text in told]
    return told


def test_the_lesser_group_branches_off_and_later_dies_out():
    world = branched()
    assert world.snails.taxon.tolist() == [1] * 10 + [0] * 30
    kind = account(world.snails, 1)
    assert (kind["parent"], kind["count"], kind["genes"]) == (0, 10, {"shell": 2, "foot": 2})
    assert account(world.snails, 0)["genes"]["shell"] == 0.5
    world.remove(world.snails, world.snails.taxon == 1)
    assert texts(world.run(10)) == [(0, "A arrives"), (40, "B branches off from A"), (50, "B has died out")]
    assert account(world.snails, 1)["peak"] == 10 and account(world.snails, 1)["genes"]["shell"] == 2


@pytest.mark.parametrize(
    ("rows", "shell"),
    [(slice(7), 3), (slice(20), 1.3), (slice(40), np.linspace(0, 1.6, 40))],
    ids=["few", "near", "spread"],
)
def test_what_is_not_two_kinds(rows, shell):
    world = shore()
    set_shells(world, rows, shell)
    assert len(world.run(100).snails.taxa) == 1


def test_a_gap_that_comes_and_goes_makes_no_kind():
    world = shore()
    for _ in range(5):
        set_shells(world, slice(10), 2)
        set_shells(world.run(30), slice(10), 0.5)
        world.run(10)
    assert len(world.snails.taxa) == 1


def test_the_young_are_of_their_parents_kind_whatever_their_genes():
    world = branched()
    young = world.breed(world.snails, [0, 39])
    set_shells(world, young, [0.5, 2])
    assert world.run(50).snails.taxon[young].tolist() == [1, 0]


def test_a_kind_that_has_wholly_changed_is_succeeded_and_has_not_died_out():
    world = shore()
    set_shells(world, slice(40), 2.4)
    assert len(world.run(10).snails.taxa) == 1
    set_shells(world, slice(40), 2.6)
    assert texts(world.run(10)) == [(0, "A arrives"), (20, "A has changed into B")]
    assert [account(world.snails, taxon)["fate"] for taxon in (0, 1)] == ["succeeded", "living"]


def test_a_change_of_role_is_news_but_wavering_at_its_border_is_not():
    class Armoured(snails.Snails):
        def role(self, genes):
            return (
                kit.Role("tank", ["#ff0000"], "the first in armour")
                if genes["shell"] > 0.6
                else kit.Role("imp")
            )

    class Coast(Shore):
        snails = kit.Species("snail", Armoured, Shore.snails.genome)

    world = shore(Coast)
    for shell in (0.65, 0.55, 0.65, 1, 0.9):
        set_shells(world, slice(40), shell)
        world.run(10)
    assert texts(world) == [(0, "A arrives: an imp"), (40, "A has changed into B: the first in armour")]
    assert world.snails.taxa.hex_colour(1) == "#ff0000"


def test_newcomers_join_a_kind_that_they_are_like_or_found_their_own():
    world = shore()
    world.release(world.snails, [[0.7, 2], [3, 2], [3, 0]], 30)
    kinds = world.run(10).snails.taxon[40:].reshape(10, 3)
    assert (kinds == kinds[0]).all() and kinds[0, 0] == 0 and set(kinds[0]) == {0, 1, 2}
    assert world.snails.taxa.parent.tolist() == [-1] * 3 and len(set(world.snails.taxa.colour)) == 3


def test_the_history_stays_small_and_names_do_not_repeat():
    taxa = branched().run(3 * 10 * MOST_DATES).snails.taxa
    assert MOST_DATES / 2 <= len(set(taxa.history[:, 0])) <= MOST_DATES + 1
    taxa.name_number = taxa.name_number[0] + (taxa.name_number[1] - taxa.name_number[0]) * np.arange(5000)
    assert len({taxa.name(taxon) for taxon in range(5000)}) == 5000


def test_the_record_is_saved_and_a_damaged_one_is_refused():
    world, copy = branched(), Shore(kit.Params(), 1)
    state.restore(copy, saved := state.capture(world))
    assert state.digest(copy.run(20)) == state.digest(branched().run(20))
    for name, wrong in (("taxa.parent", [1, 0]), ("taxa.means", [[1.0]]), ("taxon", [7] * 40)):
        with pytest.raises(InputError, match="kind"):
            state.restore(Shore(kit.Params(), 1), saved | {f"snails.{name}": np.array(wrong)})


def test_a_species_without_named_genes_is_told_why_it_has_no_kinds():
    class Nameless(Shore):
        snails = kit.Species("snail", snails.Snails, kit.RealGenes(3))

    with pytest.raises(TypeError, match="named genes"):
        shore(Nameless)


def test_bands_are_as_wide_as_their_numbers_and_leave_their_parent():
    world = branched().run(360)
    branch, trunk = bands(world.snails, 400, 1000, 200)
    assert (branch.x[0], branch.x[-1], trunk.x[0]) == (100, 1000, 0)
    widths = [band.bottom[-1] - band.top[-1] - 2 for band in (branch, trunk)]
    assert widths[1] == pytest.approx(3 * widths[0])
    assert branch.bottom[0] > np.interp(100, trunk.x, trunk.top) and branch.bottom[-1] < trunk.top[-1]
    assert all(band.top.min() >= 0 and band.bottom.max() <= 200 for band in (branch, trunk))


def test_the_tree_is_no_thinner_where_a_kind_splits_evenly():
    world = shore().run(400)
    set_shells(world, slice(20), 2)
    branch, trunk = bands(world.run(600).snails, 1000, 1000, 200)
    top, bottom = (np.interp(branch.x, trunk.x, edge) for edge in (trunk.top, trunk.bottom))
    together = np.maximum(bottom, branch.bottom) - np.minimum(top, branch.top)
    assert together.min() > 0.95 * (trunk.bottom[0] - trunk.top[0])


@pytest.mark.parametrize(
    "world", [shore, branched, lambda: Shore(kit.Params(), 1)], ids=["new", "branched", "empty"]
)
def test_the_picture_has_every_kind(world):
    world = world()
    tree = ElementTree.fromstring(pictures.tree_svg(world.snails, world.tick, 340, 150))
    assert {part.get("data-kind") for part in tree} - {None} == set(map(str, range(len(world.snails.taxa))))
    assert "nan" not in ElementTree.tostring(tree, "unicode").replace("dominant", "")


def test_a_users_world_exports_and_reports_its_kinds(tmp_path):
    simulation = evolarium.make(snails.__file__, seed=1).step(20)
    (row,) = json.loads(evolarium.export(simulation, "taxa", tmp_path / "taxa.json").read_text())
    assert row == row | {
        "id": 0,
        "parent": None,
        "first_tick": 0,
        "last_tick": None,
        "count": 40,
        "gene_shell": 0.5,
    }
    page = evolarium.report(simulation, tmp_path / "report.html", workers=1).read_text(encoding="utf-8")
    assert "The tree of life" in page and row["name"] in page
    with pytest.raises(InputError, match="tracks no kinds"):
        evolarium.export(evolarium.make("strangeworld", seed=1), "taxa", tmp_path / "none.csv")
