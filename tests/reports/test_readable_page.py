"""A run's report can be read: who eats whom, each gene on its own scale, and no text cut off."""

import re
from collections import Counter
from dataclasses import replace

import pytest
from support.moths import CAMOUFLAGE, MothWood
from support.runs import start, workplace  # noqa: F401
from support.viewer import chromium, find_chromium

import evolarium
from evolarium import kit
from evolarium.kinds.hunts import Kills
from evolarium.reports import charts, kinds, page

CUT_OFF = """() => [...document.querySelectorAll(".plot text")].filter((text) => {
  const box = text.getBoundingClientRect(), plot = text.closest(".plot").getBoundingClientRect();
  const over = [plot.left - box.left, box.right - plot.right, plot.top - box.top, box.bottom - plot.bottom];
  return box.width > 0 && Math.max(...over) > 2;
}).map((text) => text.textContent)"""


def test_the_table_of_kills_has_killers_down_and_prey_across(monkeypatch):
    world = start("origins").step(1).world
    names = ["Grazer", "Hunter", "Giant"]
    monkeypatch.setattr(type(world.animals.taxa), "name", lambda _, taxon: names[taxon])
    kills = Kills(250, Counter({(2, 1): 4, (1, 0): 31, (2, 0): 2}))
    monkeypatch.setattr(kinds, "watch_kills", lambda *_: kills)
    text = page.render("kinds.html", kinds=list(kinds.kinds_sections(world)))
    table = text.partition('class="kills"')[2].partition("</table>")[0]
    cells = [re.findall("<t[hd].*?>(.*?)</t[hd]>", row) for row in table.split("<tr>")[2:]]
    assert cells == [["Grazer", "Hunter"], ["Hunter", "31", "–"], ["Giant", "2", "4"]]
    assert "next 250 ticks" in text


def test_each_gene_has_a_chart_of_its_own():
    simulation = start("origins").step(300)
    genes, stats = simulation.world.animals.genome.names, simulation.statistics()
    plots = list(charts.gene_plots(type(simulation.world), "animal", genes, stats))
    assert [plot.title for plot in plots] == ["Size", "Diet", "Gut", "Top speed", "Sight"]
    for gene, plot in zip(genes, plots, strict=True):
        [line] = plot.figure["data"]
        assert line["y"] == pytest.approx(stats[f"animal_gene_{gene}"], rel=1e-5)


@pytest.mark.browser
@pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")
def test_long_titles_are_not_cut_off():
    unit = "more kills than when blind to prey, for each of the 16 most carnivorous"

    class Wordy(MothWood):
        name = "wordy"
        assays = (
            replace(CAMOUFLAGE, unit=unit, yardsticks={"with all hidden neurons silenced": lambda _: -1.0}),
        )
        charts = (kit.Chart("Spread", {"spread": "spread"}, unit),)

    address = evolarium.report(start(Wordy).step(40), "report.html", workers=1).resolve().as_uri()
    with chromium(is_light=True) as browser:
        for width in (360, 1000):
            tab = browser.new_page(viewport={"width": width, "height": 800})
            tab.goto(address)
            assert tab.locator(".plot text", has_text="carnivorous").count() == 3
            assert tab.evaluate(CUT_OFF) == []


def test_a_bar_says_where_no_difference_is_shown():
    comparisons = [
        {"type": "yardstick", "name": "twin", "verdict": "not shown"},
        {"type": "yardstick", "name": "idle", "verdict": "different"},
    ]
    scores = {"evolved": 2, "founders": 1, "knockouts": {}, "yardsticks": {"twin": 2.1, "idle": 0}}
    plot = charts.yardstick_plot("", "meals", scores | {"comparisons": comparisons}, "founders")
    labels = [text.replace("<br>", " ") for text in plot.figure["layout"]["yaxis"]["ticktext"]]
    assert labels == ["this run", "founders", "twin (no difference shown)", "idle"]
