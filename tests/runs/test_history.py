import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support.runs import assert_same_past, flip_bit, make_run, start

import evolarium
from evolarium.engine.lifecycle import genes_key
from evolarium.runs.checkpoints import MAX_CHECKPOINTS
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.settings.settings import Length

TEEMING = {"params": {"founders": 800, "most": 800}, "history_mb": 1}
"""About 90 births a tick, so that the budget holds some 100 ticks of them."""


def assert_pedigree_gives_the_living(simulation):
    """Pass the roots down the pedigree, in the plainest way."""
    pedigree, voles, key = simulation.pedigree(), simulation.world.voles, genes_key(simulation.seed)
    roots = pedigree.roots.get("vole")
    genomes = dict(zip(roots.id.tolist(), roots.genomes, strict=True)) if roots else {}
    for identity, parent in zip(pedigree.births["id"], pedigree.births["parent"], strict=True):
        ids = np.array([identity])
        genome = voles.genome.draw(key, ids) if parent < 0 else genomes[parent][None].copy()
        if parent >= 0:
            voles.genome.mutate(genome, key, ids)
        genomes[identity] = genome[0]
    assert sorted(genomes.keys() - set(pedigree.deaths["id"])) == sorted(voles.id)
    np.testing.assert_array_equal([genomes[identity] for identity in voles.id], voles.inherited())
    return pedigree


def test_a_saved_simulation_keeps_its_past_and_goes_on():
    start().step(33).save("a folder/é.evo")
    loaded = evolarium.load("a folder/é.evo")
    assert_same_past(loaded.step(20), start().step(53))
    assert assert_pedigree_gives_the_living(loaded).start_tick == 0


def test_a_checkpoint_has_the_past_of_its_folder_and_alone_starts_one():
    file = RunFolder(make_run(ticks=40, checkpoint_every=20)).checkpoint_file(20)
    assert_same_past(evolarium.load(file), start().step(20))
    evolarium.load(file.rename("alone.evo")).step(10).save("later.evo")
    later = evolarium.load("later.evo")
    assert later.stats()["tick"].to_pylist() == [25, 30]
    assert assert_pedigree_gives_the_living(later).start_tick == 20


def test_disk_use_stays_within_the_budget_and_the_state_is_the_same(caplog):
    with Run.create(start(checkpoint_every=10, **TEEMING), Path("run")) as run:
        for tick in range(100, 401, 50):
            run.run_to(Length(ticks=tick))
            assert sum(file.stat().st_size for file in Path("run").rglob("*.*")) < 10**6
            assert run.simulation.pedigree().start_tick < tick
            assert run.simulation.pedigree(ancestors_of=run.simulation.world.voles.id).start_tick == 0
    assert caplog.text.count("lines that have died out are being dropped") == 1
    loaded = evolarium.load("run")
    assert loaded.digest() == start(**TEEMING).step(400).digest()
    assert loaded.stats()["tick"][0].as_py() == 0
    assert assert_pedigree_gives_the_living(loaded).start_tick > 300


@pytest.mark.parametrize("in_folder", [False, True])
def test_memory_stays_flat(in_folder):
    simulation = start(checkpoint_every=50, **TEEMING)
    subject = Run.create(simulation, Path("run")) if in_folder else simulation
    subject.run_to(Length(ticks=50))
    tracemalloc.start()
    try:
        held = []
        for tick in (200, 450):
            subject.run_to(Length(ticks=tick))
            # Python's table of interned names, which paths go into, doubles now and then.
            traces = (
                tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(False, "*pathlib*")]).traces
            )
            held.append(sum(trace.size for trace in traces))
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 400_000  # Those ticks' births and deaths take over 1.5 MB.


def test_saving_keeps_a_pedigree_that_starts_from_a_checkpoint():
    simulation = start(**TEEMING).step(400)
    simulation.save("a.evo")
    loaded = evolarium.load("a.evo")
    assert 0 < assert_pedigree_gives_the_living(loaded).start_tick == simulation.pedigree().start_tick < 400
    assert_pedigree_gives_the_living(loaded.step(150))
    assert loaded.digest() == simulation.step(150).digest()


def test_checkpoints_thin_out_with_age():
    ticks = list(RunFolder(make_run(ticks=160, checkpoint_every=1)).checkpoints())
    assert (len(ticks), ticks[0], ticks[-30:]) == (MAX_CHECKPOINTS, 0, list(range(131, 161)))
    assert np.diff(ticks).max() <= 8


def test_a_pedigree_starts_after_a_damaged_file(caplog):
    make_run(ticks=40, checkpoint_every=10)
    flip_bit(sorted(Path("run/births").iterdir())[2], -1)
    assert assert_pedigree_gives_the_living(evolarium.load("run")).start_tick == 20
    assert "it is damaged" in caplog.text
