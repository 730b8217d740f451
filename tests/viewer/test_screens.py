"""The gallery, the list of runs and the dock, in a browser. All share one viewer."""

import itertools
import re

import pytest
from playwright.sync_api import expect
from support.lagoon import write_lagoon
from support.viewer import SIZES, Viewer
from support.walk import new_run, on_show, type_in

from evolarium.runs.folder.listing import set_name
from evolarium.viewer.assets import STATIC

pytestmark = pytest.mark.browser
SEEDS = itertools.count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory, viewer_in):
    folder = tmp_path_factory.mktemp("screens")
    with viewer_in(folder, "--plugin", write_lagoon(folder)) as running:
        yield running
        if isinstance(running, Viewer):
            assert running.stop() == 130 and "Traceback" not in running.said()


def test_a_label_says_what_was_changed_and_the_next_run_has_its_own_name(server, visit):
    screen, seed = visit(server, "#new=lagoon"), next(SEEDS)
    page = screen.page
    page.locator("#setting-selection").uncheck()
    new_run(screen, "lagoon", seed, "Control")
    expect(page.locator("#run-label")).to_have_text(f"ControlDefault · Selection off · seed\xa0{seed}")
    screen.use_rail("#open-gallery")
    expect(page.locator("[data-world=lagoon] .more")).to_contain_text("Continues Control · Selection off")
    screen.press("[data-screen=new]")
    expect(page.locator("#new-name")).to_have_value("")


def test_presets_stand_under_default_and_list_what_they_change(server, visit):
    card = visit(server, "#worlds").page.locator("[data-world=fishtank]")
    expect(card.locator(".variations button").first).to_have_text("Original")
    expect(card.locator(".preset-changes summary")).to_contain_text("Differs from Default in")
    card.get_by_role("button", name="Scattered").click()
    expect(card.locator(".preset-changes li")).to_have_text([re.compile(r"Food layout: scattered, not \w+")])


@pytest.mark.installed_only
def test_the_gallery_and_the_list_follow_their_runs_and_keep_their_buttons(server, visit):
    driver = visit(server, "#worlds")
    run = new_run(driver, "lagoon", next(SEEDS))
    gallery, listing = visit(server, "#worlds").page, visit(server, "#runs").page
    card, row = gallery.locator("[data-world=lagoon]"), listing.locator(f"[data-run='{run}']")
    start, remove = (
        card.get_by_text("Start anew").element_handle(),
        row.get_by_text("Delete").element_handle(),
    )

    driver.go_to(70)
    expect(row).to_contain_text("tick\xa070")
    assert remove.evaluate("(button) => button.isConnected")
    set_name(server.folder / "evolarium-runs" / run, "Named outside")
    for place in (card, row, driver.page.locator("#run-label")):
        expect(place).to_contain_text("Named outside")
    assert start.evaluate("(button) => button.isConnected")

    row.get_by_text("Delete").click()
    driver.until("state.screen === 'runs'")
    expect(driver.page.locator("#notices")).to_contain_text("Named outside has been deleted.")
    expect(card).not_to_contain_text("Named outside")

    # Delete for good asks first.
    listing.click("#bin summary")
    for answer, left in (("Keep it", 1), ("Yes, delete it", 0)):
        listing.get_by_text("Delete for good…").press("Enter")
        expect(listing.locator("#bin li")).to_contain_text("This cannot be undone.")
        listing.get_by_text(answer).press("Enter")
        expect(listing.get_by_text("Delete for good…")).to_have_count(left)
        expect(listing.locator("#bin li")).to_have_count(left)
        assert len(server.http.get("/api/runs").json()["deleted"]) == left


def test_the_tick_field_needs_no_enter_and_a_second_one_does_nothing(server, visit):
    screen = visit(server, "#worlds", **SIZES["phone"])
    page, run = screen.page, new_run(screen, "lagoon", next(SEEDS))
    screen.go_to(20)
    page.keyboard.press("Enter")
    page.fill("#tick", "35")
    screen.get("document.activeElement.blur()")  # The keypad's Done.
    screen.until("state.status.tick === 35")
    type_in(screen, "#tick", "50", "Escape")
    screen.settled()
    page.fill("#tick", "40")
    someone = screen.loner()
    page.touchscreen.tap(someone["x"], someone["y"])
    screen.until("state.status.tick === 40")
    assert screen.get("[state.status.present, state.inspected]") == [40, None]
    assert screen.saved(run, server.folder / "lagoon.py").events == []

    # On its way to a tick, the button offers to pause.
    type_in(screen, "#tick", "1000000000")
    screen.until("state.status.skipping_to")
    expect(page.locator("#pause")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("p")
    expect(page.locator("#pause")).to_have_attribute("aria-pressed", "true")
    on_show(screen, run)


def test_safari_17_gets_each_rule_on_selecting_text():
    for sheet in STATIC.rglob("*.css"):
        text = sheet.read_text(encoding="utf-8")
        assert text.count("user-select") == 2 * text.count("-webkit-user-select"), sheet.name
