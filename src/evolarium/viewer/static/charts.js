// The charts drawer. Only the charts in view are drawn, about once a second.

import { fetchData } from "./connection.js";
import { byId, element, fill, format, heading, refill, segments } from "./dom.js";
import { asText, discardPlots, plot, plotKey } from "./plots.js";
import { PALETTE, on, speciesColour, speciesNamed, state } from "./state.js";

/** @import { Chart } from "./types.js" */
/** @typedef {{ species: string, founders: number, remaining: number, shares: [number, number][] }} Shares */

const REFRESH_MILLISECONDS = 1000;
const REFRESHES_PER_SHARES = 5;

let span = "all";
let isRefreshing = false;
let refreshes = 0;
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
    await drawVisible();
    if (!isInView(byId("shares"))) refreshes = 0;
    else if (refreshes++ % REFRESHES_PER_SHARES === 0) showShares((await fetchData("/api/shares")) ?? []);
  } finally {
    isRefreshing = false;
  }
}

function layOut() {
  const outline = charts.map(({ title, lines }) => [title, lines.map(colourOf), lines.map((line) => line.label)]);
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
      line: { color: colourOf(line, order, chart.lines), width: 1.7, dash: order < PALETTE.length ? "solid" : "dot" },
      hovertemplate: "%{y:,.4~r}",
    }));
    const xaxis = { unifiedhovertitle: { text: `${heading(chart.x_label)} %{x:,}` }, spikecolor: "#97a4b9" };
    await plot(target, traces, { hovermode: "x unified", xaxis, yaxis: { rangemode: "tozero" } });
    // The world gets a frame between one chart and the next.
    await new Promise(requestAnimationFrame);
  }
}

/** @param {Shares[]} everyone */
function showShares(everyone) {
  refill(byId("share-bars"), everyone, () =>
    everyone.map(({ species, founders, remaining, shares }) => {
      const parts = shares.map(([id, share], rank) => {
        const percent = `${Math.round(100 * share)}%`;
        const part = element("span", { title: `Founder ${id}: ${percent}` }, share > 0.09 && percent);
        part.style.width = `${100 * share}%`;
        part.style.background = PALETTE[rank % PALETTE.length];
        return part;
      });
      const name = element("b", {}, heading(speciesNamed(species)?.plural ?? species));
      const count = ` descend from ${format(remaining)} of ${format(founders)} founders`;
      const words = element("p", {}, name, remaining ? count : ": none are alive");
      return element("div", {}, words, element("div", { class: "shares" }, ...parts));
    }),
  );
}

fill(
  byId("span"),
  ...segments([["recent", "Lately"], ["all", "Whole run"]], span, (choice) => {
    span = choice;
    refresh();
  }),
);
setInterval(refresh, REFRESH_MILLISECONDS);
on(["drawer", "run", "safe"], () => {
  refreshes = 0;
  queueMicrotask(refresh);
});
byId("charts").addEventListener("scrollend", refresh);
