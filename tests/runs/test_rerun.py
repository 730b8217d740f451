"""A report is its own provenance."""

import html
import os
import random
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.moths import MothWood
from support.runs import assert_same_past, make_run, start
from support.viewer import chromium, find_chromium

import evolarium
from evolarium.plugins import registry
from evolarium.runs.events import Change, Kill, Release, Reseed, Select
from evolarium.runs.folder.rerun import provenance_text
from evolarium.runs.folder.writer import Run
from evolarium.settings.genefiles import gene_file_text
from evolarium.settings.settings import Length

SEEDS = range(int(os.environ.get("EVOLARIUM_RANDOM_RUNS", "5")))


def page_with(simulation, old="", new=""):
    text = provenance_text(simulation).replace(old, new)
    Path("page.html").write_text(f'<script type="application/json" id="provenance">{text}</script>')
    return "page.html"


def test_someone_who_is_sent_a_report_gets_the_run_from_its_command(cli, monkeypatch):
    simulation = start(MothWood, genes={"moth": [[0.5, 0.25]]}, params={"note": "</script><!--"}).step(9)
    simulation.change({"birds": 0.5})
    page = evolarium.report(simulation.step(9), "inbox/my moths.html", workers=1).read_text("utf-8")
    monkeypatch.chdir("inbox")
    command = shlex.split(html.unescape(re.search(r'id="command">(.*?)<', page)[1]))
    summary = cli("", *command[1:], "--json").json
    assert (summary["digest"], summary["reproduced"]) == (simulation.digest(), True)
    assert_same_past(evolarium.load(summary["run_dir"]), simulation)
    assert evolarium.rerun("my moths.html")["run_dir"] != summary["run_dir"]


@pytest.mark.browser
@pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")
def test_the_command_follows_the_name_that_the_page_was_saved_under():
    simulation = start(MothWood, genes={"moth": [[0.5, 0.25]]}).step(3)
    renamed = evolarium.report(simulation, "a b.html", workers=1).rename("Zoë (1).html")
    with chromium(is_light=True) as browser:
        page = browser.new_page()
        page.goto(renamed.resolve().as_uri())
        assert page.inner_text("#command") == 'evolarium rerun "Zoë (1).html"'
        Path("saved.html").write_text(page.content(), "utf-8")
    assert evolarium.rerun("saved.html")["reproduced"]


def test_another_digest_is_a_failure_that_keeps_its_run(cli):
    failure = cli("rerun --out again --json", page_with(start().step(9), '"seed": 1', '"seed": 2'))
    assert failure.status == 1 and "not the recorded one" in failure.err
    assert '"reproduced": false' in failure.out and evolarium.load("again").tick == 9


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"world": "meadow"', '"world": "trap.py"', "Unknown world"),
        ('"genes": {}', '"genes": ["trap.py"]', "not genomes"),
        ('"version": 1', '"version": 2', "Upgrade"),
        ('"tick": 9', '"tick": -9', "tick must be"),
        ('"events": []', '"events": [{"kind": "exec"}]', "valid event"),
        ('"settings"', '"sittings"', "damaged"),
        ("{", "<", "no run inside"),
    ],
)
def test_a_page_that_is_no_sound_report_is_refused_and_runs_nothing(cli, old, new, cause):
    Path("trap.py").write_text("open('sprung', 'w')")
    refusal = cli("rerun", page_with(start().step(9), old, new))
    assert refusal.status == 2 and cause in refusal.err
    assert sorted(path.name for path in Path().iterdir()) == ["page.html", "trap.py"]


def test_a_run_that_went_past_its_condition_is_rerun_to_its_end(cli):
    cli("run meadow --seed 1 --out run --until", "tick >= 10")
    assert evolarium.rerun("run")["stopped_by"] == "until"
    cli("resume run --ticks 30")
    assert cli("rerun run --json").json["tick"] == 30


def test_an_edited_world_is_held_to_the_digest_that_was_saved(cli):
    cli("new mine.py")
    ran = cli("run mine.py --ticks 5 --set scale=0.2 --out run --json").json
    Path("mine.py").write_text(Path("mine.py").read_text().replace("energy", "fuel"))
    failure = cli("rerun run --plugin mine.py")
    assert failure.status == 1 and f"{ran['digest']}. The code of mine has changed" in failure.err


def random_options(chance):
    Path("founders.json").write_text(
        gene_file_text("moths", "moth", start(MothWood).world.moths.inherited()[:3])
    )
    scheduled = [{"tick": chance.randrange(60), "set": {"birds": chance.random() / 2}} for _ in range(2)]
    return {
        "seed": chance.randrange(10**6),
        "params": {"founders": chance.choice([30, 1000]), "sexual": chance.random() < 0.5},
        "schedule": scheduled[: chance.randrange(3)],
        "genes": chance.choice([[], ["founders.json"]]),
        "history_mb": chance.choice([1, 1, 1000]),
        "checkpoint_every": chance.choice([None, 7, 25]),
    }


def meddle(run, chance, end):
    for tick in sorted(chance.choices([run.simulation.tick, end, *range(run.simulation.tick, end)], k=4)):
        run.run_to(Length(ticks=tick))
        someone = int(chance.choice(run.simulation.world.moths.id))
        events = [Select(id=someone), Kill(id=someone), Change(params={"mutation": chance.random()})]
        events += [Release(species="moth", genomes=[[chance.random(), 0.5]], count=3), Reseed(seed=tick)]
        run.intervene(chance.choice(events))
    run.run_to(Length(ticks=end))


def direct_run(simulation, tick):
    """With no folder, checkpoint or replay, and room for its whole history."""
    direct = evolarium.Simulation.start(replace(simulation.settings, history_mb=1000), threads=1)
    for event in (event for event in simulation.events if event.tick <= tick):
        direct.step(event.tick - direct.tick).intervene(event)
    return direct.step(tick - direct.tick)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_run_is_rerun_from_its_report_and_forks_as_a_direct_run(cli, seed):
    chance = random.Random(seed)
    registry.register(MothWood)
    make_run("first", MothWood, ticks=0, **random_options(chance))
    with Run.open(Path("first"), threads=1) as run:
        meddle(run, chance, 40)
    changes = chance.choice(["", "--set frost=0.2", "--seed 5", "--set frost=0.2 --seed 5"])
    assert cli(f"fork first --at {chance.randint(0, 40)} --out second {changes}").status == 0
    with Run.open(Path("second"), threads=1) as run:
        meddle(run, chance, 90)
    whole = run.simulation
    evolarium.report("second", "report.html", workers=1)
    shutil.rmtree("first"), Path("founders.json").unlink()
    assert cli("rerun report.html --json").json["digest"] == whole.digest()

    tick = chance.randint(1, 90)
    forked, direct = cli(f"fork second --at {tick} --out third --json").json, direct_run(whole, tick)
    assert forked["digest"] == direct.digest()
    verdict = evolarium.verify("third", workers=1)
    if "no longer on record" in " ".join(verdict["notes"]):
        assert direct.history.whole_size("births") > whole.history.tables["births"].budget
    else:
        assert verdict == evolarium.verify(direct, workers=1)
