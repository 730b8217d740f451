"""docs/lesson.md, followed slowly and with mishaps, to an earlier tick than its own."""

import signal

import pytest
from playwright.sync_api import expect
from support.viewer import SIZES
from support.walk import chart_values, new_run, on_show

import evolarium

pytestmark = [pytest.mark.browser, pytest.mark.installed_only]
END = 900


def test_pauses_reloads_a_closed_lid_and_restarts_leave_the_table_as_it_is(serve, visit):
    server = serve()
    screen = visit(server, **SIZES["tablet"])
    page = screen.page
    clumps = new_run(screen, "fishtank", 5, "Clumps")
    screen.open("inspector")
    screen.press("#suggestions :text('Any tetra')")
    screen.press("#another")
    screen.go_to(END + 77)  # It was left running too long.
    screen.go_to(END)
    screen.reload()
    on_show(screen, clumps)
    assert screen.get("[state.status.tick, state.status.paused]") == [END, True]
    screen.go_to(0)
    screen.press("#branch")
    on_show(screen, scattered := f"{clumps}-2")
    screen.open("hands")
    page.select_option("[id='parameter-food.layout']", "scattered")
    screen.go_to(300)

    address = page.url
    page.goto("about:blank")
    screen.expect_no_server()
    assert server.stop(signal.SIGTERM) == 130
    server = serve(port=server.port)
    screen.load(address)
    on_show(screen, scattered)
    assert screen.get("[state.status.tick, state.status.paused, state.drawer]") == [300, True, "hands"]
    screen.go_to(END + 200)
    screen.press("#run-origin a:text('Compare')")
    on_show(screen, clumps, scattered)
    screen.go_to(END)
    server.stop(signal.SIGKILL)
    screen.until("!state.connected")
    serve(port=server.port)
    screen.until("state.connected && state.answered > 1")
    on_show(screen, clumps, scattered)

    expect(page.locator("#differences")).to_contain_text("Food layoutclumpsscattered")
    table = chart_values(screen, "Genes of the tetras")
    for side, layout in enumerate(("clumps", "scattered")):
        tank = evolarium.make("fishtank", seed=5)
        tank.change({"food.layout": layout})
        last = tank.step(END).stats().to_pylist()[-1]
        for gene in ("cohesion", "alignment"):
            assert table[gene.title()][side] == pytest.approx(
                last[f"tetra_gene_{gene}"], rel=0.006, abs=0.001
            )
