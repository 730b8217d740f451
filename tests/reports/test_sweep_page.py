# ruff: noqa: F811
import html
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy import stats
from support.finches import Finches
from support.ponds import write_pond
from support.runs import cli, workplace  # noqa: F401
from support.viewer import chromium, find_chromium

import evolarium
from evolarium.reports.sweep_charts import over_seeds
from evolarium.reports.time_series_charts import TimeSeriesCharts
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.results import Results


def page_of(vary, body="", **more):
    results = evolarium.sweep({"world": write_pond(body), "ticks": 15, "vary": vary} | more, "out", workers=1)
    page = evolarium.report("out", "sweep.html").read_text(encoding="utf-8")
    content = page[page.index("<main>") : page.index("</main>")]
    return results, content, [json.loads(figure) for figure in re.findall("data-figure='(.*?)'", content)]


def test_intervals_are_students_and_leave_out_missing_runs():
    mean, margin = over_seeds(np.array([[1, 2, 6, np.nan], [5, np.nan, np.nan, np.nan], [np.nan] * 4]))
    assert (mean[0] - margin[0], mean[0] + margin[0]) == pytest.approx(
        stats.ttest_1samp([1, 2, 6], 0).confidence_interval()
    )
    assert mean[1] == 5
    assert np.isnan([margin[1], mean[2], margin[2]]).all()


def test_charts_hold_the_means_of_the_rows():
    results, _, (lines, heat, *_) = page_of({"sight": [30, 5, 10], "selection": [True, False]}, replicates=3)
    scores = results["swimmer_foraging_score"].to_numpy().reshape(3, 2, 3)
    assert np.array(heat["data"][0]["z"]) == pytest.approx(scores.mean(axis=2).T, rel=1e-5)
    line = lines["data"][1]
    assert (line["name"], line["x"]) == ("selection = false", [5, 10, 30])
    assert line["y"] == pytest.approx(scores[[1, 2, 0], 1].mean(axis=1), rel=1e-5)
    assert line["error_y"]["array"][0] == pytest.approx(
        stats.t.ppf(0.975, 2) * stats.sem(scores[1, 1]), rel=1e-5
    )


@pytest.mark.parametrize(("keys", "kinds"), [(0, [None]), (1, [None]), (3, [None] * 3 + ["heatmap"] * 3)])
def test_any_number_of_varied_keys(keys, kinds):
    _, content, figures = page_of({key: [1, 9] for key in ("sight", "food", "founders")[:keys]})
    assert [figure["data"][0].get("type") for figure in figures][: max(1, len(kinds))] == kinds
    assert "swimmer foraging score" in content


def test_failures_are_shown_as_text():
    body = "def step(self):\n    assert self.params.food < 2, '<script>alert(1)</script>'"
    _, content, _ = page_of({"food": [1, 2]}, body)
    assert "&lt;script&gt;alert(1)" in content and "<script>" not in content


def test_the_file_on_the_page_gives_the_same_rows():
    schedule = [{"tick": 5, "set": {"food": 9}}]
    results, content, _ = page_of({"sight": [5, 9]}, params={"founders": 30}, schedule=schedule, seeds=[8])
    Path("again.toml").write_text(html.unescape(re.findall("<pre>(.*?)</pre>", content, re.S)[-1]))
    assert evolarium.sweep("again.toml", workers=1) == results


def test_bands_are_students_intervals_of_the_exported_rows():
    plan = {"world": Finches, "replicates": 4, "vary": {"advantage": [0, 9]}, "params": {"doomed": 2}}
    evolarium.sweep(plan, "out", workers=1)
    rows = pq.read_table(evolarium.export("out", "stats", "stats.parquet"))
    beaks = rows["finch_gene_beak"].to_numpy().reshape(2, 4, 7)[1]
    [plot] = TimeSeriesCharts(Results(SweepFolder(Path("out")))).of("finch_gene_beak")
    _, band, _, _, dotted, solid = plot.figure["data"]
    low, high = stats.ttest_1samp(beaks, 0, nan_policy="omit").confidence_interval()
    assert band["y"][:-1] == pytest.approx([*high, *low[::-1]], abs=1e-5)
    assert (dotted["x"], dotted["y"]) == ([*range(0, 13, 2)], pytest.approx(np.nanmean(beaks, 0), abs=1e-5))
    assert solid["y"] == [dotted["y"][0], *[None] * 6], "Solid only while every run has finches."


def test_the_page_has_the_comparisons_of_its_own_command(cli):
    _, content, _ = page_of({"sight": [2, 5, 9, 30]}, replicates=3)
    [command] = re.findall("<pre>evolarium (compare .*?)</pre>", content)
    found = cli(f"{html.unescape(command)} --workers 1 --json").json["comparisons"]
    assert {(one["a"], one["b"]) for one in found} == {(2, 30)}
    assert all(one["sentence"] in html.unescape(content) for one in found)


def test_the_page_has_the_pooled_verdicts_or_says_how_to_get_them():
    def page(keep_runs):
        plan = {"world": Finches, "replicates": 4, "vary": {"advantage": [0, 50]}, "keep_runs": keep_runs}
        evolarium.sweep(plan, "out", workers=1)
        return html.unescape(evolarium.report("out", "out.html", workers=1).read_text("utf-8"))

    assert "Put keep_runs = true" in page(False)
    _, drifting, selected = page(True).split("<h3>With advantage = ")
    first, second = evolarium.verify("out", per_gene=True, workers=1)["tests"]
    assert first["sentence"] in drifting and second["sentence"] in selected
    assert re.search(r"<td>finch</td>\s*<td>beak</td>", selected) and "<td>beak</td>" not in drifting


@pytest.mark.browser
@pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")
def test_a_figure_is_saved_as_svg():
    plan = {"world": Finches, "replicates": 2, "case": [{"name": "<b>calm"}, {"preset": "drought"}]}
    evolarium.sweep(plan, "out", workers=1)
    with chromium(is_light=True) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto(evolarium.report("out", "out.html", workers=1).resolve().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        with page.expect_download() as saving:
            page.locator("figure:has([aria-label='Finch gene beak Over time']) .save").click()
        assert saving.value.suggested_filename == "finch-gene-beak-over-time.svg"
        assert {"<b>calm", "drought", "Tick"} <= set(
            ElementTree.parse(saving.value.path()).getroot().itertext()
        )
