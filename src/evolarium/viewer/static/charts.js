// The charts drawer. Only the charts in view are drawn, about once a second.

import { fetchData } from "./connection.js";
import { byId, element, fill, format, heading, refill, segments } from "./dom.js";
import { asText, discardPlots, plot, plotKey } from "./plots.js";
import { PALETTE, on, speciesColour, speciesNamed, state } from "./state.js";

/** @import { Chart, Shares } from "./types.js" */

const REFRESH_MILLISECONDS = 1000;
const MOST_REST_MILLISECONDS = 5000;
const SHARES_MILLISECONDS = 4000;

let span = "all";
let isRefreshing = false;
/** On a slow machine the charts are drawn more seldom, and leave most of the time to the world. */
let restUntil = 0;
let sharesDueAt = 0;
let sharesSubject = "";
/** @type {Chart[]} */
let charts = [];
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

async function refresh() {
  if (state.drawer !== "charts" || state.gallery || document.hidden || isRefreshing) return;
  isRefreshing = true;
  try {
    charts = (await fetchData(`/api/charts?span=${span}`)) ?? charts;
    layOut();
    const began = performance.now();
    await drawVisible();
    restUntil = performance.now() + Math.min(MOST_REST_MILLISECONDS, 3 * (performance.now() - began));
    refreshShares();
  } finally {
    isRefreshing = false;
  }
}

function layOut() {
  const outline = charts.map(({ title, lines }) => [
    title,
    lines.map(colourOf),
    lines.map((line) => line.label),
  ]);
  refill(byId("plots"), outline, () => {
    discardPlots(byId("plots"));
    return charts.map(({ title, unit, lines }) =>
      element(
        "section",
        {},
        element("h3", {}, title, unit && element("small", {}, unit)),
        plotKey(lines.map((line, at) => [line.label, colourOf(line, at, lines)])),
        element("div", { class: "plot" }),
      ),
    );
  });
}

async function drawVisible() {
  const targets = /** @type {NodeListOf<HTMLElement>} */ (byId("plots").querySelectorAll(".plot"));
  for (const [at, target] of targets.entries()) {
    const chart = charts[at];
    if (!chart || !isInView(target)) continue;
    const subject = JSON.stringify([state.run?.folder, span, chart.x.at(-1), target.clientWidth]);
    if (plotted.get(target) === subject) continue;
    plotted.set(target, subject);
    const traces = chart.lines.map((line, order) => ({
      x: chart.x,
      y: line.y,
      name: asText(heading(line.label)),
      mode: chart.x.length > 1 ? "lines" : "markers",
      line: {
        color: colourOf(line, order, chart.lines),
        width: 1.7,
        dash: order < PALETTE.length ? "solid" : "dot",
      },
      hovertemplate: "%{y:,.4~r}",
    }));
    const xaxis = { unifiedhovertitle: { text: `${heading(chart.x_label)} %{x:,}` }, spikecolor: "#97a4b9" };
    await plot(target, traces, { hovermode: "x unified", xaxis, yaxis: { rangemode: "tozero" } });
    // The world gets a frame between one chart and the next.
    await new Promise(requestAnimationFrame);
  }
}

/** The whole pedigree has to be read for these, so the longer that takes, the more seldom it is done. */
async function refreshShares() {
  const subject = JSON.stringify([state.run?.folder, state.status?.tick]);
  const began = performance.now();
  if (!isInView(byId("shares")) || began < sharesDueAt || subject === sharesSubject) return;
  sharesDueAt = Infinity;
  /** @type {Shares[] | undefined} */
  const everyone = await fetchData("/api/shares");
  sharesDueAt = performance.now() + Math.max(SHARES_MILLISECONDS, 4 * (performance.now() - began));
  if (!everyone || state.drawer !== "charts") return;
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
on(["drawer", "run", "safe"], () => queueMicrotask(refresh));
byId("charts").addEventListener("scrollend", refresh);
