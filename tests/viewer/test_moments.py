"""Then and now is of the run and the tick on show, and a challenge leaves the hidden run alone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.processes import EXAMPLES
from support.rooms import background, session_of
from support.runs import start, workplace  # noqa: F401
from support.viewer import frame_header

from evolarium.runs.folder.writer import Run
from evolarium.viewer.modes.arenas import ThenAndNowMode
from evolarium.viewer.modes.then_and_now import founders_and_living
from evolarium.viewer.room.tab import Tab

SNAILS = EXAMPLES / "snails.py"


@pytest.fixture
def tab():
    """It has Then and now open on a run that is paused at tick 0."""
    session = session_of(Run.create(start(SNAILS), Path("run")))
    session.set_paused(True)
    tab = Tab(lambda: None)
    tab.show(session)
    tab.open_arena(ThenAndNowMode(session, lambda: founders_and_living(session.shown, "snail"), background()))
    yield tab
    session.close()


def next_frame(tab, **options):
    tab.frame = None
    while tab.frame is None:
        tab.draw(**options)
    header = frame_header(tab.frame)
    tab.frames_drawn = header["number"]
    return header


@pytest.mark.parametrize("is_paused", [True, False])
def test_after_a_skip_it_is_of_the_new_tick_and_on_the_way_of_none(tab, is_paused):
    session = tab.playback
    assert next_frame(tab)["then_and_now"]["titles"] == ["The founders", "At tick 0"]
    session.set_paused(is_paused)
    session.skip(50)
    assert "then_and_now" not in next_frame(tab)
    while session.target:
        session.work(1, hurry=False)
    assert next_frame(tab)["then_and_now"]["titles"][1] == "At tick 50"


def test_a_run_that_has_played_on_is_sampled_anew_once_it_is_paused(tab):
    session = tab.playback
    session.set_paused(False)
    while not session.tick:
        session.work(0.01, hurry=True)
    assert next_frame(tab)["then_and_now"]["tick"] == 0
    session.set_paused(True)
    assert next_frame(tab)["then_and_now"]["tick"] == session.tick


def test_its_arenas_stand_still_while_a_teacher_holds_everyone(tab):
    assert next_frame(tab, is_held=True)["tick"] == 0 and next_frame(tab)["tick"] == 1


@pytest.mark.browser
def test_another_run_never_shows_this_ones_score(watch):
    _, screen = watch(SNAILS, tick=200)
    page = screen.page
    screen.open("then-and-now")
    expect(page.locator("#caption-1")).to_contain_text("At tick 200")
    expect(page.locator("#caption-1 b")).to_be_visible()
    first = screen.get("state.run.id")
    screen.press("#then-and-now .close")
    screen.go_to(100)
    screen.get("send('branch')")
    screen.until(f"state.run && state.run.id !== '{first}' && state.frame")
    screen.get("""(window.told = [], window.arenas = document.getElementById("then-and-now"),
        new MutationObserver(() => told.push(arenas.innerText))
        .observe(arenas, { subtree: true, childList: true, attributes: true }))""")
    screen.open("then-and-now")
    expect(page.locator("#caption-1")).to_contain_text("At tick 100")
    expect(page.locator("#caption-1 b")).to_be_visible()
    told = screen.get("told")
    assert told and not any("At tick 200" in text for text in told)


@pytest.mark.browser
def test_the_runs_keys_do_nothing_in_a_challenge(watch):
    _, screen = watch(SNAILS, tick=20)
    speed = screen.get("state.status.speed")
    screen.open("challenge")
    screen.until("state.frame?.challenge")
    for key in (".", "]", "r", "Escape"):
        screen.page.keyboard.press(key)
    screen.until("!state.drawer && !state.frame.challenge")
    assert screen.get("[state.status.tick, state.status.speed, state.drawing]") == [20, speed, True]
