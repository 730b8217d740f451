import contextlib

import pytest
from playwright.sync_api import expect
from support.published_viewer import PublishedViewer, Sites
from support.viewer import PATIENCE, Screen, chromium, find_chromium, require_browser, viewer

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: Playwright keeps an event loop running, which other tests must not meet."""
    require_browser("Chromium", find_chromium())
    with chromium(is_light=True) as launched:
        yield launched


@pytest.fixture(scope="session")
def sites(tmp_path_factory):
    with contextlib.ExitStack() as servers:
        yield Sites(tmp_path_factory.mktemp("sites"), servers)


@pytest.fixture(scope="session")
def viewer_in(sites, pytestconfig):
    """`evolarium watch` in a folder or, with --published, a page of the same worlds. Use it in a `with`."""
    if form := pytestconfig.getoption("--published"):
        return lambda *given: contextlib.nullcontext(PublishedViewer(sites, form, *given))
    return viewer


@pytest.fixture
def serve(tmp_path, viewer_in):
    """Starts a viewer with some arguments, in the test's own folder."""
    with contextlib.ExitStack() as running:
        yield lambda *arguments, **options: running.enter_context(viewer_in(tmp_path, *arguments, **options))


@pytest.fixture
def visit(browser):
    """Opens a tab on a viewer. The test fails if any tab had a console error or asked another host."""
    screens = []

    def open_tab(server, address="", width=1280, height=720, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        screens.append(Screen(context.new_page(), server.url + address))
        if isinstance(server, PublishedViewer):
            server.start_run(screens[-1])
        return screens[-1]

    yield open_tab
    problems = [problem for screen in screens for problem in screen.problems]
    for screen in screens:
        screen.page.context.close()
    assert not problems


@pytest.fixture
def watch(serve, visit):
    """A viewer of one world with seed 1, and a tab on it, paused at a tick."""

    def start(world, *arguments, tick=0, **options):
        server = serve(world, "--seed", 1, *arguments)
        if isinstance(server, PublishedViewer):
            screen = visit(server, **options)
            screen.get(f"send('seek', {{ tick: {tick} }})")
            screen.until(f"state.status.tick === {tick}")
        else:
            with server.client() as client:
                client.go_to(tick)
                screen = visit(server, **options)
                screen.until("state.status")
        screen.settled()
        return server, screen

    return start
