"""The main walk through the library of runs, for any browser at any size. The viewer needs the lagoon."""

from playwright.sync_api import expect

import evolarium
from evolarium.runs import replay


def new_run(screen, world, seed, name="", preset="", settings=None):
    """By the form of New run. It starts paused."""
    page = screen.page
    page.evaluate("(hash) => (location.hash = hash)", f"#new={world}&preset={preset}")
    expect(page.locator("#new-world")).to_have_value(world)
    expect(page.locator("#new-preset")).to_have_value(preset)
    page.fill("#new-seed", str(seed))
    page.fill("#new-name", name)
    if not page.is_checked("#new-paused"):
        screen.press("#new-paused")
    for key, value in (settings or {}).items():
        type_in(screen, f"[id='setting-{key}']", value)
    assert screen.flaws() == []
    screen.press("#new-start")
    screen.until(f"state.screen === 'run' && state.labels[0].seed === '{seed}' && state.frame")
    return screen.get("state.run.id")


def type_in(screen, field, text, key="Enter"):
    screen.page.locator(field).select_text()
    screen.page.keyboard.type(text)
    screen.page.keyboard.press(key)


def on_show(screen, *runs):
    screen.until(
        f"state.screen === 'run' && state.labels.map(({{ id }}) => id).join() === '{','.join(runs)}'"
    )
    screen.until("state.frame")
    screen.settled()
    assert screen.flaws() == []


def chart_values(screen, title):
    """What a chart gives for the tick on show: for each line, a number for each run."""
    screen.until("state.status.skipping_to === null")
    expect(screen.page.locator("#charts-note")).to_contain_text(f"tick {screen.get('state.status.tick'):,},")
    section = screen.page.locator("#plots section", has=screen.page.locator(f"h3:has-text('{title}')")).first
    rows = section.locator("li, tr:has(td)").evaluate_all(
        "(rows) => rows.map((row) => [...row.childNodes].map((part) => part.textContent).filter(Boolean))"
    )
    return {name: [float(n.replace(",", "").replace("−", "-")) for n in numbers] for name, *numbers in rows}


def uprights(name):
    """Where the first chart has upright lines of one kind."""
    return f"""document.querySelector('#plots .plot')?.data?.find((trace) => trace.name === '{name}')
        .x.filter((_, at) => at % 3 === 0).join()"""


def main_walk(screen, server, seed):
    page = screen.page
    expect(page.locator("[data-world=lagoon]")).to_be_visible()
    assert screen.flaws() == []

    # A new run with a seed, a preset and a setting that cannot change later. It says which it is.
    first = new_run(screen, "lagoon", seed, "Før <b>", "feast", {"founders": "80"})
    direct = evolarium.make(server.folder / "lagoon.py", seed=seed, preset="feast", params={"founders": 80})
    expect(page.locator("#run-label")).to_have_text(f"Før <b>Feast · Founders 80 · seed\xa0{seed}")
    assert page.title().startswith("Før <b> · Lagoon")

    # Pause when.
    screen.open("charts")
    screen.press("#pause-when summary")
    page.select_option("#pause-when-line", "swimmer")
    type_in(screen, "#pause-when-number", "110,5")
    expect(page.locator("#pause-when summary")).to_contain_text("is above 110.5")
    assert screen.flaws() == []
    screen.get("send('skip', { ticks: 1000 })")
    stats = direct.step(1000).stats().to_pydict()
    counts = dict(zip(stats["tick"], stats["swimmer"], strict=True))
    met = next(tick for tick, count in counts.items() if count > 110.5)
    expect(page.locator("#halted")).to_contain_text(f"is {counts[met]} at tick {met:,}")

    # Looking back, the charts mark the tick on show and give its values.
    screen.go_to(1000)
    screen.go_to(200)
    assert chart_values(screen, "Population") == {"Swimmers": [counts[200]]}
    screen.until(f"{uprights('on show')} === '200'")
    on_show(screen, first)

    # A branch with one change, which is marked. Back and Forward go between the two.
    screen.press("#branch")
    second = f"{first}-2"
    on_show(screen, second)
    screen.open("hands")
    type_in(screen, "#parameter-food", "2,5")
    screen.go_to(800)
    screen.open("charts")
    screen.until(f"{uprights('interventions')} === '200'")
    expect(page.locator("#marks li")).to_have_text("Tick 200Set food to 2.5")
    screen.until("state.timeline[0]?.marks[0]?.tick === 200")
    screen.open("charts")
    screen.get("history.back()")
    on_show(screen, first)
    assert screen.get("[state.status.present, state.status.paused, state.drawer]") == [1000, True, "charts"]
    screen.get("history.forward()")
    on_show(screen, second)

    # A reload keeps the camera, the drawer and who is followed.
    screen.open("inspector")
    screen.press("#suggestions button")
    screen.press("#follow")
    screen.until("location.hash.includes('follow')")
    view = "[state.drawer, state.inspected, state.following, camera.aim.zoom.toFixed(2), state.status.tick]"
    before = screen.get(view)
    screen.reload()
    on_show(screen, second)
    assert screen.get(view) == before
    screen.press("#inspector .close")

    # Compare, which has an address too.
    screen.press("#run-origin a:text('Compare')")
    on_show(screen, first, second)
    expect(page.locator("#differences tr").nth(1).locator("td")).to_have_text(["Food", "10", "2.5"])
    screen.go_to(500)
    screen.reload()
    on_show(screen, first, second)
    if screen.get("state.drawer") != "charts":
        screen.open("charts")
    branched = len(replay.at(screen.saved(second), 500).world.swimmers)
    assert chart_values(screen, "Population") == {"Swimmers": [counts[500], branched]}
    assert screen.get("state.frame.scenes.map((scene) => scene.layers[1].count)") == [counts[500], branched]
    assert branched < counts[500] and screen.flaws() == []

    # The list: picture, facts, rename, download, delete and undo, and opening the file.
    screen.use_rail("#open-runs")
    row = page.locator(f"[data-run='{second}']")
    changes = "Founders 80 · Food 2.5 from tick\xa0200"
    expect(row).to_contain_text(
        f"Lagoon · Feast · {changes} · seed\xa0{seed} · tick\xa0800Branch of Før <b> at tick\xa0200"
    )
    screen.until(f"""document.querySelector("[data-run='{second}'] img")?.naturalWidth""")
    assert screen.flaws() == []
    screen.press(row.get_by_text("Rename"))
    type_in(screen, ".run input", "../lean years")
    expect(row.locator("h3 a")).to_have_text("../lean years")
    file = screen.download(row.get_by_text("Download"))
    assert screen.last_download == f"lean-years-{second}.evo"
    screen.press(row.get_by_text("Delete"))
    expect(row).to_have_count(0)
    assert second not in screen.run_ids() and screen.flaws() == []
    expect(page.locator("#runs-prompt")).to_contain_text("Deleted ../lean years.")
    screen.press("#runs-prompt :text('Undo')")
    expect(row).to_have_count(1)
    page.set_input_files("#run-file", file)
    third = f"{first}-3"
    on_show(screen, third)
    assert screen.get("[state.status.tick, state.status.paused]") == [800, True]
    screen.use_rail("#open-runs")
    screen.press(row.get_by_role("button", name="Compare"))
    screen.press(page.locator(f"[data-run='{third}']").get_by_text("Compare with this"))
    on_show(screen, second, third)
    expect(page.locator("#differences")).to_contain_text("Nothing differs")
    screen.go_to(500)
    assert screen.get("state.frame.populations") == [{"swimmer": branched}] * 2
    assert screen.saved(first).digest() == direct.digest()
