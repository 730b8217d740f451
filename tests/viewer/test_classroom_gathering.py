"""The table that the teacher gathers from the pupils' runs, held against the same runs made directly."""

import json
from xml.etree import ElementTree

import pytest
from support.classroom import classroom
from support.ponds import write_quick_pond

import evolarium
from evolarium.runs.statistics import statistics_row
from evolarium.settings.settings import Length

CSV = "api/gathered/results.csv"


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gathering")
    with classroom(folder, "--plugin", write_quick_pond(folder)) as running:
        running.first, running.second = running.join("a;b"), running.join("a,b")
        yield running
        assert running.server.stop() == 130 and "Traceback" not in running.server.said()


def test_every_run_of_a_world_is_read_at_one_tick_with_its_verdict(lesson):
    with lesson.first.client() as first, lesson.second.client() as second:
        first.do("open", world="pond", start="anew", seed=1, paused=True, name="=Mine")
        first.go_to(700)
        first.go_to(0)
        first.do("branch")
        first.do("change", key="food", value=2.5)
        first.go_to(600)
        second.do("open", world="pond", start="anew", seed=2, paused=True)
        second.go_to(50)
        second.do("open", world="pond", start="anew", seed=3, paused=True)
        second.do("kill", id=4)
        second.go_to(300)
        second.do("change", key="sight", value=30)
        second.go_to(600)

        table = lesson.gather("pond", at=600, with_tests=False)
        assert [row["summary"]["verdict"] for row in table["rows"]] == [None] * 4
        table = lesson.gather("pond", at=600)
        assert (first.do("step"), first.status["tick"]) == (None, 601)  # It goes on as if nobody had looked.
    lesson.teacher.post("api/gathered/measure", measure="swimmer_rescues")
    rows = lesson.teacher.rows(CSV)
    assert list(rows[0])[8] == "swimmer_rescues"
    assert [
        (row["pupil"], row["status"], row["changed"], row["interfered"], row["tick"]) for row in rows
    ] == [
        ("a;b", "done", "", "no", "600"),
        ("a;b", "done", "food = 2.5", "no", "600"),
        ("a,b", "too short", "", "no", "50"),
        ("a,b", "done", "sight = 30.0 from tick 300", "yes", "600"),
    ]
    assert (rows[0]["run"], rows[2]["swimmer"]) == ("'=Mine", "")
    for row, shown, food in zip(rows, table["rows"], (5, 2.5), strict=False):
        direct = evolarium.make(lesson.server.folder / "pond.py", seed=1)
        direct.change({"food": food})
        (test,) = evolarium.verify(direct.step(600), workers=1)["tests"]
        assert int(row["swimmer"]) == shown["summary"]["measures"]["swimmer"] == len(direct.world.swimmers)
        assert shown["summary"]["verdict"]["tests"][0]["sentence"] == test["sentence"]
        assert row["swimmer_foraging_verdict"] == test["verdict"]
        assert float(row["swimmer_foraging_p_adjusted"]) == pytest.approx(test["p_adjusted"])


def test_a_pupils_own_verdict_is_taken_only_if_it_is_of_the_whole_run_to_that_tick(lesson):
    with lesson.second.client() as client:
        client.do("open", world="fishtank", start="anew", seed=5, paused=True, params={"scale": 0.2})
        client.go_to(20)
    stored = lesson.server.folder / "evolarium-classroom/pupils/2/fishtank-5/.viewer/verdict.json"
    test = {"species": "tetra", "assay": "schooling", "verdict": "selected", "sentence": "Theirs."}
    for tick, since, is_taken in ((10, 0, False), (20, 5, False), (20, 0, True)):
        verdict = {"tick": tick, "progress": None, "tests": [test | {"since": since}], "notes": []}
        stored.parent.mkdir(exist_ok=True)
        stored.write_text(json.dumps(verdict))
        (row,) = lesson.gather("fishtank", with_tests=False)["rows"]
        assert (row["summary"]["verdict"] is not None) == is_taken


def test_kinds_and_trees_are_the_worlds_own(lesson):
    with lesson.first.client() as client:
        client.do("open", world="origins", start="anew", seed=3, paused=True)
        client.go_to(1000)
    (row,) = lesson.gather("origins", at="1,000", with_tests=False)["rows"]
    animals = evolarium.make("origins", seed=3).step(1000).world.members("animal")
    kinds = {animals.taxa.name(taxon): (animals.taxon == taxon).sum() for taxon in animals.taxa.living}
    assert kinds and {kind["name"]: kind["count"] for kind in row["summary"]["kinds"]} == kinds
    assert lesson.teacher.rows(CSV)[0]["living_kinds"] == str(len(kinds))
    tree = lesson.teacher.http.get(f"api/gathered/trees/{row['summary']['digest']}/0.svg")
    assert set(kinds) <= set(ElementTree.fromstring(tree.text).itertext())


def test_a_world_with_generations_is_read_at_a_generation(lesson):
    with lesson.first.client() as client:
        client.do("open", world="gravitoids", start="anew", seed=3, paused=True, params={"scale": 0.1})
        direct = evolarium.make("gravitoids", seed=3, params={"scale": 0.1}).run_to(Length(generations=1))
        client.go_to(direct.tick + 7)
    table = lesson.gather("gravitoids", at=1, with_tests=False)
    summary, measure = table["rows"][0]["summary"], table["measure"]
    assert (table["unit"], summary["tick"], summary["digest"]) == (
        "generations",
        direct.tick,
        direct.digest(),
    )
    assert summary["measures"][measure] == pytest.approx(statistics_row(direct.world)[measure], rel=1e-12)


def test_bad_requests_are_refused_and_a_damaged_run_spoils_only_its_row(lesson):
    for form, cause in (
        ({"world": "nowhere"}, "Unknown world"),
        ({"world": "pond", "at": "soon"}, "The tick"),
    ):
        assert cause in lesson.teacher.http.post("api/gathered", json=form).text
    assert "Unknown measure" in lesson.teacher.http.post("api/gathered/measure", json={"measure": "x"}).text
    third = lesson.join("Cy")
    with third.client() as client:
        for seed in (7, 8):
            client.do("open", world="strangeworld", start="anew", seed=seed, paused=True)
    (lesson.server.folder / "evolarium-classroom/pupils/3/strangeworld-7/checkpoints/0.evo").write_text("x")
    damaged, whole = lesson.gather("strangeworld", with_tests=False)["rows"]
    assert "no readable checkpoint" in damaged["failure"] and whole["summary"]["measures"]
    lesson.teacher.http.delete("api/pupils/3").raise_for_status()
    assert lesson.teacher.rows(CSV) == []
    assert "strangeworld-8" not in (lesson.server.folder / "evolarium-classroom/gathered.json").read_text()
