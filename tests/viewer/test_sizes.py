"""On a phone, a tablet and a laptop, the first two by touch. All share one viewer."""

import csv
import itertools
import json

import pytest
from playwright.sync_api import expect
from support.lagoon import write_lagoon
from support.viewer import SIZES, Viewer
from support.walk import chart_values, main_walk, new_run, on_show, type_in

import evolarium

pytestmark = pytest.mark.browser
SEEDS = itertools.count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory, viewer_in):
    folder = tmp_path_factory.mktemp("sizes")
    with viewer_in(folder, "--plugin", write_lagoon(folder)) as running:
        yield running
        if isinstance(running, Viewer):
            assert running.stop() == 130 and "Traceback" not in running.said()


@pytest.fixture(params=SIZES)
def screen(request, server, visit):
    return visit(server, "#worlds", **SIZES[request.param])


def twice(screen, target):
    """A double click, or a double tap."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    for _ in range(2):
        hit(screen, {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2})


def hit(screen, place):
    page = screen.page
    (page.touchscreen.tap if screen.has_touch else page.mouse.click)(place["x"], place["y"])


def events_of(screen, server, run):
    return [event.kind for event in screen.saved(run, server.folder / "lagoon.py").events]


def test_the_main_walk(screen, server):
    main_walk(screen, server, next(SEEDS))


def test_runs_speed_and_time(screen, server):
    page = screen.page
    feast = new_run(screen, "lagoon", next(SEEDS), preset="feast")
    screen.use_rail("#open-gallery")
    card, before = page.locator("[data-world=lagoon]"), set(screen.run_ids())
    expect(card).to_contain_text(f"Continues {feast}")  # The cards have been drawn again.
    screen.press(card.get_by_role("button", name="Default"))
    twice(screen, card.get_by_text("Start anew"))
    screen.until(f"state.screen === 'run' && state.run.id !== '{feast}' && state.status.tick > 3")
    (started,) = set(screen.run_ids()) - before
    assert events_of(screen, server, started) == []
    screen.get("history.back()")
    screen.press(card.get_by_text("Feast"))
    screen.press(card.get_by_role("button", name="Continue"))
    on_show(screen, feast)
    assert screen.get("[state.status.paused, state.status.tick]") == [True, 0]

    screen.go_to(600)
    screen.go_to(300)
    screen.get("send('skip', { ticks: 1e9 }), send('present')")
    screen.until("!state.status.in_past && state.status.skipping_to === null && state.status.paused")

    present = screen.get("state.status.present")
    screen.go_to(300)
    page.focus("#timeline")
    for _ in range(12):
        page.keyboard.press("ArrowLeft")
    screen.until("state.status.tick === 288 && state.status.skipping_to === null")
    expect(page.locator("#timeline")).to_have_value("288")
    stage, strip = (page.locator(part).bounding_box() for part in ("#clearing", "#past"))
    assert strip["y"] >= stage["y"] + stage["height"] and strip["height"] < 80
    assert page.locator("#timeline").bounding_box()["width"] > 250

    # Both spans and the CSV give a tick the same rate.
    screen.go_to(300)
    screen.open("charts")
    whole = chart_values(screen, "Births")
    screen.press("#span :text('Lately')")
    lately = json.loads(screen.fetch(f"api/plots?run={feast}&span=recent"))
    births = next(chart for chart in lately["runs"][0]["charts"] if chart["title"] == "Births")
    screen.open("save")
    last = list(csv.DictReader(screen.download("#save-stats").read_text().splitlines()))[-1]
    assert whole["Swimmers"] == [births["lines"][0]["y"][-1]] == [float(last["swimmer_births_per_100_ticks"])]
    assert screen.last_download == f"{feast}-stats.csv" and screen.flaws() == []

    screen.open("then-and-now")
    expect(page.locator("#caption-1")).to_contain_text("At tick 300")
    assert page.is_visible("#past") and screen.flaws() == []
    type_in(screen, "#tick", "100")
    expect(page.locator("#caption-1")).to_contain_text("At tick 100")
    twice(screen, page.locator("#branch"))
    on_show(screen, f"{feast}-2")
    assert f"{feast}-3" not in screen.run_ids() and not page.locator("#notices .error").count()
    assert screen.saved(feast, server.folder / "lagoon.py").tick == present


@pytest.mark.installed_only
def test_a_tab_with_drawing_off_does_not_set_another_tabs_run_racing(visit, server):
    screen = visit(server, "#worlds")
    feast = new_run(screen, "lagoon", next(SEEDS), preset="feast")
    with server.client(f"?run={feast}") as other:
        other.send("look", drawing=False)
        other.do("speed", ticks_per_second=15)
        other.do("pause")
        screen.until("state.status.rate > 0")
        assert screen.get("state.status.rate") < 20


def test_hands_keys_and_the_inspector(screen, server):
    page, keyboard = screen.page, screen.page.keyboard
    run = new_run(screen, "lagoon", seed := next(SEEDS))
    screen.go_to(400)
    screen.get("document.body.classList.add('resting')")
    if screen.has_touch:  # The tap that wakes the controls selects nobody.
        hit(screen, screen.loner())
    keyboard.press("k")
    expect(page.locator("#notices .error")).to_contain_text("k would change nothing")
    assert not screen.get("state.drawer || document.body.matches('.resting')")

    screen.open("hands")
    type_in(screen, "#parameter-food", "9", "Escape")
    expect(page.locator("#parameter-food")).to_have_value("5")
    type_in(screen, "#parameter-food", "0,5")
    expect(page.locator("#parameter-food")).to_have_value("0.5")
    assert events_of(screen, server, run) == ["change"] and screen.flaws() == []
    screen.press("#undo-in-branch")
    on_show(screen, run := f"{run}-2")
    expect(page.locator("#parameter-food")).to_have_value("5")
    assert screen.get("state.status.tick") == 400 and events_of(screen, server, run) == []

    # After a click on a button the arrows and Enter are still the world's.
    screen.press("#zoom-in")
    across = screen.get("camera.aim.x")
    keyboard.press("ArrowRight")
    assert screen.get("camera.aim.x") > across
    keyboard.press("0")
    screen.settled()
    keyboard.press("Enter")
    screen.until("state.status.selected !== null")
    first = screen.get("state.status.selected")
    expect(page.locator("#genes dt")).to_have_text(["East", "West", "South", "North"])
    screen.press("#another")
    screen.until(f"state.status.selected !== {first} && state.status.selected === state.inspected")
    keyboard.press("k")
    expect(page.locator("#vitals dd").nth(1)).to_have_text("0.5")
    screen.open("then-and-now")
    keyboard.press("k")
    expect(page.locator("#notices")).to_contain_text("These arenas only show")
    keyboard.press("Escape")
    screen.until("state.status.selected === null")
    assert screen.get("state.drawer") == "then-and-now"
    assert events_of(screen, server, run) == ["select", "select", "press", "select"]

    swimmers = evolarium.make(server.folder / "lagoon.py", seed=seed).step(400).world.swimmers
    parent = max(swimmers.id[swimmers.born > 0], key=swimmers.parent.tolist().count)
    young = sorted(swimmers.id[swimmers.parent == parent].tolist())
    screen.get(f"location.hash = '#run={run}&drawer=inspector&inspect={parent}'")
    shown = page.locator("#family dd").nth(1).locator("button")
    expect(shown).to_have_text(list(map(str, young)))
    screen.get(f"send('kill', {{ id: {young[0]} }})")
    expect(shown).to_have_text(list(map(str, young[1:])))
    assert screen.flaws() == []
    screen.go_to(0)
    expect(page.locator("#individual-state")).to_have_text("Not born yet at this tick.")
    assert screen.flaws() == []


def test_the_built_in_worlds_panels_fit_and_explain_themselves(screen, server):
    page = screen.page
    new_run(screen, "gravitoids", next(SEEDS))
    screen.go_to(20)
    expect(page.locator("#readings")).to_contain_text("Generation0")
    screen.open("charts")
    expect(page.locator("#charts-note")).to_contain_text("when a generation ends, and none has yet")
    screen.open("inspector")
    screen.press("#suggestions button")
    expect(page.locator("#panels th").last).to_have_text("Kind")
    assert screen.flaws() == []

    new_run(screen, "fishtank", next(SEEDS))
    screen.open("inspector")
    screen.press("#suggestions button")
    expect(page.locator("#panels .arrows li").first).to_contain_text("Pull by cohesion")
    assert page.locator("#inspector section h3").first.inner_text() == "Genes"
    for drawer in ("hands", "verdict", "keys", "charts"):
        assert screen.flaws() == []
        screen.open(drawer)


@pytest.mark.installed_only
def test_an_own_world_shows_its_error_until_it_is_mended_and_then_loads_again(screen, server):
    page, file = screen.page, server.folder / "lagoon.py"
    source, run = file.read_text(), new_run(screen, "lagoon", seed := next(SEEDS))
    try:
        file.write_text(source + "\nmistake(\n")
        expect(page.locator("#faults")).to_contain_text("SyntaxError")
        assert screen.flaws() == []
        file.write_text(source.replace('title = "Lagoon"', 'title = "Mended"').replace("-= 0.01", "-= 0.02"))
        expect(page.locator("#title")).to_have_text("Mended")
        on_show(screen, f"{run}-2")
        assert page.is_hidden("#faults") and screen.get("state.run.seed") == seed
    finally:
        file.write_text(source)
        expect(page.locator("#title")).to_have_text("Lagoon")
