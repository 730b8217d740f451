// Pupils' trees of life, side by side on the projector.

import { byId, element, fill, format, say, segments } from "../core/dom.js";
import { settingsWords } from "./words.js";

/** @import { FullRow } from "./types.js" */

/** The width of a tree with its caption, over its height. */
const SHAPE = 1.8;
/** @type {[string, string][]} */
const AT_ONCE = [
  ["4", "4"],
  ["12", "12"],
  ["Infinity", "All"],
];

const dialog = /** @type {HTMLDialogElement} */ (byId("forest"));
/** @type {{ row: FullRow, number: number }[]} */
let trees = [];
let [first, atOnce] = [0, 4];

/**
 * The number of columns in which the trees come out largest.
 * @param {number} count
 */
function bestColumns(count) {
  const { clientWidth, clientHeight } = byId("trees");
  const width = (/** @type {number} */ columns) =>
    Math.min(clientWidth / columns, (SHAPE * clientHeight) / Math.ceil(count / columns));
  const choices = Array.from({ length: count }, (_, at) => at + 1);
  return choices.reduce((best, columns) => (width(columns) > width(best) ? columns : best), 1);
}

/** @param {(typeof trees)[number]} tree */
function treeItem({ row: { nickname, summary }, number }) {
  const about = `${settingsWords(summary)} · tick ${format(summary.tick)}`;
  return element(
    "li",
    {},
    element("h3", { title: about }, nickname, element("span", {}, about)),
    element("img", {
      src: `api/gathered/trees/${summary.digest}/${number}.svg`,
      alt: `Living kinds: ${summary.kinds.map(({ name }) => name).join(", ") || "none"}`,
    }),
  );
}

function show() {
  const shown = trees.slice(first, first + atOnce);
  const isPaged = shown.length < trees.length;
  say(byId("forest-page"), isPaged ? `${first + 1} to ${first + shown.length} of ${trees.length}` : "");
  byId("earlier-trees").hidden = byId("later-trees").hidden = !isPaged;
  byId("earlier-trees").toggleAttribute("disabled", first === 0);
  byId("later-trees").toggleAttribute("disabled", first + shown.length === trees.length);
  byId("trees-at-once").hidden = trees.length <= Number(AT_ONCE[0][0]);
  // A last page that is not full keeps the size of the others.
  const places = Math.min(atOnce, trees.length);
  const columns = bestColumns(places);
  byId("trees").style.setProperty("--columns", `${columns}`);
  byId("trees").style.setProperty("--rows", `${Math.ceil(places / columns)}`);
  fill(byId("trees"), ...shown.map(treeItem));
}

/** @param {number} pages */
function turn(pages) {
  const next = first + pages * atOnce;
  if (next >= 0 && next < trees.length) first = next;
  show();
}

/** @param {FullRow[]} rows */
export function projectTrees(rows) {
  trees = rows.flatMap((row) => Array.from({ length: row.summary.trees }, (_, number) => ({ row, number })));
  first = 0;
  dialog.showModal();
  show();
}

fill(
  byId("trees-at-once"),
  ...segments(AT_ONCE, `${atOnce}`, (choice) => {
    [first, atOnce] = [0, Number(choice)];
    show();
  }),
);
byId("earlier-trees").onclick = () => turn(-1);
byId("later-trees").onclick = () => turn(1);
byId("close-forest").onclick = () => dialog.close();
addEventListener("keydown", ({ key }) => {
  if (dialog.open && ["ArrowLeft", "PageUp"].includes(key)) turn(-1);
  if (dialog.open && ["ArrowRight", "PageDown"].includes(key)) turn(1);
});
addEventListener("resize", () => dialog.open && show());
