"""A featured preset is offered first, opens at its own speed, and tells its story on the page."""

import pytest
from playwright.sync_api import expect
from support.processes import POND
from support.viewer import SIZES

pytestmark = pytest.mark.browser

TALE = """

class Tale(Pond):
    name = "tale"
    presets = {
        "lean": kit.Preset("Little food.", {"food": 2}),
        "told": kit.Preset("All of it.", speed=250, featured=True),
    }
    milestones = [
        kit.Milestone("<b>Later</b>", lambda now, start: now["tick"] >= 190),
        kit.Milestone("Sooner", lambda now, start: now["tick"] >= 50),
        kit.Milestone("Never", lambda now, start: now["swimmer"] < 0),
    ]
"""


@pytest.mark.parametrize("size", [min(SIZES, key=lambda name: SIZES[name]["width"]), None])
def test_milestones_come_as_they_happen_and_lead_to_their_ticks(serve, visit, tmp_path, size):
    (tmp_path / "tale.py").write_text(POND.read_text() + TALE)
    screen = visit(serve("--plugin", tmp_path / "tale.py"), **SIZES.get(size, {}))
    page, card = screen.page, screen.page.locator("[data-world=tale]")
    expect(card.locator(".presets button")).to_have_text(["Default", "Told", "Lean"])
    screen.press(card.get_by_text("Start anew"))
    told = page.locator("#milestones button")
    expect(told).to_have_text(["Tick 200<b>Later</b>", "Tick 60Sooner"])
    assert screen.get("[state.labels[0].preset, state.status.speed]") == ["told", 250]

    if not told.first.is_visible():
        screen.press("#milestones-box summary")
    screen.press(told.last)
    screen.until("state.status.tick === 60 && state.status.paused")
    expect(page.locator("#milestones .ahead")).to_have_text(["Tick 200<b>Later</b>"])
    assert screen.flaws() == []

    screen.reload()
    expect(told).to_have_count(2)
    page.evaluate("location.hash = '#new=tale'")
    expect(page.locator("#new-preset")).to_have_value("told")
    page.select_option("#new-preset", "")
    expect(page.locator("#new-description")).not_to_have_text("All of it.")
    screen.press("#new-start")
    screen.until("state.labels[0]?.preset === null && state.status.speed === 60")
