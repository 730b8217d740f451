"""What tests of runs share. Import the fixtures that a module needs."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support import meadow

from evolarium.ancestry.lineage import Lineage
from evolarium.cli import execute
from evolarium.evidence.genedrop import Descent
from evolarium.plugins import registry
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve

MEADOW = Path(meadow.__file__)
BUILT_IN = ("strangeworld", "gravitoids", "fishtank", "origins")


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty working folder, and the meadow known for this test alone."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # It is slow, and no power fails here.
    monkeypatch.setattr(registry, "_registered", {})
    registry.register(meadow.Meadow)
    registry.register(meadow.Seasons)


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process. Its first argument is split at spaces."""

    def run(line, *more):
        capsys.readouterr()
        return Result(execute([*line.split(), *map(str, more)]), *capsys.readouterr())

    return run


def start(world="meadow", seed=1, **options):
    return Simulation.start(resolve(world, seed=seed, **options), threads=1)


def make_run(path="run", world="meadow", **options):
    """A finished run's folder."""
    simulation = start(world, **options)
    with Run.create(simulation, Path(path)) as run:
        run.run_to(simulation.settings.length)
    return Path(path)


def crash(run):
    """Leave a run as a killed process would."""
    run._lock.release()


def assert_same_past(simulation, expected):
    assert (simulation.tick, simulation.digest()) == (expected.tick, expected.digest())
    for name in ("stats", "births", "deaths"):
        got, wanted = simulation.history.table(name), expected.history.table(name)
        assert list(got) == list(wanted)
        for label in wanted:
            np.testing.assert_array_equal(got[label], wanted[label], f"{name}/{label}", strict=True)


def assert_lines_of_the_living(simulation, unpruned):
    """They are an unpruned run's, and give the real genomes. Returns the tick that they start at."""
    assert simulation.digest() == unpruned.digest()
    world = simulation.world
    pools = {name: members.gene_pool() for name, members in world.species.items()}
    ids = np.concatenate([pool.id for pool in pools.values()])
    pedigree, everybody = simulation.pedigree(ancestors_of=ids, with_deaths=True), unpruned.pedigree()
    for name, pool in pools.items():
        lineage, whole = (Lineage.of(one, type(world), name) for one in (pedigree, everybody))
        np.testing.assert_array_equal(Descent(lineage, pool.id, world.seed).real(), pool.genomes)
        lines = lineage.ancestors(lineage.rows_of(pool.id))
        np.testing.assert_array_equal(lines.died >= 0, whole.died[whole.rows_of(lines.id)] >= 0)
        if not pedigree.start_tick:
            np.testing.assert_array_equal(lineage.id[lineage.parent < 0], whole.id[whole.parent < 0])
            np.testing.assert_array_equal(lineage.died, whole.died[whole.rows_of(lineage.id)])
    return pedigree.start_tick


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def flip_bit(path, position=None, bit=0):
    data = bytearray(path.read_bytes())
    data[len(data) // 2 if position is None else position] ^= 1 << bit
    path.write_bytes(data)
