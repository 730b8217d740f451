"""Takes the pictures of the viewer, the classroom and Origins in docs/ from the real pages.

python scripts/tour.py      needs Chromium on PATH
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from evolarium.viewer.library.showcase import Showcase
from evolarium.worlds.origins import Origins

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.classroom import classroom  # noqa: E402
from support.viewer import Screen, chromium, viewer  # noqa: E402


@contextlib.contextmanager
def watching(browser: Any, *arguments: object) -> Iterator[Screen]:
    with (
        tempfile.TemporaryDirectory() as folder,
        viewer(Path(folder), *arguments) as server,
        browser.new_context(viewport={"width": 1280, "height": 720}) as context,
    ):
        screen = Screen(context.new_page(), server.url)
        screen.until("state.run !== undefined")
        yield screen


def shoot(screen: Screen, name: str) -> None:
    screen.page.mouse.move(1279, 500)
    screen.until("!notices.children.length && busy.hidden")
    screen.get("document.activeElement.blur()")
    screen.page.wait_for_timeout(2500)  # The timeline's picture is drawn every two seconds.
    keep(screen.page, f"viewer-{name}")


def keep(page: Any, name: str) -> None:
    picture = Image.open(io.BytesIO(page.screenshot()))
    picture.save(ROOT / "docs" / "images" / f"{name}.webp", quality=82, method=6)


def tour(browser: Any) -> None:
    with watching(browser) as screen:
        screen.page.wait_for_selector("img.picture")
        shoot(screen, "gallery")
    with watching(browser, "strangeworld", "--seed", 1) as screen:
        screen.go_to(6000)
        animal = screen.loner("Carnivore")
        screen.page.mouse.click(animal["x"], animal["y"])
        screen.page.click("#follow")
        screen.page.keyboard.press("v")
        screen.go_to(6025)
        shoot(screen, "inspector")
        screen.open("challenge")
        screen.until("state.frame.challenge")
        screen.page.keyboard.down("ArrowUp")
        shoot(screen, "challenge")
    with watching(browser, "gravitoids", "--seed", 1) as screen:
        screen.go_to(400_000)
        screen.page.keyboard.press("k")
        screen.go_to(400_060)
        screen.open("charts")
        screen.page.wait_for_selector(".js-plotly-plot >> nth=1")
        shoot(screen, "charts")
    with watching(browser, "fishtank", "--seed", 1) as screen:
        screen.go_to(20_000)
        screen.open("verdict")
        screen.page.click("#test")
        screen.page.wait_for_selector(".finding .js-plotly-plot")
        shoot(screen, "verdict")
        screen.open("then-and-now")
        screen.until("state.frame.scenes.length === 2 && state.frame.tick > 200")
        shoot(screen, "then-and-now")
        screen.open("then-and-now")
        screen.go_to(0)
        screen.page.click("#branch")
        screen.until("state.labels[0].forked_from")
        screen.get("send('change', { key: 'food.layout', value: 'scattered' })")
        screen.go_to(10_000)
        screen.page.click("#run-origin a:text('Compare')")
        screen.page.get_by_text("Genes of the tetras").evaluate(
            "(title) => title.scrollIntoView({ block: 'center' })"
        )
        shoot(screen, "compare")
        screen.page.click("#open-runs")
        screen.until(
            "[...document.querySelectorAll('.run img')].filter((one) => one.naturalWidth).length === 2"
        )
        shoot(screen, "runs")
    board(browser)
    results(browser)


def board(browser: Any) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        classroom(Path(folder)) as lesson,
        contextlib.ExitStack() as tabs,
    ):
        treatments = [{"name": "Clumps"}, {"name": "Scattered", "changes": {"food.layout": "scattered"}}]
        design = {"world": "fishtank", "length": 5000, "measure": "tetra_gene_cohesion"}
        lesson.teacher.post("api/experiments", **design, treatments=treatments)
        for nickname in ("Otter", "Wren", "Newt", "Lynx"):
            pupil = tabs.enter_context(lesson.join(nickname).client(max_queue=None))
            pupil.until(lambda: pupil.status)  # noqa: B023
            pupil.do("skip", ticks=5000)
        lesson.results(done=4)
        page = tabs.enter_context(browser.new_context(viewport={"width": 1280, "height": 720})).new_page()
        page.goto(lesson.server.url)
        page.wait_for_selector("#pairs .point")
        page.wait_for_timeout(2500)
        keep(page, "classroom-board")


def results(browser: Any) -> None:
    with tempfile.TemporaryDirectory() as folder, classroom(Path(folder)) as lesson:
        for seed, nickname in enumerate(("Otter", "Wren", "Newt", "Lynx"), 1):
            with lesson.join(nickname).client(max_queue=None) as pupil:
                for params in ({}, {"bite.chance": 0}):
                    pupil.do("open", world="origins", start="anew", seed=seed, params=params, paused=True)
                    pupil.go_to(20_000)
        lesson.gather("origins", 600, at=20_000)
        lesson.teacher.post("api/gathered/measure", measure="grazer_top_speed")
        with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
            page = context.new_page()
            page.goto(lesson.server.url)
            page.get_by_role("link", name="Results").click()
            page.wait_for_selector("#gathered-plot .point")
            keep(page, "classroom-results")


def origins(browser: Any) -> None:
    with watching(browser, "origins", "--seed", 3) as screen:
        screen.page.set_viewport_size({"width": 1280, "height": 860})
        screen.go_to(40_000)
        screen.get("camera.lookAt(520, 230, 2)")
        screen.go_to(40_085)
        shoot(screen, "origins")
        screen.page.locator("#tree .label", has_text="hunter").first.dispatch_event("pointerdown")
        screen.page.click("#kind .primary")
        screen.page.click("#line-steps button")
        shoot(screen, "ancestors")


def origins_sexual(browser: Any) -> None:
    (genes,) = Showcase(Origins).genes("sexual").files
    with watching(browser, "origins", "--preset", "sexual", "--seed", 1, "--genes", genes) as screen:
        screen.page.set_viewport_size({"width": 1280, "height": 860})
        screen.go_to(4000)
        screen.open("hands")
        screen.page.evaluate("document.querySelectorAll('details').forEach((group) => (group.open = true))")
        screen.page.fill("[id='parameter-mating.strength']", "0")
        screen.page.keyboard.press("Enter")
        screen.press("#unfold-tree")
        screen.go_to(5500)
        shoot(screen, "origins-sexual")


if __name__ == "__main__":
    (ROOT / "docs" / "images").mkdir(exist_ok=True)
    with chromium() as launched:
        tour(launched)
        origins(launched)
        origins_sexual(launched)
