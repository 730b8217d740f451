// The charts drawer, of one run or of two laid over one another. Only the charts in view are drawn.

import { fetchData, ofRun, send } from "../core/connection.js";
import { byId, element, fill, format, heading, refill, say, segments, swatch } from "../core/dom.js";
import { sideName } from "../core/labels.js";
import { asText, discardPlots, plot } from "../core/plots.js";
import { PALETTE, showsTwoRuns, isStill, on, speciesColour, speciesNamed, state } from "../core/state.js";

/** @import { Chart, RunCharts, Shares } from "../core/types.js" */

const AMBER = "#ffc266";
/** For the first run and the second. */
const DASHES = ["solid", "4px,3px"];
const REFRESH_MILLISECONDS = 1000;
const MOST_REST_MILLISECONDS = 5000;
const SHARES_MILLISECONDS = 4000;

let span = "all";
let isRefreshing = false;
/** On a slow machine the charts are drawn more seldom, and leave most of the time to the world. */
let restUntil = 0;
let sharesDueAt = 0;
let sharesSubject = "";
/** @type {RunCharts[]} */
let runs = [];
let fetched = "";
/** What each chart shows now. @type {WeakMap<Element, string>} */
const plotted = new WeakMap();

/**
 * Beside lines in the colours of species, others start at green, which species seldom have.
 * @param {Chart["lines"][number]} line
 * @param {number} at
 * @param {Chart["lines"]} lines
 */
function colourOf(line, at, lines) {
  const first = lines.some((other) => other.species) ? 2 : 0;
  return speciesColour(line.species) ?? PALETTE[(first + at) % PALETTE.length];
}

/** @param {Element} target */
function isInView(target) {
  const { top, bottom } = target.getBoundingClientRect();
  const drawer = byId("charts").getBoundingClientRect();
  return bottom > drawer.top && top < drawer.bottom;
}

/** All that the charts depend on. */
const subjectNow = () => JSON.stringify([state.run?.id, span, state.status?.tick, state.status?.changes]);

async function refresh() {
  if (state.drawer !== "charts" || state.screen !== "run" || !state.run) return;
  if (document.hidden || isRefreshing) return;
  isRefreshing = true;
  const subject = subjectNow();
  try {
    if (subject !== fetched) {
      const answer = await fetchData(ofRun("api/plots", { span }));
      if (!answer || JSON.parse(subject)[0] !== state.run?.id) return;
      [runs, fetched] = [answer.runs, subject];
    }
    layOut();
    const began = performance.now();
    await drawVisible();
    restUntil = performance.now() + Math.min(MOST_REST_MILLISECONDS, 3 * (performance.now() - began));
    if (!showsTwoRuns()) refreshShares();
  } finally {
    isRefreshing = false;
  }
  if (subject !== subjectNow()) refreshIfStill();
}

/** A paused run's values are read off, so they must not lag. */
function refreshIfStill() {
  if (isStill() && fetched !== subjectNow()) refresh();
}

/** The charts that any of the runs has, each with every run's version of it. */
function overlays() {
  const { charts } = runs.find((run) => run.charts[0]?.x.length > 1 || run.charts[0]?.x_label === "tick") ?? {
    charts: [],
  };
  return charts.map((chart) => ({
    chart,
    versions: runs.map((run) => run.charts.find(({ title }) => title === chart.title)),
  }));
}

function layOut() {
  const all = overlays();
  say(byId("charts-note"), note(all[0]?.chart));
  const outline = all.map(({ chart }) => [chart.title, chart.lines.map(colourOf)]);
  refill(byId("plots"), [outline, runs.length], () => {
    discardPlots(byId("plots"));
    return all.map(({ chart: { title, unit } }) =>
      element(
        "section",
        {},
        element("h3", {}, title, unit && element("small", {}, unit)),
        element("div", { class: "values" }),
        element("div", { class: "plot" }),
      ),
    );
  });
  byId("plots")
    .querySelectorAll(".values")
    .forEach((values, at) => {
      const { chart, versions } = all[at];
      const rows = chart.lines.map((line, order) => ({
        label: heading(line.label),
        colour: colourOf(line, order, chart.lines),
        now: versions.map((version) => format(version?.lines.find(({ label }) => label === line.label)?.now)),
      }));
      refill(values, [rows, state.labels], () => [runs.length > 1 ? valueTable(rows) : valueKey(rows)]);
    });
  showMarks();
}

/** @param {Chart | undefined} chart */
function note(chart) {
  if (!runs.length) return "";
  if (!chart)
    return "These charts get a point when a generation ends, and none has yet. Skip ahead, or speed up.";
  const moment = chart.x_label === "tick" ? "at" : "of the last generation to end by";
  return `The numbers are ${moment} tick ${format(runs[0].tick)}, where the white line is.`;
}

/** @typedef {{ label: string, colour: string, now: string[] }} Row */

/** @param {Row[]} rows */
function valueKey(rows) {
  const items = rows.map(({ label, colour, now }) =>
    element("li", {}, swatch(colour), label, element("b", {}, now[0])),
  );
  return element("ul", { class: "key" }, ...items);
}

/** @param {Row[]} rows */
function valueTable(rows) {
  const heads = state.labels.map((_, side) => element("th", {}, sideName(side)));
  const body = rows.map(({ label, colour, now }) =>
    element(
      "tr",
      {},
      element("td", {}, swatch(colour), label),
      ...now.map((value) => element("td", {}, value)),
    ),
  );
  return element("table", {}, element("tr", {}, element("th"), ...heads), ...body);
}

function showMarks() {
  const marks = runs.flatMap((run, side) => run.marks.map(({ tick, text }) => ({ tick, text, side })));
  const [summary, list] = byId("marks").children;
  byId("marks").hidden = !marks.length;
  say(summary, `Interventions (${format(marks.length)}), marked in amber`);
  refill(list, [marks, state.labels], () =>
    marks.map(({ tick, text, side }) =>
      element(
        "li",
        {},
        element("button", { onclick: () => send("seek", { tick }) }, `Tick ${format(tick)}`),
        element("span", {}, runs.length > 1 && sideName(side), text),
      ),
    ),
  );
}

/**
 * Upright lines at the tick on show and at each intervention.
 * @param {number} first The ends of the chart's axis.
 * @param {number} last
 */
function uprights(first, last) {
  /** @type {(xs: number[], line: object, name: string) => object} */
  const trace = (xs, line, name) => {
    const inside = xs.filter((x) => x >= first && x <= last);
    const [x, y] = [inside.flatMap((x) => [x, x, null]), inside.flatMap(() => [0, 1, null])];
    return { x, y, name, line, yaxis: "y2", mode: "lines", hoverinfo: "skip" };
  };
  const marked = runs.flatMap((run) => run.marks.map(({ x }) => x));
  return [
    trace(marked, { color: AMBER, width: 1.5, dash: "dot" }, "interventions"),
    trace([runs[0].x], { color: "#ffffffcc", width: 1.5 }, "on show"),
  ];
}

async function drawVisible() {
  const targets = /** @type {NodeListOf<HTMLElement>} */ (byId("plots").querySelectorAll(".plot"));
  for (const [at, { chart, versions }] of overlays().entries()) {
    const target = targets[at];
    if (!target?.isConnected) return;
    if (!isInView(target) || plotted.get(target) === fetched) continue;
    plotted.set(target, fetched);
    const traces = versions.flatMap((version, side) =>
      (version?.lines ?? []).map((line, order, lines) => ({
        x: version?.x,
        y: line.y,
        name: asText(heading(line.label) + (runs.length > 1 ? `, ${state.labels[side]?.name}` : "")),
        mode: line.y.length > 1 ? "lines" : "markers",
        line: {
          color: colourOf(line, order, lines),
          width: 1.7,
          dash: order < PALETTE.length || side ? DASHES[side] : "dot",
        },
        hovertemplate: "%{y:,.4~r}",
      })),
    );
    const xs = versions.flatMap((version) => version?.x ?? []);
    const [first, last] = [Math.min(...xs), Math.max(...xs)];
    const margin = 0.01 * (last - first) || 1;
    await plot(target, [...traces, ...uprights(first, last)], {
      hovermode: "x unified",
      xaxis: {
        range: [first - margin, last + margin],
        unifiedhovertitle: { text: `${heading(chart.x_label)} %{x:,}` },
        spikecolor: "#97a4b9",
      },
      yaxis: { rangemode: "tozero" },
      yaxis2: { visible: false, overlaying: "y", range: [0, 1], fixedrange: true },
    });
    // The world gets a frame between one chart and the next.
    await new Promise(requestAnimationFrame);
  }
}

/** The whole pedigree has to be read for these, so the longer that takes, the more seldom it is done. */
async function refreshShares() {
  const subject = JSON.stringify([state.run?.id, state.status?.tick]);
  const began = performance.now();
  if (!state.run || !isInView(byId("shares")) || began < sharesDueAt || subject === sharesSubject) return;
  sharesDueAt = Infinity;
  /** @type {Shares[] | undefined} */
  const everyone = await fetchData(ofRun("api/shares"));
  sharesDueAt = performance.now() + Math.max(SHARES_MILLISECONDS, 4 * (performance.now() - began));
  if (!everyone || state.drawer !== "charts" || JSON.parse(subject)[0] !== state.run?.id) return;
  sharesSubject = subject;
  const list = byId("share-plots");
  refill(
    list,
    everyone.map(({ species }) => species),
    () => {
      discardPlots(list);
      return everyone.map(() => element("div", {}, element("p"), element("div", { class: "plot" })));
    },
  );
  for (const [at, { species, ticks, founders, shares, surviving, total }] of everyone.entries()) {
    const [words, target] = /** @type {HTMLElement[]} */ ([...list.children[at].children]);
    const name = element("b", {}, heading(speciesNamed(species)?.plural ?? species));
    fill(
      words,
      name,
      surviving ? ` descend from ${format(surviving)} of ${format(total)} founders` : ": none are alive",
    );
    const traces = shares.map((y, rank) => ({
      x: ticks,
      y,
      name: `Founder ${founders[rank]}`,
      stackgroup: "founders",
      line: { width: 0, color: PALETTE[rank % PALETTE.length] },
      fillcolor: PALETTE[rank % PALETTE.length],
      hovertemplate: "%{y:.0%}",
    }));
    await plot(target, traces, { plot_bgcolor: "#ffffff14", yaxis: { range: [0, 1], tickformat: ".0%" } });
  }
}

fill(
  byId("span"),
  ...segments(
    [
      ["recent", "Lately"],
      ["all", "Whole run"],
    ],
    span,
    (choice) => {
      span = choice;
      refresh();
    },
  ),
);
setInterval(() => performance.now() >= restUntil && refresh(), REFRESH_MILLISECONDS);
on(["run"], () => {
  runs = [];
  layOut();
  refill(byId("share-plots"), null, () => (discardPlots(byId("share-plots")), []));
  [fetched, sharesSubject, sharesDueAt] = ["", "", 0];
});
on(["drawer", "run", "safe", "screen"], () => queueMicrotask(refresh));
on(["status"], refreshIfStill);
byId("charts").addEventListener("scrollend", refresh);
