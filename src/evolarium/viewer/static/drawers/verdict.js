// Did it evolve? Starts the gene-drop test, and shows each answer as a sentence and a plot.

import { send } from "../core/connection.js";
import { byId, element, format, heading, inputById, refill, say } from "../core/dom.js";
import { asText, discardPlots, plot, plotKey } from "../core/plots.js";
import { on, speciesNamed, state } from "../core/state.js";

/** @import { Test } from "../core/types.js" */

const CHANCE = "#6b7a93";
const REAL = "#5fe3c3";
const FOUNDERS = "#ffc266";

byId("test-form").onsubmit = (event) => {
  event.preventDefault();
  send("verify", { since: inputById("test-since").value });
};

on(["verdict", "drawer", "run"], () => {
  if (state.drawer !== "verdict") return;
  const { verdict, run } = state;
  const isTesting = Boolean(verdict && verdict.progress !== null);
  byId("testing").hidden = !isTesting;
  byId("test-form").hidden = isTesting || !run?.has_assays;
  byId("question").hidden = Boolean(verdict) || !run?.has_assays;
  say(byId("test"), verdict ? "Test again" : "Test this run");
  say(byId("testing-text"), `Testing the run as it was at tick ${format(verdict?.tick)}…`);
  /** @type {HTMLProgressElement} */ (byId("test-progress")).value = verdict?.progress ?? 0;

  const tests = verdict?.tests ?? [];
  const notes = run?.has_assays
    ? (verdict?.notes ?? [])
    : ["This world has no assay, so there is nothing to score."];
  refill(byId("findings"), [tests, notes], () => {
    discardPlots(byId("findings"));
    return [
      tests.length > 0 && element("p", {}, `The run at tick ${format(verdict?.tick)}:`),
      ...tests.map(section),
      ...notes.map((note) => element("p", { class: "note" }, note)),
    ];
  });
});

/**
 * The answer comes first, then the plot, then the figures behind both.
 * @param {Test} test
 */
function section(test) {
  const title = `${heading(speciesNamed(test.species)?.plural ?? test.species)}: ${test.assay}`;
  const isSelected = test.verdict === "selected";
  // Without a direction that is better, only the sentence can say which way the score went.
  const change = isSelected && test.change && test.higher_is_better !== null ? `, ${test.change}` : "";
  const badge = element(
    "span",
    { class: isSelected ? "badge selected" : "badge" },
    heading(test.verdict + change),
  );
  const [answer, ...figures] = test.sentence.split(". ");
  const start = test.since ? `At tick ${format(test.since)}` : "Founders";
  const drops = test.by_run.flatMap((run) => run.drops);
  const target = drops.length > 0 && element("div", { class: "plot" });
  if (target) queueMicrotask(() => drawAgainstChance(target, test, drops));
  return element(
    "section",
    { class: "finding" },
    element("h3", {}, title, badge),
    element("p", { class: "answer" }, figures.length ? `${answer}.` : answer),
    target &&
      plotKey([
        ["Chance inheritance", CHANCE],
        [start, FOUNDERS],
        [heading(test.scored ?? ""), REAL],
      ]),
    target,
    element("p", {}, figures.join(". ")),
  );
}

/**
 * @param {HTMLElement} target
 * @param {Test} test
 * @param {number[]} drops
 */
function drawAgainstChance(target, { evolved, founders, unit }, drops) {
  /** @type {(x: number | null, color: string, dash: string) => object} */
  const mark = (x, color, dash) => ({
    x: [x, x],
    y: [0, 1],
    yaxis: "y2",
    mode: "lines",
    line: { color, dash, width: 2.5 },
    hoverinfo: "x",
  });
  const scores = [...drops, evolved ?? drops[0], founders ?? drops[0]];
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const margin = 0.08 * (high - low) || 1;
  const chance = { type: "histogram", x: drops, marker: { color: CHANCE }, hoverinfo: "x+y" };
  plot(target, [chance, mark(founders, FOUNDERS, "dot"), mark(evolved, REAL, "solid")], {
    bargap: 0.1,
    margin: { l: 8, r: 8, t: 8, b: 40 },
    xaxis: {
      range: [low - margin, high + margin],
      title: { text: asText(heading(unit)), font: { size: 11 }, standoff: 4 },
      showline: true,
      linecolor: "#ffffff26",
    },
    yaxis: { visible: false },
    yaxis2: { visible: false, overlaying: "y", range: [0, 1], fixedrange: true },
  });
}
