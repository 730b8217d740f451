import numpy as np
import pytest

from evolarium.kit import ByteGenes, NetworkGenes, RealGenes

IDS = np.arange(4000)
GENOMES = [
    RealGenes(9, redraw=0.1, rescale=0.3, nudge=0.3, nudge_by=2),
    ByteGenes(list("abcdef")),
    NetworkGenes([3, 5, 2], rate=0.3),
]


def mutated(genome, before, key=2, ids=IDS):
    after = before.copy()
    genome.mutate(after, key, ids)
    return after


@pytest.mark.parametrize("genome", GENOMES, ids=lambda genome: type(genome).__name__)
def test_operators_stay_in_range_and_follow_key_and_id_alone(genome):
    drawn = genome.draw(1, IDS)
    span = genome.high - genome.low
    assert drawn.min() == pytest.approx(genome.low, abs=span / 500)
    assert drawn.max() == pytest.approx(genome.high, abs=span / 500)
    assert abs(np.corrcoef(drawn.T) - np.eye(genome.length)).max() < 0.08
    after = mutated(genome, drawn)
    assert genome.low <= after.min() and after.max() <= genome.high
    assert (genome.draw(1, IDS[100:]) == drawn[100:]).all()
    assert (mutated(genome, drawn[100:], ids=IDS[100:]) == after[100:]).all()
    assert (mutated(genome, drawn, key=3) != after).any()


@pytest.mark.parametrize("rate", [0, 0.01, 0.5, 1])
def test_each_network_weight_mutates_at_the_rate(rate):
    genome = NetworkGenes([9, 9, 9], rate=rate, step=200)
    after = mutated(genome, np.zeros((len(IDS), genome.length), np.int16))
    assert (after != 0).mean() == pytest.approx(rate, rel=0.05)
    assert (after != 0).mean(axis=0) == pytest.approx(rate, abs=0.04)
    assert after.std() == pytest.approx(200 * rate**0.5, rel=0.05)


def test_network_weights_unfold_layer_by_layer():
    first, second = NetworkGenes([3, 2, 1]).matrices(np.arange(8))
    assert (first.tolist(), second.tolist()) == ([[0, 1, 2], [3, 4, 5]], [[6, 7]])


def test_real_genes_are_redrawn_or_rescaled_at_their_rates():
    before = np.full((len(IDS), 10), 0.4)
    assert (mutated(RealGenes(10, redraw=0.03), before) != 0.4).mean() == pytest.approx(0.03, rel=0.15)
    rescaled = mutated(RealGenes(10, rescale=0.1), before)
    assert (rescaled != 0.4).mean() == pytest.approx(0.1, rel=0.1)
    assert (rescaled.min(), rescaled.max()) == pytest.approx((0.2, 0.6), abs=0.01)


def test_a_byte_mutation_replaces_one_byte_with_any_value():
    after = mutated(ByteGenes(list("abcdef")), np.zeros((len(IDS), 6), np.int8))
    assert (after != 0).sum(axis=1).max() == 1
    assert (after != 0).mean(axis=0) == pytest.approx(1 / 6, abs=0.03)
    assert len(np.unique(after)) == 256


def test_a_byte_crossover_joins_a_head_to_a_tail():
    zeros = np.zeros((len(IDS), 6), np.int8)
    children = ByteGenes(list("abcdef")).cross(zeros, zeros + 1, 1, IDS)
    assert (np.diff(children) >= 0).all()
    assert set(children.sum(axis=1)) == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("rate", [5, -0.1, np.nan])
@pytest.mark.parametrize("name", ["nudge", "redraw", "rescale", "rate"])
def test_a_rate_that_is_no_probability_is_refused(name, rate):
    with pytest.raises(ValueError, match=f"{name} is a probability"):
        NetworkGenes([2, 2], rate=rate) if name == "rate" else RealGenes(2, **{name: rate})


def test_a_range_in_the_wrong_order_is_refused():
    with pytest.raises(ValueError, match="not from 1 to 0"):
        RealGenes(2, 1, 0)
