"""The tree of life in a browser, on a world that only asks for its kinds; and the drawing of Origins."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support import snails
from support.viewer import SIZES

import evolarium
from evolarium.kinds.accounts import mating_counts
from evolarium.kinds.hunts import watch_kills
from evolarium.settings.genefiles import gene_file_text
from evolarium.viewer.library.showcase import Showcase
from evolarium.worlds.origins import Origins

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("size", SIZES)
def test_the_news_a_kinds_card_and_its_members(watch, size):
    _, screen = watch(snails.__file__, tick=1000, **SIZES[size])
    screen.fetch("api/release?count=12", "POST", gene_file_text("shore", "snail", np.array([[3, 3]])))
    screen.go_to(1500)
    page, name = screen.page, evolarium.make(snails.__file__, seed=1).world.snails.taxa.name(0)
    expect(page.locator("#kind-news")).to_contain_text("Tick 1,010")
    if page.locator("#life-body").is_hidden():
        screen.press(page.locator("#unfold-tree"))
    expect(page.locator("#tree .label")).to_have_count(2)
    assert screen.flaws() == []

    screen.press(page.locator("#tree .label[data-kind='1']"))
    expect(page.locator("#kind-count")).to_have_text("12 alive")
    assert screen.get("[...state.ringed].sort()") == list(range(40, 52))
    screen.press(page.get_by_role("button", name="Meet one"))
    screen.until("state.drawer === 'inspector' && state.inspected >= 40 && !state.ringed.size")
    screen.press(page.locator("#unfold-tree"))

    screen.press(page.locator("#kind-news"))
    screen.until("state.status.tick === 1010")
    screen.go_to(50)
    expect(page.locator("#kind")).to_contain_text("has not arisen yet")
    expect(page.locator("#kind-news")).to_contain_text(f"{name} arrives")
    assert b"width must be" in screen.fetch("api/kinds?width=1e9&height=100")
    screen.expect_refusals()


def test_a_world_with_no_kinds_has_no_tree(watch):
    _, screen = watch("strangeworld")
    expect(screen.page.locator("#life")).to_be_hidden()
    assert b"tracks no kinds" in screen.fetch("api/kinds")
    screen.expect_refusals()


_BOTH_WAYS = """async () => {
    const { drawScene } = await load("canvas/renderer");
    const { swarmOf } = await load("canvas/swarm");
    const [scene, context] = [state.frame.scenes[0], stage.getContext("2d")];
    const sprites = scene.layers.filter((layer) => layer.kind === "sprites");
    const oneByOne = sprites.map((layer) => ({ ...layer, shape: { ...layer.shape, isShaded: true } }));
    const [swarm, plain, blank] = [sprites, oneByOne, []].map((layers) => {
        drawScene(context, { ...scene, layers }, { zoom: 1.5, left: -200, top: -100 }, 1);
        return context.getImageData(0, 0, stage.width, stage.height).data;
    });
    const apart = (other) => plain.reduce((sum, value, at) => sum + (value - other[at]) ** 2, 0);
    return [swarmOf(sprites, 1.5).length, swarmOf(oneByOne, 1.5).length, apart(swarm) / apart(blank)];
}"""


def test_a_swarm_looks_as_its_sprites_do_one_by_one(watch):
    _, screen = watch("origins", tick=5)
    in_swarm, in_plain, error = screen.page.evaluate(_BOTH_WAYS)
    assert in_swarm and not in_plain and 0 < error < 0.1


def test_a_hunters_card_names_its_prey_and_leads_to_their_card(watch):
    (genes,) = Showcase(Origins).genes(None).files
    world = evolarium.make(Origins, seed=1, genes=[genes]).step(5).world
    kills, name = watch_kills(world, world.animals), world.animals.taxa.name
    (hunter, prey), count = next((pair, n) for pair, n in kills.counts.most_common() if pair[0] != pair[1])
    _, screen = watch("origins", "--genes", genes, tick=5)
    screen.page.locator(f"#tree .label[data-kind='{hunter}']").dispatch_event("pointerdown")
    told = screen.page.locator("#kind-hunts")
    expect(told).to_contain_text(f"{count} of {name(prey)}")
    screen.press(told.get_by_role("button", name=name(prey)).first)
    expect(told).to_contain_text(f"{count} to {name(hunter)}")


def test_a_card_counts_matings_and_tells_of_a_merger(watch):
    (genes,) = Showcase(Origins).genes("sexual").files
    run = evolarium.make(Origins, preset="sexual", seed=1, genes=[genes], params={"mating.strength": 0})
    counts, name = mating_counts(run.step(200).world.animals, 200), run.world.animals.taxa.name
    taxa = run.step(1300).world.animals.taxa
    merged = int(taxa.merged_into.argmax())
    options = "--preset", "sexual", "--genes", genes, "--set", "mating.strength=0"
    _, screen = watch("origins", *options, tick=200)
    screen.page.locator(f"#tree .label[data-kind='{merged}']").dispatch_event("pointerdown")
    other, count = next(one for one in counts.partners_of(merged) if one[0] != merged)
    expect(screen.page.locator("#kind-mates")).to_contain_text(f"{count} with {name(other)}")
    screen.go_to(1500)
    expect(screen.page.locator("#kind-text")).to_contain_text(f"merged into {name(taxa.merged_into[merged])}")
