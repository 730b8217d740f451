// The ancestor under the cursor: its portrait, what was new in it, and what a person can do with it.

import { inspect } from "../canvas/pointer.js";
import { fetchData, ofRun, send } from "../core/connection.js";
import { byId, capital, element, fill, format, say } from "../core/dom.js";
import { isStill, on, state } from "../core/state.js";
import { drawPanel, factRows } from "../inspector/panels.js";
import { showBesideDescendant } from "../run/then-and-now.js";
import { design, releaseCopies } from "./design.js";

/** @import { Ancestor, Ancestry, Findings, Member } from "./types.js" */
/** @typedef {{ line: Ancestry, place: number, findings: Findings | null, assay: string | null, isPlaying: boolean }} Shown */

const MOST_CHANGES = 6;
const SETTLE_MILLISECONDS = 150;
const RELATIONS = ["The one you picked", "Its parent", "Its grandparent", "Its great-grandparent"];
const LINKS = "Links are the wires of its brain. A weight is how strongly one pulls.";
const BEGINNINGS = {
  founder: "It had no parent: it began the line.",
  import: "It had no parent: it was given its genes.",
  lost: "Its parent is not on record.",
};

/** @type {Shown | null} */
let shown = null;
let drawnPortrait = "";
let memberTimer = 0;
/** The ancestor to inspect, once the run has gone back to its birth. @type {Ancestor | null} */
let visited = null;

/** @param {Shown} now */
export function showAncestor(now) {
  shown = now;
  const { line, place, isPlaying } = now;
  const ancestor = line.ancestors[place];
  const births = line.ancestors.length - 1 - place;
  drawPortrait(ancestor.portrait);
  say(byId("ancestor-name"), capital(ancestor.role ?? line.species));
  const isFounder = place === 0 && births > 0 && line.reaches_founder;
  const distance = RELATIONS[births] ?? `${format(births)} births back`;
  say(byId("ancestor-relation"), isFounder ? "The first of the line" : distance);
  const facts = [`No. ${ancestor.id}`, ancestor.kind, `born at tick ${format(ancestor.born)}`];
  say(byId("ancestor-facts"), facts.filter(Boolean).join(" · "));
  fill(byId("ancestor-changes"), ...changes(ancestor, now));
  fill(byId("ancestor-genes"), ...factRows(ancestor.genes));
  byId("ancestor-beside").toggleAttribute("disabled", births === 0);
  fill(byId("ancestor-mind"));
  clearTimeout(memberTimer);
  if (!isPlaying) memberTimer = setTimeout(showMember, SETTLE_MILLISECONDS, now);
}

/**
 * The last one fades out over it, so that one form seems to turn into the next.
 * @param {string | null} picture
 */
function drawPortrait(picture) {
  if (!picture || picture === drawnPortrait) return;
  drawnPortrait = picture;
  const frame = byId("ancestor-portrait");
  frame.querySelector("svg + svg")?.remove();
  frame.insertAdjacentHTML("afterbegin", picture);
}

/**
 * @param {Ancestor} ancestor
 * @param {Shown} now
 */
function changes({ id, changes: all, origin, other_parent }, { line, place, findings }) {
  const steps = findings?.steps.filter((step) => step.id === id && step.verdict === "mattered") ?? [];
  const rest = all.filter((text) => !steps.some(({ change }) => change === text));
  const listed = rest.slice(0, MOST_CHANGES);
  const beginning = BEGINNINGS[!line.reaches_founder ? "lost" : origin === "import" ? "import" : "founder"];
  const nothing = place ? "Nothing: its genes are its parent's." : beginning;
  const remarks = [
    rest.length > listed.length && `And ${format(rest.length - listed.length)} more.`,
    !all.length && nothing,
    other_parent !== null && `Its other parent is no. ${other_parent}.`,
    all.some((text) => text.includes("link from")) && LINKS,
  ];
  return [
    ...steps.map(({ change }) => element("li", { class: "mattered" }, `★ ${capital(change)}`)),
    ...listed.map((text) => element("li", {}, capital(text))),
    ...remarks.map((text) => text && element("li", { class: "remark" }, text)),
  ];
}

/** @param {Shown} asked */
async function showMember(asked) {
  const { line, place } = asked;
  const query = { place: `${place}`, reach: `${line.reach}`, safe: `${state.safe}` };
  const isWanted = byId("ancestor-inside").hasAttribute("open");
  if (!isWanted && line.ancestors[place].portrait) return;
  /** @type {Member | undefined} */
  const member = await fetchData(ofRun(`api/ancestors/${line.id}/member`, query));
  if (!member || asked !== shown) return;
  drawPortrait((line.ancestors[place].portrait = member.portrait));
  const width = byId("ancestor-mind").clientWidth;
  if (isWanted) fill(byId("ancestor-mind"), ...member.panels.map((panel) => drawPanel(panel, width)));
}

/**
 * @param {string} id Of a button.
 * @param {(ancestor: Ancestor, now: Shown) => unknown} act
 */
function offer(id, act) {
  byId(id).onclick = () => shown && act(shown.line.ancestors[shown.place], shown);
}

offer("ancestor-beside", (_, { line, place, assay }) => showBesideDescendant({ id: line.id, place, assay }));
offer("ancestor-design", ({ id }) => design(id));
offer("ancestor-release", ({ id }) => releaseCopies(id));
offer("ancestor-visit", async (ancestor) => {
  if (await send("seek", { tick: ancestor.born })) visited = ancestor;
  meetVisited();
});
byId("ancestor-inside").ontoggle = () => shown && showMember(shown);

function meetVisited() {
  if (!visited || !isStill()) return;
  if (state.status?.tick === visited.born && state.drawer === "ancestors") inspect(visited.id, true);
  visited = null;
}

on(["status"], meetVisited);
on(["run"], () => (visited = shown = null));
