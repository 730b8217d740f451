"""The lessons from start to end in a published page, at their full lengths, beside the installed program."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect
from support.processes import wait_for
from support.viewer import SIZES
from support.walk import chart_values, new_run, on_show

import evolarium
from evolarium.runs.events import Press

pytestmark = [pytest.mark.browser, pytest.mark.published_only]
LONG_SECONDS = 1800
ROOT = Path(__file__).parents[2]


def go_far(screen, tick):
    screen.page.fill("#tick", str(tick))
    screen.page.keyboard.press("Enter")
    wait_for(lambda: screen.get(f"state.status.tick === {tick} && state.status.paused"), LONG_SECONDS)


def require_native_verdict(screen, simulation, plugin=None):
    screen.open("verdict")
    screen.press("#test")
    native = json.loads(json.dumps(evolarium.verify(simulation, workers=1)))
    wait_for(lambda: screen.get("state.verdict?.progress === null"), LONG_SECONDS)
    assert screen.saved(plugin=plugin).digest() == simulation.digest()
    assert screen.get("[state.verdict.tests, state.verdict.notes]") == [native["tests"], native["notes"]]
    expect(screen.page.locator(".finding")).to_have_count(len(native["tests"]))


def branch_at_the_start(screen, run):
    screen.go_to(0)
    screen.press("#branch")
    on_show(screen, f"{run}-2")
    screen.open("hands")
    return f"{run}-2"


def test_what_makes_fish_school(serve, visit):
    screen, end = visit(serve(), **SIZES["tablet"]), 10_000
    page, clumps = screen.page, new_run(screen, "fishtank", 5, "Clumps")
    tanks = [evolarium.make("fishtank", seed=5) for _ in range(2)]
    tanks[1].change({"food.layout": "scattered"})
    screen.open("inspector")
    screen.press("#suggestions :text('Any tetra')")
    screen.press("#another")
    go_far(screen, end)
    scattered = branch_at_the_start(screen, clumps)
    page.select_option("[id='parameter-food.layout']", "scattered")
    go_far(screen, end)

    screen.press("#run-origin a:text('Compare')")
    on_show(screen, clumps, scattered)
    expect(page.locator("#differences")).to_contain_text("Food layoutclumpsscattered")
    table = chart_values(screen, "Genes of the tetras")
    for side, (run, tank) in enumerate(zip((clumps, scattered), tanks, strict=True)):
        cohesion = tank.step(end).stats().to_pylist()[-1]["tetra_gene_cohesion"]
        assert table["Cohesion"][side] == pytest.approx(cohesion, rel=0.006, abs=0.001)
        page.evaluate("(run) => (location.hash = `#run=${run}`)", run)
        on_show(screen, run)
        go_far(screen, end)
        screen.open("then-and-now")
        expect(page.locator("#caption-1 b")).to_be_visible()
        require_native_verdict(screen, tank)


def test_how_species_arise(serve, visit):
    screen, end = visit(serve()), 40_000
    page, run = screen.page, new_run(screen, "origins", 3)
    worlds = [evolarium.make("origins", seed=3) for _ in range(2)]
    worlds[1].change({"bite.chance": 0})
    go_far(screen, end)
    page.locator("#tree .label").last.dispatch_event("pointerdown")
    expect(page.locator("#kind-count")).to_be_visible()
    require_native_verdict(screen, worlds[0].step(end))

    branch_at_the_start(screen, run)
    page.locator("#controls summary", has_text="Bite").click()
    page.fill("[id='parameter-bite.chance']", "0")
    page.keyboard.press("Enter")
    go_far(screen, end)
    require_native_verdict(screen, worlds[1].step(end))


def test_why_a_harmful_allele_lingers(serve, visit):
    lesson, mice = (ROOT / "docs/lesson-alleles.md").read_text(encoding="utf-8"), ROOT / "examples/mice.py"
    links = re.findall(r"\(http://127.0.0.1:8642/#(.*?)\)", lesson)
    screen = visit(serve("--plugin", mice))
    assert len(links) == 7
    for link in links:
        fields = parse_qs(link)
        (name,), params = fields["name"], dict(setting.split("=") for setting in fields.get("set", ()))
        screen.page.evaluate("(link) => (location.hash = link)", link)
        screen.until(f"state.labels[0]?.name === {name!r} && state.screen === 'run' && state.frame")
        assert screen.get("[state.status.tick, state.status.paused]") == [0, True]
        desert, end = evolarium.make(mice, seed=screen.get("state.labels[0].seed"), params=params), 3000
        if "drawer" not in fields:
            screen.page.mouse.click(*(screen.loner()[axis] for axis in "xy"))
            expect(screen.page.locator("#panels td")).to_have_text([re.compile("coat|pale|dark")] * 3)
            expect(screen.page.locator("#genes p")).to_have_text("1 inherited gene.")
            continue
        if name == "Flood":
            screen.page.keyboard.press("b")
            screen.until("state.status.population.mouse === 6")
            desert.intervene(Press(key="b"))
            end = 500
        go_far(screen, end)
        counts = desert.step(end).world.measure()
        expected = {"Pale": "pale", "Dark carriers": "carriers", "Pure dark": "pure_dark"}
        assert chart_values(screen, "Genotypes") == {line: [counts[key]] for line, key in expected.items()}
        frequency = (counts["pale"] + counts["carriers"] / 2) / sum(counts.values())
        assert chart_values(screen, "Alleles for coat")["Pale"] == [pytest.approx(frequency, abs=0.001)]
        if name == "Owls on lava":
            require_native_verdict(screen, desert, mice)
