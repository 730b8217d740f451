"""No mistake in plain NumPy makes the kit read or write outside an array."""

from types import SimpleNamespace

import numba
import numpy as np
import pytest
from support.toy import Bugs, Toy, ToyParams

from evolarium import kit
from evolarium.engine.model.returns import ReturnError
from evolarium.engine.threads import thread_count
from evolarium.kit import lanes


@pytest.mark.parametrize("method", ["draw", "cross"])
@pytest.mark.parametrize("genes", [2, 6])
def test_a_genome_that_returns_another_number_of_genes_is_refused(method, genes):
    wrong = type("Wrong", (kit.RealGenes,), {method: lambda self, *given: np.zeros((len(given[-1]), genes))})

    class Mistaken(Toy):
        bugs = kit.Species("bug", Bugs, wrong(4))

    with pytest.raises(ReturnError, match=rf"of shape \(\d, {genes}\)\. It should .* \(\d, 4\)"):
        world = Mistaken(ToyParams(), 0).start()
        world.mate(world.bugs, [0], [1])


@kit.kernel
def move_lanes(values, source, target):
    lanes.store(values, target, lanes.load(values, source))


@kit.kernel
def overwrite_a_gene(bugs):
    bugs.genes[0, 0] = 1


@pytest.mark.parametrize(("source", "target"), [(-16, 0), (-3, 0), (0, -16), (0, -3), (14, 9), (-99, 99)])
def test_lanes_stay_inside_their_array_at_both_ends(source, target):
    fast, plain = np.arange(1, 61, dtype=np.float32), np.arange(1, 61, dtype=np.float32)
    if numba.config.BOUNDSCHECK and min(source, target) < 0:
        with pytest.raises(IndexError):
            move_lanes(fast[20:40], source, target)
        return
    move_lanes(fast[20:40], source, target)
    move_lanes.py_func(plain[20:40], source, target)
    assert fast.tolist() == plain.tolist()
    assert fast[:20].tolist() + fast[40:].tolist() == [*range(1, 21), *range(41, 61)]
    assert set(fast[20:40]) <= {0, *range(21, 41)}


def test_a_kernel_can_write_neither_to_a_read_only_array_nor_to_genes():
    values = np.ones(16, np.float32)
    values.flags.writeable = False
    with pytest.raises(Exception, match="readonly"):
        move_lanes(values, 8, 0)
    with pytest.raises(Exception, match="readonly"):
        overwrite_a_gene(Toy(ToyParams(), 0).start().bugs)
    assert values.all()


def test_a_grid_refuses_columns_of_unequal_length():
    with pytest.raises(ValueError, match=r"x \(5,\), y \(2,\)"):
        kit.Grid(10, 10, 1).fill(SimpleNamespace(x=np.ones(5), y=np.ones(2)))


def test_threads_may_be_a_numpy_integer():
    assert thread_count(np.int64(2)) == 2
