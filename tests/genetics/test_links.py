import numpy as np
import pytest

from evolarium import kit

IDS = np.arange(300)
A, B, HIDDEN, OTHER, GO, TURN = range(6)


def brain(**rates):
    still = {"rate": 0, "add": 0, "lose": 0, "split": 0, "start": 2, "links": 5}
    return kit.LinkGenes(["a", "b"], ["go", "turn"], hidden=2, **still | rates)


def wired(*links, rows=1):
    genes = np.zeros((rows, 16), np.float32)
    genes[:, : 1 + 3 * len(links)] = [len(links), *np.ravel(links)]
    return genes


def children(genome, *links):
    genes = wired(*links, rows=len(IDS))
    genome.mutate(genes, 1, IDS)
    return [genome.links(row) for row in genes]


def test_a_signal_takes_a_tick_through_a_hidden_neuron_and_a_loop_remembers_it():
    genes = wired((A, HIDDEN, 1), (HIDDEN, HIDDEN, 0.5), (HIDDEN, GO, 1), (B, TURN, -3))
    memory = np.zeros((1, 2), np.float32)
    actions = [brain().think(genes, [senses], memory)[0].tolist() for senses in ([1, 0], [0, 0.25], [0, 1])]
    assert actions == [[0, 0], [1, -0.75], [0.5, -1]]


def test_founders_have_so_many_different_links_from_senses_to_actions():
    founders = [brain().links(row) for row in brain().draw(1, IDS)]
    assert {len({link[:2] for link in links}) for links in founders} == {2}
    assert {link[:2] for links in founders for link in links} == {(A, GO), (A, TURN), (B, GO), (B, TURN)}


def test_each_kind_of_mutation():
    assert children(brain(split=1), (A, GO, 3))[0] == [(A, HIDDEN, 1), (HIDDEN, GO, 3)]
    assert children(brain(lose=1), (A, GO, 3))[0] == []
    weights = [links[0][2] for links in children(brain(rate=1, step=0.5), (A, GO, 3))]
    assert np.std(weights) == pytest.approx(0.5, rel=0.15)
    added = {links[-1][:2] for links in children(brain(add=1), (A, OTHER, 3))}
    assert added == {(source, target) for source in (A, B, OTHER) for target in (OTHER, GO, TURN)}


def test_long_descent_stays_in_range_and_thinks_as_a_plain_sum_does():
    genome = brain(rate=0.5, step=4, add=0.7, lose=0.1, split=0.3)
    genes = genome.draw(1, IDS)
    for generation in range(60):
        genome.mutate(genes, generation, IDS)
    low, high = genome.gene_ranges()
    assert ((low <= genes) & (genes <= high)).all() and genes[:, 0].max() == 5
    values = np.random.default_rng(1).uniform(-0.3, 0.3, (len(IDS), 4))
    sums = np.zeros((len(IDS), 6))
    for row in IDS:
        for source, target, weight in genome.links(genes[row]):
            sums[row, target] += weight * values[row, source]
    actions = genome.think(genes, values[:, :2], values[:, 2:])
    assert np.hstack([values[:, 2:], actions]) == pytest.approx(sums[:, 2:].clip(-1, 1), abs=1e-5)


def test_a_child_of_two_has_the_wiring_of_the_first_and_weights_of_either():
    first, second = wired((A, GO, 1), (B, GO, 2), rows=300), wired((A, TURN, 3), (A, GO, 4), rows=300)
    crossed = {tuple(brain().links(row)) for row in brain().cross(first, second, 1, IDS)}
    assert crossed == {((A, GO, weight), (B, GO, 2)) for weight in (1, 4)}


def test_genes_that_name_no_neuron_are_ignored_and_wrong_shapes_refused():
    genes = wired((-1, GO, 1), (A, 1e9, 1), (np.nan, np.inf, 1), (A, GO, 0.5))
    genes[0, 0] = 1e9
    assert brain().think(genes, [[1, 1]]).tolist() == [[0.5, 0]]
    with pytest.raises(ValueError, match=r"senses must have shape \(1, 2\)"):
        brain().think(genes, [[1]])
