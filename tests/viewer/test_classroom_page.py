"""A whole lesson in Chromium: a teacher and four pupils, with the server killed half way."""

import contextlib
import csv
import signal
import socket
import socketserver
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.classroom import assigned, classroom
from support.processes import POND, wait_for
from support.viewer import SIZES
from support.walk import type_in

import evolarium

pytestmark = [pytest.mark.browser, pytest.mark.installed_only]

NICKNAMES = ("Ada", "<b>Zoë</b>", "=1+1", "../Bo")
SWEEP = {
    "world": "pond",
    "ticks": 600,
    "seeds": [7, 8],
    "case": [{"name": "Control"}, {"name": "Lean", "set": {"food": 2.5}}],
}


def join(visit, lesson, nickname, size):
    pupil = visit(SimpleNamespace(url=lesson.address), **SIZES[size])
    assert pupil.flaws() == []
    pupil.page.fill("#nickname", nickname)
    pupil.press("#enter")
    expect(pupil.page.locator("#motto b")).to_have_text(nickname)
    pupil.expose()
    return pupil


def set_experiment(teacher):
    page = teacher.page
    page.click("#design")
    page.select_option("#source", label="pond")
    page.select_option("#design-measure", "swimmer_foraging_score")
    page.fill("#length", "600")
    page.fill("#first-seed", "7")
    page.get_by_label("Name of treatment 2").fill("Lean")
    page.click("#deal")
    expect(page.locator("#design-refusal")).to_contain_text("Control and Lean have the same settings")
    teacher.problems[:] = [problem for problem in teacher.problems if "status of 400" not in problem]
    page.get_by_label("Change a setting in treatment 2").select_option("food")
    type_in(teacher, ".change input", "2,5")
    assert teacher.flaws() == []
    page.click("#deal")


def test_a_lesson_gives_the_figures_of_a_sweep_though_the_server_is_killed(visit, tmp_path):
    with classroom(tmp_path, "--plugin", POND) as lesson:
        teacher = visit(lesson.server)
        board = teacher.page
        expect(board.locator("#invitation .address")).to_have_text(lesson.address.removeprefix("http://"))
        teacher.until("document.querySelector('.qr').naturalWidth")
        assert "token" not in board.url
        pupils = [join(visit, lesson, *pair) for pair in zip(NICKNAMES[:3], SIZES, strict=True)]
        set_experiment(teacher)
        for pupil in pupils:
            pupil.until("state.screen === 'run' && state.lesson.task?.run === state.run.id && state.frame")
        pupils.append(join(visit, lesson, NICKNAMES[3], "laptop"))  # Late, and dealt in all the same.
        expect(board.locator(".tile h3")).to_have_text(NICKNAMES)
        expect(pupils[3].page.locator("#lesson b")).to_have_text("Lean, seed 8")
        pupils[3].until("state.screen === 'run' && state.frame")
        assert len({pupil.page.inner_text("#lesson b") for pupil in pupils}) == 4
        assert [pupil.flaws() for pupil in pupils] == [[]] * 4
        ada, zoe, sum_, bo = pupils

        # A tap only looks. Feeding or changing is marked, and the run can be made again.
        animal = ada.loner()
        ada.page.touchscreen.tap(animal["x"], animal["y"])
        expect(ada.page.locator("#individual-state")).to_have_text("You are only looking.")
        zoe.open("hands")
        type_in(zoe, "#parameter-sight", "50")
        expect(board.locator(".tile").nth(1)).to_contain_text("Interfered")
        zoe.press("#lesson :text('Start it again')")
        expect(zoe.page.locator("#lesson")).to_contain_text("change nothing")

        # The board is live, projects, and pauses everyone.
        sum_.go_to(200)
        expect(board.locator(".tile canvas").nth(2)).to_have_attribute("data-tick", "200")
        board.locator(".tile .world").nth(2).click()
        expect(board.locator("#projector canvas")).to_have_attribute("data-tick", "200")
        board.keyboard.press("Escape")
        board.click("#hold")
        expect(bo.page.locator("#lesson")).to_contain_text("paused the class")
        bo.get("send('seek', { tick: 300 })")
        ada.page.wait_for_timeout(300)
        assert bo.get("state.status.tick") == 0
        board.click("#hold")
        bo.until("state.status.tick === 300 && state.status.skipping_to === null")
        ada.press("#lesson .primary")
        expect(ada.page.locator("#lesson")).to_contain_text("Its result is on the board")
        bookmark = next(tmp_path.glob("evolarium-classroom/pupils/4/pond-*/.viewer/bookmark.json"))
        wait_for(lambda: bookmark.exists() and '"tick":300' in bookmark.read_text())
        for screen in (teacher, *pupils):
            screen.expect_no_server()
        runs = [pupil.get("state.run.id") for pupil in pupils]
        lesson.server.stop(signal.SIGKILL)
        expect(bo.page.locator("#lesson")).to_contain_text("If the board shows a new address")

    with classroom(tmp_path, "--plugin", POND, port=lesson.server.port) as again:
        assert (again.address, again.server.url) == (lesson.address, lesson.server.url)
        sum_.load(again.address)
        for pupil, run, tick in zip(pupils, runs, (600, 0, 200, 300), strict=True):
            pupil.until(f"state.connected && state.run?.id === '{run}' && state.status.tick === {tick}")
        for pupil in pupils[1:]:
            pupil.press("#lesson .primary")
        (comparison,) = again.results(done=4)["comparison"]["comparisons"]
        expect(board.locator(".finding .answer")).to_have_text(comparison["sentence"])
        expect(board.locator("#pairs .point")).to_have_count(4)
        board.click("#deals summary")
        for size in SIZES.values():
            board.set_viewport_size({"width": size["width"], "height": size["height"]})
            expect(board.locator("#pairs .main-svg").first).to_have_attribute(
                "width", str(teacher.get("pairs.clientWidth"))
            )
            assert teacher.flaws() == []
        rows = list(csv.DictReader(teacher.download("#download").read_text("utf-8-sig").splitlines()))

        board.on("dialog", lambda dialog: dialog.accept())
        board.get_by_label("Remove ../Bo").click()
        expect(bo.page.locator("#welcome")).to_contain_text("taken you out of the class")
        assert not bookmark.parents[2].exists() and board.locator("#board b:text('Zoë')").count() == 0

    swept = evolarium.sweep(SWEEP | {"world": POND}, out=tmp_path / "sweep", workers=1).to_pylist()
    direct = evolarium.compare(tmp_path / "sweep", "case", measures="swimmer_foraging_score", workers=1)
    assert [comparison] == direct["comparisons"] and comparison["pairs"] == 2
    spoilt = rows.pop()
    assert (spoilt["pupil"], spoilt["interfered"], spoilt["status"]) == (NICKNAMES[1], "yes", "unfinished")
    assert sorted(row["pupil"] for row in rows) == sorted(["Ada", "<b>Zoë</b>", "'=1+1", "../Bo"])
    for row in rows:
        (same,) = (run for run in swept if (run["case"], run["seed"]) == (row["treatment"], int(row["seed"])))
        assert (row["digest"], int(row["swimmer"]), row["interfered"]) == (
            same["digest"],
            same["swimmer"],
            "no",
        )


def assert_no_flaws_at_any_size(screen):
    for size in SIZES.values():
        screen.page.set_viewport_size({"width": size["width"], "height": size["height"]})
        screen.until(
            "[...document.querySelectorAll('.main-svg')].every((one) => one.clientWidth < innerWidth)"
        )
        assert screen.flaws() == []


def test_the_board_gathers_the_class_and_projects_its_trees(visit, tmp_path):
    with classroom(tmp_path) as lesson:
        for seed, nickname in enumerate(NICKNAMES[1:3], 1):
            with lesson.join(nickname).client() as pupil:
                for params in ({}, {"bite.chance": 0}):
                    pupil.do("open", world="origins", start="anew", seed=seed, params=params, paused=True)
                    pupil.go_to(1000 if seed == 1 or not params else 10)
        teacher = visit(lesson.server)
        board = teacher.page
        board.get_by_role("link", name="Results").click()
        board.select_option("#gather-world", "origins")
        board.fill("#gather-at", "1,000")
        board.get_by_role("button", name="Gather").click()
        expect(board.locator("#gathered-runs .badge")).to_have_count(3)
        board.select_option("#gathered-measure", "animal")
        expect(board.locator("#gathered-runs thead")).to_contain_text("Population: animals")

        counts = [
            len(evolarium.make("origins", seed=seed).step(1000).world.members("animal")) for seed in (1, 2)
        ]
        runs = board.locator("#gathered-runs tbody")
        expect(runs.locator("th")).to_have_text([NICKNAMES[1]] * 2 + [NICKNAMES[2]] * 2)
        expect(runs.nth(2).locator(".value")).to_have_text(f"{counts[1]:,}")
        expect(runs.nth(3)).to_contain_text("Only at tick 10")
        expect(board.locator("#groups h3")).to_have_text(["Default", "Bite chance: 0"])
        expect(board.locator("#groups li").first).to_contain_text(
            f"Mean {int(sum(counts) / 2 + 0.5):,} over 2 runs"
        )
        expect(board.locator("#gathered-plot .point")).to_have_count(3)
        runs.first.locator(".verdict button").click()
        (test,) = lesson.teacher.get("api/gathered")["table"]["rows"][0]["summary"]["verdict"]["tests"]
        expect(runs.first.get_by_text(test["sentence"])).to_be_visible()
        assert_no_flaws_at_any_size(teacher)
        rows = csv.DictReader(teacher.download("#download-gathered").read_text("utf-8-sig").splitlines())
        assert [row["animal"] for row in rows][::2] == [str(count) for count in counts]

        for place in (0, 2):
            runs.nth(place).locator("input").check()
        board.get_by_role("button", name="Project 2 trees").click()
        expect(board.locator("#trees h3")).to_contain_text(list(NICKNAMES[1:3]))
        teacher.until("[...document.querySelectorAll('#trees img')].every((tree) => tree.naturalWidth)")
        assert_no_flaws_at_any_size(teacher)


def test_the_board_asks_before_it_ends_an_experiment_and_counts_only_what_counts(visit, tmp_path):
    treatments = [{"name": "Usual"}, {"name": "Lean", "changes": {"food": 2.5}}]
    with classroom(tmp_path, "--plugin", POND) as lesson, contextlib.ExitStack() as tabs:
        design = {"world": "pond", "length": 50, "measure": "swimmer_rescues", "treatments": treatments}
        lesson.teacher.post("api/experiments", **design)
        for nickname in ("Ada", "Bo", "Cy"):
            pupil = tabs.enter_context(lesson.join(nickname).client(max_queue=None))
            assigned(pupil, 1)
            if nickname == "Cy":
                pupil.do("kill", id=4)
            pupil.do("skip", ticks=50)
            assigned(pupil, 1, "done")
        with lesson.join("Di").client() as absent:
            assigned(absent, 1)
        board = visit(lesson.server).page
        expect(board.locator("#deals summary")).to_have_text("2 of 4 runs done")
        expect(board.locator("#findings")).to_contain_text("The test waits for 1 run.")
        expect(board.locator("#findings .badge")).to_have_count(0)
        board.get_by_label("Take back the deal of Di").click()
        expect(board.locator("#findings .badge")).to_have_text("Not shown")
        expect(board.locator("#findings")).to_contain_text("Rescues so far: swimmers")
        assert "swimmer_rescues" not in board.inner_text("#experiment")
        board.click("#hold")
        expect(board.locator(".tile .world")).to_have_text(["Class paused"] * 3 + ["Away"])

        board.click("#design")
        board.select_option("#source", label="pond")
        board.get_by_label("Change a setting in treatment 2").select_option("food")
        board.fill(".change input", "1")
        board.fill("#length", "1,000")
        questions = []
        board.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
        board.click("#deal")
        assert "Experiment 1 is still under way" in questions[0] and lesson.board()["current"] == 1
        board.on("dialog", lambda dialog: dialog.accept())
        board.click("#deal")
        expect(board.locator("#about-experiment")).to_contain_text("to tick 1,000")
        board.select_option("#which", "1")
        expect(board.locator("#deals")).to_contain_text("Not finished")
        board.click("#reopen")
        expect(board.locator("#which option")).to_have_text(["Number 1, under way", "Number 2"])


@contextlib.contextmanager
def reverse_proxy():
    """It passes /7b/ on to the port that is then set as its `target`."""

    def pass_on(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(2**16):
                sink.sendall(data.replace(b"GET /7b/", b"GET /").replace(b"POST /7b/", b"POST /"))
            sink.shutdown(socket.SHUT_WR)

    def handle(browser, _, proxy):
        with socket.create_connection(("127.0.0.1", proxy.target)) as server:
            threading.Thread(target=pass_on, args=(browser, server), daemon=True).start()
            pass_on(server, browser)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


def test_a_pupil_gets_their_place_back_through_a_proxy_and_is_told_how_to_keep_a_download(visit, tmp_path):
    with reverse_proxy() as proxy:
        site = f"http://127.0.0.1:{proxy.server_address[1]}/7b/"
        with classroom(tmp_path, "--plugin", POND, "--address", site) as lesson:
            proxy.target, lesson.code = lesson.server.port, lesson.address.removeprefix(site)
            with lesson.join("Ada").client() as before:
                before.do("open", world="pond", start="anew", seed=3, paused=True)
            teacher = visit(SimpleNamespace(url=site + lesson.server.url.split("/", 3)[3]))
            expect(teacher.page.locator("#invitation .address b")).to_have_text(lesson.code)
            ada = visit(SimpleNamespace(url=lesson.address), **SIZES["phone"])
            ada.page.add_init_script("Object.defineProperty(window, 'isSecureContext', { value: false })")
            ada.page.fill("#nickname", "ada")
            ada.press("#enter")
            ada.press("#return")
            number = teacher.page.inner_text("#returning output")
            expect(ada.page.locator("#request-number")).to_have_text(number)
            ada.problems[:] = [problem for problem in ada.problems if "status of 409" not in problem]
            ada.reload()
            expect(ada.page.locator("#request-number")).to_have_text(number)
            assert ada.flaws() == []
            assert_no_flaws_at_any_size(teacher)
            teacher.page.get_by_role("button", name="Let in", exact=True).click()
            ada.page.wait_for_url(f"{site}room/**")
            ada.expose()
            ada.until("state.lesson?.nickname === 'Ada' && state.run?.id === 'pond-3'")
            ada.open("save")
            assert ada.download("#save-run").stat().st_size
            expect(ada.page.locator("#notices")).to_contain_text("press Keep")
            for screen in (teacher, ada):
                screen.page.goto("about:blank")


def test_a_link_leads_through_the_lobby_to_its_run(visit, tmp_path):
    direct = evolarium.make(POND, seed=4).step(30).digest()
    with classroom(tmp_path, "--plugin", POND) as lesson:
        ada = visit(SimpleNamespace(url=lesson.address), "#start=pond&seed=4&tick=30&drawer=save")
        ada.page.fill("#nickname", "Ada")
        ada.press("#enter")
        expect(ada.page.locator("#digest")).to_have_text(direct)
        ada.press("#copy-link")
        expect(ada.page.locator("#link-note")).to_contain_text("It leads to tick 30.")

        bo = visit(SimpleNamespace(url=ada.page.input_value("#link-text")), "&drawer=save")
        bo.page.fill("#code", lesson.code)
        bo.page.fill("#nickname", "Bo")
        bo.press("#enter")
        expect(bo.page.locator("#digest")).to_have_text(direct)

        bo.page.goto(f"{lesson.address}#start=pond&name=Next")  # Now the lobby lets him straight through.
        expect(bo.page.locator("#run-label b")).to_have_text("Next")
        for screen in (ada, bo):
            screen.page.goto("about:blank")
