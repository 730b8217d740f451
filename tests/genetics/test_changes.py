"""How genomes tell of their changes, and undo them."""

from itertools import pairwise

import numpy as np
import pytest

from evolarium import kit
from evolarium.engine.model.genome import checked_genomes

BRAIN = kit.LinkGenes(
    ["always", "weaker right"], ["pace", "turn"], hidden=2, links=30, add=0.4, lose=0.1, split=0.3
)
GENOMES = {
    "real": kit.RealGenes(5, nudge=0.5, redraw=0.1),
    "bytes": kit.ByteGenes(["food", "flee"]),
    "network": kit.NetworkGenes([3, 2, 2], rate=0.3),
    "traits": kit.Traits({"diet": kit.Trait(0, 1), "top_speed": kit.Trait(1, 5, by_factor=True)}),
    "links": BRAIN,
    "parts": kit.Parts(
        brain=BRAIN, body=kit.Traits({"diet": kit.Trait(0, 1)}), eyes=kit.NetworkGenes([2, 1], rate=0.5)
    ),
}


def wired(*links):
    genes = np.zeros(BRAIN.length, np.float32)
    genes[0], genes[1 : 1 + 3 * len(links)] = len(links), np.ravel(links)
    return genes


def texts(genome, parent, child):
    return [
        change.text
        for change in genome.changes(np.array(parent, genome.dtype), np.array(child, genome.dtype))
    ]


def test_changes_read_as_words():
    assert texts(GENOMES["traits"], [0.41, 2], [0.52, 2.001]) == [
        "diet 0.41 → 0.52",
        "top speed 2.000 → 2.001",
    ]
    assert texts(GENOMES["bytes"], [16, 0], [-40, 0]) == ["food 1.00 → -2.50"]
    assert texts(GENOMES["real"], [0] * 5, [0, 0, 0.5, 0, 0]) == ["gene 2 0.00 → 0.50"]
    assert texts(GENOMES["network"], [0] * 10, [0] * 7 + [30, 0, 0]) == [
        "weight from neuron 2 of hidden layer 1 to output 1: 0 → 30"
    ]
    parent = wired((0, 4, 1.0), (0, 5, 0.5), (1, 4, 2.0))
    assert texts(BRAIN, parent, wired((0, 2, 1.0), (1, 4, 2.5), (1, 5, -1.0), (2, 5, 0.5))) == [
        "lost the link from always to pace",
        "new neuron in the link from always to turn",
        "weight of the link from weaker right to pace: 2.00 → 2.50",
        "new link from weaker right to turn",
    ]
    whole = np.zeros(GENOMES["parts"].length)
    assert texts(GENOMES["parts"], whole, np.append(whole[:-1], 7)) == [
        "eyes: weight from input 2 to output 1: 0 → 7"
    ]


@pytest.mark.parametrize("genome", GENOMES.values(), ids=GENOMES)
def test_undoing_one_change_leaves_the_others_and_a_valid_genome(genome):
    line = [genome.draw(1, np.arange(1))]
    for identity in range(1, 40):
        line.append(line[-1].copy())
        genome.mutate(line[-1], 1, np.array([identity]))
    line, seen = np.concatenate(line), 0
    for parent, child in pairwise(line):
        changes = genome.changes(parent, child)
        assert bool(changes) != np.array_equal(parent, child)
        for change in changes:
            assert genome.changes(parent, genome.undo(child, change)) == [c for c in changes if c != change]
            checked_genomes(genome, [genome.undo(line[-1], change)], "the last")
            seen += 1
    assert seen > 10


def test_undoing_a_change_in_a_descendant_keeps_the_later_ones():
    genome = kit.RealGenes(1, 0, 1)
    [change] = genome.changes(np.array([0.25]), np.array([0.5]))
    assert [genome.undo(np.array([later]), change)[0] for later in (0.5, 1.0, 0.125)] == [0.25, 0.75, 0]


def test_named_genes_can_be_set_on_the_scale_that_is_shown():
    assert GENOMES["bytes"].with_genes(np.zeros((1, 2)), {"flee": -2.49}).tolist() == [[0, -40]]
    before = GENOMES["parts"].draw(1, np.arange(1))
    after = GENOMES["parts"].with_genes(before, {"diet": 0.75})
    assert after[0, 0] == 0.75 != before[0, 0] and (after[0, 1:] == before[0, 1:]).all()
