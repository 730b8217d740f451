import pytest
from playwright.sync_api import expect
from support.lagoon import write_lagoon
from support.viewer import PATIENCE, Screen, find_firefox, firefox, require_browser
from support.walk import main_walk

pytestmark = pytest.mark.browser
expect.set_options(timeout=1000 * PATIENCE)
# Firefox ESR cannot emulate media features, which Playwright sets unless it is told not to.
AS_IT_IS = dict.fromkeys(("color_scheme", "reduced_motion", "forced_colors", "contrast"), "null")


def test_the_main_walk_in_firefox(serve, tmp_path):
    require_browser("Firefox", find_firefox())
    server = serve("--plugin", write_lagoon(tmp_path))
    with (
        firefox() as browser,
        browser.new_context(viewport={"width": 1280, "height": 720}, **AS_IT_IS) as context,
    ):
        screen = Screen(context.new_page(), server.url)
        main_walk(screen, server, seed=1)
    assert not screen.problems
