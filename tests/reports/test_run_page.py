import html
import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import moths
from support.moths import CAMOUFLAGE, MothWood, SootyGenes
from support.runs import cli, make_run, start, workplace  # noqa: F401
from support.viewer import chromium, find_chromium

import evolarium
from evolarium import kit
from evolarium.ancestry.lineage import Lineage
from evolarium.evidence import measuring
from evolarium.plugins.registry import find_world, world_names
from evolarium.reports import heredity, trails
from evolarium.reports.recipe import recipe
from evolarium.runs.events import Kill
from evolarium.runs.story import milestones_of

HOSTILE = "</script><a href='#x' id=planted>%{x}</a><img src=x onerror=alert(1)>"


def page_of(run):
    """Without Plotly's source."""
    return evolarium.report(run, "report.html", workers=1).read_text("utf-8").partition("<script>")[0]


def figures(page):
    return [json.loads(text) for text in re.findall(r"data-figure='(.*?)'", page)]


def test_the_page_shows_what_verify_finds():
    simulation = start(MothWood).step(100)
    page, [test] = page_of(simulation), evolarium.verify(simulation, workers=1)["tests"]
    assert test["sentence"] in html.unescape(page) and simulation.digest() in page
    drops, real = figures(page)[0]["data"]
    assert sum(drops["y"]) == 199 and real["x"][0] == pytest.approx(test["evolved"], rel=1e-5)
    lines = [
        trace["y"] for figure in figures(page) for trace in figure["data"] if trace.get("name") == "moths"
    ]
    assert lines[0] == simulation.stats()["moth"].to_pylist()


def test_the_page_lists_the_milestones_reached(monkeypatch):
    reached = kit.Milestone(HOSTILE, lambda now, start: now["tick"] >= 40)
    monkeypatch.setattr(MothWood, "milestones", [reached, kit.Milestone("Never", lambda now, start: False)])
    table = page_of(start(MothWood).step(100)).partition('id="milestones"')[2].partition("</table>")[0]
    assert [html.unescape(cell) for cell in re.findall("<td.*?>(.*?)</td>", table)] == ["40", HOSTILE]


@pytest.mark.parametrize("world", world_names())
def test_every_world_has_every_section(world, monkeypatch):
    monkeypatch.setattr(measuring, "drops_needed", lambda *_: 2)
    monkeypatch.setattr(trails, "_TICKS", 20)
    world_type = find_world(world)
    monkeypatch.setattr(
        world_type, "assays", [replace(a, yardsticks={}) for a in world_type.assays if a.headline]
    )
    simulation = start(world)
    page = page_of(simulation.step(1500) if simulation.generation is None else simulation.step(generations=2))
    assert re.findall("<h2>(.*?)</h2>", page) == [
        *["Milestones"] * bool(milestones_of(simulation)),
        "Did selection do this?",
        *["The tree of life"] * (world == "origins"),
        *("Then and now", "Populations and measures"),
        *("Gene histories", "Families", "Settings"),
    ]
    assert "Against chance" in page and page.count("<img") == 1 + 2 * len(simulation.world.species)


@pytest.mark.parametrize(
    ("options", "ticks", "words"),
    [
        ({}, 0, "too short"),
        ({"params": {"frost": 1}}, 10, "died out"),
        ({"params": {"founders": 0}}, 10, "no moths"),
        ({"params": {"founders": 1, "frost": 0, "birds": 0}}, 10, "too short"),
        ({"params": {"founders": 1000, "sexual": False}, "history_mb": 1}, 150, "ancestors at tick"),
    ],
)
def test_an_odd_run_still_has_a_page(options, ticks, words):
    assert words in page_of(start(MothWood, **options).step(ticks))


def test_a_world_with_no_assay_and_no_places_has_a_page():
    page = page_of(make_run(world="seasons"))
    assert "no headline assay" in page and "Then and now" not in page


def test_a_checkpoint_with_no_history_has_a_page():
    lone = (make_run(world=MothWood) / "checkpoints" / "60.evo").rename("lone.evo")
    assert "too short" in page_of(lone)


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "mild", "params": {"selection": False, "birds": 1 / 3, "note": "it's $HOME"}},
        {"genes": {"moth": [[0.5, 0.25]]}},
        {"schedule": [{"tick": 5, "set": {"birds": 0.5}}], "genes": {"moth": [[0.5, 0.25]]}},
    ],
)
def test_the_command_runs_it_again(options, cli, monkeypatch):  # noqa: F811
    folder = make_run(world=Path(moths.__file__), ticks=20, **options)
    simulation = evolarium.load(folder).step(7)
    made = recipe(simulation)
    monkeypatch.chdir(folder)
    Path("settings.toml").write_text(made.config, "utf-8")
    assert cli("run settings.toml --json").json["digest"] == simulation.digest()
    if made.is_inside:
        evolarium.report(simulation, "report.html", workers=1)
    Path("moths.py").write_bytes(Path(moths.__file__).read_bytes())
    assert cli("", *shlex.split(made.command)[1:], "--json").json["digest"] == simulation.digest()


def test_paths_follow_individuals_and_stop_at_a_new_start():
    class Restarting(MothWood):
        def step(self):
            self.moths.x += -30 if self.tick == 40 else 0.5

    track = trails._follow(Restarting(moths.MothParams(founders=5), 1).start(), "moth")
    assert track.steps.shape == (39, 5)
    np.testing.assert_allclose(track.steps, 0.005, rtol=1e-3)


def test_the_gene_history_is_the_mean_of_those_alive():
    simulation = start(MothWood, params={"founders": 20})
    expected = [simulation.step(ticks).world.moths.inherited().mean(axis=0) for ticks in (0, 9, 9)]
    pedigree = simulation.pedigree()
    lineage = Lineage.of(pedigree, MothWood, "moth")
    means = heredity._mean_genomes(lineage, np.array([0, 9, 18]), 1)
    np.testing.assert_allclose(means, expected)


def test_a_tree_parts_where_the_lines_do():
    # Founder 0 is alive. It had 1 at tick 2, which is dead, and 3 at tick 7; 1 had 2 at tick 5.
    xs, ys = heredity._branches([-1, 0, 1, 0], [0, 2, 5, 7], [2, 0, 3], 10)
    assert xs == [0, 0, 10, None, 7, 7, 10, None, 2, 2, 10, None]
    assert ys == [0, 0, 0, None, 0, 1, 1, None, 0, 2, 2, None]


@pytest.mark.browser
@pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")
def test_in_a_browser_it_needs_no_network_and_text_stays_text():
    class Hostile(MothWood):
        name, title, description = "hostile", HOSTILE, HOSTILE
        moths = kit.Species("moth", MothWood.moths.columns, SootyGenes, plural=HOSTILE)
        assays = (replace(CAMOUFLAGE, name=HOSTILE, unit=HOSTILE, yardsticks={HOSTILE: lambda arena: 1.0}),)
        charts = (kit.Chart(HOSTILE, {HOSTILE: "spread", "other": "=cmd()"}, HOSTILE),)

    simulation = start(Hostile, params={"note": HOSTILE, "sexual": False}).step(40)
    simulation.intervene(Kill(id=int(simulation.world.moths.id[0])))
    address, happenings = evolarium.report(simulation, "report.html", workers=1).resolve().as_uri(), []
    with chromium(is_light=True) as browser:
        page = browser.new_page()
        page.on("request", lambda request: request.url.startswith("data:") or happenings.append(request.url))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda happening: happenings.append(happening))
        page.on("console", lambda message: message.type != "error" or happenings.append(message.text))
        page.goto(address)
        assert page.locator(".plot:has(.main-svg)").count() == page.locator(".plot").count() == 9
        assert page.locator("#planted, main a, img[src=x]").count() == 0
        assert page.locator("h1").inner_text() == HOSTILE
        assert HOSTILE in [
            text.replace("\u200b", "") for text in page.locator(".legendtext").all_text_contents()
        ]
        assert "interfered" in page.locator(".note").inner_text()
    assert happenings == [address]
