"""What the teacher does to a class in mid-lesson, against a real classroom with plain clients."""

import pytest
from support.classroom import assigned, classroom
from support.processes import POND, wait_for
from websockets.exceptions import ConnectionClosed

import evolarium
from evolarium.classroom.privacy import without_commands

TREATMENTS = [{"name": "Usual"}, {"name": "Lean", "changes": {"food": 2.5}}]
DESIGN = {"world": "pond", "length": 100, "treatments": TREATMENTS, "measure": "swimmer"}
HELD = "Time stands still"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("control"), "--plugin", POND) as running:
        yield running
        assert running.server.stop() == 130 and "Traceback" not in running.server.said()


@pytest.fixture
def lesson(running):
    """With nobody in it, and no experiment under way."""
    yield running
    board = running.board()
    if board["current"]:
        running.teacher.post(f"api/experiments/{board['current']}/end")
    running.teacher.post("api/class", is_held=False, is_open=True)
    for pupil in board["pupils"]:
        running.teacher.http.delete(f"api/pupils/{pupil['number']}").raise_for_status()


def begin(lesson, **changes):
    lesson.teacher.post("api/experiments", **DESIGN | changes)
    return lesson.board()["current"]


def finish(client, number):
    client.do("skip", ticks=10**12)
    return assigned(client, number, "done")


def tile(lesson, nickname):
    return next(pupil for pupil in lesson.board()["pupils"] if pupil["nickname"] == nickname)


def test_a_place_is_handed_back_with_its_runs_and_only_by_the_teacher(lesson):
    old = lesson.join("Ada")
    lesson.teacher.post("api/class", is_open=False)
    with old.client() as client:
        client.do("open", world="pond", start="anew", seed=3, paused=True)
        ada, other, third = (lesson.ask_back(nickname) for nickname in ("ada", "Ada", "Ada"))
        numbers = [one.request["number"] for one in (ada, other, third)]
        assert [one["number"] for one in lesson.board()["returning"]] == numbers
        assert lesson.look_in(ada) == 202 and ada.http.get("api/runs").status_code == 403
        assert lesson.apply(lesson.visitor(), "Ada", "000000", is_returning=True).status_code == 403

        lesson.teacher.post("api/class/returning", numbers=numbers[2:], is_granted=False)
        assert lesson.look_in(third) == 410 and client.do("step") is None
        lesson.teacher.post("api/class/returning", numbers=numbers[:1], is_granted=True)
        assert [lesson.look_in(one) for one in (other, ada, ada)] == [410, 200, 410]
        with pytest.raises(ConnectionClosed):
            client.until(lambda: False)
    assert [run["id"] for run in ada.get("api/runs")["runs"]] == ["pond-3"]
    assert [one.http.get("api/runs").status_code for one in (old, other, third)] == [403] * 3
    assert (len(lesson.board()["pupils"]), lesson.board()["returning"]) == (1, [])


def test_the_test_waits_for_an_absent_pupil_whose_deal_can_go_to_another(lesson):
    number, ada, bo = begin(lesson), lesson.join("Ada"), lesson.join("Bo")
    with ada.client() as away:
        assert assigned(away, number)["treatment"] == "Usual"
        path = f"api/pupils/{tile(lesson, 'Ada')['number']}/assignment"
        assert "is here" in lesson.teacher.http.delete(path).text
    with bo.client() as here:
        assert finish_assigned(here, number) == ("Lean", 1)
        for wanted in (("Usual", 2), ("Lean", 2)):
            bo.post("api/task")
            assert finish_assigned(here, number) == wanted
        waiting = lesson.results(done=3)
        (so_far,) = waiting["comparison"]["comparisons"]
        assert (waiting["awaited"], so_far["pairs"]) == (1, 1)
        assert not {"verdict", "p", "interval", "sentence"} & so_far.keys()

        wait_for(lambda: not tile(lesson, "Ada")["is_here"])
        lesson.teacher.http.delete(path).raise_for_status()
        bo.post("api/task")
        assert finish_assigned(here, number) == ("Usual", 1)  # The strip names the one last dealt.
    (tested,) = lesson.results(done=4)["comparison"]["comparisons"]
    assert (tested["pairs"], tested["verdict"]) == (2, "not shown")
    assert len(ada.get("api/runs")["runs"]) == 1

    # A measure that is picked with the results in view is one of several tries.
    tried = ["swimmer", "swimmer_rescues"]
    lesson.teacher.post(f"api/experiments/{number}/measure", measure=tried[1])
    sweep = lesson.server.folder / f"evolarium-classroom/experiments/{number}/sweep"
    (picked,) = lesson.results(done=4)["comparison"]["comparisons"]
    evolarium.make(POND)
    assert picked == evolarium.compare(sweep, "case", measures=tried, workers=1)["comparisons"][1]
    assert "corrected for 2 comparisons" in picked["sentence"]
    lesson.teacher.post(f"api/experiments/{number}/measure", measure=tried[0])
    assert lesson.results(done=4)["comparison"]["comparisons"] == [tested]


def finish_assigned(client, number):
    assigned(client, number)
    task = finish(client, number)
    return task["treatment"], task["seed"]


def test_a_removed_pupils_run_is_named_truly_once_another_has_finished_it(lesson):
    number, ada, bo = begin(lesson), lesson.join("Ada"), lesson.join("Bo")
    with ada.client() as first:
        assigned(first, number)
    with bo.client() as second:
        assert finish_assigned(second, number) == ("Lean", 1)
        lesson.teacher.http.delete(f"api/pupils/{tile(lesson, 'Ada')['number']}").raise_for_status()
        bo.post("api/task")
        assert finish_assigned(second, number) == ("Usual", 1)


GRAVITOIDS = {
    "world": "gravitoids",
    "treatments": [{"name": "A", "changes": {"scale": 0.1}}, {"name": "B", "changes": {"scale": 0.2}}],
    "measure": "ship",
}


@pytest.mark.parametrize("is_tab_open", [True, False])
def test_a_skip_to_the_last_generation_stops_when_the_experiment_ends(lesson, is_tab_open):
    number, ada = begin(lesson, **GRAVITOIDS, length="100,000"), lesson.join("Ada")
    with ada.client() as client:
        assert assigned(client, number)["end"] == 100_000
        client.do("skip", ticks=10**12)
        if is_tab_open:
            lesson.teacher.post(f"api/experiments/{number}/end")
            client.until(lambda: client.status["skipping_to"] is None and client.status["paused"])
            return
    lesson.teacher.post(f"api/experiments/{number}/end")
    wait_for(lambda: tile(lesson, "Ada")["run"] is None)
    with ada.client() as client:
        client.until(lambda: client.status)
        assert (client.status["skipping_to"], client.status["paused"]) == (None, True)


def test_an_earlier_experiment_stays_and_can_be_opened_again(lesson):
    first, ada = begin(lesson, length="1,000"), lesson.join("Ada")
    with ada.client() as client:
        run = assigned(client, first)["run"]
        second = begin(lesson)
        assigned(client, second)
        earlier = lesson.teacher.get(f"api/class?experiment={first}")["experiment"]
        assert (earlier["end"], [assignment["status"] for assignment in earlier["assignments"]]) == (
            1000,
            ["unfinished"],
        )
        assert lesson.teacher.rows(f"api/experiments/{first}/results.csv")[0]["status"] == "unfinished"
        client.do("visit", run=run)
        client.go_to(1050)
        client.do("change", key="food", value=9)  # After the length, so it has no bearing.
        lesson.teacher.post(f"api/experiments/{first}/reopen")
        assert assigned(client, first, "done")["interventions"] == []
    board = lesson.board()
    (assignment,) = board["experiment"]["assignments"]
    assert (board["current"], assignment["value"]) == (
        first,
        len(evolarium.make(POND, seed=1).step(1000).world.swimmers),
    )


def test_while_all_are_paused_time_stops_and_looking_works(lesson):
    ada = lesson.join("Ada")
    with ada.client() as client:
        client.do("open", world="pond", start="anew", seed=4, paused=True)
        client.go_to(60)
        genes = ada.http.get("api/genes/3").content
        lesson.teacher.post("api/class", is_held=True)
        for kind, fields in (
            ("step", {}),
            ("drop_food", {"x": 1, "y": 1}),
            ("kill", {"id": 3}),
            ("act", {"key": "k"}),
            ("change", {"key": "food", "value": 4}),
        ):
            assert HELD in client.do(kind, **fields), kind
        assert HELD in ada.http.post("api/release", content=genes).text
        client.go_to(25)
        client.do("skip", ticks=500)
        client.do("present")
        client.do("pause")
        assert client.do("then_and_now", species="swimmer") is None
        client.frames.clear()
        for number in range(1, 6):
            client.send("ready", frame=2**40)
            client.send("look", number=number)
            client.until(lambda: client.frames and client.frames[-1]["look"] == number)  # noqa: B023
        arenas = [frame["tick"] for frame in client.frames if len(frame["scenes"]) == 2]
        assert len(arenas) >= 5 and len(set(arenas)) == 1
        assert (client.status["tick"], client.status["present"]) == (60, 60)
        lesson.teacher.post("api/class", is_held=False)
        client.sees_time_pass()


def test_a_run_dealt_from_the_teachers_opens_again_quietly(lesson):
    with lesson.teacher.client() as teacher:
        teacher.do("open", world="pond", start="anew", seed=9, paused=True)
        teacher.go_to(150)
    number, ada = begin(lesson, run="pond-9"), lesson.join("Ada")
    with ada.client() as client:
        run = assigned(client, number)["run"]
        client.go_to(200)
        client.do("open", world="pond", start="anew", paused=True)
        assert client.do("visit", run=run) is None
        client.go_to(170)
        assert [notice["text"] for notice in client.topics["notices"] if notice["is_error"]] == []


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("a.toml is missing. `evolarium resume` writes it again from the checkpoint.", "a.toml is missing."),
        ("Unknown world 'x'. For a world of your own, add --plugin FILE.py.", "Unknown world 'x'."),
        ("Name one with --assay: a, b.", "Please ask your teacher."),
        (
            "Better by 1.5. It is Evolarium's best -- so far.",
            "Better by 1.5. It is Evolarium's best -- so far.",
        ),
    ],
)
def test_advice_for_a_terminal_is_left_out(said, shown):
    assert without_commands(said) == shown


def test_a_pupil_is_shown_no_command(lesson):
    ada = lesson.join("x --ab")
    with ada.client() as client:
        assert "--plugin" not in client.do("open", world="nowhere", start="anew")
        for seed in (1, 2):
            client.do("open", world="pond", start="anew", seed=seed, paused=True)
        pupil = lesson.server.folder / f"evolarium-classroom/pupils/{tile(lesson, 'x --ab')['number']}"
        (pupil / "pond-1/events.jsonl").unlink()
        client.do("visit", run="pond-1")
        client.until(lambda: any("is missing" in notice["text"] for notice in client.topics["notices"]))
        assert "evolarium " not in "".join(client.texts) and client.topics["lesson"]["nickname"] == "x --ab"
