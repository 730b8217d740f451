"""The library's routes against the real server: uploads, names and the bin. And how rooms share time."""

import io
import json
import zipfile
from types import SimpleNamespace

import pytest
from support.processes import POND
from support.viewer import viewer

import evolarium
from evolarium.viewer.hosting import scheduler as scheduler
from evolarium.viewer.room.quota import UNLIMITED


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with viewer(tmp_path_factory.mktemp("library"), POND, "--seed", 1) as running:
        with running.client() as client:
            client.go_to(100)
        yield running
        assert running.stop() == 130 and "Traceback" not in running.said()


def ids(server):
    return sorted(run["id"] for run in server.http.get("/api/runs").json()["runs"])


def test_an_upload_that_is_damaged_or_of_an_unknown_world_is_refused_and_runs_no_code(server):
    good, before = server.http.get("/api/runs/pond-1/file").content, ids(server)
    source = POND.read_text().replace('name = "pond"', 'name = "stranger"')
    (server.folder / "stranger.py").write_text(source)
    evolarium.make(server.folder / "stranger.py", seed=1).save(server.folder / "stranger.evo")
    (server.folder / "stranger.py").write_text("open('ran', 'w')")
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("../settings.toml", json.dumps({"world": "stranger.py"}))
    for body, cause in (
        (good[: len(good) // 2], "damaged"),
        (good[:900] + bytes(40) + good[940:], "damaged"),
        (b"", ""),
        (b"cos\nmkdir\n(S'ran'\ntR.", ""),
        (zipped.getvalue(), ""),
        ((server.folder / "stranger.evo").read_bytes(), "unknown world 'stranger'"),
    ):
        answer = server.http.post("/api/runs?name=mine.evo", content=body)
        assert answer.status_code == 400 and "mine.evo" in answer.text and cause in answer.text.lower()
    assert ids(server) == before and not (server.folder / "ran").exists()
    assert not list((server.folder / "evolarium-runs/.transfers").iterdir())


def test_a_name_is_text_and_a_deleted_run_comes_back_beside_its_successor(server):
    good, root = server.http.get("/api/runs/pond-1/file").content, server.folder / "evolarium-runs"
    run = server.http.post("/api/runs?name=../../away.evo", content=good).json()["id"]
    for name in ("../../away", "C:\\con", "<b>\u00e9</b> /"):
        server.http.post(f"/api/runs/{run}/name", params={"name": name}).raise_for_status()
        assert name in [entry["name"] for entry in server.http.get("/api/runs").json()["runs"]]
    assert ids(server) == ["pond-1", run] and not list(server.folder.parent.glob("**/away*"))
    assert "1 to 80" in server.http.post(f"/api/runs/{run}/name", params={"name": " \n"}).text
    for identity in ("%2e%2e", ".deleted", "..%5Cevolarium-runs"):
        assert server.http.delete(f"/api/runs/{identity}").status_code == 400

    key = server.http.delete(f"/api/runs/{run}").json()["key"]
    assert server.http.post("/api/runs", content=good).json()["id"] == run
    server.http.post(f"/api/deleted/{key}").raise_for_status()
    assert len({evolarium.load(root / one, plugin=POND).digest() for one in ids(server)}) == 1
    assert len(ids(server)) == 3 and server.http.post(f"/api/deleted/{key}").status_code == 400


def test_a_branchs_name_and_origin_travel_in_its_file(server):
    name = "Ann & Bo's test (v1.2)"
    with server.client() as client:
        client.do("visit", run="pond-1")
        client.do("branch")
        branch = client.topics["run"]["id"]
    server.http.post(f"/api/runs/{branch}/name", params={"name": name}).raise_for_status()
    file = server.http.get(f"/api/runs/{branch}/file").content
    copy = server.http.post("/api/runs?name=Ann-Bo-s-test.evo", content=file).json()["id"]
    entry = next(run for run in server.http.get("/api/runs").json()["runs"] if run["id"] == copy)
    assert (entry["name"], entry["forked_from"]) == (name, {"id": "pond-1", "name": "pond-1", "tick": 100})
    for run in (branch, copy):
        server.http.delete(f"/api/runs/{run}").raise_for_status()


def test_a_run_that_the_viewer_did_not_make_opens_paused(server):
    evolarium.sweep({"world": POND, "ticks": 40, "keep_runs": True}, out=server.folder / "sweep", workers=1)
    next((server.folder / "sweep/runs").iterdir()).rename(server.folder / "evolarium-runs/finished")
    with server.client() as client:
        client.do("visit", run="finished")
        assert (client.status["paused"], client.status["tick"]) == (True, 40)
    server.http.delete("/api/runs/finished").raise_for_status()


def test_a_room_that_takes_all_it_can_slows_only_itself(monkeypatch):
    now, turns = [0.0], {"greedy": [], "slow": [], "modest": []}
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(perf_counter=lambda: now[0]))

    class Room:
        quota = UNLIMITED

        def __init__(self, name, cost, wait):
            self.name, self.cost, self.wait = name, cost, wait

        def turn(self, seconds):
            turns[self.name].append(self.cost or seconds)
            now[0] += self.cost or seconds
            return self.wait

    shared = scheduler.Scheduler(reloads=False)
    for room in (Room("greedy", None, 0), Room("slow", 0.04, 0), Room("modest", 0.001, 1 / 30)):
        shared.add_room(room)
    shared.run(lambda: now[0] > 10)
    shared.workers.close()
    assert sum(turns["greedy"]) == pytest.approx(sum(turns["slow"]), rel=0.05)
    assert len(turns["modest"]) > 150
