import copy
import hashlib
import random
from pathlib import Path

import numpy as np
import pytest
from support.runs import BUILT_IN, assert_same_past, contents, flip_bit, make_run, start

import evolarium
from evolarium import InputError
from evolarium.runs.events import Change, Select
from evolarium.runs.folder.reader import RunFolder
from evolarium.storage import archive
from evolarium.storage.archive import Archive, DamagedError, read_archive, write_archive

FILE = Path("saved.evo")
ODD_VALUES = [None, True, -1, 0.5, 2**63, 10**400, 1e308, "", "x", [], [[]], ["x"], {}, {"x": 1}]
DAMAGES = {
    "empty": lambda file: file.write_bytes(b""),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[:-100]),
    "zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "bit in the middle": flip_bit,
    "bit in the version": lambda file: flip_bit(file, len("EVOLARIUM CHECKPOINT "), 1),
    "misnamed": lambda file: file.write_bytes(file.with_name("0.evo").read_bytes()),
}


def write_sealed(body):
    FILE.write_bytes(body + hashlib.sha256(body).digest())


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_newest_checkpoint_gives_a_warning_and_the_one_before(cli, damage):
    file = RunFolder(make_run(ticks=30, checkpoint_every=10)).checkpoint_file(30)
    for suffix in (".damaged", ".damaged2"):
        DAMAGES[damage](file)
        damaged, before = file.read_bytes(), contents("run")
        shown = cli("info run --json")
        assert (shown.json["tick"], contents("run")) == (20, before)
        assert "Warning" in shown.err and file.name in shown.err
        assert file.name + suffix in cli("resume run").err
        assert file.with_name(file.name + suffix).read_bytes() == damaged
        assert_same_past(evolarium.load("run"), start().step(30))


def test_with_every_checkpoint_damaged_nothing_is_touched(cli):
    for file in RunFolder(make_run()).checkpoints().values():
        flip_bit(file)
    before, refusal = contents("run"), cli("resume run")
    assert (refusal.status, contents("run")) == (2, before)
    assert "no readable checkpoint" in refusal.err and "settings.toml" in refusal.err


def test_damaged_tables_cost_no_checkpoint(cli):
    make_run(ticks=40, checkpoint_every=1)
    RunFolder(Path("run")).checkpoint_file(40).unlink()
    for file in Path("run").glob("*/*.parquet"):
        file.write_bytes(b"PAR1")
    assert cli("resume run --ticks 80 --json").json["digest"] == start().step(80).digest()
    assert not list(Path("run/checkpoints").glob("*.damaged"))
    assert evolarium.load("run").pedigree().start_tick in (38, 39)


def test_a_newer_checkpoint_is_refused_by_name_and_not_passed_over(cli, monkeypatch):
    file = RunFolder(make_run()).checkpoint_file(100)
    saved = read_archive(file)
    with monkeypatch.context() as patched:
        patched.setattr(archive, "VERSION", 2)
        write_archive(file, saved)
    before, refusal = contents("run"), cli("resume run")
    assert (refusal.status, contents("run")) == (2, before)
    assert "100.evo has checkpoint format 2" in refusal.err


def test_any_flipped_bit_or_lost_end_is_noticed():
    start().step(5).save(FILE)
    good, chance = FILE.read_bytes(), random.Random(1)
    for position in [*range(30), *chance.sample(range(len(good)), 100), len(good) - 1]:
        for damage in (
            lambda at: flip_bit(FILE, at, chance.randrange(8)),
            lambda at: FILE.write_bytes(good[:at]),
        ):
            FILE.write_bytes(good)
            damage(position)
            with pytest.raises(DamagedError, match=FILE.name):
                evolarium.load(FILE)


@pytest.mark.parametrize(
    "header",
    [
        b"[" * 100_000,
        b"null",
        b"\xff",
        b'{"arrays": 3}',
        b'{"arrays": []}',
        b'{"arrays": [["a", "|O", [1]]]}',
        b'{"arrays": [["a", "<f8", [-1]]]}',
        b'{"arrays": [["a", "<f8", [1000000000000]]]}',
        b'{"arrays": [["a", "<f8", [0, 99999999999999999999999]]]}',
    ],
    ids=range(9),
)
def test_a_sealed_file_with_a_senseless_header_is_refused(header):
    write_sealed(b"EVOLARIUM CHECKPOINT 1\n" + header + b"\n")
    with pytest.raises(DamagedError, match=FILE.name):
        evolarium.load(FILE)


def altered(name, change):
    start().step(10).save(FILE)
    saved = read_archive(FILE)
    write_archive(FILE, Archive(saved.header, {**saved.arrays, name: np.asarray(change(saved.arrays[name]))}))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("state/tick", lambda tick: -tick),
        ("state/next_id", lambda _: 3),
        ("state/voles.id", np.zeros_like),
        ("state/voles.id", lambda _: np.empty((2**40, 0), np.int64)),
        ("state/voles.parent", lambda parents: parents * np.nan),
        ("state/voles.energy", lambda energy: energy[1:]),
        ("state/voles.genes", lambda genes: genes * np.nan),
        ("state/voles.genes", lambda genes: genes[:, :1]),
        ("state/voles.counts", lambda counts: -counts),
        ("births/parent", lambda parents: parents + 10**6),
        ("births/species", lambda species: species + 1),
        ("births/id", np.flip),
        ("deaths/id", lambda ids: ids[1:]),
        ("stats/tick", lambda ticks: ticks / 2),
    ],
)
def test_state_that_cannot_be_is_refused_whatever_its_checksum(name, change):
    altered(name, change)
    with pytest.raises(InputError, match=FILE.name):
        evolarium.load(FILE)


def test_a_checkpoint_cannot_name_a_file_to_run_or_open():
    Path("trap.py").write_text("open('sprung', 'w')")
    saved = start().snapshot()
    for settings in ({"world": "trap.py"}, {"genes": ["trap.py"]}):
        write_archive(
            FILE, Archive(saved.header | {"settings": saved.header["settings"] | settings}, saved.arrays)
        )
        with pytest.raises(InputError, match=r"Unknown world|not genomes"):
            evolarium.load(FILE)
    assert not Path("sprung").exists()


def places(value):
    """Every container in a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def use_or_refuse():
    """Whether the file was refused. Anything but a clear refusal or a working simulation raises."""
    try:
        simulation = evolarium.load(FILE, threads=1)
    except InputError:
        return True
    simulation.step(3).save("again.evo")
    simulation.stats(), simulation.summary(), simulation.pedigree()
    return False


def test_fuzzed_headers_are_refused_or_work():
    simulation = start(schedule=[{"tick": 12, "set": {"most": 9}}], genes={"vole": [[0.5, 0.5]]}).step(5)
    simulation.intervene(Select(id=None))
    simulation.intervene(Change(params={"most": 30}))
    simulation.save(FILE)
    saved, chance, refusals = read_archive(FILE), random.Random(2), 0
    for _ in range(400):
        header = copy.deepcopy(saved.header) | {"anchor": None}
        container, key = chance.choice(list(places(header)))
        if chance.random() < 0.2:
            del container[key]
        else:
            container[key] = chance.choice(ODD_VALUES)
        write_archive(FILE, Archive(header, saved.arrays))
        refusals += use_or_refuse()
    assert 200 < refusals < 400


def garbled(values, chance):
    limits = np.finfo(values.dtype) if values.dtype.kind == "f" else None
    extremes = [np.nan, np.inf, -np.inf, limits.max, limits.min] if limits else [-1, 100, 2**31 - 1, -(2**62)]
    return chance.choice(
        [
            *[np.full(values.shape, extreme).astype(values.dtype) for extreme in extremes],
            np.zeros_like(values),
            values.reshape(-1)[1:],
            values[None],
            values.astype(np.float64),
        ]
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("world", BUILT_IN)
def test_fuzzed_state_is_refused_or_works(world):
    start(world, params={"scale": 0.1}).step(30).save(FILE)
    saved, chance, refusals = read_archive(FILE), random.Random(3), 0
    # Only a world can know how long an array that it keeps as a `State` should be.
    names = [name for name, values in saved.arrays.items() if "." in name or not values.ndim]
    for name in chance.choices(names, k=80):
        write_archive(
            FILE, Archive(saved.header, {**saved.arrays, name: garbled(saved.arrays[name], chance)})
        )
        refusals += use_or_refuse()
    assert 0 < refusals < 80
