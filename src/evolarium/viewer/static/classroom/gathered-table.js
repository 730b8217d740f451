// The gathered runs, one to a row.

import { element, format, heading, swatch } from "../core/dom.js";
import { settingsWords, testName } from "./words.js";

/** @import { AssayTest, Gathered, Row, RunSummary } from "./types.js" */

/** @type {(row: Row) => string} */
export const keyOf = ({ pupil, run }) => `${pupil}/${run}`;

/**
 * @param {AssayTest} test
 * @param {boolean} isAlone
 */
function testLine(test, isAlone) {
  const isSelected = test.verdict === "selected";
  const words = heading(test.verdict) + (isSelected && test.change === "worse" ? ", worse" : "");
  return element(
    "span",
    { class: "test" },
    element("span", { class: isSelected ? "badge selected" : "badge" }, words),
    !isAlone && testName(test),
  );
}

/**
 * A verdict's sentences and notes, in a row of their own.
 * @param {RunSummary} summary
 * @param {number} colspan
 */
function figuresRow({ verdict }, colspan) {
  const sentences = (verdict?.tests ?? []).map(({ sentence }) => element("p", {}, sentence));
  const notes = (verdict?.notes ?? []).map((note) => element("p", { class: "note" }, note));
  return element(
    "tr",
    { class: "figures", hidden: true },
    element("td", { colspan }, ...sentences, ...notes),
  );
}

/**
 * @param {Gathered} gathered
 * @param {Row} row
 * @param {HTMLElement} figures What it opens.
 */
function verdictButton({ is_busy, with_tests }, { summary, failure }, figures) {
  if (!summary?.verdict) {
    const waiting = is_busy && with_tests ? "Waiting for its test…" : "Not tested";
    return element("span", { class: failure ? "note" : "faint" }, failure ?? waiting);
  }
  const { tests } = summary.verdict;
  const lines = element("span", {}, ...tests.map((test) => testLine(test, tests.length === 1)));
  const button = element("button", { "aria-expanded": "false", title: "The figures behind it" }, lines);
  button.onclick = () => {
    figures.hidden = !figures.hidden;
    button.setAttribute("aria-expanded", `${!figures.hidden}`);
  };
  return button;
}

/** @param {RunSummary} summary */
function kindList({ kinds }) {
  const items = kinds.map(({ name, role, colour, count }) =>
    element(
      "li",
      { title: name },
      swatch(colour),
      role ? heading(role) : name,
      element("span", {}, format(count)),
    ),
  );
  return items.length ? element("ul", { class: "kinds" }, ...items) : "None alive";
}

/**
 * Why a row has no results.
 * @param {Gathered} gathered
 * @param {Row} row
 */
function lack({ unit, is_busy }, { summary, failure }) {
  if (!summary) return failure ?? (is_busy ? "Reading…" : "Not read");
  return `Only at ${unit.slice(0, -1)} ${format(unit === "ticks" ? summary.tick : summary.generation)}`;
}

/**
 * The columns of results that any run has.
 * @param {Gathered} gathered
 */
export function columnsOf({ rows, measures, measure }) {
  const summaries = rows.flatMap(({ summary }) => (summary && !summary.is_short ? [summary] : []));
  const tests = summaries.find(({ verdict }) => verdict?.tests.length)?.verdict?.tests;
  const isTestable = summaries.some(({ verdict }) => !verdict || verdict.tests.length);
  return {
    measure: measures.find(([column]) => column === measure)?.[1] ?? "Measure",
    verdict: isTestable && (tests?.length === 1 ? testName(tests[0]) : "Did it evolve?"),
    kinds: summaries.some(({ trees }) => trees > 0) && "Living kinds",
  };
}

/**
 * @param {Gathered} gathered
 * @param {Row} row
 * @param {ReturnType<typeof columnsOf>} columns
 * @param {HTMLElement | false} choice For the projector.
 */
export function runRows(gathered, row, columns, choice) {
  const { nickname, name, run, summary } = row;
  const facts = summary && [
    name !== run && name,
    `seed\u00a0${summary.seed}`,
    !summary.is_short && summary.tick !== gathered.at && `tick\u00a0${format(summary.tick)}`,
  ];
  const first = [
    element("th", { scope: "row" }, element("label", {}, choice, nickname)),
    element(
      "td",
      { class: "run" },
      summary ? settingsWords(summary) : name,
      facts && element("small", {}, facts.filter(Boolean).join(" · ")),
      summary?.interventions[0] &&
        element("small", { class: "note" }, `Interfered: ${summary.interventions[0]}`),
    ),
  ];
  const colspan = Object.values(columns).filter(Boolean).length;
  if (!summary || summary.is_short) {
    const reason = element("td", { colspan }, lack(gathered, row));
    return element("tbody", { class: "faint" }, element("tr", {}, ...first, reason));
  }
  const value = format(summary.measures[gathered.measure ?? ""]);
  const figures = figuresRow(summary, first.length + colspan);
  const results = [
    element("td", { class: "value", "data-label": columns.measure }, value),
    columns.verdict && element("td", { class: "verdict" }, verdictButton(gathered, row, figures)),
    columns.kinds && element("td", {}, kindList(summary)),
  ];
  return element("tbody", {}, element("tr", {}, ...first, ...results), figures);
}
