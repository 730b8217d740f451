"""What a config or an option asks for takes effect, or is refused by name, or is told of."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support.meadow import Meadow
from support.runs import start

import evolarium
from evolarium import InputError, kit
from evolarium.plugins.registry import register
from evolarium.settings.conditions import Condition
from evolarium.settings.config import config_text, resolve
from evolarium.settings.genefiles import gene_file_text


def gene_file(name, mark, count):
    genomes = np.column_stack([np.full(count, mark), np.arange(count) / 128])
    Path(name).write_text(gene_file_text("meadow", "vole", genomes))
    return name


@pytest.mark.parametrize("sizes", [(30, 30), (100, 1), (2, 40, 7)])
def test_every_gene_file_has_an_equal_share_of_the_founders(sizes):
    files = [gene_file(f"{number}.json", number / 4, size) for number, size in enumerate(sizes)]
    founders = start(genes=files).world.voles.inherited()
    assert Counter(founders[:, 0].tolist()) == {number / 4: 30 // len(sizes) for number in range(len(sizes))}


def test_founding_in_several_calls_gives_every_gene_file_its_share(monkeypatch):
    files = [gene_file(f"{number}.json", number / 4, 5) for number in range(3)]
    at_once = start(genes=files).world.voles.inherited()
    monkeypatch.setattr(Meadow, "populate", lambda world: [world.found(world.voles, 2) for _ in range(15)])
    np.testing.assert_array_equal(start(genes=files).world.voles.inherited(), at_once)


def test_one_file_founds_in_its_own_order():
    founders = start(genes=[gene_file("a.json", 0, 20)]).world.voles.inherited()
    assert (founders[:, 1] * 128).tolist() == [*range(20), *range(10)]


@pytest.mark.parametrize(
    "command", ["run meadow", "record meadow -o a.png", "sweep s.toml --out s --workers 1"]
)
def test_unused_genomes_are_counted(cli, command):
    Path("s.toml").write_text('world = "meadow"')
    result = cli(
        f"{command} --ticks 1 --genes", gene_file("a.json", 0, 15), "--genes", gene_file("b.json", 1, 40)
    )
    assert result.status == 0
    assert re.findall("Warning: (.*)", result.err) == [
        "b.json: 25 of its 40 vole genomes are not used. The world starts with 30 of that species."
    ]


def test_genes_for_a_species_with_no_founders_are_told_of(caplog):
    evolarium.make("meadow", params={"founders": 0}, genes=[gene_file("a.json", 0, 1)])
    assert "1 of its 1 vole genomes is not used" in caplog.text


@pytest.fixture
def marsh():
    presets = {
        "wet": kit.Preset("", {"grass.rate": 4, "founders": 10, "most": 20}, ticks=7),
        "tall": kit.Preset("", {"grass.kind": "tall"}),
    }
    register(type("Marsh", (Meadow,), {"name": "marsh", "presets": presets}))


def config(text):
    Path("a.toml").write_text(text, "utf-8")
    return "a.toml"


def test_a_preset_added_to_a_printed_config_takes_effect(cli, marsh):
    printed = cli("config marsh").out.replace("# rate = 1.5", "rate = 2.0")
    settings = resolve(config('preset = "wet"\n' + printed))
    assert (settings.params.grass.rate, settings.params.founders, settings.length.ticks) == (2, 10, 7)


@pytest.mark.parametrize(
    "command", ["run a.toml --out a", "sweep a.toml --out a --workers 1", "config a.toml"]
)
@pytest.mark.parametrize("rate", [1.5, 2.0, 4.0])
def test_a_preset_that_a_list_of_defaults_undoes_is_refused(cli, marsh, command, rate):
    config('preset = "wet"\n' + config_text(resolve("marsh", params={"grass.rate": rate})))
    result = cli(command)
    assert (result.status, "undo its preset 'wet': founders, most" in result.err) == (2, True)
    assert not Path("a").exists()


def test_a_part_of_a_preset_can_be_set_back_on_purpose(marsh):
    short = resolve(config('world = "marsh"\npreset = "wet"\n[params]\nfounders = 30'))
    assert (short.params.founders, short.params.most) == (30, 20)
    assert resolve(config(config_text(short))) == short


def test_a_runs_own_settings_load_even_if_it_undid_its_preset(cli):
    cli("run meadow --preset lush --set grass.rate=1.5 --ticks 1 --out a")
    assert resolve("a/settings.toml").params.grass.rate == 1.5


def test_another_preset_leaves_nothing_of_the_configs_own(marsh):
    file = config(config_text(resolve("marsh", preset="wet", params={"fewest": 3})))
    assert resolve(file, preset="tall").params == resolve("marsh", preset="tall", params={"fewest": 3}).params


@pytest.mark.parametrize("command", ["run a.toml", "sweep a.toml --out a"])
def test_two_values_for_one_tick_are_refused(cli, command):
    changes = "".join(f"[[schedule]]\ntick = 5\nset = {{ most = {most} }}\n" for most in (8, 9))
    config('world = "meadow"\n' + changes)
    result = cli(command)
    assert (result.status, "most is scheduled twice for tick 5" in result.err) == (2, True)


def test_a_run_tells_of_a_change_that_it_has_not_reached(cli):
    config('world = "meadow"\nticks = 20\n[[schedule]]\ntick = 20\nset = { most = 5 }')
    assert "scheduled for tick 20 had no effect" in cli("run a.toml --out a").err
    assert "scheduled for tick 20 had no effect" in cli("record a.toml --ticks 9 -o a.png").err
    assert "Warning" not in cli("resume a --ticks 21").err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--set most=5 --set MOST=6", "most is given twice"),
        ("--until vole>5 --until=tick>5", "--until can be given only once"),
        ("--seed 1 --seed 2", "--seed can be given only once"),
        ("--preset lush --preset lush", "--preset can be given only once"),
    ],
)
def test_an_option_is_never_dropped_for_a_later_one(cli, options, cause):
    result = cli(f"run meadow {options}")
    assert (result.status, cause in result.err) == (2, True)


@pytest.mark.parametrize("value", [0.1 * 3, float(np.float32(0.3)), 0.3 - 1e-16])
def test_a_condition_is_not_decided_by_rounding(value):
    held = [
        sign for sign in ("<", "<=", "==", "!=", ">=", ">") if Condition("x", sign, 0.3).holds({"x": value})
    ]
    assert held == ["<=", "==", ">="]


def test_a_condition_tells_real_differences_however_small_a_count():
    assert Condition.parse("x > 1e12").holds({"x": 10**12 + 1})
    assert Condition.parse("x > 0.3").holds({"x": 0.300001})


def test_a_range_or_a_whole_number_is_not_missed_by_rounding():
    params = {"grass.rate": np.nextafter(2000, 3000), "founders": 0.1 * 3 * 100}
    settings = resolve("meadow", params=params, ticks=0.29 * 100)
    assert (settings.params.grass.rate, settings.params.founders, settings.length.ticks) == (2000, 30, 29)
    with pytest.raises(InputError, match="from 0 to 2000"):
        resolve("meadow", params={"grass.rate": 2000.000001})
