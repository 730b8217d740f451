# ruff: noqa: F811
from contextlib import nullcontext
from pathlib import Path

import pytest
from support.ponds import line_of, write_pond
from support.processes import EXAMPLES
from support.runs import BUILT_IN, cli, workplace  # noqa: F401

from evolarium.authoring import checker
from evolarium.jobs.workers import Workers
from evolarium.settings.config import resolve


@pytest.fixture(scope="module")
def worker():
    with Workers(1, inline=False) as one:
        yield one


@pytest.fixture(autouse=True)
def share_the_other_process(worker, monkeypatch):
    """Starting one for each world would take most of the time."""
    monkeypatch.setattr(checker, "Workers", lambda *_, **__: nullcontext(worker))


def after_step(line, more=""):
    return f"def step(self):\n    super().step()\n    {line}\n{more}"


def after_prepare(line):
    return f"def prepare(self):\n    super().prepare()\n    {line}\n"


BROKEN = {
    "an assay of nobody": ("assays = [kit.Assay('a', 'fish', foraging)]", "declarations", "'fish'"),
    "a wrong preset": ("presets = {'p': kit.Preset('', {'fod': 1})}", "declarations", "Did you mean 'food'"),
    "a taken key": ("keys = [kit.Switch('p', 'Paths')]", "declarations", "'p' is taken"),
    "a list as state": ("seen = kit.State([])", "declarations", "`seen`"),
    "a name of the kit's": ("random = kit.State(0)", "declarations", "`random`"),
    "waiting for a child": (
        after_step("np.arange(10**4)[self.breed(self.swimmers, [0])][0]"),
        "starts from given genes",
        "IndexError",
    ),
    "a landscape that follows the tick": (
        after_step(
            "self.meals = self._hills.argmax()",
            after_prepare("self._hills = self.random.normal('hills', 99)"),
        ),
        "changes in mid-run",
        "kit.Random(self.seed)",
    ),
    "an error": (after_step("1 / (self.tick - 7)"), "runs", "ZeroDivisionError"),
    "NaN": (after_step("self.swimmers.x[0] = np.nan"), "runs", "swimmers.x holds NaN"),
    "NumPy's chance": (
        after_step("self.meals += np.random.randint(10**6)"),
        "same seed, same world",
        "np.random.randint (variant.py, line",
    ),
    "state on the class": (
        "log = []\n" + after_step("self.log.append(1); self.meals = len(self.log)"),
        "same seed, same world",
        "meals",
    ),
    "the process": (after_step("self.meals = __import__('os').getpid()"), "same in another process", "meals"),
    "a counter with no effect yet": (
        after_step("self.age += 1", after_prepare("self.age = 0")),
        "all state is declared",
        "`self.age`",
    ),
    "an undeclared column": (
        after_step("self.swimmers.age = getattr(self.swimmers, 'age', 0) + 1"),
        "all state is declared",
        "`self.swimmers.age`",
    ),
    "a misspelt column": (
        after_step("self.swimmers.enrgy = self.swimmers.energy - 1"),
        "all state is declared",
        "Did you mean 'energy'",
    ),
    "a look that needs a step first": (
        after_step("self.last = 1", "def measure(self):\n    return {'last': self.tick and self.last}"),
        "looking changes nothing",
        "Straight after resuming at tick 1",
    ),
    "a generator of its own": (
        after_step("self.rng.random()", after_prepare("self.rng = np.random.default_rng(self.seed)")),
        "all state is declared",
        "`self.rng`",
    ),
    "fractions in a whole number": (
        after_step("self.meals += 0.3"),
        "all state is declared",
        "kit.State(0.0)",
    ),
    "hidden state": (
        after_step(
            "self._heat += 1; self.meals = int(self._heat[0])", after_prepare("self._heat = np.zeros(1)")
        ),
        "resumes from a save",
        "Saved at tick 1",
    ),
    "a look that touches": (
        "def measure(self):\n    self.swimmers.energy *= 0.9\n    return {}",
        "looking changes nothing",
        "must only read",
    ),
    "measures that come and go": (
        "def measure(self):\n    return {'late': 1} if self.tick else {}",
        "looking changes nothing",
        "late",
    ),
    "a chart of nothing": (
        "charts = [kit.Chart('Food', {'Food': 'crums'})]",
        "looking changes nothing",
        "crums",
    ),
    "a milestone of nothing": (
        "milestones = [kit.Milestone('Plenty', lambda now, start: now['crums'] > 9)]",
        "looking changes nothing",
        "crums",
    ),
    "a milestone that joins arrays with `and`": (
        "milestones = [kit.Milestone('Late', lambda now, start: now['tick'] > 9 and now['tick'] < 99)]",
        "looking changes nothing",
        "'Late' fails",
    ),
    "no scene": ("def scene(self, switches):\n    pass", "looking changes nothing", "returns None"),
    "a reset in prepare": (after_prepare("self.meals = 0"), "changes in mid-run", "`populate`"),
    "rows that depend on others": (
        after_step(
            "self.parallel(self.pass_on, len(self.swimmers))",
            "def pass_on(self, start, stop):\n"
            "    for row in range(max(start, 1), stop):\n"
            "        self.swimmers.energy[row] += self.swimmers.energy[row - 1] / 100",
        ),
        "any number of threads",
        "swimmers.energy",
    ),
    "needing a survivor": (
        after_step("self.swimmers.energy.max()"),
        "zero population",
        "With no swimmer left",
    ),
    "needing two": (
        after_step("len(self.swimmers) and self.swimmers.x[1]"),
        "zero population",
        "With one swimmer left",
    ),
    "a preset that breaks": (
        "presets = {'dry': kit.Preset('', {'food': 0})}\n" + after_step("1 / self.params.food"),
        "presets, and no selection",
        "'dry'",
    ),
    "an assay that wavers": (
        "assays = [kit.Assay('a', 'swimmer', lambda *_: np.random.rand())]",
        "assays",
        "and then",
    ),
    "an assay with no score": (
        "assays = [kit.Assay('a', 'swimmer', lambda *_: None)]",
        "assays",
        "scores None",
    ),
}


@pytest.mark.parametrize(("body", "check", "cause"), BROKEN.values(), ids=BROKEN)
def test_each_breach_is_found_by_its_check(body, check, cause):
    results = {result.check: result for result in checker.check_world(resolve(write_pond(body), seed=1), 20)}
    assert results[check].status == "failed"
    assert cause in results[check].problem + results[check].mend


def test_a_broken_scene_is_not_blamed_on_saving():
    world = write_pond("def scene(self, switches):\n    return kit.Scene(9, 9, [], background='brown')")
    results = {result.check: result.status for result in checker.check_world(resolve(world, seed=1), 20)}
    assert (results["resumes from a save"], results["looking changes nothing"]) == ("ok", "failed")


def test_a_failure_gives_status_1_the_line_and_the_way_to_mend_it(cli):
    world = write_pond(after_step("self.swimmers.energy.max()"))
    result = cli("check --ticks 20", world)
    assert result.status == 1
    assert f"variant.py, line {line_of(world, 'energy.max()')}" in result.out
    assert "To mend: Let the rules work on empty columns" in result.out


def test_platform_mathematics_gets_a_note_unless_it_only_draws(cli):
    world = write_pond(after_step("np.exp(1)", "def measure(self):\n    return {'a': np.sin(1)}"))
    result = cli("check --ticks 20 --json", world).json
    assert result["passed"]
    assert [note.split(" may ")[0] for note in result["notes"]] == [
        f"np.exp (variant.py, line {line_of(world, 'np.exp')})"
    ]


def test_genes_that_cannot_mutate_get_a_note(cli):
    world = write_pond("swimmers = kit.Species('swimmer', Swimmers, kit.RealGenes(4))")
    assert "do not mutate" in cli("check --ticks 20", world).out


def test_a_count_may_be_a_float_with_gene_files_too(cli):
    world = write_pond(
        "def populate(self):\n    self.found(self.swimmers, 9.0)\n    self.rescue(self.swimmers, 2.0)"
    )
    assert cli("check --ticks 20", world).status == 0


EXAMPLE_WORLDS = [file for file in sorted(EXAMPLES.glob("*.py")) if file.name != "train.py"]


@pytest.mark.parametrize("world", [*BUILT_IN, *EXAMPLE_WORLDS], ids=lambda world: Path(world).name)
def test_the_built_in_worlds_and_the_examples_pass(cli, world):
    assert {check["status"] for check in cli("check --ticks 60 --json", world).json["checks"]} == {"ok"}
