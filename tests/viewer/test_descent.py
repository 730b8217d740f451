"""Ancestors, Design one and distributions, in a browser."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support import moths
from support.evolved import WORLDS, evolved
from support.viewer import SIZES

import evolarium
from evolarium import kit
from evolarium.scene.svg import points_text
from evolarium.tracing.choice import typical_of_species
from evolarium.tracing.trace import subject_of
from evolarium.viewer.payloads.descent import describe_ancestor, describe_ancestors

CALM = {"reduced_motion": "reduce"}


@pytest.mark.browser
@pytest.mark.parametrize("size", SIZES)
def test_the_ancestors_are_those_of_trace_and_each_can_be_met(watch, size):
    _, screen = watch(moths.__file__, tick=60, **SIZES[size], **CALM)
    page = screen.page
    screen.open("ancestors")
    expect(page.locator("#line-testing")).to_be_attached()
    expect(page.locator("#line-drawing .star").first).to_be_attached()
    identity = screen.get("state.traced")
    run = evolarium.make(moths.__file__, seed=1).step(screen.get("state.status.present"))
    trace = evolarium.trace(run, id=identity, workers=1)
    line, step = trace["ancestors"], trace["steps"][0]
    expect(page.locator("#line-steps button")).to_have_count(len(trace["steps"]))
    assert screen.flaws() == []

    screen.press("#line-older")
    expect(page.locator("#ancestor-relation")).to_have_text("Its parent")
    expect(page.locator("#ancestor-facts")).to_contain_text(f"No. {line[-2]['id']} ")
    screen.press("#line-steps button")
    expect(page.locator("#ancestor-changes .mattered")).to_contain_text(step["change"], ignore_case=True)

    screen.press("#ancestor-beside")
    expect(page.locator("#caption-0")).to_contain_text(f"Ancestor no. {step['id']},")
    expect(page.locator("#caption-0 b")).to_have_text(f"{step['with']:.3f}".rstrip("0").rstrip("."))
    screen.press("#then-and-now-back")
    screen.press("#ancestor-visit")
    screen.until(f"state.drawer === 'inspector' && state.status.tick === {step['born']}")
    expect(page.locator("#individual-name")).to_have_text(f"Moth {step['id']}")

    screen.open("ancestors")
    screen.reload()
    expect(page.locator("#line-title")).to_have_text(f"The ancestors of moth {identity}")
    expect(page.locator("#line-drawing svg")).to_be_visible()
    screen.press("#line-back")
    expect(page.locator("#ancestor-relation")).to_have_text("The first of the line")
    expect(page.locator("#ancestor-facts")).to_contain_text(f"No. {line[0]['id']} ")


@pytest.mark.browser
def test_a_design_is_released_into_the_present_and_its_descendants_are_followed(watch):
    _, screen = watch(moths.__file__, "--set", "sexual=false", tick=40, **CALM)
    page, present = screen.page, screen.get("state.status.present")
    screen.go_to(10)
    screen.open("inspector")
    screen.press("#suggestions button")
    screen.press("#design-from")
    page.get_by_role("slider", name="Darkness").fill("200")
    expect(page.locator("#design-genes output").first).to_have_text("1")
    page.fill("#design-count", "15")
    screen.press("#design-form .primary")
    expect(page.locator("#descendants-key")).to_contain_text(f"15 moths at tick {present:,}")
    screen.go_to(present + 30)

    run = evolarium.make(moths.__file__, seed=1, params={"sexual": False}).step(present)
    [genes] = run.genomes([screen.get("state.designed")])
    family = set(run.release("moth", [1, genes[1]], 15).tolist())
    births = run.step(30).pedigree().births
    for child, parent in zip(births["id"].tolist(), births["parent"].tolist(), strict=True):
        family |= {child} if parent in family else set()
    alive = np.intersect1d(run.world.moths.id, list(family)).tolist()
    screen.until(f"`${{[...state.ringed]}}` === `${{{alive}}}`")
    share = f"{100 * len(alive) / len(run.world.moths):.3g}%" if alive else "died out"
    expect(page.locator("#descendants-key b")).to_have_text(share)

    screen.open("charts")
    screen.press("#spread summary")
    page.select_option("#spread-gene", "Darkness")
    expect(page.locator("#spread-pictures .humps")).to_contain_text(f"tick {present + 30:,}")
    assert screen.flaws() == []


@pytest.mark.browser
def test_a_kinds_card_leads_to_its_ancestors_which_play_by_themselves(watch):
    _, screen = watch("origins", "--set", "scale=0.25", tick=1500)
    screen.page.locator("#tree .label").first.dispatch_event("pointerdown")
    screen.press(screen.page.locator("#kind").get_by_role("button", name="Ancestors"))
    expect(screen.page.locator("#line-summary")).to_contain_text("A typical living")
    expect(screen.page.locator("#ancestor-relation")).to_have_text("The first of the line")
    expect(screen.page.locator("#ancestor-name")).to_have_text("Omnivore")
    screen.press("#ancestor-inside summary")
    expect(screen.page.locator("#ancestor-mind canvas")).to_be_visible()


def test_wrong_requests_are_refused(serve):
    server = serve(moths.__file__, "--seed", 1)
    assert "no individual 99999999" in server.http.get("/api/ancestors?id=99999999").text
    design = {"species": "moth", "genome": [0.5], "genes": {}}
    assert "genes, not 1" in server.http.post("/api/designs/release", json=design).text


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
def test_every_ancestor_has_a_portrait_in_the_worlds_own_art(world):
    simulation = evolved(world)
    subject = subject_of(simulation, typical_of_species(simulation.world, None))
    line = describe_ancestors(subject, safe=False)
    fallback = points_text(kit.ARROW[0].points, 2)
    assert not any(fallback in one["portrait"] for one in line["ancestors"])
    assert describe_ancestor(subject, 0, line["reach"], False)["portrait"] == line["ancestors"][0]["portrait"]
