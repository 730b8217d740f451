import pytest
from support.lagoon import write_lagoon
from support.processes import wait_for
from support.viewer import Screen, find_firefox, firefox, require_browser
from support.walk import main_walk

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
    assert not screen.problems
