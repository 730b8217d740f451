"""A class as the first format stored it opens whole, and goes on.

In it, Ada and Zoë have finished experiment 1. Experiment 2 starts from the teacher's run:
Ada is half way, and Zoë has dropped food.
"""

import json
import shutil
from pathlib import Path

from support.classroom import assigned, classroom

import evolarium
from evolarium.runs.events import Reseed

FIXTURE = Path(__file__).parents[1] / "fixtures/class-1"
ADAS_COOKIE = ("evolarium-pupil-f23d11c6", "QHnS3KMcrZlPnAS2uwTU0JMU23FHzbPT")


def test_pupils_runs_and_experiments_are_all_there_and_go_on(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "evolarium-classroom")
    with classroom(tmp_path) as lesson:
        board = lesson.board()
        assert (lesson.code, board["experiments"], board["current"]) == ("CD84Z5", [1, 2], 2)
        assert [pupil["nickname"] for pupil in board["pupils"]] == ["Ada", "Zoë"]
        rows = lesson.teacher.rows("api/experiments/1/results.csv")
        assert [(row["pupil"], row["treatment"], row["tetra"]) for row in rows] == [
            ("Ada", "Clumps", "81"),
            ("Zoë", "Scattered", "81"),
        ]
        ada, zoe = lesson.visitor(), lesson.come_back("Zoë")
        ada.http.cookies.set(*ADAS_COOKIE)
        for pupil in (ada, zoe):
            assert sorted(run["id"] for run in pupil.get("api/runs")["runs"]) == ["fishtank-1", "fishtank-9"]
        with ada.client("?run=fishtank-9") as first, zoe.client() as second:
            first.until(lambda: first.status.get("tick") == 60)
            assert assigned(second, 2)["interventions"] == ["Dropped food at tick 40"]
            zoe.post("api/task")
            for client in (first, second):
                client.do("skip", ticks=100)
                assigned(client, 2, "done")
                assert [notice["text"] for notice in client.topics["notices"] if notice["is_error"]] == []
        assert lesson.results(done=2)["comparison"]["comparisons"][0]["pairs"] == 1
        digest = lesson.teacher.rows("api/experiments/2/results.csv")[0]["digest"]
        lesson.teacher.post("api/experiments/1/reopen")
        assert lesson.results(done=2)["comparison"]["comparisons"][0]["by_seed"] == [
            {"seed": 1, "a": 81, "b": 81}
        ]
        gathered = lesson.gather("fishtank", with_tests=False)
        assert [row["failure"] for row in gathered["rows"]] == [None] * 5
        assert lesson.server.stop() == 130 and "Traceback" not in lesson.server.said()
    direct = evolarium.make("fishtank", seed=9, params={"scale": 0.2}).step(40)
    direct.intervene(Reseed(seed=5))
    assert digest == direct.step(40).digest()
    assert json.loads((folder / "experiments/2/experiment.json").read_text())["version"] == 2

    with classroom(tmp_path) as tomorrow:
        assert tomorrow.teacher.get("api/gathered")["table"] == gathered
