"""Links and the digest, in a browser."""

import pytest
from playwright.sync_api import expect
from support.viewer import SIZES
from support.walk import on_show

import evolarium

pytestmark = pytest.mark.browser


def paused_at(screen, tick):
    screen.until(f"state.status?.tick === {tick} && state.status.paused && state.screen === 'run'")
    screen.settled()


def follow(screen, link):
    screen.page.evaluate("(link) => (location.hash = link)", link)


def test_a_copied_link_leads_another_person_to_the_same_digest(serve, visit):
    server = serve()
    link = "#start=fishtank&seed=3&set=food.layout=scattered&name=Ours&tick=60&drawer=save"
    screen = visit(server, link, permissions=["clipboard-read", "clipboard-write"])
    page = screen.page
    paused_at(screen, 60)
    direct = evolarium.make("fishtank", seed=3, params={"food.layout": "scattered"}).step(60)
    expect(page.locator("#digest")).to_have_text(direct.digest())
    expect(page.locator("#run-label")).to_contain_text("Ours")

    fish = screen.loner()["id"]
    screen.get(f"send('select', {{ id: {fish} }})")
    expect(page.locator("#digest-note")).to_contain_text("leaves out who is selected")
    expect(page.locator("#digest")).to_have_text(direct.digest())
    screen.get(f"send('kill', {{ id: {fish} }})")
    screen.go_to(90)
    screen.get("send('drop_food', { x: 10 / 3, y: 20 })")
    screen.go_to(200)
    screen.go_to(150)  # The moment on show is in the past.
    expect(page.locator("#digest-label")).to_have_text("Digest at tick 150")
    digest = page.inner_text("#digest")
    assert digest != direct.step(90).digest()
    screen.press("#copy-link")
    expect(page.locator("#link-note")).to_contain_text("Copied. It leads to tick 150.")
    address, _, copied = screen.get("navigator.clipboard.readText()").partition("#")
    assert address == server.url and screen.flaws() == []

    other = visit(server, f"#{copied}", **SIZES["phone"])
    paused_at(other, 150)
    other.open("save")
    expect(other.page.locator("#digest")).to_have_text(digest)
    assert other.get("state.status.halted") is None and other.flaws() == []

    # Where no link can hold the run, its file is offered.
    genes = other.fetch(f"api/genes/{other.loner()['id']}?run={other.get('state.run.id')}")
    other.fetch(f"api/release?run={other.get('state.run.id')}", "POST", genes.decode())
    other.press("#copy-link")
    expect(other.page.locator("#link-note")).to_contain_text("Newcomers were released")
    expect(other.page.locator("#digest")).to_have_text(evolarium.load(other.download("#link-file")).digest())


def test_a_link_starts_one_run_whatever_the_browser_does_and_a_bad_one_none(serve, visit):
    screen = visit(serve(), "#worlds")
    page = screen.page
    screen.until("state.connected")
    # The answer never arrives, so the address is still the link when the page reloads.
    screen.get("void (history.replaceState = ((keep) => (...all) => all[2] || keep(...all))("
               "history.replaceState.bind(history)))")  # fmt: skip
    follow(screen, "start=fishtank&tick=30")
    screen.until("state.status?.tick === 30")
    assert "start=" in page.url
    screen.reload()
    paused_at(screen, 30)
    (first,) = screen.run_ids()
    assert page.url.endswith(f"#run={first}")
    screen.reload()
    screen.get("history.back()")
    screen.until("state.screen === 'worlds'")
    screen.get("history.forward()")
    on_show(screen, first)

    markup = "<img src=x onerror=window.wasRun=1>"
    for link, cause in (
        (f"start={markup}", f"Unknown world '{markup}'"),
        ("start=fishtank&name=" + "\\" * 100_000, "at most 8,000 characters"),
    ):
        follow(screen, link)
        expect(page.locator("#link-refusal")).to_contain_text(cause)
        expect(page.locator("[data-world=fishtank]")).to_be_visible()
        assert screen.get("[state.screen, state.connected, window.wasRun]") == ["worlds", True, None]
        screen.get("history.back()")
        on_show(screen, first)
    assert screen.run_ids() == [first] and screen.get("state.status.tick") == 30

    follow(screen, f"start=fishtank&seed=8&name={markup}")
    screen.until("state.run.id === 'fishtank-8' && state.status.tick > 0 && !state.status.paused")
    expect(page.locator("#run-label")).to_contain_text(markup)
    screen.get("history.back()")
    on_show(screen, first)
    # A poll may still be on its way as a run closes. A download has to say why it is empty.
    assert screen.fetch("api/timeline?run=closed") == b""
    assert not screen.problems
    assert screen.fetch("api/stats.csv?run=closed") == b"That run is not open."
    screen.expect_refusals()
