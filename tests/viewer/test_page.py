"""The nine parts of the viewer, in Chromium."""

import csv
import json
from importlib.metadata import entry_points

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.ponds import write_quick_pond
from support.processes import POND

import evolarium
from evolarium.plugins.registry import ENTRY_POINT_GROUP
from evolarium.runs import replay

pytestmark = pytest.mark.browser


def colours(screen):
    return len(np.unique(screen.picture().reshape(-1, 3) @ (65536, 256, 1)))


def lit(picture):
    return np.count_nonzero(picture.max(axis=2) > 80)


def test_the_gallery_offers_each_world_its_presets_and_three_ways_to_start(serve, visit):
    server = serve("--plugin", POND)
    screen = visit(server)
    page = screen.page
    expect(page.locator(".card")).to_have_count(len(entry_points(group=ENTRY_POINT_GROUP)) + 1)
    screen.until(
        "[...document.querySelectorAll('img.picture')].filter((image) => image.naturalWidth).length >= 3"
    )
    expect(page.locator("[data-world=pond] .starts button")).to_have_text(["Start anew"])
    card = page.locator("[data-world=strangeworld]")
    card.locator(".origin summary").click()
    expect(card.locator("[aria-pressed=true]")).to_have_text("Original")
    expect(card.locator("code")).to_contain_text("evolarium run strangeworld --preset original --seed")

    card.get_by_text("No predators").click()
    expect(card.locator(".presets p")).to_contain_text("no carnivores")
    card.get_by_text("Start evolved").click()
    expect(page.locator("#census [data-species=carnivore] b")).to_have_text("0")
    assert screen.get("state.labels[0].has_gene_files")
    first = screen.get("state.run.id")

    page.click("#open-gallery")
    page.locator("[data-world=pond]").get_by_text("Start anew").click()
    expect(page.locator("#legend")).to_contain_text("Swimmer")
    page.click("#open-gallery")
    card.get_by_role("button", name="Continue").click()
    expect(page.locator("#title")).to_have_text("StrangeWorld")
    assert screen.get("state.run.id") == first


def test_a_selected_animal_is_yellow_and_cannot_die_until_rule_twelve_kills_it(watch):
    _, screen = watch("strangeworld", tick=50)
    page = screen.page
    animal = screen.loner("Herbivore")
    assert screen.colour_at(animal) == pytest.approx((61, 139, 255), abs=12)
    page.mouse.click(animal["x"], animal["y"])
    screen.until(f"state.status.selected === {animal['id']}")
    screen.settled()
    assert screen.colour_at(screen.loner("Selected")) == pytest.approx((255, 214, 10), abs=12)

    page.keyboard.press("k")
    health = page.locator("#panels .bars > span:text-is('Health') + .track + output")
    expect(health).to_have_text("0")
    screen.go_to(1500)
    assert screen.loner("Selected")["id"] == animal["id"]

    page.keyboard.press("k")
    expect(health).to_have_text("0")
    page.click("#select")
    screen.until("state.status.selected === null")
    expect(page.locator("#individual-state")).to_have_text("You are only looking.")
    page.keyboard.press("p")
    expect(page.locator("#individual-state")).to_have_text("No longer alive.")
    deaths = screen.saved().pedigree().deaths
    assert deaths["tick"][deaths["id"] == animal["id"]].tolist() == [1501]


def test_every_key_of_strangeworld_has_its_effect_and_a_visible_switch(watch):
    _, screen = watch("strangeworld", tick=300)
    page = screen.page
    page.keyboard.press("?")
    assert sorted(page.locator("#keys [data-key] kbd").all_inner_texts()) == sorted("hrbglpvwk")
    usual, usual_colours = screen.picture(), colours(screen)
    effects = {
        "h": lambda _: colours(screen) < usual_colours / 10,
        "b": lambda picture: np.median(picture) == 255 and np.median(usual) == 0,
        "g": lambda picture: picture.sum() < 0.85 * usual.sum(),
        "l": lambda picture: lit(picture) < 0.6 * lit(usual),
        "v": lambda picture: np.count_nonzero(picture) > 3 * np.count_nonzero(usual),
        "w": lambda _: max(screen.colour_at(screen.loner("Herbivore"))) < 60,
        "r": lambda picture: not lit(picture) and page.locator("#dark").is_visible(),
    }
    for key, has_effect in effects.items():
        switch = page.locator(f"#keys [data-key={key}] input")
        was_on = switch.is_checked()
        page.keyboard.press(key)
        assert has_effect(screen.picture()), key
        assert switch.is_checked() != was_on
        switch.click()
        assert np.array_equal(screen.picture(), usual), key

    page.get_by_text("Colour-blind-safe").click()
    screen.settled()
    assert screen.colour_at(screen.loner("Carnivore")) == pytest.approx((213, 94, 0), abs=12)

    page.focus("#tick")
    page.keyboard.type("bpr")
    assert screen.get("[state.switches.b, state.drawing]") == [False, True]
    page.keyboard.press("Escape")
    page.locator("#speed").fill("0")
    page.keyboard.press("p")
    screen.until("!state.status.paused && state.status.speed === 1")
    page.keyboard.press("r")
    screen.until("state.status.tick > 1500")  # Twenty minutes away, but for drawing being off.


@pytest.mark.parametrize(
    ("world", "tick", "mind"),
    [
        ("strangeworld", 300, ("canvas.wiring", ".bars")),
        ("gravitoids", 40, ("table tr.marked", ".arrows canvas")),
        ("fishtank", 600, ("table", ".arrows li", "dt:text-is('Energy')")),
    ],
)
def test_each_world_has_its_keys_its_inspector_its_charts_and_then_and_now(watch, world, tick, mind):
    _, screen = watch(world, tick=tick)
    page = screen.page
    usual = screen.picture()
    for key in screen.get("Object.keys(state.switches)"):
        page.keyboard.press(key)
        assert not np.array_equal(screen.picture(), usual), key
        page.keyboard.press(key)

    screen.settled()
    one = screen.loner()
    page.keyboard.down("Shift")
    page.mouse.click(one["x"], one["y"])
    page.keyboard.up("Shift")
    expect(page.locator("#individual-name")).to_contain_text(str(one["id"]))
    for part in mind:
        expect(page.locator(f"#inspector {part}").first).to_be_visible()
    genes = json.loads(screen.download("#download-genes").read_text())
    headless = evolarium.make(world, seed=1).step(tick)
    members, row = headless.world.find(one["id"])
    assert genes["genomes"] == members.inherited([row]).tolist()
    assert page.inner_text("#vitals dd >> nth=0") == f"{tick - members.born[row]:,}"

    if headless.generation is not None:
        screen.go_to(headless.step(generations=1).tick)
    screen.open("charts")
    expect(page.locator("#plots .js-plotly-plot").first).to_be_visible()
    titles = " ".join(page.locator("#plots h3").all_inner_texts())
    for title in (
        "Population",
        "Births",
        "Deaths",
        "Rescues",
        *(chart.title for chart in headless.world.charts),
    ):
        assert title in titles

    screen.open("then-and-now")
    screen.until("state.frame.scenes.length === 2 && state.frame.tick > 5")
    expect(page.locator("#caption-0")).to_contain_text("The founders")
    expect(page.locator("#caption-1 b")).to_be_visible()
    page.click("#then-and-now .close")
    screen.until("state.frame.scenes.length === 1")
    assert screen.saved().digest() == headless.digest()


def test_the_camera_pans_zooms_and_follows_and_gets_only_what_it_sees(watch):
    _, screen = watch("strangeworld", "--preset", "vast", tick=5)
    page = screen.page
    in_view = "state.frame.scenes[0].layers.reduce((sum, layer) => sum + layer.count, 0)"
    everything, whole = screen.get(in_view), screen.get("camera.aim")
    assert lit(screen.picture()) > 5000
    page.mouse.click(700, 330)  # In a crowd, a click goes closer.
    page.mouse.wheel(0, -300)
    screen.until(f"camera.aim.zoom > {6 * whole['zoom']}")
    screen.settled()
    assert screen.get(in_view) < everything / 8 and screen.get("state.status.selected") is None

    before = screen.get("camera.aim")
    page.mouse.down()
    page.mouse.move(600, 330, steps=3)
    page.mouse.up()
    assert (screen.get("camera.aim.x") - before["x"]) * before["zoom"] == pytest.approx(100)

    screen.settled()
    animal = screen.loner("Herbivore")
    page.mouse.click(animal["x"], animal["y"])
    page.click("#follow")
    screen.go_to(40)
    assert screen.get("[camera.aim.x, camera.aim.y]") == screen.get(
        "[state.frame.focus.x, state.frame.focus.y]"
    )
    page.click("#zoom-fit")
    assert screen.get("camera.isFitted && !state.following")


def test_time_steps_skips_rewinds_and_branches(watch):
    _, screen = watch("strangeworld", tick=200)
    page = screen.page
    page.click("#step")
    expect(page.locator("#tick")).to_have_value("201")
    earlier = screen.layers()
    page.click("#open-skip")
    page.get_by_text("1,000 ticks", exact=True).click()
    expect(page.locator("#tick")).to_have_value("1,201")
    assert screen.layers() != earlier

    page.get_by_label("Timeline").fill("201")
    expect(page.locator("#past")).to_contain_text("tick 201 of 1,201")
    assert screen.layers() == earlier
    page.click("#to-present")
    expect(page.locator("#tick")).to_have_value("1,201")

    screen.go_to(201)
    page.click("#branch")
    screen.until("state.run.id.endsWith('-1-2') && state.status.present === 201")
    assert screen.layers() == earlier
    assert screen.saved("strangeworld-1").tick == 1201
    page.click("#pause")
    expect(page.locator("#rate")).to_contain_text("ticks/s")
    screen.until("state.status.speed === 60 && state.status.rate > 0")
    page.locator("#speed").press("End")
    screen.until("state.status.speed === null")


def test_hands_on_changes_are_shown_truly_and_replay_from_the_log(watch, tmp_path):
    _, screen = watch("strangeworld", tick=100)
    page = screen.page
    screen.open("hands")
    rate = page.locator("[id='parameter-food.rate']")
    expect(rate).to_have_value("1.5")
    rate.fill("4")
    rate.press("Enter")
    screen.until("state.parameters.find(({ key }) => key === 'food.rate').value === 4")
    rate.fill("-3")
    rate.press("Enter")
    expect(page.locator("#notices .error")).to_contain_text("food.rate must be")
    expect(rate).to_have_value("4")
    assert not page.locator("#parameter-scale").count()

    food, herbivores = screen.get("[state.frame.scenes[0].readings.Food, state.status.population.herbivore]")
    page.click("[data-tool=food]")
    page.mouse.click(400, 350)
    screen.until(f"state.frame.scenes[0].readings.Food > {food}")
    victim = screen.loner("Herbivore")
    genes = tmp_path / "génes <b>.json"
    genes.write_bytes(screen.fetch(f"api/genes/{victim['id']}"))
    page.click("[data-tool=kill]")
    page.mouse.click(victim["x"], victim["y"])
    screen.until(f"state.status.population.herbivore === {herbivores - 1}")
    page.fill("#release-count", "7")
    with page.expect_file_chooser() as chooser:
        page.click("#release")
    chooser.value.set_files(genes)
    screen.until(f"state.status.population.herbivore === {herbivores + 6}")

    screen.go_to(200)
    page.click("[data-tool=select]")
    chosen = screen.loner("Carnivore")
    page.mouse.click(chosen["x"], chosen["y"])
    screen.go_to(500)
    screen.go_to(50)
    expect(rate).to_have_value("1.5")
    run = screen.saved()
    assert [event.kind for event in run.events] == ["change", "drop_food", "kill", "release", "select"]
    assert replay.before(run, 0).step(500).digest() == run.digest()


def test_did_it_evolve_answers_while_the_world_goes_on_and_all_can_be_saved(watch, tmp_path):
    _, screen = watch(write_quick_pond(tmp_path).name, tick=1500)
    page = screen.page
    screen.open("verdict")
    page.click("#test")
    expect(page.locator("#test-progress")).to_be_visible()
    page.keyboard.press("p")
    screen.until("state.verdict.progress > 0 && drawn.tick > 1510")
    expect(page.locator(".finding .answer")).to_have_text("Selection improved the swimmers' foraging.")
    page.keyboard.press("p")
    expect(page.locator(".finding .barlayer .point").first).to_be_attached()
    for width, height in ((820, 1180), (1280, 720)):  # The plot follows a tablet that is turned.
        page.set_viewport_size({"width": width, "height": height})
        plot_width = page.locator(".finding .plot").evaluate("(plot) => plot.clientWidth")
        expect(page.locator(".finding .main-svg").first).to_have_attribute("width", str(plot_width))
    for since, shown in (
        ("soon", "whole number"),
        ("1,000,000", "nothing to test since"),
        ("500", "At tick 500"),
    ):
        page.fill("#test-since", since)
        page.keyboard.press("Enter")
        expect(page.locator("body")).to_contain_text(shown)
        assert ".py, line" not in page.inner_text("#findings")

    screen.go_to(1000)
    screen.open("charts")
    expect(page.locator("#plots .js-plotly-plot").first).to_be_visible()
    page.get_by_text("Whose genes are left?").scroll_into_view_if_needed()
    expect(page.locator("#share-plots")).to_contain_text("of 100 founders")
    expect(page.locator("#share-plots .js-fill").first).to_be_attached()

    screen.open("save")
    picture = screen.picture()
    with Image.open(screen.download("#save-picture")) as saved:
        assert np.array_equal(np.asarray(saved.convert("RGB")), picture)
    rows = list(csv.DictReader(screen.download("#save-stats").read_text().splitlines()))
    assert (rows[-1]["tick"], int(rows[-1]["swimmer"])) == (
        "1000",
        screen.get("state.status.population.swimmer"),
    )
    if not screen.get("Boolean(window.evolariumRuntime)"):  # A published page makes no report.
        assert "foraging" in screen.download("#save-report").read_text(encoding="utf-8")
