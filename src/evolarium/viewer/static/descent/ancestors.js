// Ancestors: one individual's line, from its founder on. The server draws the strip and the charts under it,
// so that the page of `evolarium trace` has the same ones.

import { fetchData, ofRun, request } from "../core/connection.js";
import { byId, capital, element, fill, format, heading, press, say } from "../core/dom.js";
import { on, state, update } from "../core/state.js";
import { showAncestor } from "./ancestor-card.js";

/** @import { Ancestry, Findings, Picture, Scoring, Step } from "./types.js" */

const POLL_MILLISECONDS = 500;
/** For a whole line, and at least for each of its members, if they are few. */
const PLAY_SECONDS = 12;
const MOST_SECONDS_A_MEMBER = 0.7;
const FIRST_LOOK_MILLISECONDS = 1200;
const [strip, cursor] = ["line-picture", "line-cursor"].map(byId);
const assays = /** @type {HTMLSelectElement} */ (byId("line-assay"));

/** @type {Ancestry | null} */
let line = null;
/** @type {Findings | null} */
let findings = null;
/** Where each ancestor stands in the strip. @type {number[]} */
let x = [];
let drawnWidth = 0;
let place = 0;
/** -1 while it plays back in time, 1 forward, and else 0. */
let direction = 0;
/** Whom the next line is of, if not of `state.traced`. @type {Record<string, string>} */
let wanted = {};
/** Each counts up when what it stands for starts anew, so that late answers can be told. */
const turns = { line: 0, scoring: 0, picture: 0, play: 0 };
let isLoading = false;

const isOpen = () => state.drawer === "ancestors" && state.screen === "run" && state.connected;

/** @param {{ id: number } | { species: string, kind: number }} whose */
export function showAncestors(whose) {
  wanted = "id" in whose ? {} : { species: whose.species, kind: `${whose.kind}` };
  update({ traced: "id" in whose ? whose.id : null, drawer: "ancestors" });
}

/**
 * @param {string} part
 * @param {Record<string, string>} query
 */
function address(part, query = {}) {
  const chosen = line?.assay ? { assay: assays.value } : undefined;
  return ofRun(`api/ancestors/${line?.id}/${part}`, { safe: `${state.safe}`, ...chosen, ...query });
}

async function load() {
  const turn = ++turns.line;
  const whose = state.traced === null ? wanted : { id: `${state.traced}` };
  const before = line?.id === state.traced ? { place, assay: assays.value } : null;
  [line, findings, x, wanted, isLoading] = [null, null, [], {}, true];
  play(0);
  byId("ancestors").classList.add("waiting");
  say(byId("line-title"), "Ancestors");
  say(byId("line-summary"), "Looking them up…");
  const response = await request(ofRun("api/ancestors", { ...whose, safe: `${state.safe}` }));
  /** @type {Ancestry | undefined} */
  const found = await response?.json();
  if (turn !== turns.line) return;
  isLoading = false;
  if (!found) return update({ traced: null, drawer: isOpen() ? null : state.drawer });
  line = found;
  update({ traced: found.id });
  introduce(found, before?.assay ?? found.assay);
  goTo(before?.place ?? found.ancestors.length - 1);
  await drawPicture();
  followScoring();
  if (before || matchMedia("(prefers-reduced-motion)").matches) return;
  const untouched = turns.play;
  setTimeout(() => untouched === turns.play && isOpen() && play(-1), FIRST_LOOK_MILLISECONDS);
}

/**
 * @param {Ancestry} found
 * @param {string | null} assay
 */
function introduce({ id, species, who, ancestors, reaches_founder, assays: names }, assay) {
  const [births, role] = [ancestors.length - 1, ancestors.at(-1)?.role];
  const way = `${format(births)} birth${births === 1 ? "" : "s"}`;
  const start = reaches_founder ? "the first of its line" : "the oldest that is still on record";
  const story = births ? `Go back ${way}, and you meet ${start}.` : `It is ${start}.`;
  say(byId("line-title"), `The ancestors of ${role ?? species} ${id}`);
  say(byId("line-summary"), who ? `${capital(who)}. ${story}` : story);
  fill(assays, ...names.map((name) => element("option", { value: name }, heading(name))));
  assays.value = assay ?? "";
  byId("line-assay-row").hidden = names.length < 2;
  strip.setAttribute("aria-valuemax", `${births}`);
  byId("ancestors").classList.remove("waiting");
}

async function drawPicture() {
  const [turn, width] = [++turns.picture, strip.clientWidth];
  if (!line || !isOpen() || width < 200) return;
  /** @type {Picture | undefined} */
  const picture = await fetchData(address("picture", { width: `${width}` }));
  if (!picture || !line || turn !== turns.picture) return;
  byId("line-drawing").innerHTML = picture.svg;
  cursor.style.setProperty("--strip-end", `${picture.strip_end}px`);
  [x, drawnWidth] = [picture.x, width];
  goTo(place);
}

async function followScoring() {
  const turn = ++turns.scoring;
  findings = null;
  showFindings({ progress: 0, failure: null, findings });
  while (line && isOpen() && turn === turns.scoring) {
    /** @type {Scoring | undefined} */
    const scoring = await fetchData(address("findings"));
    if (!line || turn !== turns.scoring) return;
    if (scoring) showFindings(scoring);
    if (scoring?.findings || scoring?.failure) {
      findings = scoring.findings;
      return drawPicture();
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

/** @param {Scoring} scoring */
function showFindings({ progress, failure, findings: found }) {
  byId("line-testing").hidden = Boolean(found || failure);
  /** @type {HTMLProgressElement} */ (byId("line-progress")).value = progress;
  const mattered = found?.steps.filter(({ verdict }) => verdict === "mattered") ?? [];
  const others = found?.steps.filter((step) => !mattered.includes(step)) ?? [];
  fill(byId("line-steps"), ...mattered.map(stepButton));
  fill(
    byId("line-notes"),
    failure && element("p", { class: "note" }, failure),
    found && !mattered.length && element("p", {}, found.conclusion),
    found?.title && element("p", {}, `The score: ${found.title}.`),
    ...(found?.notes ?? []).map((note) => element("p", {}, note)),
    Boolean(found?.steps.length) &&
      element(
        "details",
        { class: "group" },
        element("summary", {}, "All the figures"),
        element("p", {}, found?.conclusion),
        ...[...mattered, ...others].map(({ sentence }) => element("p", {}, sentence)),
      ),
  );
}

/** @param {Step} step */
function stepButton(step) {
  const onclick = () => stopAt(line?.ancestors.findIndex(({ id }) => id === step.id) ?? 0);
  const scores = `Score ${format(step.without)} without it, ${format(step.with)} with it`;
  const words = element("span", {}, element("b", {}, capital(step.change)), `Tick ${format(step.born)}. ${scores}.`);
  return element("li", {}, element("button", { class: "offer", onclick }, element("i", {}, "★"), words));
}

/** @param {number} to */
function goTo(to) {
  if (!line) return;
  const last = line.ancestors.length - 1;
  place = Math.max(0, Math.min(last, to));
  cursor.hidden = !x.length;
  cursor.style.left = `${x[place] ?? 0}px`;
  strip.setAttribute("aria-valuenow", `${place}`);
  strip.setAttribute("aria-valuetext", `Born at tick ${format(line.ancestors[place].born)}`);
  for (const id of ["line-older", "line-back"]) byId(id).setAttribute("aria-disabled", `${place === 0}`);
  for (const id of ["line-younger", "line-forward"]) byId(id).setAttribute("aria-disabled", `${place === last}`);
  showAncestor({ line, place, findings, assay: line.assay && assays.value, isPlaying: direction !== 0 });
}

/** @param {number} to */
function stopAt(to) {
  play(0);
  goTo(to);
}

/** @param {number} across In the strip. */
function nearest(across) {
  const after = x.findIndex((at) => at >= across);
  if (after <= 0) return after ? x.length - 1 : 0;
  return across - x[after - 1] < x[after] - across ? after - 1 : after;
}

/**
 * The cursor moves evenly, so the line plays slowly where it changed fast.
 * @param {number} way
 */
function play(way) {
  const turn = ++turns.play;
  direction = x.length > 1 ? way : 0;
  press(byId("line-back"), direction < 0);
  press(byId("line-forward"), direction > 0);
  if (!direction) return;
  const [start, end] = way < 0 ? [x.length - 1, 0] : [0, x.length - 1];
  const seconds = Math.min(PLAY_SECONDS, MOST_SECONDS_A_MEMBER * (x.length - 1));
  if (place === end) goTo(start);
  const [began, from] = [performance.now(), (x[place] - x[start]) / (x[end] - x[start])];
  const frame = () => {
    if (turn !== turns.play) return;
    const share = from + (performance.now() - began) / 1000 / seconds;
    if (share >= 1 || !isOpen()) return stopAt(isOpen() ? end : place);
    const now = nearest(x[start] + share * (x[end] - x[start]));
    if (now !== place) goTo(now);
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}

byId("line-back").onclick = () => (direction < 0 ? stopAt(place) : play(-1));
byId("line-forward").onclick = () => (direction > 0 ? stopAt(place) : play(1));
byId("line-older").onclick = () => stopAt(place - 1);
byId("line-younger").onclick = () => stopAt(place + 1);
assays.onchange = () => (followScoring(), drawPicture());

strip.onpointerdown = strip.onpointermove = (event) => {
  if (!x.length || (event.type === "pointermove" && !strip.hasPointerCapture(event.pointerId))) return;
  const star = /** @type {Element} */ (event.target).getAttribute("data-place");
  if (!star) strip.setPointerCapture(event.pointerId);
  stopAt(star ? Number(star) : nearest(event.clientX - strip.getBoundingClientRect().left));
};
byId("ancestors").onkeydown = (event) => {
  /** @type {Record<string, number>} */
  const places = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: Infinity };
  if (!(event.key in places) || event.target === assays) return;
  event.preventDefault();
  event.stopPropagation();
  stopAt(places[event.key]);
};

on(["run"], () => {
  [line, isLoading] = [null, false];
  turns.line++;
});
// A server that has been restarted no longer has the line, and other colours need other portraits.
on(["safe", "connected"], () => (turns.line++, (isLoading = false), isOpen() && load()));
on(["drawer", "traced", "screen", "run"], () =>
  queueMicrotask(() => {
    if (!isOpen() || (isLoading && state.traced === null && !wanted.kind)) return;
    if (line && line.id === state.traced) return findings ? drawPicture() : followScoring();
    load();
  }),
);
new ResizeObserver(() => strip.clientWidth !== drawnWidth && drawPicture()).observe(strip);
