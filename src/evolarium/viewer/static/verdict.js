// Did it evolve? Starts the gene-drop test, and shows each answer as a sentence and a plot.

import { send } from "./connection.js";
import { byId, element, format, heading, refill, say } from "./dom.js";
import { asText, discardPlots, plot, plotKey } from "./plots.js";
import { on, speciesNamed, state } from "./state.js";

/** @import { Finding } from "./types.js" */

const CHANCE = "#6b7a93";
const REAL = "#5fe3c3";
const FOUNDERS = "#ffc266";

byId("test").onclick = () => send("verify");

on(["verdict", "drawer", "run"], () => {
  if (state.drawer !== "verdict") return;
  const { verdict, run } = state;
  const isTesting = Boolean(verdict && !verdict.findings && !verdict.error);
  byId("testing").hidden = !isTesting;
  byId("test").hidden = isTesting || !run?.has_assays;
  say(byId("test"), verdict ? "Test again" : "Test this run");
  say(byId("testing-text"), `Testing the run as it was at tick ${format(verdict?.tick)}. The world goes on.`);
  /** @type {HTMLProgressElement} */ (byId("test-progress")).value = verdict?.progress ?? 0;

  const untestable = run?.has_assays ? null : "This world has no assay, so there is nothing to score.";
  const notes = [untestable, verdict?.error, ...(verdict?.notes ?? [])];
  refill(byId("findings"), [verdict?.findings, notes], () => {
    discardPlots(byId("findings"));
    return [
      ...(verdict?.findings ?? []).map(section),
      ...notes.map((note) => note && element("p", { class: "note" }, note)),
    ];
  });
});

/** @param {Finding} finding */
function section(finding) {
  const isSelected = finding.verdict === "selected";
  const title = `${heading(speciesNamed(finding.species)?.plural ?? finding.species)}: ${finding.assay}`;
  const badge = element("span", { class: isSelected ? "badge selected" : "badge" }, heading(finding.verdict));
  const words = [element("h3", {}, title, badge), element("p", {}, finding.sentence)];
  if (!finding.drops.length) return element("section", { class: "finding" }, ...words);
  const target = element("div", { class: "plot" });
  queueMicrotask(() => drawAgainstChance(target, finding));
  const key = plotKey([["Chance inheritance", CHANCE], ["Founders", FOUNDERS], ["This run", REAL]]);
  return element("section", { class: "finding" }, ...words, key, target);
}

/**
 * @param {HTMLElement} target
 * @param {Finding} finding
 */
function drawAgainstChance(target, { drops, evolved, founders, unit }) {
  /** @type {(x: number | null, color: string, dash: string) => object} */
  const mark = (x, color, dash) => ({
    x: [x, x],
    y: [0, 1],
    yaxis: "y2",
    mode: "lines",
    line: { color, dash, width: 2.5 },
    hoverinfo: "x",
  });
  const chance = { type: "histogram", x: drops, marker: { color: CHANCE }, hoverinfo: "x+y" };
  plot(target, [chance, mark(founders, FOUNDERS, "dot"), mark(evolved, REAL, "solid")], {
    bargap: 0.1,
    margin: { l: 8, r: 8, t: 8, b: 40 },
    xaxis: { title: { text: asText(heading(unit)), font: { size: 11 }, standoff: 4 }, showline: true, linecolor: "#ffffff26" },
    yaxis: { visible: false },
    yaxis2: { visible: false, overlaying: "y", range: [0, 1], fixedrange: true },
  });
}
