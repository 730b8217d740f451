"""A link is a run: what `write_link` gives leads to the same world, and a bad link is refused by name."""

import contextlib
import random

import pytest
from support.classroom import classroom
from support.processes import POND
from support.rooms import session_of
from support.runs import crash, start, workplace  # noqa: F401

import evolarium
from evolarium.engine.model.params import parameters
from evolarium.errors import InputError
from evolarium.runs import events
from evolarium.runs.folder.writer import Run
from evolarium.runs.layout import RUNS
from evolarium.runs.simulation import Simulation
from evolarium.scene.controls import Action
from evolarium.settings.settings import Length, make_settings
from evolarium.viewer.library.gallery import settings_to_start
from evolarium.viewer.library.links import read_link, start_linked_run, write_link
from evolarium.viewer.playback.bookmark import FollowedLink
from evolarium.viewer.playback.digests import digest_without_selection


def follow(text):
    link = read_link(text)
    session = session_of(start_linked_run(link, 1, RUNS)[0])
    session.follow_link(FollowedLink(visit="a", tick=link.tick, digest=link.digest))
    return session


def arrive(session):
    while session.is_moving:
        session.work(1, hurry=True)
    with contextlib.closing(session):
        return session.halted


def meddle(simulation, chance):
    world = simulation.world
    anyone = int(chance.choice([one for members in world.species.values() for one in members.id]))
    numbers = {
        parameter.key: parameter.value * 0.9
        for parameter in parameters(world.params)
        if parameter.live and parameter.kind is float
    }
    choices = [
        events.Select(id=anyone),
        events.Select(id=None),
        events.Kill(id=anyone),
        events.DropFood(x=100 * chance.random(), y=100 * chance.random()),
        events.Change(params=dict(chance.sample(sorted(numbers.items()), 2))),
        *(events.Press(key=key.key) for key in world.keys if isinstance(key, Action)),
    ]
    with contextlib.suppress(InputError):  # Such as food in a world that has none.
        simulation.intervene(chance.choice(choices))


@pytest.mark.parametrize("world", ["strangeworld", "fishtank", "gravitoids", "origins"])
def test_a_copied_link_gives_the_same_digest_whatever_was_done(world):
    chance = random.Random(world)
    simulation = start(world, seed=chance.randrange(10**6))
    for _ in range(3):
        for _ in range(20):
            meddle(simulation.step(chance.choice([0, 0, 7])), chance)
        session = follow(write_link(simulation))
        assert arrive(session) is None
        simulation.intervene(events.Select(id=None))
        assert session.shown.digest() == simulation.digest()


def test_the_form_is_the_manuals():
    text = "start=origins&preset=islands&seed=3&set=bite.chance=0.0&tick=20"
    direct = evolarium.make("origins", preset="islands", seed=3, params={"bite.chance": 0}).step(20)
    assert write_link(direct) == f"{text}&digest={direct.digest()[:12]}"
    session = follow(text)
    assert arrive(session) is None and session.shown.digest() == direct.digest()


def test_a_schedule_and_the_evolved_genes_fit():
    evolved = settings_to_start("fishtank", "evolved", None, 4, {})
    schedule = [{"tick": tick, "set": {"food.layout": "scattered"}} for tick in (5, 500)]
    settings = make_settings(evolved.world_type, seed=4, genes=evolved.genes, schedule=schedule)
    simulation = Simulation.start(settings, threads=1).step(40)
    session = follow(write_link(simulation))
    assert arrive(session) is None and session.shown.digest() == simulation.digest()
    assert session.shown.settings.schedule == settings.schedule


def test_clicks_that_only_looked_are_left_out():
    simulation = start("fishtank")
    for identity in simulation.world.members("tetra").id[:5]:
        simulation.step(3).intervene(events.Select(id=int(identity)))
    assert write_link(simulation) == write_link(start("fishtank").step(15))
    assert digest_without_selection(simulation.world) == start("fishtank").step(15).digest()


def test_what_a_link_cannot_hold_is_said():
    tank = start("fishtank")
    genes = tank.world.members("tetra").inherited([0])
    from_genes = Simulation.start(make_settings(type(tank.world), genes={"tetra": genes}), threads=1)
    with pytest.raises(InputError, match="gene files"):
        write_link(from_genes)
    with pytest.raises(InputError, match="another seed"):
        write_link(tank.fork(seed=2))
    for _ in range(400):
        tank.intervene(events.DropFood(x=1 / 3, y=2 / 3))
    with pytest.raises(InputError, match="Too much"):
        write_link(tank)
    tank.intervene(events.Release(species="tetra", genomes=genes.tolist(), count=1))
    with pytest.raises(InputError, match="Newcomers"):
        write_link(tank)


@pytest.mark.parametrize(
    "typed",
    [
        "start=FishTank&preset=Default&seed=1+000&set=food.layout%3Dscattered&set=food.rate=0,5&tick=1e2",
        "Start=fishtank&preset=&Seed=1000&seed=1000&set=food.layout=Scattered;food.rate=.5&tick=100&",
    ],
)
def test_a_link_may_be_written_in_other_ways(typed):
    clean = "start=fishtank&seed=1000&set=food.layout=scattered&set=food.rate=0.5&tick=100"
    assert read_link(typed) == read_link(clean)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("plugin=evil.py", "Unknown part of a link 'plugin'"),
        ("genes=../genes.json", "genes can only be evolved"),
        ("preset=../..", "Unknown preset"),
        ("seed=1&seed=2", "seed is given twice"),
        ("seed=__import__('os')", "seed must be a whole number"),
        ("set=food.rate", "KEY=VALUE"),
        ("set=food.rate=nan", "food.rate must be"),
        ("set=food.rate=1&set=food.rate=2", "food.rate is given twice"),
        ("set=__class__=1", "Unknown parameter"),
        ("set=scale=10000", "scale can be 100 at most"),
        ("tick=-1", "tick must be"),
        ("tick=1e15", "from 0 to 10,000,000"),
        ("digest=abc&tick=1", "12 of the digits"),
        ("at=5:exec:1", "Unknown intervention 'exec'"),
        ("at=5:feed:inf:0", "finite"),
        ("at=5:set:scale=2", "cannot change in mid-run"),
        ("at=0:kill:999999", "is not alive"),
        ("at=0:press:%00", "Unknown action"),
        ("schedule=5:scale=2", "cannot change in mid-run"),
        ("name=" + "x" * 81, "A name needs"),
        ("at=1:kill:1&" * 700, "at most 8,000 characters"),
    ],
    ids=lambda text: text[:25],
)
def test_a_bad_link_is_refused_by_name_and_makes_no_run(rest, cause):
    with pytest.raises(InputError, match=cause):
        follow(f"start=fishtank&{rest}")
    assert not list(RUNS.glob("*"))


def test_a_link_cannot_found_a_vast_population():
    with pytest.raises(InputError, match="100,000"):
        follow("start=strangeworld&set=scale=100&set=herbivore.founders=5000")


def test_start_never_names_a_file(tmp_path):
    (world := tmp_path / "evil.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{POND.read_text()}")
    for name in (world, "evil.py", "evil", "evil:Pond", ""):
        with pytest.raises(InputError, match="Unknown world"):
            read_link(f"start={name}")
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def fed_tank():
    tank = start("fishtank").step(30)
    tank.intervene(events.DropFood(x=5, y=5))
    return tank.step(10)


def test_a_link_that_has_lost_its_end_says_that_this_is_another_world(fed_tank):
    assert "not the world that the link was copied from" in arrive(
        follow(write_link(fed_tank).partition("&at=")[0])
    )


def test_neither_a_click_nor_a_crash_on_the_way_changes_where_it_leads(fed_tank):
    session = follow(write_link(fed_tank))
    session.run.run_to(Length(ticks=10))
    session.intervene(events.Select(id=int(session.shown.world.members("tetra").id[0])))
    crash(session.run)
    session = session_of(Run.open(RUNS / "fishtank-1", 1))
    session.open_at_bookmark(else_paused=True)
    assert arrive(session) is None and session.shown.digest() == fed_tank.digest()


def test_a_change_on_the_way_is_not_blamed_on_the_link(fed_tank):
    session = follow(write_link(fed_tank))
    session.intervene(events.DropFood(x=9, y=9))
    assert arrive(session) is None and session.shown.digest() != fed_tank.digest()


def test_a_classrooms_limits_hold(tmp_path):
    with classroom(tmp_path, "--plugin", POND) as running:
        pupil = running.join("Ada")
        with pupil.client() as client:
            assert "10 at most" in client.do("follow_link", link="start=pond&set=scale=11", visit="a")
            assert pupil.get("api/runs")["runs"] == []
            running.teacher.post("api/class", is_held=True)
            assert client.do("follow_link", link="start=pond&seed=2&tick=50", visit="b") is None
            assert (client.status["tick"], client.status["skipping_to"]) == (0, 50)
            running.teacher.post("api/class", is_held=False)
            client.until(lambda: client.status["tick"] == 50)
