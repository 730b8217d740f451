import json
import subprocess
import sys

import numpy as np
from support.processes import EXAMPLES
from support.runs import workplace  # noqa: F401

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
