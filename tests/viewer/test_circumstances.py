"""The page on a tablet, by keyboard, in two tabs, with nobody left, and across restarts."""

import signal
import textwrap

import numpy as np
import pytest
from playwright.sync_api import expect
from support.processes import POND, wait_for
from support.viewer import PATIENCE

from evolarium.runs.folder.reader import RunFolder

pytestmark = pytest.mark.browser

DRAWERS = ("inspector", "charts", "hands", "then-and-now", "verdict", "save", "keys")
MARKUP = "<img src=x onerror=alert(1)><a href='http://127.0.0.1:1'>%{x}</a>"


def variant(folder, source):
    (folder / "variant.py").write_text(POND.read_text() + textwrap.dedent(source))
    return "variant.py"


@pytest.mark.installed_only
def test_two_tabs_share_the_world_but_not_their_switches_and_survive_a_reload_and_a_restart(
    watch, visit, serve
):
    server, first = watch("strangeworld", tick=100)
    second = visit(server)
    second.until("state.status")
    usual = first.picture()
    second.page.keyboard.press("b")
    assert np.median(second.picture()) == 255 and np.array_equal(first.picture(), usual)
    second.go_to(250)
    expect(first.page.locator("#tick")).to_have_value("250")

    second.load(server.url)
    expect(second.page.locator("#tick")).to_have_value("250")
    assert np.array_equal(second.picture(), first.picture())
    second.page.close()

    server.stop()
    first.expect_no_server()
    expect(first.page.locator("#busy")).to_contain_text("Waiting for it to come back")
    serve("strangeworld", port=server.port)
    first.until("state.connected && state.answered")
    assert first.get("[state.status.paused, state.status.tick]") == [True, 250]
    first.page.click("#pause")
    first.until("drawn.tick > 260")
    expect(first.page.locator("#busy")).to_be_hidden()
    assert first.get("state.run.seed") == 1


def test_a_hidden_tab_asks_for_no_frames_and_catches_up_at_once(watch):
    _, screen = watch("strangeworld", tick=10)
    # A hidden tab's animation frames are held back, which headless Chromium never does by itself.
    screen.get(
        "window.usual = requestAnimationFrame, requestAnimationFrame = (draw) => (window.held = draw), 0"
    )
    last = screen.get("state.frame.number")
    screen.get("send('seek', { tick: 3000 })")
    screen.until("state.status.tick === 3000")
    assert screen.get("state.frame.number") <= last + 2
    screen.get("window.requestAnimationFrame = usual, held(), 0")
    screen.until("drawn.tick === 3000")
    assert screen.get("state.frame.number") <= last + 3


def test_it_pauses_on_extinction_and_every_drawer_works_with_nobody_left(watch):
    _, screen = watch(POND, "--set", "food=0")
    page = screen.page
    page.click("#open-skip")
    page.get_by_label("Pause on extinction").click()
    page.get_by_text("1,000 ticks", exact=True).click()
    expect(page.locator("#halted")).to_contain_text("the swimmers died out at tick 10")
    expect(page.locator("#census b")).to_have_text("0")
    for drawer in DRAWERS:
        screen.open(drawer)
        expect(page.locator(f"#{drawer}")).to_be_visible()
    screen.open("inspector")
    page.click("#suggestions button")
    expect(page.locator("#notices")).to_contain_text("There is no swimmer to look at")
    screen.open("verdict")
    page.click("#test")
    expect(page.locator(".finding")).to_contain_text("died out")
    page.click("#pause")
    screen.until("drawn.tick > 130")
    expect(page.locator("#halted")).to_be_hidden()


def test_it_works_by_keyboard_alone(watch):
    _, screen = watch("strangeworld", tick=20)
    page, keyboard = screen.page, screen.page.keyboard

    def tab_to(selector):
        for _ in range(80):
            keyboard.press("Tab")
            if screen.get(f"document.activeElement.matches({selector!r})"):
                return
        pytest.fail(f"Tab never reaches {selector}.")

    tab_to("#stage")
    for key in ("+", "+", "ArrowRight", ".", "]"):
        keyboard.press(key)
    screen.until("state.status.tick === 21 && state.status.speed === 120 && camera.aim.x > 960")
    screen.settled()
    keyboard.press("Enter")
    screen.until("state.status.selected !== null")
    keyboard.press("Escape")
    screen.until("state.status.selected === null")
    tab_to("[aria-controls=hands]")
    keyboard.press("Enter")
    tab_to("#controls [type=range]")
    keyboard.press("Home")
    screen.until("state.parameters.find(({ key }) => key === 'food.rate').value === 0")
    keyboard.press("Escape")
    expect(page.locator("[aria-controls=hands]")).to_be_focused()
    tab_to("#timeline")
    keyboard.press("ArrowLeft")
    screen.until("state.status.in_past && state.status.tick === 20")


def test_a_worlds_words_and_a_files_name_stay_text(watch, tmp_path):
    source = f"""
        WORDS = {MARKUP!r}

        class Loud(Pond):
            name = "loud"
            title = description = WORDS
            presets = {{WORDS: kit.Preset(WORDS)}}
            keys = [kit.Switch("z", WORDS)]
            charts = [kit.Chart(WORDS, {{WORDS: "crumbs"}}, WORDS)]

            def scene(self, switches):
                swimmers = self.swimmers
                layer = kit.Sprites(swimmers.x, swimmers.y, ids=swimmers.id, label=WORDS)
                return kit.Scene(320, 200, [layer], readings={{WORDS: WORDS}})

            def inspect(self, kind, row):
                return [kit.Facts(WORDS, {{WORDS: WORDS}}), kit.Table(WORDS, [WORDS], [[WORDS]])]
    """
    _, screen = watch(variant(tmp_path, source), tick=100)
    page = screen.page
    expect(page.locator("#title")).to_have_text(MARKUP)
    screen.open("inspector")
    page.click("#suggestions button")
    expect(page.locator("#panels td")).to_have_text(MARKUP)
    screen.open("charts")
    page.locator("#plots .js-plotly-plot").nth(1).hover(force=True)
    expect(page.locator("#plots .hoverlayer").nth(1)).to_contain_text("<img src=x")
    page.set_input_files(
        "#gene-file", {"name": "<img src=x>.json", "mimeType": "text/plain", "buffer": b"no"}
    )
    expect(page.locator("#notices .error")).to_contain_text("<img src=x>.json")
    screen.expect_refusals()
    page.click("#open-gallery")
    expect(page.locator("[data-world=loud] h2")).to_have_text(MARKUP)
    assert page.locator("img[src=x], a:not([href^='#'])").count() == 0


@pytest.mark.installed_only
def test_the_page_says_when_kernels_compile_and_ctrl_c_then_saves(serve, visit, tmp_path):
    source = """
        import pathlib, time
        import numba.extending

        def slow_to_compile(): ...

        @numba.extending.overload(slow_to_compile)
        def _compile():
            while not pathlib.Path("go on").exists():
                time.sleep(0.02)
            return lambda: None

        rule = numba.njit(lambda: slow_to_compile())

        class Slow(Pond):
            name = "slow"

            def step(self):
                super().step()
                if self.tick == 5:
                    pathlib.Path("compiling").touch()
                    rule()
    """
    server = serve(variant(tmp_path, source), "--seed", 1)
    screen = visit(server)
    wait_for((tmp_path / "compiling").exists)
    expect(screen.page.locator("#busy")).to_contain_text("Compiling")
    server.process.send_signal(signal.SIGINT)
    wait_for(lambda: "Stopping as soon as" in server.said())
    (tmp_path / "go on").touch()
    assert server.process.wait(PATIENCE) == 130
    screen.expect_no_server()
    assert "Saved evolarium-runs/slow-1" in server.said()
    assert max(RunFolder(tmp_path / "evolarium-runs/slow-1").checkpoints()) >= 5


@pytest.mark.installed_only
def test_the_printed_url_carries_the_token_to_the_page(serve, visit):
    screen = visit(serve("strangeworld", "--host", "0.0.0.0"))
    screen.until("drawn.frames > 3")
    assert "token" not in screen.page.url
    screen.load(screen.page.url)
    screen.until("drawn.frames > 3")
