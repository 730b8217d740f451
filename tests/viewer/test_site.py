"""`make site`: its pages, its lessons done from start to end, and working offline.

The lessons stop at an early tick. With EVOLARIUM_WHOLE_LESSONS=1 they go as far as they say.
"""

import json
import os
import posixpath
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from support.published import static_server
from support.viewer import PATIENCE, SIZES, Screen
from support.walk import chart_values, on_show, type_in

import evolarium
from evolarium.viewer.library.links import read_link

SCRIPT = Path(__file__).parents[2] / "scripts" / "make_site.py"
ARE_WHOLE = os.environ.get("EVOLARIUM_WHOLE_LESSONS") == "1"
expect.set_options(timeout=1000 * PATIENCE)


def test_every_link_leads_to_a_page_or_is_a_run():
    texts = runpy.run_path(str(SCRIPT))["site_pages"]()
    pages = {f"/lessons/{path}": BeautifulSoup(text, "html.parser") for path, text in texts.items()}
    for path, page in pages.items():
        for link in page.select("a"):
            url = urlsplit(link["href"])
            target = (
                posixpath.normpath(posixpath.join(posixpath.dirname(path), url.path)) if url.path else path
            )
            if url.scheme:
                assert url.scheme == "https"
            elif url.fragment.startswith("start="):
                assert target == "/" and read_link(url.fragment.partition("&drawer=")[0])
            elif target != "/":
                assert not url.fragment or pages[target].find(id=url.fragment), link
                assert target in pages, link
    for card in (cards := pages["/lessons/index.html"].select(".card")):
        lesson = pages[f"/lessons/{card['href']}"]
        assert card.img and lesson.select(".run") and lesson.select("h2 > b") and lesson.select(".questions")
    assert len(cards) == len(list(SCRIPT.parents[1].glob("docs/lesson*.md")))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "lab"
    done = subprocess.run([sys.executable, SCRIPT, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def start_lesson(context, url, title, link):
    """From the list of lessons to the laboratory, which opens in another tab. Gives both."""
    lesson = context.new_page()
    lesson.goto(f"{url}lessons/")
    lesson.get_by_text(title).click()
    assert lesson.evaluate("document.documentElement.scrollWidth <= innerWidth")
    with lesson.expect_popup() as opened:
        lesson.get_by_role("link", name=link).click()
    opened.value.wait_for_load_state()
    screen = Screen(opened.value, url, is_open=True)
    screen.until("state.screen === 'run' && state.frame")
    assert screen.get("[state.status.tick, state.status.paused]") == [0, True]
    return lesson, screen


def play_a_little(screen):
    screen.press("#pause")
    screen.until("state.status.tick > 20")


def verdict(screen):
    screen.open("verdict")
    screen.press("#test")
    screen.until("state.verdict?.progress === null")
    expect(screen.page.locator(".finding").first).to_be_visible()
    return screen.get("state.verdict.tests")


def as_json(value):
    return json.loads(json.dumps(value))


@pytest.mark.browser
@pytest.mark.installed_only
def test_the_lesson_on_schooling_offline_after_one_visit(site, browser):
    end = 10_000 if ARE_WHOLE else 400
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        with static_server(site) as host:
            (first_visit := context.new_page()).goto(f"{host.url}lessons/index.html")
            expect(first_visit.locator("#offline")).to_be_visible()
            first_visit.close()
        lesson, screen = start_lesson(context, host.url, "What makes fish school?", "Start your tank")
        page, clumps, seed = screen.page, screen.get("state.run.id"), screen.get("state.labels[0].seed")
        screen.open("inspector")
        screen.press("#suggestions :text('Any tetra')")
        screen.press("#another")
        expect(page.locator("#genes")).to_contain_text("Cohesion")

        play_a_little(screen)
        screen.go_to(end)
        screen.go_to(0)
        screen.press("#branch")
        on_show(screen, scattered := f"{clumps}-2")
        screen.open("save")
        type_in(screen, "#run-name", "Scattered")
        screen.open("hands")
        page.select_option("[id='parameter-food.layout']", "scattered")
        screen.go_to(end)

        screen.press("#run-origin a:text('Compare')")
        on_show(screen, clumps, scattered)
        screen.go_to(end)
        expect(page.locator("#differences")).to_contain_text("Food layoutclumpsscattered")
        table = chart_values(screen, "Genes of the tetras")
        tanks = [evolarium.make("fishtank", seed=seed) for _ in range(2)]
        tanks[1].change({"food.layout": "scattered"})
        cohesion = [tank.step(end).stats()["tetra_gene_cohesion"][-1].as_py() for tank in tanks]
        assert table["Cohesion"] == pytest.approx(cohesion, rel=0.006, abs=0.001)

        screen.press("#pair a:text('Scattered')")
        on_show(screen, scattered)
        screen.open("compare")
        expect(page.locator("#caption-1")).to_contain_text("Schooling: ")
        assert verdict(screen) == as_json(evolarium.verify(tanks[1], workers=1)["tests"])

        # The lesson's other links use the laboratory that is open.
        lesson.get_by_role("link", name="selection off").click()
        screen.until("state.labels[0].name === 'No selection' && state.drawer === 'verdict'")
        assert len(context.pages) == 2 and len(screen.run_ids()) == 3 and screen.problems == []


@pytest.mark.browser
@pytest.mark.installed_only
def test_the_lesson_on_species(site, browser):
    end, size = 40_000 if ARE_WHOLE else 600, SIZES["tablet"]
    viewport = {"width": size["width"], "height": size["height"]}
    with static_server(site) as host, browser.new_context(viewport=viewport, has_touch=True) as context:
        _, screen = start_lesson(context, host.url, "How do species arise?", "Start your world")
        page, biting = screen.page, screen.get("state.run.id")
        animal = screen.loner()
        page.touchscreen.tap(animal["x"], animal["y"])
        expect(page.locator("#somebody")).to_contain_text("Diet")
        screen.press("#inspector .close")

        play_a_little(screen)
        screen.go_to(end)
        page.locator("#tree .label").last.dispatch_event("pointerdown")
        expect(page.locator("#kind-count")).not_to_be_empty()
        screen.open("charts")
        assert chart_values(screen, "Top speed")
        tests = verdict(screen)
        assert tests == as_json(evolarium.verify(screen.saved(), workers=1)["tests"])
        assert "specialisation" in [test["assay"] for test in tests]

        screen.go_to(0)
        screen.press("#branch")
        on_show(screen, f"{biting}-2")
        screen.open("hands")
        screen.press("#controls summary:text('Bite')")
        type_in(screen, "[id='parameter-bite.chance']", "0")
        screen.go_to(end)
        direct = evolarium.make("origins", seed=screen.get("state.labels[0].seed"))
        direct.change({"bite.chance": 0})
        screen.open("save")
        expect(page.locator("#digest")).to_have_text(direct.step(end).digest())
        assert screen.problems == []
