"""Can you beat evolution? and What it does."""

import numpy as np
import pytest
from support.controlled import Garden, each_species
from support.processes import EXAMPLES
from support.rooms import session_of
from support.runs import workplace  # noqa: F401
from support.viewer import SIZES, frame_header

import evolarium
from evolarium import kit
from evolarium.runs.folder.writer import Run
from evolarium.viewer.modes.arenas import ChallengeMode
from evolarium.viewer.modes.challenge import Challenge
from evolarium.viewer.modes.mode import Look
from evolarium.viewer.payloads.describe import challenges_of
from evolarium.viewer.payloads.frames import to_json
from evolarium.viewer.payloads.responses import responses
from evolarium.viewer.room.tab import Tab
from evolarium.worlds.strangeworld import StrangeWorld

CHASER = [1.0, 0.0, 0.0, 1.0]


@each_species
def test_every_species_can_be_played_and_pictured_and_the_run_stays_as_it_was(world, species):
    simulation = evolarium.make(world, seed=1, params={"scale": 0.3}).step(30)
    before = simulation.digest()
    for offer in (one for one in challenges_of(simulation.world) if one["species"] == species):
        challenge = Challenge(simulation, **offer, before=None)
        assert not challenge.is_moving((0, 0)) and challenge.is_moving((0, -1))
        challenge.step((0, -1))
        (arena, news), (_, sensed) = challenge.show(False), challenge.show(True)
        assert [team["name"] for team in news["teams"]] in (
            ["You", "Evolved", "Founders"],
            ["You", "Unbred", "Founders"],
        )
        assert arena.layers[-3].x.tolist() == [news["focus"]["x"]] and sensed["focus"] is None
    pictures = responses(simulation.world, int(simulation.world.members(species).id[0]))
    assert pictures["maps"] and to_json(pictures) and simulation.digest() == before


def test_all_three_are_scored_alike():
    """The person steers as the evolved do, and the founders have random genes."""
    simulation = evolarium.make(Garden, seed=1)
    garden = simulation.world
    garden.remove(garden.snails, np.arange(len(garden.snails)))
    garden.release(garden.snails, np.array([CHASER]), 5)
    challenge = None
    for _ in range(2):
        challenge = Challenge(simulation, "snail", None, challenge)
        while challenge.stage != "over":
            challenge.step([value for _, value, _ in challenge.show(True)[1]["senses"]] or [0, 0])
    news, snails = challenge.show(True)[1], challenge._game.members
    you, evolved, founders = (team["score"] for team in news["teams"])
    meals = dict(zip(snails.id.tolist(), snails.meals.tolist(), strict=True))
    assert you == meals[0] > 5 and evolved == pytest.approx(np.mean([meals[one] for one in range(1, 6)]))
    assert founders < evolved / 2
    assert news["rounds"] == 2 and news["teams"][0]["mean"] > 5


def test_a_challenge_stands_still_while_a_teacher_holds_everyone(tmp_path):
    tab = Tab(lambda: None)
    session = session_of(Run.create(evolarium.make(Garden, seed=1), tmp_path / "run"))
    tab.show(session)
    tab.look = Look(joystick=(1.0, 0.0))
    tab.open_arena(ChallengeMode(session, "snail", None, None))
    stages = []
    for is_held in (True, False):
        tab.draw(is_held=is_held)
        stages.append(frame_header(tab.frame)["challenge"]["stage"])
        tab.frame = None
    session.close()
    assert stages == ["ready", "playing"]


def test_what_it_does_points_a_chaser_at_the_food():
    garden = evolarium.make(Garden, seed=1, genes={"snail": [CHASER]}).world
    (picture,) = responses(garden, 0)["maps"]
    places = picture["places"]
    assert picture["thing"] == "leaves" and 40 <= picture["reach"] < 54
    assert places[6][9] + places[3][6] == pytest.approx([1, 0, 0, -1]) and places[0][0] is None
    assert responses(garden, 10**9) is None


def test_what_it_does_has_one_that_turns_facing_up():
    class Steered(StrangeWorld):
        name = "steered"

        def decide(self, kind):
            kind.rotation, kind.displacement = 1000 * np.sign(kind.right_green - kind.left_green), kind.health

    world = evolarium.make(Steered, seed=1).world
    pictures = responses(world, int(world.herbivores.id[0]))
    food = next(picture["places"] for picture in pictures["maps"] if picture["thing"] == "food")
    turn, speed = np.radians(10), 6
    assert food[4][9] == pytest.approx([turn, speed], 1e-3) and food[10][6] is None
    assert food[4][3] == pytest.approx([-turn, speed], 1e-3)
    assert pictures["curves"][0]["sense"] == "health"
    assert pictures["curves"][0]["lines"][1] == pytest.approx(np.linspace(0, 1, 21))


def test_a_world_with_no_senses_offers_neither():
    world = evolarium.make(EXAMPLES / "wolf_sheep.py", seed=1, params={"scale": 0.01}).world
    assert challenges_of(world) == [] and responses(world, int(world.sheep.id[0])) is None


def test_steering_by_an_action_that_is_not_there_is_named():
    declared = Garden.snails

    class Crooked(Garden):
        name = "crooked"
        snails = kit.Species(
            "snail", declared.columns, declared.genome(None), senses=declared.senses(None),
            actions=declared.actions(None), steering=kit.Steering("go_x", "goy"),
        )  # fmt: skip

    with pytest.raises(evolarium.InputError, match="Did you mean 'go_y'"):
        Challenge(evolarium.make(Crooked, seed=1), "snail", None, None)


def drag(screen, by):
    """A real finger comes down on the arena, moves, and stays there. Gives the way to lift it."""
    box = screen.page.locator("#challenge-arena").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    device = screen.page.context.new_cdp_session(screen.page)

    def touch(kind, *points):
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    touch("touchStart", {"x": x, "y": y})
    touch("touchMove", {"x": x + by[0], "y": y + by[1]})
    return lambda: touch("touchEnd")


@pytest.mark.browser
def test_a_ship_is_flown_by_keys_and_by_touch_and_the_run_keeps_its_digest(watch, visit):
    empty_space = {"planets.fewest": 0, "planets.most": 0, "trial.cap": 200}
    settings = (f"--set={key}={value}" for key, value in empty_space.items())
    server, screen = watch("gravitoids", *settings, tick=100)
    page, game = screen.page, "state.frame?.challenge"
    screen.open("challenge")
    screen.until(f"{game}?.stage === 'ready'")
    assert screen.get(f"[{game}.focus.x, {game}.focus.y]") == [400, 300] and screen.flaws() == []
    page.keyboard.press("k")  # In the run, that would end the trial.
    page.keyboard.down("ArrowLeft")
    screen.until(f"{game}.focus?.x < 380")
    assert screen.get(f"{game}.focus?.y ?? 300") == 300
    screen.until(f"{game}.stage === 'over'")
    page.keyboard.up("ArrowLeft")
    assert 30 < screen.get(f"{game}.teams[0].score") < 50
    assert page.inner_text("#challenge-say").startswith("In this round you lost to the unbred")
    page.keyboard.press("Enter")
    screen.until(f"{game}.stage === 'ready' && {game}.rounds === 1")
    screen.press("#only-senses")
    screen.until(f"{game}.is_sensed")
    assert screen.get("state.frame.scenes[0].layers.some(({ individuals }) => individuals)") is False

    phone = visit(server, **SIZES["phone"])
    phone.until("state.status")
    phone.get("send('pause')")  # Now the run goes on meanwhile.
    phone.open("challenge")
    phone.until(f"{game}?.stage === 'ready'")
    assert phone.flaws() == []
    lift = drag(phone, (0, 60))
    phone.until(f"{game}.focus?.y > 320")
    assert phone.get(f"{game}.focus?.x ?? 400") == 400
    lift()
    phone.until("state.hand.joystick[1] === 0")
    phone.open("inspector")
    phone.until("!state.frame.challenge && state.status.tick > 100")
    watched = phone.saved()
    assert watched.tick > 100 and not watched.events
    assert (
        watched.digest()
        == evolarium.make("gravitoids", seed=1, params=empty_space).step(watched.tick).digest()
    )


@pytest.mark.browser
def test_the_inspector_shows_what_it_does(watch):
    _, screen = watch(EXAMPLES / "snails.py", tick=20)
    screen.open("inspector")
    screen.press("#suggestions button")
    screen.page.wait_for_selector("#response-pictures canvas")
    assert screen.page.inner_text("#response-pictures figcaption").startswith("Leaves")
