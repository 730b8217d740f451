import numpy as np
import pytest

from evolarium import kit
from evolarium.engine.model.genome import checked_genomes
from evolarium.errors import InputError

IDS = np.arange(4000)
BODY = kit.Traits(
    {"size": kit.Trait(1, 100, start=10, step=0.1, by_factor=True), "diet": kit.Trait(-3, -1, step=0.01)},
    rate=0.5,
)


def mutated(genome, genomes, key=2):
    changed = genomes.copy()
    genome.mutate(changed, key, IDS)
    return changed


def test_each_trait_has_its_own_start_range_and_step():
    founders = BODY.draw(1, IDS)
    assert set(founders[:, 0]) == {10}
    assert np.percentile(founders[:, 1], [0, 50, 100]) == pytest.approx([-3, -2, -1], abs=0.05)
    children = mutated(BODY, founders)
    moved = children != founders
    assert moved.mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.03)
    assert np.log(children[moved[:, 0], 0] / 10).std() == pytest.approx(0.1, rel=0.06)
    assert (children - founders)[moved[:, 1], 1].std() == pytest.approx(0.01, rel=0.06)
    assert children[:, 1].min() == -3 and children[:, 1].max() == -1


@pytest.mark.parametrize(
    "wrong", [(2, 1, {}), (0, np.inf, {}), (0, 1, {"start": 2}), (0, 1, {"by_factor": True})]
)
def test_an_impossible_trait_is_refused(wrong):
    with pytest.raises(ValueError):
        kit.Trait(*wrong[:2], **wrong[2])


def test_given_genes_are_held_to_the_range_of_each():
    genome = kit.Parts(body=BODY, wide=kit.RealGenes(1, -500, 500))
    assert checked_genomes(genome, [[1, -3, 500]], "ant").tolist() == [[1, -3, 500]]
    with pytest.raises(InputError, match="size of ant goes from 1 to 100, so it cannot be 0"):
        checked_genomes(genome, [[1, -3, 500], [0, -3, 500]], "ant")


def test_parts_share_no_random_numbers():
    same = kit.RealGenes(1, nudge=1)
    genome = kit.Parts(one=same, other=same)
    founders = genome.draw(1, IDS)
    crossed = genome.cross(np.zeros_like(founders), np.ones_like(founders), 3, IDS)
    for values in (founders, mutated(genome, founders) - founders, crossed):
        assert values.std(axis=0).min() > 0.05 and abs(np.corrcoef(values.T)[0, 1]) < 0.06


def test_parts_keep_their_types_ranges_and_names():
    genome = kit.Parts(brain=kit.NetworkGenes([2, 2], limit=5, rate=1, step=3), body=BODY)
    genomes = mutated(genome, genome.draw(1, IDS))
    brain, body = genome.split(genomes)
    assert genome.names == ("size", "diet") and np.array_equal(body, genomes[:, :2])
    assert set(brain.ravel()) == set(range(-5, 6))
    assert np.array(genome.gene_ranges()).tolist() == [[1, -3, -5, -5, -5, -5], [100, -1, 5, 5, 5, 5]]


@pytest.mark.parametrize("genome", [BODY, kit.Parts(body=BODY), kit.LinkGenes(["a"], ["b"])])
def test_genomes_of_a_wrong_shape_are_refused(genome):
    for shape in ((3, genome.length), (len(IDS), 1)):
        with pytest.raises(ValueError, match="shape"):
            genome.mutate(np.zeros(shape, genome.dtype), 1, IDS)


@pytest.mark.parametrize("method", ["breed", "mate"])
def test_compiled_births_give_the_genomes_that_python_gives(method, monkeypatch):
    class Beasts(kit.Organisms):
        due = kit.Column(np.int64)

    class Herd(kit.World[kit.Params]):
        beasts = kit.Species(
            "beast",
            Beasts,
            kit.Parts(
                body=BODY,
                layers=kit.NetworkGenes([2, 2], limit=5, rate=0.5, step=3),
                links=kit.LinkGenes(["a", "b"], ["c"], add=0.5, split=0.5),
            ),
        )

        def populate(self):
            self.found(self.beasts, 6, due=[5, 4, 3, 2, 1, 0])

        @kit.phase
        def step(self):
            yield getattr(self.live, method)(self.beasts, "due", 6)

    compiled, plain = (Herd(kit.Params(), 3).start() for _ in range(2))
    listed = plain.beasts.due.copy()
    for _ in range(4):
        plain.breed(plain.beasts, listed) if method == "breed" else plain.mate(
            plain.beasts, listed[::2], listed[1::2]
        )
    monkeypatch.setattr("evolarium.engine.lifecycle.inherit", None)
    assert np.array_equal(compiled.run(4).beasts.genes, plain.beasts.genes)
    assert len(np.unique(plain.beasts.genes, axis=0)) > 12
