"""`verify` for a sweep's kept runs."""

# ruff: noqa: F811
from pathlib import Path

import pytest
from support.cells import verify
from support.finches import Finches
from support.runs import cli, start, workplace  # noqa: F401

import evolarium


def sweep(top="keep_runs = true", params=""):
    text = f'world = "finches"\nseeds = "1..5"\n{top}\n[params]\n{params}\n[vary]\nadvantage = [0, 30]'
    Path("sweep.toml").write_text(text)
    start(Finches)
    evolarium.sweep("sweep.toml", out="out", workers=1)


def test_each_setting_is_pooled_and_all_are_corrected_together(cli):
    sweep()
    result = cli("verify out --per-gene --workers 1 --json").json
    idle, selected = result["tests"]
    assert (idle["setting"], idle["p"]) == ({"advantage": 0}, verify(Finches, seeds="1..5")["tests"][0]["p"])
    assert (selected["setting"], selected["verdict"]) == ({"advantage": 30}, "selected")
    alone = verify(Finches, seeds="1..5", params={"advantage": 30})["tests"][0]
    assert selected["by_run"] == alone["by_run"] and selected["p_adjusted"] == 2 * alone["p"]
    found = [(gene["setting"], gene["gene"]) for gene in result["genes"] if gene["direction"] == "up"]
    assert found == [({"advantage": 30}, "beak")] and result["runs"] == 10
    assert "evolarium compare" in result["notes"][-1]


def test_failed_and_extinct_runs_are_named():
    sweep(params="broken = 1\ndoomed = 2")
    notes = " ".join(verify("out")["notes"])
    assert "leaves out 1 of 5 runs (1 failed" in notes and "died out in 1 of 4 runs" in notes


def test_a_sweep_needs_its_runs_and_stands_alone():
    sweep(top="")
    with pytest.raises(evolarium.InputError, match="keep_runs = true"):
        verify("out")
    with pytest.raises(evolarium.InputError, match="out is a sweep"):
        verify([start(Finches), "out"])
