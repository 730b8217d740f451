"""A whole lesson in Chromium: a teacher and four pupils, with the server killed half way."""

import csv
import signal
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from support.classroom import classroom
from support.processes import POND, wait_for
from support.viewer import PATIENCE, SIZES
from support.walk import type_in

import evolarium

pytestmark = pytest.mark.browser
expect.set_options(timeout=1000 * PATIENCE)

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
        bo.until("!state.connected")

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
    assert sorted(row["pupil"] for row in rows) == sorted(["Ada", "<b>Zoë</b>", "'=1+1", "../Bo"])
    for row in rows:
        (same,) = (run for run in swept if (run["case"], run["seed"]) == (row["treatment"], int(row["seed"])))
        assert (row["digest"], int(row["swimmer"]), row["interfered"]) == (
            same["digest"],
            same["swimmer"],
            "no",
        )
