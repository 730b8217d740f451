// In Charts: how one named gene is spread over the living, through the run. The server draws it, as for a report.

import { fetchData, ofRun } from "../core/connection.js";
import { byId, element, fill, heading } from "../core/dom.js";
import { isStill, on, showsTwoRuns, state } from "../core/state.js";

/** @import { Distribution } from "./types.js" */

const REFRESH_MILLISECONDS = 2000;
const section = /** @type {HTMLDetailsElement} */ (byId("spread"));
const choice = /** @type {HTMLSelectElement} */ (byId("spread-gene"));

/** Each named gene with its species, in the order of the list. @type {{ species: string, gene: string }[]} */
let genes = [];
/** Until a gene has been shown, the server picks one. */
let isChosen = false;
let isAsking = false;
let drawn = "";

async function refresh() {
  const width = byId("spread-pictures").clientWidth;
  const isInView = state.drawer === "charts" && state.screen === "run" && section.open && !document.hidden;
  if (!isInView || isAsking || !genes.length || showsTwoRuns() || width < 200) return;
  const [{ species, gene }, run] = [genes[choice.selectedIndex], state.run];
  const subject = () => JSON.stringify([state.run?.id, choice.selectedIndex, width, state.status?.tick, state.status?.changes]);
  const asked = subject();
  if (asked === drawn) return;
  isAsking = true;
  /** @type {Distribution | undefined} */
  const found = await fetchData(ofRun("api/distribution", { species, width: `${width}`, ...(isChosen && { gene }) }));
  isAsking = false;
  if (!found || run !== state.run) return;
  byId("spread-counting").hidden = Boolean(found.gene);
  if (!found.gene || (isChosen && genes[choice.selectedIndex].gene !== found.gene)) return refresh();
  byId("spread-pictures").innerHTML = `${found.humps}${found.map}`;
  choice.selectedIndex = genes.findIndex((one) => one.species === species && one.gene === found.gene);
  [isChosen, drawn] = [true, asked];
  if (isStill() && asked !== subject()) refresh();
}

on(["run"], () => {
  const everyone = state.run?.species.filter((one) => one.genes.length) ?? [];
  genes = everyone.flatMap(({ name, genes: own }) => own.map((gene) => ({ species: name, gene })));
  const label = (/** @type {string} */ plural, /** @type {string} */ gene) =>
    everyone.length > 1 ? `${heading(plural)}: ${heading(gene).toLowerCase()}` : heading(gene);
  fill(choice, ...everyone.flatMap((one) => one.genes.map((gene) => element("option", {}, label(one.plural, gene)))));
  fill(byId("spread-pictures"));
  section.hidden = !genes.length;
  [isChosen, drawn] = [false, ""];
});
choice.onchange = () => {
  isChosen = true;
  refresh();
};
section.ontoggle = refresh;
on(["drawer", "run", "screen"], () => queueMicrotask(refresh));
on(["status"], () => isStill() && refresh());
setInterval(refresh, REFRESH_MILLISECONDS);
