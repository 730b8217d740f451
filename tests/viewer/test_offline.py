"""A published folder's service worker, on small stand-ins for the parts."""

import gzip
import os
import shutil
import time

import pytest
from support.processes import wait_for
from support.published import static_server

from evolarium.errors import InputError
from evolarium.publishing import output
from evolarium.publishing.offline import SERVICE_WORKER

LESSON = f"<script>navigator.serviceWorker.register('../{SERVICE_WORKER}')</script>"
SETTLED = """async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    while (registration.installing) await new Promise((resolve) => setTimeout(resolve, 20));
}"""
VERSION = "async () => [evolariumRuntime.manifest.title, await (await evolariumRuntime.part('word')).text()]"


def publish(folder, version, lessons=("one.html",)):
    """Its title and its one part both give the version."""
    manifest = {"title": str(version), "worlds": [], "runs": [], "runtimeParts": []}
    parts = {"word": gzip.compress(str(version).encode(), mtime=0)}
    output.write(folder, manifest, parts, "", dict.fromkeys(lessons, f"{LESSON}{version}"))
    for file in folder.rglob("*"):  # The server's dates are in whole seconds.
        os.utime(file, (time.time() + 10 * version,) * 2)


@pytest.mark.browser
@pytest.mark.installed_only
def test_a_new_version_shows_at_once_and_only_a_whole_one_is_kept(browser, tmp_path):
    site = tmp_path / "site"
    with static_server(site) as host, browser.new_context() as context:
        page = context.new_page()

        def visit(url=host.url):
            page.goto(f"{url}lessons/one.html")
            page.evaluate(SETTLED)

        def version_on_show():
            page.goto(host.url)
            return page.evaluate(VERSION)

        def version_offline():
            host.is_down = True
            try:
                page.goto(f"{host.url}lessons/one")
                return [page.inner_text("body"), *version_on_show()]
            finally:
                host.is_down = False

        publish(site, 1)
        visit()
        assert version_offline() == ["1"] * 3

        publish(site, 2)
        assert version_on_show() == ["2"] * 2
        visit()
        assert version_offline() == ["2"] * 3

        # Uploads that broke off: one with a wrong part, and one with the page of the version before.
        publish(site, 3)
        next((site / "parts").glob("word*")).write_bytes(b"Not found")
        visit()
        assert version_offline() == ["2"] * 3
        before = (site / "index.html").read_bytes()
        publish(site, 4)
        (site / "index.html").write_bytes(before)
        visit()
        assert version_offline() == ["2"] * 3

        # Another site on the same host keeps its own. Once no tab needs them, earlier versions go.
        publish(site, 5)
        visit()
        page.goto("about:blank")
        publish(tmp_path / "other", 6)
        visit(host.url.replace("/site/", "/other/"))
        wait_for(lambda: len(page.evaluate("caches.keys()")) == 2)
        assert version_offline() == ["5"] * 3
        shutil.rmtree(site)
        assert page.goto(host.url).status == 404


def test_only_what_publish_wrote_is_replaced_or_removed(tmp_path):
    publish(tmp_path, 1, ["one.html", "manual/two.html", "edited.html"])
    lessons = tmp_path / "lessons"
    (lessons / "mine.html").write_text("Mine")
    (lessons / "edited.html").write_text("More" + (lessons / "edited.html").read_text())
    publish(lessons / "inner", 1, [])
    for name in ("mine.html", "edited.html"):
        with pytest.raises(InputError, match=f"{name} was not written"):
            publish(tmp_path, 2, [name])
    publish(tmp_path, 2)
    left = {page.relative_to(lessons).as_posix() for page in lessons.rglob("*.html")}
    assert left == {"one.html", "mine.html", "edited.html", "inner/index.html"}
    (tmp_path / SERVICE_WORKER).write_text("// Mine")
    with pytest.raises(InputError, match="was not written"):
        publish(tmp_path, 3)


@pytest.mark.browser
@pytest.mark.installed_only
def test_a_page_that_has_arrived_in_part_says_so(browser, tmp_path):
    manifest = {"title": "Cut", "worlds": [{"name": "pond"}], "runs": [], "runtimeParts": ["worker"]}
    folder, file = tmp_path / "site", tmp_path / "page.html"
    for destination in (folder, file):
        output.write(destination, manifest, {"worker": gzip.compress(os.urandom(20_000))}, "")
    for cut in (file, *folder.glob("parts/worker-*")):
        cut.write_bytes(cut.read_bytes()[:-10_000])
    with static_server(folder) as host, browser.new_context() as context:
        page = context.new_page()
        for url, words in ((host.url, "could not be loaded"), (file.as_uri(), "This file is incomplete")):
            page.goto(url)
            page.locator("#loading.failed", has_text=words).wait_for()
