"""Every route and message of a classroom, as a stranger, as a pupil and as another pupil."""

import contextlib
import re
import sys
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from starlette.routing import Route
from support.classroom import classroom
from support.processes import POND, wait_for
from websockets.exceptions import ConnectionClosed, InvalidStatus

from evolarium.classroom import board_routes
from evolarium.classroom.gateway import WRONG_CODES_A_MINUTE
from evolarium.viewer.http.app import make_app
from evolarium.viewer.protocol import messages

VIEWER_ROUTES = [route for route in make_app(None).routes if isinstance(route, Route)]
PRIVATE_NAME = "Ada's secret"
BROKEN = """
import time

class Broken(Pond):
    name = "broken"

    def step(self):
        super().step()
        began = time.thread_time()
        while self.params.sight > 90 and time.thread_time() - began < 0.11:
            pass
        if self.tick == 8:
            open(__file__ + ".missing")
"""


def requests_to(routes, run="pond-41", key="1"):
    """Each method of each route, with another's run wherever one can be named."""
    for route in routes:
        values = {"id": quote(run, safe=""), "key": key, "world": "pond", "number": "1"}
        path = re.sub(r"\{(\w+)[^}]*\}", lambda match: values[match[1]], route.path)  # noqa: B023
        for method in sorted(route.methods - {"HEAD"}):
            yield method, f"{path[1:]}?run={quote(run, safe='')}&name=taken&pupil=1"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """Ada has a paused run and a deleted one, and the teacher a run of their own."""
    folder = tmp_path_factory.mktemp("a teacher's folder")
    (folder / "worlds.py").write_text(POND.read_text() + BROKEN)
    with classroom(folder, "--plugin", "worlds.py", "--places", 4) as running:
        running.ada, running.bo = running.join("Ada"), running.join("Bo")
        with running.ada.client() as ada, running.teacher.client() as teacher:
            teacher.do("open", world="pond", start="anew", seed=43, name=PRIVATE_NAME, paused=True)
            for seed in (42, 41):
                ada.do("open", world="pond", start="anew", seed=seed, name=PRIVATE_NAME, paused=True)
            ada.go_to(120)
            running.deleted = running.ada.http.delete("api/runs/pond-42").json()["key"]
            running.adas_folder = folder / "evolarium-classroom/pupils/1"
            running.ada.http.get("api/stats.csv").raise_for_status()  # It is saved, and then lies still.
            bookmark = running.adas_folder / "pond-41/.viewer/bookmark.json"
            wait_for(lambda: bookmark.exists() and '"tick":120' in bookmark.read_text())
            yield running
        assert running.server.stop() == 130 and "Traceback" not in running.server.said()


@contextlib.contextmanager
def nothing_changes(lesson):
    def state():
        board = lesson.board()
        others = files_in(lesson.adas_folder), lesson.teacher.get("api/runs")["runs"][0]["name"]
        return others, board["pupils"][0], board["is_held"], board["is_open"], board["experiment"]

    before = state()
    yield
    assert state() == before


def assert_discreet(lesson, text):
    (token,) = parse_qs(urlsplit(lesson.server.url).query)["token"]
    cookies = [cookie.value for pupil in (lesson.ada, lesson.bo) for cookie in pupil.http.cookies.jar]
    folders = (lesson.server.folder.name, "evolarium-classroom", "pupils/", sys.prefix, str(POND.parents[2]))
    assert [secret for secret in (token, *cookies, *folders, PRIVATE_NAME) if secret in text] == []


def test_a_stranger_gets_the_lobby_and_nothing_else(lesson):
    task = Route("/api/task", print, methods=["POST"])
    with nothing_changes(lesson):
        for path, routes in (
            ("/room/", [task]),
            ("/teacher/", board_routes.ROUTES),
            ("/", board_routes.ROUTES),
        ):
            stranger = lesson.visitor(path)
            for method, target in requests_to([*routes, *VIEWER_ROUTES]):
                answer = stranger.http.request(method, target, follow_redirects=True)
                assert answer.status_code in (403, 404, 405) or "Join the class" in answer.text, (
                    path,
                    target,
                )
                assert_discreet(lesson, answer.text + str(answer.headers))
                assert lesson.code not in answer.text
            with pytest.raises(InvalidStatus), stranger.client():
                pass


def test_a_pupil_has_none_of_the_teachers_controls(lesson):
    sneak = lesson.visitor("/teacher/")
    (cookie,), (teachers,) = lesson.bo.http.cookies.jar, lesson.teacher.http.cookies.jar
    for name in (cookie.name, teachers.name):
        sneak.http.cookies.set(name, cookie.value)
    with nothing_changes(lesson):
        for method, target in requests_to([*board_routes.ROUTES, *VIEWER_ROUTES], "pond-43"):
            assert sneak.http.request(method, f"{target}&token={cookie.value}").status_code == 403
            assert sneak.http.request(method, target).status_code == 403
        for method, target in requests_to(board_routes.ROUTES[1:]):
            assert lesson.bo.http.request(method, target).status_code in (404, 405)
        with pytest.raises(InvalidStatus, match="403"), sneak.client():
            pass


@pytest.mark.parametrize("run", ["pond-41", "pond-43", "../1/pond-41", "..\\1\\pond-41", "{folder}/pond-41"])
def test_another_pupil_can_neither_read_nor_change_a_run_by_any_route(lesson, run):
    run = run.format(folder=lesson.adas_folder)
    open_to_all = ("?", "plotly", "api/gallery", "api/settings", "api/runs?")
    with nothing_changes(lesson):
        for method, target in requests_to(VIEWER_ROUTES, run, lesson.deleted):
            answer = lesson.bo.http.request(method, target)
            is_refused = answer.is_client_error or answer.status_code == 204  # No picture.
            assert is_refused or (method == "GET" and target.startswith(open_to_all)), target
            if not target.startswith("plotly"):
                assert_discreet(lesson, answer.text.replace(run[:30], "") if "/" not in run else "")
        for path in ("static/%2e%2e/routes.py", "static/%2e%2e/%2e%2e/%2e%2e/%2e%2e/pyproject.toml"):
            assert lesson.bo.http.get(path).status_code == 404
        with lesson.bo.client(f"?run={quote(run)}") as bo:
            assert "There is no run" in bo.refusal()
            assert "There is no run" in bo.do("visit", run=run)
            assert "There is no run" in bo.do("visit", run=run, beside=run)


def test_all_that_a_pupil_can_do_stays_in_their_room_and_names_no_folder(lesson):
    steps = [
        ("open", {"world": "pond", "start": "anew", "seed": 5}),
        ("seek", {"tick": 0}),
        ("step", {}),
        ("speed", {"ticks_per_second": 30}),
        ("skip", {"ticks": 0}),
        ("pause_on_extinction", {"on": True}),
        ("pause_when", {"column": "swimmer", "number": 1e6}),
        ("suggest", {"species": "swimmer"}),
        ("select", {"id": 3}),
        ("act", {"key": "k"}),
        ("kill", {"id": 3}),
        ("drop_food", {"x": 1, "y": 1}),
        ("change", {"key": "food", "value": 4}),
        ("then_and_now", {"species": "swimmer"}),
        ("then_and_now", {"species": None}),
        ("branch", {"undoing": True}),
        ("present", {}),
        ("pause", {}),
        ("visit", {"run": "pond-5"}),
        ("verify", {}),
    ]
    known = messages._MESSAGE.json_schema()["discriminator"]["mapping"].keys() - {"look", "ready"}
    steps[-1:-1] = [(kind, {}) for kind in sorted(known - {kind for kind, _ in steps})]
    with nothing_changes(lesson), lesson.bo.client() as bo:
        for kind, fields in steps:
            bo.do(kind, **fields)
        bo.until(lambda: (bo.topics["verdict"] or {}).get("tests"))
        for method, target in requests_to(VIEWER_ROUTES, "pond-5"):
            if method == "GET" and "plotly" not in target:
                answer = lesson.bo.http.get(target)
                assert answer.is_success or not target.startswith(("api/report", "api/stats", "api/runs"))
                assert_discreet(lesson, answer.text)
        (lesson.server.folder / "evolarium-classroom/pupils/2/pond-5-2/checkpoints/99999.evo").write_text(
            "rubbish"
        )
        assert bo.do("visit", run="pond-5-2") is None
        bo.until(lambda: any("99999.evo" in notice["text"] for notice in bo.topics["notices"]))
        bo.do("open", world="broken", start="anew")
        bo.until(lambda: "worlds.py, line" in (bo.status["halted"] or ""))
        assert_discreet(lesson, "".join(bo.texts))


def test_a_foreign_origin_or_host_is_refused_whoever_asks(lesson):
    for visitor in (lesson.teacher, lesson.bo, lesson.visitor("/")):
        for headers in ({"host": "example.test"}, {"origin": "http://example.test"}):
            for method, path in (("GET", ""), ("POST", "join"), ("GET", "api/runs"), ("POST", "api/class")):
                assert visitor.http.request(method, path, headers=headers).status_code == 403
        with pytest.raises(InvalidStatus, match="403"), visitor.client(origin="http://example.test"):
            pass
        linked = {"sec-fetch-site": "cross-site"}
        assert visitor.http.get("", headers=linked).status_code == 200
        assert visitor.http.get("api/runs", headers=linked).status_code == 403


def test_a_pupil_is_held_to_a_share(lesson):
    with lesson.bo.client() as bo:
        assert "scale can be 10 at most" in bo.do("open", world="pond", start="anew", params={"scale": 1000})
        assert "too heavy" in bo.do("open", world="broken", start="anew", params={"sight": 99})
        bo.do("open", world="broken", start="anew", paused=True)
        bo.do("change", key="sight", value=99)
        bo.do("pause")
        bo.until(lambda: "too heavy" in (bo.status["halted"] or ""))
        crowd = {"scale": 9, "founders": 10_000}
        assert "past the limit of 20,000" in bo.do("open", world="pond", start="anew", params=crowd)
        with contextlib.ExitStack() as tabs, pytest.raises(ConnectionClosed, match="3 tabs are open"):
            *_, fourth = (tabs.enter_context(lesson.bo.client()) for _ in range(3))
            fourth.until(lambda: False)
        answer = lesson.bo.http.post("api/runs", content=bytes(21 * 2**20))
        assert answer.status_code == 413 and "at most 20 MB" in answer.text
        with (hoard := lesson.server.folder / "evolarium-classroom/pupils/2/.hoard").open("wb") as file:
            file.truncate(301 * 10**6)
        assert "share of the disk" in bo.do("open", world="pond", start="anew")
        hoard.unlink()
        assert bo.do("open", world="pond", start="anew", paused=True) is None


def test_joining_is_refused_politely_and_guessing_is_limited(lesson):
    def refusal(nickname, code=None):
        answer = lesson.apply(lesson.visitor(), nickname, code)
        assert "set-cookie" not in answer.headers
        return answer.status_code, answer.text

    for lookalike in (" ADA\u202e", "Ada\u3164", "A\u200dda", "Ａｄａ"):
        assert refusal(lookalike) == (409, "Someone here is already called Ada.")
    for unseen in ("\u200b\n", "\u3164", "\u2800\uffa0", "\ufe0f", "\u115f\u1160"):
        assert "1 to 24 characters" in refusal(unseen)[1]
    lesson.teacher.post("api/class", is_open=False)
    assert "not taking anyone new" in refusal("Cy")[1]
    lesson.teacher.post("api/class", is_open=True)
    cy = lesson.visitor()
    assert lesson.apply(cy, "Cy", lesson.code.lower()).is_success
    lesson.join("Di")
    assert refusal("Ed")[1].startswith("Sorry, this class is full.")

    with cy.client() as client:
        client.do("open", world="pond", start="anew")
        lesson.teacher.http.delete("api/pupils/3").raise_for_status()
        with pytest.raises(ConnectionClosed):
            client.until(lambda: False)
    assert cy.http.get("api/runs").status_code == 403 and not (lesson.adas_folder.parent / "3").exists()
    assert '"Cy"' not in (lesson.adas_folder.parents[1] / "class.json").read_text()

    assert {refusal("Ed", "000000")[0] for _ in range(WRONG_CODES_A_MINUTE)} == {403}
    assert refusal("Ed")[0] == 429 and lesson.bo.get("api/runs")
