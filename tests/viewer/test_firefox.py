import re

import pytest
from playwright.sync_api import expect
from support.lagoon import write_lagoon
from support.processes import wait_for
from support.viewer import Screen, find_firefox, firefox, require_browser
from support.walk import main_walk

import evolarium

pytestmark = pytest.mark.browser


def test_the_main_walk_in_firefox(serve, tmp_path):
    require_browser("Firefox", find_firefox())
    server, downloads = serve("--plugin", write_lagoon(tmp_path)), tmp_path / "downloads"

    class FirefoxScreen(Screen):
        def download(self, button):
            """Playwright does not hear of Firefox's downloads, so their folder is watched."""
            self.press(button)
            (file,) = wait_for(lambda: [file for file in downloads.glob("*.evo") if file.stat().st_size])
            self.last_download = file.name
            return file

    with (
        firefox(downloads) as browser,
        browser.new_context(viewport={"width": 1280, "height": 720}) as context,
    ):
        screen = FirefoxScreen(context.new_page(), server.url)
        main_walk(screen, server, seed=1)

        screen.page.evaluate("location.hash = 'start=lagoon&seed=9&set=food=3&tick=40&drawer=save'")
        direct = evolarium.make(server.folder / "lagoon.py", seed=9, params={"food": 3}).step(40)
        expect(screen.page.locator("#digest")).to_have_text(direct.digest())
        screen.press("#copy-link")
        expect(screen.page.locator("#link-text")).to_have_value(re.compile(f"digest={direct.digest()[:12]}"))
    assert not screen.problems
