"""The Wright-Fisher world of the long checks, for quick ones."""

import json
from pathlib import Path

from support.runs import start

import evolarium

CELLS = Path(__file__).parents[2] / "validation" / "wright_fisher.py"


def cells(ticks=30, seed=1, founders=None, schedule=(), **params):
    genes = () if founders is None else {"cell": founders}
    return start(CELLS, seed, params=params, genes=genes, schedule=schedule).step(ticks)


def verify(target, **options):
    result = evolarium.verify(target, **({"workers": 1} | options))
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    return result


def only_test(target, **options):
    [test] = verify(target, **options)["tests"]
    return test
