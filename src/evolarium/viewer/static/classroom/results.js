// The experiment on the board: its pairs as they come in, the test, and every run that was dealt.

import { byId, changeWords, element, format, heading, inputById, refill, say } from "../dom.js";
import { asText, plot } from "../plots.js";
import { ask, change, complain } from "./server.js";

/** @import { Board, Choices, Deal, Experiment } from "./types.js" */

const STATUS = { waiting: "Not begun", running: "Under way", measuring: "Being measured", failed: "Failed" };
const [PAIR, MARKED] = ["#56b4e9", "#ffc266"];

/** Each world's measures, with their names. @type {Map<string, [string, string][]>} */
const measures = new Map();
/** @type {Experiment | null} */
let shown = null;
let plotted = "";

/** @param {string} world */
async function fetchMeasures(world) {
  measures.set(world, []);
  try {
    /** @type {Choices} */
    const choices = await (await ask(`api/experiments/choices?${new URLSearchParams({ world })}`)).json();
    measures.set(world, choices.measures);
    dispatchEvent(new Event("changed"));
  } catch {
    measures.delete(world);
  }
}

/**
 * A score counts only as the common arena gave it, which takes a pair.
 * @param {Experiment} experiment
 * @param {Deal} deal
 */
function valueOf({ comparison }, { treatment, seed, value }) {
  if (!comparison) return null;
  if (!comparison.is_score) return value;
  for (const { a, b, by_seed } of comparison.comparisons) {
    const pair = by_seed.find((one) => one.seed === seed);
    if (pair && [a, b].includes(treatment)) return treatment === a ? pair.a : pair.b;
  }
  return null;
}

/** @param {Experiment} experiment */
function plotPairs(experiment) {
  const names = experiment.treatments.map(({ name }) => name);
  const points = experiment.deals
    .map((deal) => ({ ...deal, x: names.indexOf(deal.treatment), y: valueOf(experiment, deal) }))
    .filter(({ y }) => y !== null);
  byId("pairs").hidden = !points.length;
  const subject = JSON.stringify([points, names, byId("pairs").clientWidth]);
  if (!points.length || subject === plotted) return;
  plotted = subject;
  /** @type {(some: typeof points, style: object) => object} */
  const trace = (some, style) => ({
    x: some.map(({ x }) => x),
    y: some.map(({ y }) => y),
    text: some.map(({ nickname, seed }) => asText(`${nickname ?? "Someone who has left"}, seed ${seed}`)),
    hovertemplate: "%{text}: %{y:,.4~r}<extra></extra>",
    ...style,
  });
  const counted = points.filter(({ interventions }) => !interventions.length);
  const pairs = [...new Set(counted.map(({ seed }) => seed))].map((seed) =>
    trace(
      counted.filter((point) => point.seed === seed),
      { mode: "lines+markers", line: { color: `${PAIR}99`, width: 1.5 }, marker: { color: PAIR, size: 8 } },
    ),
  );
  const marked = trace(
    points.filter(({ interventions }) => interventions.length),
    { mode: "markers", marker: { color: MARKED, size: 9, symbol: "x-thin-open" } },
  );
  plot(byId("pairs"), [...pairs, marked], {
    hovermode: "closest",
    xaxis: {
      range: [-0.4, names.length - 0.6],
      tickvals: names.map((_, at) => at),
      ticktext: names.map(asText),
    },
  });
}

/**
 * @param {Experiment} experiment
 * @param {string} measureName
 */
function findings({ comparison, is_compared, deals, measure }, measureName) {
  const marked = deals.filter(({ interventions }) => interventions.length).length;
  const comparisons = comparison?.comparisons ?? [];
  const waiting = "The test appears here once both runs of a pair are done.";
  return [
    !is_compared &&
      element("p", { class: "row" }, element("i", { class: "spinner" }), "Testing the newest results…"),
    is_compared && !comparisons.length && !comparison?.notes.length && element("p", {}, waiting),
    comparisons.length > 0 && element("p", {}, "A line joins the runs of one seed."),
    ...comparisons.map(({ a, b, verdict, sentence }) =>
      element(
        "div",
        { class: "finding" },
        element(
          "h3",
          {},
          `${b} against ${a}`,
          element("span", { class: verdict === "different" ? "badge selected" : "badge" }, heading(verdict)),
        ),
        element(
          "p",
          { class: "answer" },
          sentence.replace(` ${measure} `, () => ` “${measureName}” `),
        ),
      ),
    ),
    ...(comparison?.notes ?? []).map((note) => element("p", {}, note)),
    marked > 0 &&
      element(
        "p",
        { class: "note" },
        `Interfered with, and left out until run again: ${marked} run${marked > 1 ? "s" : ""} (×).`,
      ),
  ];
}

/**
 * @param {Experiment} experiment
 * @param {Deal} deal
 */
function dealRow(experiment, deal) {
  const { nickname, treatment, seed, status, interventions, failure } = deal;
  const value = valueOf(experiment, deal);
  const result = status !== "done" ? STATUS[status] : value === null ? "Done" : format(value);
  const why = interventions.length ? `Interfered: ${interventions[0]}` : failure;
  const cells = [nickname ?? "–", treatment, `${seed}`].map((text) => element("td", {}, text));
  return element(
    "tr",
    {},
    ...cells,
    element("td", {}, result, why && element("div", { class: "note" }, why)),
  );
}

/** @param {Board} board */
export function showExperiment({ experiment, experiments }) {
  shown = experiment;
  byId("results").hidden = byId("download").hidden = !experiment;
  byId("end").hidden = !experiment || experiment.is_over;
  byId("design").className = experiment && !experiment.is_over ? "outlined" : "primary";
  say(byId("design"), experiment ? "Set another…" : "Set an experiment…");
  byId("which").hidden = experiments.length < 2;
  if (!experiment) {
    return say(
      byId("about-experiment"),
      "Turn the class into one experiment. Each pupil runs one treatment, and the board pools and tests their results.",
    );
  }
  const { number, world, title, saved_run, preset, unit, end, treatments, measure, deals } = experiment;
  /** @type {(id: string, options: [string | number, string][], chosen: string | number) => void} */
  const offer = (id, options, chosen) =>
    refill(byId(id), [options, chosen], () =>
      options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)),
    );
  offer(
    "which",
    experiments.map((one) => [one, `Number ${one}`]),
    number,
  );
  if (!measures.has(world)) fetchMeasures(world);
  const known = measures.get(world) ?? [];
  offer("measure", known.length ? known : [[measure, measure]], measure);

  const start = saved_run ? `, from ${saved_run}` : preset ? `, preset ${preset}` : "";
  const over = experiment.is_over ? " It has ended." : "";
  say(byId("about-experiment"), `${title}${start}, to ${unit.slice(0, -1)} ${format(end)}.${over}`);
  refill(byId("treatments"), treatments, () =>
    treatments.map(({ name, changes }) =>
      element("li", {}, element("b", {}, name), changeWords(changes) || "Nothing changed"),
    ),
  );
  plotPairs(experiment);
  const measureName = known.find(([column]) => column === measure)?.[1] ?? measure;
  refill(byId("findings"), [experiment, measureName], () => findings(experiment, measureName));
  const [summary, table] = byId("deals").children;
  say(summary, `${deals.filter(({ status }) => status === "done").length} of ${deals.length} runs done`);
  refill(table, experiment, () => [
    element("tr", {}, ...["Pupil", "Treatment", "Seed", "Result"].map((text) => element("th", {}, text))),
    ...deals.map((deal) => dealRow(experiment, deal)),
  ]);
}

byId("measure").onchange = () =>
  change(`api/experiments/${shown?.number}/measure`, "POST", { measure: inputById("measure").value });
byId("end").onclick = () => {
  if (confirm("End the experiment? Its results are kept, and no more come in."))
    change(`api/experiments/${shown?.number}/end`, "POST");
};
byId("download").onclick = async () => {
  const download = `experiment-${shown?.number}-${shown?.world}.csv`;
  const answer = await ask(`api/experiments/${shown?.number}/results.csv`).catch(complain);
  if (answer) element("a", { href: URL.createObjectURL(await answer.blob()), download }).click();
};
