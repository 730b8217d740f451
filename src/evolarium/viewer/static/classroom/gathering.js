// The class's results: what to gather from the pupils' runs, and what has come in.

import { byId, element, fill, format, inputById, refill, say } from "../core/dom.js";
import { projectTrees } from "./forest.js";
import { columnsOf, keyOf, runRows } from "./gathered-table.js";
import { plotGroups } from "./group-plot.js";
import { ask, change, download } from "./server.js";
import { counted, settingsWords, testName } from "./words.js";

/** @import { Board, FullRow, Gathered, Row, WorldChoice } from "./types.js" */

const [world, at, withTests, measure] = ["gather-world", "gather-at", "gather-tests", "gathered-measure"].map(
  inputById,
);
/** @type {Gathered | null} */
let gathered = null;
/** @type {WorldChoice[]} */
let worlds = [];
let [fetchedChanges, isFormUsed] = ["", false];
/** The runs whose trees are ticked for the projector. @type {Set<string>} */
const ticked = new Set();
/** Rows that have not changed are kept, so that an open verdict stays open. @type {Map<string, HTMLElement>} */
let rowElements = new Map();

/**
 * @param {Row} row
 * @returns {row is FullRow}
 */
function hasResults(row) {
  return row.summary !== null && !row.summary.is_short;
}

/** Those that are ticked or, with none, all. */
function treeRows() {
  const all = gathered?.rows.filter(hasResults).filter(({ summary }) => summary.trees) ?? [];
  const chosen = all.filter((row) => ticked.has(keyOf(row)));
  return { rows: chosen.length ? chosen : all, isChosen: chosen.length > 0 };
}

function showTreeButton() {
  const { rows, isChosen } = treeRows();
  byId("project-trees").hidden = !rows.length;
  say(byId("project-trees"), `Project ${isChosen ? counted(rows.length, "tree") : "all trees"}`);
}

/** @param {Row} row */
function treeChoice(row) {
  const box = element("input", {
    type: "checkbox",
    checked: ticked.has(keyOf(row)),
    title: "Choose its tree for the projector",
    "aria-label": `Choose the tree of ${row.nickname}, ${row.name}`,
  });
  box.onchange = () => {
    if (box.checked) ticked.add(keyOf(row));
    else ticked.delete(keyOf(row));
    showTreeButton();
  };
  return box;
}

/** @param {Gathered} gathered */
function showTable(gathered) {
  const columns = columnsOf(gathered);
  const before = rowElements;
  rowElements = new Map();
  for (const row of gathered.rows) {
    const subject = JSON.stringify([
      row,
      columns,
      gathered.measure,
      !row.summary?.verdict && gathered.is_busy,
    ]);
    const choice = Boolean(row.summary?.trees) && treeChoice(row);
    rowElements.set(subject, before.get(subject) ?? runRows(gathered, row, columns, choice));
  }
  const titles = ["Pupil", "Run", ...Object.values(columns)];
  refill(byId("gathered-runs").children[0], [...rowElements.keys()], () => [
    element("thead", {}, element("tr", {}, ...titles.map((title) => title && element("th", {}, title)))),
    ...rowElements.values(),
  ]);
  byId("gathered-runs").hidden = !gathered.rows.length;
}

/**
 * Runs with the same settings, the largest group first.
 * @param {FullRow[]} rows
 */
function groupsOf(rows) {
  const names = [...new Set(rows.map(({ summary }) => settingsWords(summary)))];
  return names
    .map((name) => ({ name, rows: rows.filter(({ summary }) => settingsWords(summary) === name) }))
    .sort((one, other) => other.rows.length - one.rows.length);
}

/** @type {(place: number) => string} */
const letter = (place) => (place < 26 ? String.fromCharCode(65 + place) : `${place + 1}`);

/**
 * Only counts and a mean. Whether groups differ is for an experiment's test to say.
 * @param {{ name: string, rows: FullRow[] }} group
 * @param {number} place
 */
function groupItem({ name, rows }, place) {
  const summaries = rows.map(({ summary }) => summary).filter(({ interventions }) => !interventions.length);
  const values = summaries.flatMap(({ measures }) => measures[gathered?.measure ?? ""] ?? []);
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const tests = summaries.flatMap(({ verdict }) => verdict?.tests ?? []);
  const tallies = [...new Set(tests.map(testName))].map((title) => {
    const own = tests.filter((test) => testName(test) === title);
    return `${title}: selected in ${own.filter(({ verdict }) => verdict === "selected").length} of ${own.length}`;
  });
  const leftOut = rows.length - summaries.length;
  const lines = [
    values.length
      ? `Mean ${format(mean)} over ${counted(values.length, "run")}`
      : "No run has a value that counts",
    ...tallies,
    ...(leftOut ? [`Interfered with, and left out: ${counted(leftOut, "run")} (×)`] : []),
  ];
  return element(
    "li",
    {},
    element("b", {}, letter(place)),
    element("div", {}, element("h3", {}, name), ...lines.map((line) => element("p", {}, line))),
  );
}

/** @param {Gathered} gathered */
function showGroups({ rows, measure }) {
  const groups = groupsOf(rows.filter(hasResults));
  const points = groups.flatMap((group, place) =>
    group.rows.map(({ pupil, nickname, summary }) => ({
      group: place,
      value: summary.measures[measure ?? ""] ?? null,
      pair: `${pupil}/${summary.seed}`,
      label: `${nickname}, seed ${summary.seed}`,
      isMarked: summary.interventions.length > 0,
    })),
  );
  plotGroups(
    byId("gathered-plot"),
    groups.map((_, place) => letter(place)),
    points,
  );
  byId("gathered-key").hidden = byId("gathered-plot").hidden;
  refill(byId("groups"), [groups, measure], () => groups.map(groupItem));
}

/** @param {Gathered} gathered */
function showProgress({ rows, is_busy }) {
  const unread = rows.filter(({ summary, failure }) => !summary && !failure).length;
  const untested = rows
    .filter(hasResults)
    .filter(({ summary, failure }) => !summary.verdict && !failure).length;
  byId("gathered-progress").hidden = !is_busy;
  say(
    byId("gathered-progress").children[1],
    unread || !untested
      ? `Reading: ${counted(unread, "run")} to go…`
      : `Testing: ${counted(untested, "run")} to go…`,
  );
}

function showGathered() {
  byId("nothing-gathered").hidden = Boolean(gathered);
  byId("gathered").hidden = !gathered;
  if (!gathered) return;
  const { title, unit, at, rows, measures, measure: chosen } = gathered;
  const when = at === null ? "as far as each had got" : `at ${unit.slice(0, -1)} ${format(at)}`;
  const pupils = counted(new Set(rows.map(({ pupil }) => pupil)).size, "pupil");
  say(byId("gathered-title"), `${title}, ${when}`);
  say(
    byId("gathered-count"),
    rows.length ? `${counted(rows.length, "run")} of ${pupils}` : "Nobody has a run of it.",
  );
  byId("gathered-measure-row").hidden = !measures.length;
  refill(measure, [measures, chosen], () =>
    measures.map(([value, name]) => element("option", { value, selected: value === chosen }, name)),
  );
  showProgress(gathered);
  showGroups(gathered);
  showTable(gathered);
  showTreeButton();
}

function showUnit() {
  say(
    byId("gather-unit"),
    `At ${worlds.find(({ name }) => name === world.value)?.unit.slice(0, -1) ?? "tick"}`,
  );
}

/**
 * Until the teacher uses it, the form offers the last gathering again, or else the class's commonest world.
 * @param {Board} board
 */
function suggest({ pupils }) {
  const watching = (/** @type {string} */ name) => pupils.filter(({ run }) => run?.world === name).length;
  const [commonest] = worlds.map(({ name }) => name).sort((one, other) => watching(other) - watching(one));
  world.value = gathered && !watching(commonest) ? gathered.world : commonest;
  at.value = gathered?.world === world.value && gathered.at !== null ? format(gathered.at) : "";
  showUnit();
}

/** @param {Board} board */
export async function showGathering(board) {
  if (byId("gathering").hidden) return;
  const { changes } = board.gathering;
  if (changes !== fetchedChanges) {
    fetchedChanges = changes;
    try {
      /** @type {{ worlds: WorldChoice[], table: Gathered | null }} */
      const answer = await (await ask("api/gathered")).json();
      if (changes !== fetchedChanges) return;
      [worlds, gathered] = [answer.worlds, answer.table];
    } catch {
      fetchedChanges = ""; // The board says what is wrong, and this is tried again.
      return;
    }
    if (!world.children.length)
      fill(world, ...worlds.map(({ name, title }) => element("option", { value: name }, title)));
  }
  if (!isFormUsed && worlds.length) suggest(board);
  showGathered();
}

byId("gather").addEventListener("focusin", () => (isFormUsed = true));
world.onchange = () => {
  isFormUsed = true;
  showUnit();
};
byId("gather").onsubmit = (event) => {
  event.preventDefault();
  change("api/gathered", "POST", { world: world.value, at: at.value, with_tests: withTests.checked });
};
measure.onchange = () => change("api/gathered/measure", "POST", { measure: measure.value });
byId("stop-gathering").onclick = () => change("api/gathered/stop", "POST");
byId("project-trees").onclick = () => projectTrees(treeRows().rows);
byId("download-gathered").onclick = () =>
  download("api/gathered/results.csv", `class-${gathered?.world}.csv`);
