import json
import subprocess
import sys

import numpy as np
import pytest
from support.processes import EXAMPLES
from support.runs import cli, workplace  # noqa: F401

import evolarium


def test_the_oasis_changes_where_food_grows_and_nothing_else():
    params = {"food.initial": 0, "herbivore.founders": 0, "carnivore.founders": 0}
    oasis = evolarium.make(EXAMPLES / "oasis.py", seed=1, params=params | {"oasis.spread": 20}).step(40)
    original = evolarium.make("strangeworld", seed=1, params=params).step(40)
    patch, field = oasis.population("food"), original.population("food")
    assert patch["id"] == field["id"]
    assert np.std(patch["x"].to_numpy()) < 40 < 400 < np.std(field["x"].to_numpy())


def test_the_notebook_reaches_its_verdict():
    cells = json.loads((EXAMPLES / "verdict.ipynb").read_text())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    ending = 'assert verdict["tests"][0]["verdict"] == "selected" and len(results) == 6 and sim._repr_png_()'
    subprocess.run([sys.executable, "-c", "\n".join([*code, ending])], check=True)


def test_a_short_training_beats_the_founders():
    command = [sys.executable, EXAMPLES / "train.py", "--iterations", "8", "--ticks", "500"]
    table = subprocess.check_output(command, text=True).partition("ticks:\n")[2]
    scores = {name: float(score) for score, name in (row.split(maxsplit=1) for row in table.splitlines())}
    assert scores.keys() == {
        "learnt by CMA-ES",
        "founders",
        "evolved",
        "driving straight",
        "scripted steering",
    }
    assert scores["learnt by CMA-ES"] > 2 * scores["founders"] > 0


def test_owls_remove_a_dominant_allele_sooner_than_a_recessive_one_and_a_flood_leaves_six():
    lava, sand = (
        evolarium.make(EXAMPLES / "mice.py", seed=1, params={"ground": ground, "owls": 30}).step(700)
        for ground in ("lava", "sand")
    )
    harmful = (
        lava.stats()["mouse_allele_coat_pale"][-1].as_py(),
        sand.stats()["mouse_allele_coat_dark"][-1].as_py(),
    )
    assert 0.3 > harmful[0] > 0.03 > harmful[1]
    counts = lava.world.measure()
    assert counts["carriers"] > 3 * counts["pale"] and sum(counts.values()) == len(lava.world.mice)
    lava.world.act("b")
    assert len(lava.world.mice) == 6 and len(lava.world.scene({"a": True}).layers) == 6


@pytest.mark.parametrize("example", ["mice", "sympatry"])
def test_the_diploid_examples_keep_the_contract(example, cli):  # noqa: F811
    checked = cli("check", EXAMPLES / f"{example}.py")
    assert checked.status == 0, checked.out + checked.err
