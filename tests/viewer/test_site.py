"""`make site`: its pages, their links, and working offline."""

import posixpath
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from support.published import static_server
from support.viewer import Screen

import evolarium
from evolarium.plugins.registry import load_plugin_file
from evolarium.viewer.library.links import read_link

SCRIPT = Path(__file__).parents[2] / "scripts" / "make_site.py"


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
        assert all(heading.b or heading.has_attr("data-teacher") for heading in lesson.select("h2"))
    assert len(cards) == len(list(SCRIPT.parents[1].glob("docs/lesson*.md")))


@pytest.mark.browser
@pytest.mark.installed_only
def test_after_one_visit_every_lesson_starts_its_run_with_the_host_gone(browser, tmp_path):
    done = subprocess.run([sys.executable, SCRIPT, tmp_path / "lab"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for file in runpy.run_path(str(SCRIPT))["example_worlds"]():
        load_plugin_file(file)
    with browser.new_context(viewport={"width": 360, "height": 700}) as context:
        lesson = context.new_page()
        with static_server(tmp_path / "lab") as host:
            lesson.goto(f"{host.url}lessons/index.html")
            expect(lesson.locator("#offline")).to_be_visible()

        screen = None
        for number in range(lesson.locator(".card").count()):
            lesson.goto(f"{host.url}lessons/")
            lesson.locator(".card").nth(number).click()
            lesson.check("#teacher")
            assert lesson.evaluate("document.documentElement.scrollWidth <= innerWidth")
            button = lesson.locator(".run").first
            link = dict(parse_qsl(urlsplit(button.get_attribute("href")).fragment))
            if screen:  # It goes to the laboratory that is open.
                button.click()
            else:
                with lesson.expect_popup() as opened:
                    button.click()
                opened.value.wait_for_load_state()
                screen = Screen(opened.value, host.url, is_open=True)
            screen.until(f"state.run?.world === {link['start']!r} && state.screen === 'run' && state.frame")
            screen.until(f"state.labels[0].name === {link['name']!r} && state.status.paused")
            screen.go_to(50)
            direct = evolarium.make(link["start"], seed=screen.get("state.labels[0].seed"))
            screen.open("save")
            expect(screen.page.locator("#digest")).to_have_text(direct.step(50).digest())

        screen.open("charts")  # Plotly is a part that is fetched only now.
        expect(screen.page.locator("#plots .main-svg").first).to_be_visible()
        screen.use_rail("#open-gallery")
        assert screen.flaws() == []
        screen.press("#home nav :text('Lessons')")
        expect(lesson.locator(".card")).to_have_count(len(screen.run_ids()))
        assert len(context.pages) == 2 and screen.problems == []
