"""Dealing, marking and pooling, against a real classroom with plain clients."""

import contextlib

import pytest
from support.classroom import assigned, classroom
from support.processes import POND

import evolarium

TREATMENTS = [{"name": "Usual"}, {"name": "Lean", "changes": {"food": "2,5"}}]
DESIGN = {"world": "pond", "length": 200, "treatments": TREATMENTS, "measure": "swimmer"}


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("experiments"), "--plugin", POND) as running:
        yield running
        assert running.server.stop() == 130 and "Traceback" not in running.server.said()


@pytest.fixture(scope="module")
def pupils(lesson):
    with contextlib.ExitStack() as tabs:
        visitors = [lesson.join(nickname) for nickname in ("Ada", "Bo")]
        yield [(visitor, tabs.enter_context(visitor.client())) for visitor in visitors]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"treatments": TREATMENTS[:1]}, "two or more"),
        ({"treatments": [TREATMENTS[1], {"name": "lean"}]}, "Two treatments are named"),
        ({"treatments": [TREATMENTS[0], {"name": "B", "changes": {"fod": 1}}]}, "food"),
        ({"treatments": [TREATMENTS[0], {"name": "B", "changes": {"scale": 50}}]}, "scale can be 10 at most"),
        ({"length": "0"}, "The length must be"),
        ({"measure": "swimer"}, "swimmer"),
        ({"world": "pond.py"}, "Unknown world"),
        ({"run": "../nowhere"}, "There is no run"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_its_cause(lesson, changes, cause):
    before = lesson.board()["experiments"]
    answer = lesson.teacher.http.post("api/experiments", json=DESIGN | changes)
    assert answer.status_code == 400 and cause in answer.text and lesson.board()["experiments"] == before


def test_a_run_that_was_interfered_with_is_marked_and_left_out_until_it_is_made_again(lesson, pupils):
    lesson.teacher.post("api/experiments", **DESIGN)
    number = lesson.board()["experiment"]["number"]
    (_, ada), (bos_browser, bo) = pupils
    assert {assigned(client, number)["treatment"] for client in (ada, bo)} == {"Usual", "Lean"}
    bo.do("kill", id=4)
    for client in (ada, bo):
        client.do("skip", ticks=5000)
        assigned(client, number, "done")
        assert (client.status["tick"], client.status["paused"]) == (200, True)
    assert ada.do("change", key="food", value=9) is None  # After the end, nothing counts any more.
    experiment = lesson.results(done=2)
    assert sorted(assignment["interventions"] for assignment in experiment["assignments"]) == [
        [],
        ["Killed 4 at tick 0"],
    ]
    assert experiment["comparison"]["comparisons"] == []
    rows = lesson.teacher.rows(f"api/experiments/{number}/results.csv")
    assert {row["pupil"]: row["interfered"] for row in rows} == {"Ada": "no", "Bo": "yes"}

    bos_browser.post("api/task")
    bos_browser.http.delete(f"api/runs/{assigned(bo, number)['run']}").raise_for_status()
    assigned(bo, number, "waiting")
    bos_browser.post("api/task")
    bo.do("skip", ticks=5000)
    (comparison,) = lesson.results(done=2)["comparison"]["comparisons"]
    usual, lean = (
        len(evolarium.make(POND, seed=1, params={"food": food}).step(200).world.swimmers) for food in (5, 2.5)
    )
    assert comparison["by_seed"] == [{"seed": 1, "a": usual, "b": lean}]
    rows = lesson.teacher.rows(f"api/experiments/{number}/results.csv")
    assert [(row["interfered"], row["status"]) for row in rows if row["pupil"] == "Bo"] == [
        ("no", "done"),
        ("yes", "done"),
    ]
    bos_browser.post("api/task")
    bo.until(lambda: bo.topics["lesson"]["task"]["seed"] == 2)
    assert assigned(bo, number)["treatment"] == "Usual"


def test_an_experiment_goes_on_from_a_saved_run_with_each_pupils_seed(lesson, pupils):
    with lesson.teacher.client() as teacher:
        teacher.do("open", world="pond", start="anew", seed=9, paused=True)
        teacher.go_to(150)
        teacher.do("change", key="sight", value=30)
        fixed = [TREATMENTS[0], {"name": "Few", "changes": {"founders": 3}}]
        answer = lesson.teacher.http.post(
            "api/experiments", json=DESIGN | {"run": "pond-9", "treatments": fixed}
        )
        assert "mid-run" in answer.text
        lesson.teacher.post("api/experiments", **DESIGN, run="pond-9", first_seed=20)
    number = lesson.board()["experiment"]["number"]
    for _, client in pupils:
        assert assigned(client, number)["end"] == 350
        client.do("skip", ticks=5000)
    experiment = lesson.results(done=2)
    for assignment, food in zip(experiment["assignments"], (5, 2.5), strict=True):
        direct = evolarium.make(POND, seed=9).step(150)
        direct.change({"sight": 30, "food": food})
        direct = direct.fork(seed=20)
        assert (assignment["interventions"], assignment["value"]) == (
            [],
            len(direct.step(200).world.swimmers),
        )
    assert experiment["comparison"]["comparisons"][0]["pairs"] == 1
    pupils[0][1].go_to(100)  # The teacher's part of it can be looked back on.
