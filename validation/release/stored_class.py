"""A class's folder. Each version's server is driven by the clients in that version's `tests/support`."""

import contextlib
import csv
from pathlib import Path

from common import Answer, state
from stored_files import copy_of

import evolarium

TREATMENTS = [{"name": "Usual"}, {"name": "Lean", "changes": {"food.rate": 2}}]
DESIGN = {"world": "fishtank", "length": 100, "treatments": TREATMENTS, "measure": "tetra"}


def write_class() -> None:
    """Two pupils finish an experiment."""
    from support.classroom import classroom

    Path("class").mkdir()
    with classroom(Path("class").absolute()) as lesson, contextlib.ExitStack() as tabs:
        clients = [tabs.enter_context(lesson.join(nickname).client()) for nickname in ("Ada", "Zoë")]
        lesson.teacher.post("api/experiments", **DESIGN)
        for client in clients:
            client.until(lambda: client.topics.get("lesson", {}).get("task"))  # noqa: B023
            client.do("skip", ticks=100)
        lesson.results(done=2)
        lesson.server.stop()


def stored_class() -> Answer:
    from support.classroom import classroom

    folder = copy_of("class").absolute()
    with classroom(folder) as lesson:
        answer: Answer = {
            "code": lesson.code,
            "pupils": [one["nickname"] for one in lesson.board()["pupils"]],
        }
        table = lesson.teacher.http.get("api/experiments/1/results.csv").raise_for_status()
        lesson.server.stop()
    rows = csv.DictReader(table.content.decode("utf-8-sig").splitlines())
    answer["results"] = {row["pupil"]: row for row in rows}
    runs = [file.parent for file in folder.glob("*/pupils/*/*/provenance.json")]
    answer["runs"] = {str(run.relative_to(folder)): state(evolarium.load(run).step(20)) for run in runs}
    assert len(answer["results"]) == len(answer["runs"]) == 2, answer
    return answer
