// The experiment on the board: its pairs as they come in, the test, and every run that was dealt.

import { byId, changeWords, element, format, heading, inputById, presetName, refill, say } from "../core/dom.js";
import { mayEndCurrent } from "./designer.js";
import { plotGroups } from "./group-plot.js";
import { ask, change, download } from "./server.js";
import { counted } from "./words.js";

/** @import { Board, Choices, Comparison, Assignment, Experiment } from "./types.js" */

const STATUS = {
  waiting: "Not begun",
  running: "Under way",
  measuring: "Being measured",
  failed: "Failed",
  unfinished: "Not finished",
};

/** Each world's measures, with their names. @type {Map<string, [string, string][]>} */
const measures = new Map();
/** @type {Experiment | null} */
let shown = null;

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
 * @param {Assignment} assignment
 */
function valueOf({ comparison }, { treatment, seed, value, interventions }) {
  if (!comparison) return null;
  if (!comparison.is_score) return value;
  if (interventions.length) return null;
  for (const { a, b, by_seed } of comparison.comparisons) {
    const pair = by_seed.find((one) => one.seed === seed);
    if (pair && [a, b].includes(treatment)) return treatment === a ? pair.a : pair.b;
  }
  return null;
}

/** @param {Experiment} experiment */
function plotPairs(experiment) {
  const names = experiment.treatments.map(({ name }) => name);
  const points = experiment.assignments.map((assignment) => ({
    group: names.indexOf(assignment.treatment),
    value: valueOf(experiment, assignment),
    pair: `${assignment.seed}`,
    label: `${assignment.nickname ?? "Someone who has left"}, seed ${assignment.seed}`,
    isMarked: assignment.interventions.length > 0,
  }));
  plotGroups(byId("pairs"), names, points);
}

/**
 * @param {Comparison} comparison
 * @param {(text: string) => string} inWords
 */
function finding({ a, b, verdict, sentence, mean_a, mean_b, pairs }, inWords) {
  const badge =
    verdict &&
    element("span", { class: verdict === "different" ? "badge selected" : "badge" }, heading(verdict));
  const soFar = `So far ${format(mean_b)} against ${format(mean_a)}, over ${counted(pairs, "pair")}.`;
  return element(
    "div",
    { class: "finding" },
    element("h3", {}, `${b} against ${a}`, badge),
    element("p", { class: "answer" }, sentence ? inWords(sentence) : soFar),
  );
}

/**
 * @param {Experiment} experiment
 * @param {Map<string, string>} names Of the measures, by column.
 */
function findings({ comparison, is_compared, assignments, awaited }, names) {
  const marked = assignments.filter(({ interventions }) => interventions.length).length;
  const comparisons = comparison?.comparisons ?? [];
  // A column with no underscore is a plain word already, and may be one of the sentence's own.
  const inWords = (/** @type {string} */ text) =>
    text.replace(/\w+_\w+/g, (column) => (names.has(column) ? `“${names.get(column)}”` : column));
  const waiting = awaited
    ? `The test waits for ${counted(awaited, "run")}. To test now, end the experiment, or take absent pupils' deals back.`
    : "The test appears here once both runs of a pair are done.";
  return [
    !is_compared &&
      element("p", { class: "row" }, element("i", { class: "spinner" }), "Reading the newest results…"),
    comparisons.length > 0 && element("p", {}, "A line joins the runs of one seed."),
    ...comparisons.map((one) => finding(one, inWords)),
    (awaited > 0 || (is_compared && !comparisons.length && !comparison?.notes.length)) &&
      element("p", {}, waiting),
    ...(comparison?.notes ?? []).map((note) => element("p", {}, inWords(note))),
    marked > 0 &&
      element("p", { class: "note" }, `Interfered with, and left out: ${counted(marked, "run")}.`),
  ];
}

/**
 * @param {Experiment} experiment
 * @param {Assignment} assignment
 */
function assignmentRow(experiment, assignment) {
  const { nickname, treatment, seed, status, interventions, failure } = assignment;
  const value = valueOf(experiment, assignment);
  const done = interventions.length ? "Left out" : value === null ? "Done" : format(value);
  const result = status === "done" ? done : STATUS[status];
  const why = interventions.length ? `Interfered: ${interventions[0]}` : failure;
  const cells = [nickname ?? "–", treatment, `${seed}`].map((text) => element("td", {}, text));
  return element(
    "tr",
    { class: assignment.is_set_aside && "faint" },
    ...cells,
    element("td", {}, result, why && element("div", { class: "note" }, why)),
  );
}

/** @param {Board} board */
export function showExperiment({ experiment, experiments, current }) {
  shown = experiment;
  byId("outcome").hidden = byId("download").hidden = !experiment;
  byId("end").hidden = !experiment || experiment.is_over;
  byId("reopen").hidden = !experiment?.is_over;
  byId("design").className = current !== null ? "outlined" : "primary";
  say(byId("design"), experiment ? "Set another…" : "Set an experiment…");
  byId("which").hidden = experiments.length < 2;
  if (!experiment) {
    return say(
      byId("about-experiment"),
      "Turn the class into one experiment. Each pupil runs one treatment, and the board pools and tests their results.",
    );
  }
  const { number, world, title, saved_run, preset, unit, end, treatments, measure, assignments } = experiment;
  /** @type {(id: string, options: [string | number, string][], chosen: string | number) => void} */
  const offer = (id, options, chosen) =>
    refill(byId(id), [options, chosen], () =>
      options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)),
    );
  offer(
    "which",
    experiments.map((one) => [one, `Number ${one}${one === current ? ", under way" : ""}`]),
    number,
  );
  if (!measures.has(world)) fetchMeasures(world);
  const known = measures.get(world) ?? [];
  offer("measure", known.length ? known : [[measure, heading(measure)]], measure);

  const start = saved_run ? `, from ${saved_run}` : preset ? `, preset ${presetName(preset)}` : "";
  const over = experiment.is_over ? " It has ended." : "";
  say(byId("about-experiment"), `${title}${start}, to ${unit.slice(0, -1)} ${format(end)}.${over}`);
  refill(byId("treatments"), treatments, () =>
    treatments.map(({ name, changes }) =>
      element("li", {}, element("b", {}, name), changeWords(changes) || "Nothing changed"),
    ),
  );
  plotPairs(experiment);
  const names = new Map([[measure, heading(measure)], ...known]);
  refill(byId("findings"), [experiment, known], () => findings(experiment, names));
  const [summary, table] = byId("deals").children;
  const dealt = assignments.filter(({ is_set_aside }) => !is_set_aside);
  const done = dealt.filter(({ status, interventions }) => status === "done" && !interventions.length);
  say(summary, `${done.length} of ${dealt.length} runs done`);
  refill(table, experiment, () => [
    element("tr", {}, ...["Pupil", "Treatment", "Seed", "Result"].map((text) => element("th", {}, text))),
    ...assignments.map((assignment) => assignmentRow(experiment, assignment)),
  ]);
}

byId("measure").onchange = () =>
  change(`api/experiments/${shown?.number}/measure`, "POST", { measure: inputById("measure").value });
byId("end").onclick = () => {
  if (confirm("End the experiment? Its results stay, and you can open it again."))
    change(`api/experiments/${shown?.number}/end`, "POST");
};
byId("reopen").onclick = () => mayEndCurrent() && change(`api/experiments/${shown?.number}/reopen`, "POST");
byId("download").onclick = () =>
  download(`api/experiments/${shown?.number}/results.csv`, `experiment-${shown?.number}-${shown?.world}.csv`);
