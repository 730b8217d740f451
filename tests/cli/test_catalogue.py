# ruff: noqa: F811
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support.ponds import write_pond
from support.runs import BUILT_IN, cli, make_run, workplace  # noqa: F401

from evolarium.plugins.registry import find_world
from evolarium.settings.config import resolve


def test_worlds_lists_each_with_its_presets(cli):
    listed = {world["name"]: world for world in cli("worlds --json").json["worlds"]}
    assert listed.keys() >= set(BUILT_IN)
    assert (listed["meadow"]["species"], listed["meadow"]["presets"]) == (["vole"], {"lush": "More grass."})
    assert "--preset lush" in cli("worlds").out


@pytest.mark.parametrize("world", BUILT_IN)
def test_a_printed_config_is_proper_toml_and_loads_to_the_same_settings(cli, world):
    for preset in (None, *find_world(world).presets):
        text = cli(f"config {world}", *(["--preset", preset] if preset else [])).out
        assert "seed" not in tomllib.loads(text)
        Path("a.toml").write_text(text, encoding="utf-8")
        assert resolve("a.toml", seed=1) == resolve(world, seed=1, preset=preset)
        assert cli("config a.toml") == (0, text, "")


def test_a_config_tells_ranges_and_what_may_change(cli):
    text = cli("config meadow --seed 5 --set grass.rate=2").out
    assert "seed = 5" in text
    assert "# Tufts a tick: a number from 0 to 2000; may change in mid-run\nrate = 2.0\n" in text
    assert cli("config meadow --json").json["params"]["grass.rate"] == 1.5


def test_a_printed_config_finds_its_gene_files_wherever_it_is_saved(cli):
    make_run("second", genes=[make_run("first") / "genes/vole.json"])
    Path("first/again.toml").write_text(cli("config second/settings.toml").out, encoding="utf-8")
    assert resolve("first/again.toml").to_plain() == resolve("second/settings.toml").to_plain()


def test_help_needs_no_heavy_library():
    script = (
        "import sys; from evolarium.cli import execute; execute(['--help']); sys.exit('numpy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "resume" in done.stdout) == (0, True)


def test_a_world_with_no_description_stays_with_its_presets(cli):
    world = write_pond("description = ''\npresets = {'dry': kit.Preset('No food.', {'food': 0})}")
    assert "variant (swimmer)\n    --preset dry" in cli("worlds --plugin", world).out
