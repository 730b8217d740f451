"""A run's settings.toml is a record of its start, and those who take it for more are told."""

from pathlib import Path

import pytest
from support.runs import make_run, start

SETTINGS = Path("run/settings.toml")


def test_running_the_settings_of_a_reseeded_fork_names_what_they_lack(cli):
    make_run(ticks=20)
    cli("fork run --at 10 --seed 5 --out fork")
    said = cli("run fork/settings.toml --out again").err
    assert "without its change to seed 5 at tick 10" in said and "evolarium rerun fork" in said
    assert "Warning" not in cli("run run/settings.toml --out same").err


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("rate = 1.5", "rate = 4", "has been edited (grass.rate)"),
        ("ticks = 20", "ticks = 90", "has been edited (ticks)"),
        ("seed = 1", 'seed = 1\nuntil = "vole > 5"', "has been edited (until)"),
        ("rate = 1.5", "rate = -1", "cannot be read"),
    ],
)
def test_resuming_after_an_edit_says_that_it_has_no_effect(cli, before, after, words):
    make_run(ticks=20)
    SETTINGS.write_text(SETTINGS.read_text().replace(before, after))
    resumed = cli("resume run --ticks 30 --json")
    assert words in resumed.err and "evolarium fork --set" in resumed.err
    assert resumed.json["digest"] == start().step(30).digest()


def test_what_evolarium_itself_changes_is_no_edit(cli):
    make_run(ticks=20, preset="lush", genes={"vole": [[0.1, 0.7]]}, until="vole > 500")
    SETTINGS.write_text(SETTINGS.read_text() + "# A note.\n")
    cli("fork run --at 10 --set grass.rate=3 --out fork")
    for folder in ("run", "fork"):
        assert "Warning" not in cli("resume --ticks 30 --until vole>900", folder).err
        assert "Warning" not in cli("resume --ticks 40", folder).err
