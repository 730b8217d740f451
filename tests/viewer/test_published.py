"""What only a published page has: its store, its tabs, its Workers, and what it says when they fail.

With --published, the viewer's other browser tests walk through a published page too.
"""

import base64
import contextlib
import gzip
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support import latecomer
from support.lagoon import write_lagoon
from support.processes import POND
from support.viewer import Screen
from support.walk import main_walk, new_run, on_show, type_in

import evolarium
from evolarium.runs.events import Change, Kill

pytestmark = pytest.mark.browser

STORE_1 = Path(__file__).parents[1] / "fixtures" / "browser-store-1.json.gz"
TITLE = "Year 9 </script><b>&"
WITH_FILES = """(code) => new Promise((resolve) => {
    const opening = indexedDB.open("evolarium");
    opening.onsuccess = () => {
        const transaction = opening.result.transaction(["folders", "files"], "readwrite");
        const stores = ["folders", "files"].map((name) => transaction.objectStore(name));
        new Function("folders", "files", code)(...stores);
        transaction.oncomplete = () => resolve(opening.result.close());
    };
})"""
NO_LOCKS = "Object.defineProperty(navigator, 'locks', { value: undefined })"
NO_STORAGE = """for (const name of ["indexedDB", "localStorage"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}"""
ROUNDS_OTHERWISE = """

class Other(Pond):
    name = "other"

    def step(self):
        super().step()
        self.swimmers.energy *= 1 + 1e-6 * np.dtype(np.intp).itemsize
"""


def given_run():
    return evolarium.make("strangeworld", seed=4, params={"scale": 0.1}).step(150)


@pytest.fixture(scope="module")
def site(sites, tmp_path_factory, pytestconfig):
    """The lagoon, and a run of StrangeWorld."""
    folder = tmp_path_factory.mktemp("published")
    given_run().save(folder / "Our run.evo")
    form, lagoon = pytestconfig.getoption("--published") or "file", write_lagoon(folder)
    url = sites.address(form, lagoon, folder / "Our run.evo", "--title", TITLE)
    return SimpleNamespace(url=url, folder=folder, lagoon=lagoon)


@pytest.fixture
def tabs(browser, site):
    """Opens tabs that share a store."""
    screens = []
    with browser.new_context() as context:

        def open_tab(address="#worlds", before=""):
            page = context.new_page()
            page.add_init_script(before)
            screens.append(Screen(page, site.url + address))
            return screens[-1]

        yield open_tab
    assert not [problem for screen in screens for problem in screen.problems]


def lagoon(site, seed, *steps):
    """The installed program's run, with these numbers of ticks and these events."""
    simulation = evolarium.make(site.lagoon, seed=seed)
    for step in steps:
        simulation.step(step) if isinstance(step, int) else simulation.intervene(step)
    return simulation


def set_food(screen, food):
    assert screen.get(f"send('change', {{ key: 'food', value: {food} }})")
    return Change(params={"food": food})


def crash(screen):
    """With no chance to save."""
    with screen.page.expect_event("crash"), contextlib.suppress(Exception):
        screen.page.goto("chrome://crash")
    screen.page.close()


def test_the_main_walk(tabs, site):
    main_walk(tabs(), site, seed=1)


def test_a_run_goes_to_the_installed_program_and_back_and_its_verdict_is_the_native_one(tabs, site, tmp_path):
    screen = tabs()
    page, run = screen.page, new_run(screen, "lagoon", 2)
    screen.go_to(300)
    change = set_food(screen, 6.0)
    screen.go_to(500)
    screen.open("save")
    installed = evolarium.load(screen.download("#save-run"), plugin=site.lagoon)
    installed.step(300).save(file := tmp_path / "Back again.evo")
    screen.press("#save-report")
    expect(page.locator("#notices")).to_contain_text("evolarium report FILE.evo")

    page.set_input_files("#run-file", file)
    on_show(screen, f"{run}-2")
    screen.go_to(1000)
    never_left = lagoon(site, 2, 300, change, 700)
    assert screen.saved(plugin=site.lagoon).digest() == never_left.digest()

    screen.open("verdict")
    screen.press("#test")
    page.keyboard.press("p")
    screen.until("state.verdict?.progress > 0 && state.verdict.progress < 1 && drawn.tick > 1010")
    page.keyboard.press("p")
    native = json.loads(json.dumps(evolarium.verify(never_left, workers=1)))
    screen.until("state.verdict.progress === null")
    assert screen.get("[state.verdict.tests, state.verdict.notes]") == [native["tests"], native["notes"]]


def test_a_killed_tab_loses_nothing_that_it_has_shown(tabs, site):
    screen = tabs()
    run = new_run(screen, "lagoon", 3, "Kept")
    screen.go_to(700)
    change = set_food(screen, 2.0)
    screen.go_to(730)
    kill = Kill(id=screen.loner()["id"])
    assert screen.get(f"send('kill', {{ id: {kill.id} }})")
    crash(screen)

    screen = tabs(f"#run={run}")
    on_show(screen, run)
    assert screen.get("[state.labels[0].name, state.status.tick, state.status.paused]") == ["Kept", 730, True]
    screen.get("send('pause')")
    screen.until("state.status.tick > 760")
    shown = screen.get("state.status.tick")
    screen.get("send('speed', { ticks_per_second: 1 })")
    crash(screen)

    screen = tabs(f"#run={run}")
    screen.until("state.status?.skipping_to === null")
    assert screen.get(f"state.status.tick >= {shown} && !state.status.paused && state.status.speed === 1")
    screen.go_to(2000)
    expected = lagoon(site, 3, 700, change, 30, kill, 1270)
    saved = screen.saved(plugin=site.lagoon)
    assert saved.digest() == expected.digest() and saved.stats().equals(expected.stats())


def test_a_second_tab_lists_and_names_an_open_run_and_opens_it_only_after_the_first(tabs, site):
    first = tabs()
    run = new_run(first, "lagoon", 4)
    first.go_to(120)
    second = tabs(f"#run={run}")
    expect(second.page.locator("#notices")).to_contain_text(f"{run} is open in another tab")
    row = second.page.locator(f"[data-run='{run}']")
    second.press(row.get_by_text("Rename"))
    type_in(second, ".run input", "Named elsewhere")
    expect(first.page.locator("#run-label")).to_contain_text("Named elsewhere")
    assert b"open in another tab" in second.fetch(f"api/runs/{run}", "DELETE")

    first.go_to(400)
    expect(row).to_contain_text("tick\xa0400")
    first.page.close()
    second.until(f"await send('visit', {{ run: '{run}' }})")
    assert second.saved(run, site.lagoon).digest() == lagoon(site, 4, 400).digest()
    assert [one for one in second.run_ids() if "lagoon" in one] == [run]


def test_with_no_locks_two_tabs_that_change_one_run_each_keep_their_own(tabs, site):
    first = tabs(before=NO_LOCKS)
    run = new_run(first, "lagoon", 5)
    first.go_to(200)
    second = tabs(f"#run={run}", before=NO_LOCKS)
    on_show(second, run)
    changes = [set_food(first, 2.0), set_food(second, 9.0)]
    for screen, change in zip((first, second), changes, strict=True):
        screen.until("state.screen === 'run' && state.run.id === state.labels[0].id")
        screen.go_to(400)
        assert screen.saved(plugin=site.lagoon).digest() == lagoon(site, 5, 200, change, 200).digest()
    runs = [screen.get("state.run.id") for screen in (first, second)]
    assert sorted(runs) == [run, f"{run}-2"]
    for screen in (first, second):
        screen.page.close()
    third = tabs()
    assert [third.saved(one, site.lagoon).params["food"] for one in runs] == [2, 9]


def test_where_storage_is_refused_it_goes_on_and_offers_the_download(tabs, site):
    screen = tabs(before=NO_STORAGE)
    expect(screen.page.locator("#unkept")).to_contain_text("This browser is not keeping your runs")
    new_run(screen, "lagoon", 6)
    screen.go_to(200)
    file = screen.download("#unkept button")
    assert evolarium.load(file, plugin=site.lagoon).digest() == lagoon(site, 6, 200).digest()
    assert screen.flaws() == []


def test_a_full_store_says_so_keeps_what_it_had_and_catches_up_when_there_is_room(tabs, site):
    screen = tabs()
    page, run = screen.page, new_run(screen, "lagoon", 7)
    screen.go_to(200)
    page.evaluate("""() => {
        const put = IDBObjectStore.prototype.put;
        window.makeRoom = () => (IDBObjectStore.prototype.put = put);
        IDBObjectStore.prototype.put = function (value, key) {
            if (/checkpoints/.test(key)) throw new DOMException("Full", "QuotaExceededError");
            return put.call(this, value, key);
        };
    }""")
    screen.go_to(600)
    expect(page.locator("#unkept")).to_contain_text("storage is full")
    file = screen.download("#unkept button")
    assert evolarium.load(file, plugin=site.lagoon).digest() == lagoon(site, 7, 600).digest()
    other = tabs()
    assert other.saved(run, site.lagoon).digest() == lagoon(site, 7, 200).digest()

    screen.get("makeRoom(), 0")
    expect(page.locator("#unkept")).to_have_count(0)
    crash(screen)
    other.until(f"await send('visit', {{ run: '{run}' }}) && state.status.tick === 600")


def test_damaged_files_and_hostile_addresses_lose_nothing_and_run_nothing(tabs, site, tmp_path):
    screen = tabs()
    page, run = screen.page, new_run(screen, "lagoon", 8)
    screen.go_to(200)
    screen.go_to(400)
    before, whole = screen.run_ids(), screen.fetch(f"api/runs/{run}/file")
    for name, contents, cause in (
        ("cut.evo", whole[:-100], "cut.evo is damaged"),
        ("<img src=x>.evo", b"import js; js.close()", "<img src=x>.evo is damaged, or is not"),
    ):
        page.set_input_files("#run-file", {"name": name, "mimeType": "text/plain", "buffer": contents})
        expect(page.locator("#notices")).to_contain_text(cause)
    screen.get("send('open', { world: 'nope', start: 'anew' })")
    expect(page.locator("#notices")).to_contain_text("This page does not have that world")
    for address, cause in (("../lib", "There is no run"), (f"{run}&beside=<img src=y>", "<img src=y>")):
        page.evaluate("(address) => (location.hash = address)", f"#run={address}")
        expect(page.locator("#notices")).to_contain_text(cause)
    assert screen.run_ids() == before and not page.locator("#notices img").count()

    key = f"['{run}', 'checkpoints/400.evo']"
    page.evaluate(WITH_FILES, f"files.put({{ version: 'x', modified: 0, data: new Uint8Array(9) }}, {key})")
    page.evaluate(WITH_FILES, f"files.put('rubbish', ['{run}', 'latest.json'])")
    crash(screen)
    screen = tabs(f"#run={run}")
    expect(screen.page.locator("#notices")).to_contain_text("400.evo")
    screen.until("state.status?.tick === 400")
    assert screen.saved(plugin=site.lagoon).digest() == lagoon(site, 8, 400).digest()


def test_a_published_run_opens_first_and_a_store_of_version_1_opens_whole(tabs):
    screen = tabs("")
    page = screen.page
    on_show(screen, given := "strangeworld-4")
    assert screen.get("[state.labels[0].name, state.status.tick]") == ["Our run", 150]
    assert page.title().endswith(TITLE) and page.text_content("#home h1") == TITLE
    screen.go_to(260)
    assert screen.saved().digest() == given_run().step(110).digest() and page.is_hidden("#other-history")

    stored = json.loads(gzip.decompress(STORE_1.read_bytes()))
    code = "folders.put('stamp', 'strangeworld-9');"
    for path, text in stored["files"].items():
        data = f"new Uint8Array({list(base64.b64decode(text))})"
        code += (
            f"files.put({{ version: '{path}', modified: 0, data: {data} }}, ['strangeworld-9', '{path}']);"
        )
    page.evaluate(WITH_FILES, code)
    screen.reload()
    on_show(screen, given)
    assert screen.get("state.status.tick") == 260 and sorted(screen.run_ids()) == [given, "strangeworld-9"]
    old = screen.saved("strangeworld-9")
    assert old.digest() == stored["digest"] and old.stats()["tick"][0].as_py() == 0
    assert old.pedigree().start_tick == 0 and [event.kind for event in old.events] == ["change"]


@pytest.mark.published_only
def test_a_world_that_goes_otherwise_in_a_page_says_so(watch, tmp_path):
    (tmp_path / "other.py").write_text(POND.read_text() + ROUNDS_OTHERWISE)
    _, screen = watch("other.py")
    expect(screen.page.locator("#other-history")).to_contain_text("but not the same history")
    assert screen.flaws() == []


@pytest.mark.published_only
def test_a_kernel_that_gets_unforeseen_types_does_not_stop_the_run_and_the_page_says_so(watch, tmp_path):
    (tmp_path / "late.py").write_text(Path(latecomer.__file__).read_text())
    _, screen = watch("late.py")
    expect(screen.page.locator("#other-history")).to_have_count(0)
    screen.go_to(latecomer.LATE + 100)
    expect(screen.page.locator("#other-history")).to_contain_text("count_up, so it runs that code as plain")
    assert screen.flaws() == []


def test_an_old_browser_gets_a_plain_message(browser, site):
    with browser.new_context() as context:
        context.add_init_script("delete window.WebAssembly")
        page = context.new_page()
        page.goto(site.url)
        expect(page.locator("#loading-words")).to_contain_text("This browser is too old")
