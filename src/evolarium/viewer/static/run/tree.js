// The tree of life, under the world, with a line of news and a card for the chosen kind. The server draws
// the tree, so that a report has the same one.

import { fetchData, ofRun, send } from "../core/connection.js";
import { byId, element, fill, format, heading, refill, segments } from "../core/dom.js";
import { showAncestors } from "../descent/ancestors.js";
import { inspect } from "../canvas/pointer.js";
import { keepPreference, preference } from "../core/preferences.js";
import { showsTwoRuns, on, state, update } from "../core/state.js";

/** @import { KillCount, Kind, Kinds } from "../core/types.js" */

const REST_MILLISECONDS = 1000;
const ROOMY = "(min-width: 700px) and (min-height: 640px)";
const [tree, card, fold] = ["tree", "kind", "unfold-tree"].map(byId);

let isUnfolded = preference("tree", matchMedia(ROOMY).matches);
let species = "";
/** @type {number | null} */
let chosen = null;
/** @type {number[]} */
let members = [];
/** Asking the page for it at every frame would lay the page out once more each time. */
let size = { width: 0, height: 0 };
let lastAsked = "";
let isAsking = false;
let isResting = false;

/** A drawer needs the height more. */
const isOpen = () => isUnfolded && !state.drawer;

fold.onclick = () => {
  isUnfolded = !isOpen();
  keepPreference("tree", isUnfolded);
  if (isUnfolded) update({ drawer: null });
  arrange();
};

// The picture may be replaced between a press and its release, so this does not wait for a click.
tree.onpointerdown = ({ target }) => choose(kindAt(target));
tree.onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  event.stopPropagation();
  choose(kindAt(event.target));
};

/** @param {EventTarget | null} target */
function kindAt(target) {
  const id = /** @type {Element | null} */ (target)?.closest("[data-kind]")?.getAttribute("data-kind");
  return id ? Number(id) : null;
}

/** @param {number | null} kind */
function choose(kind) {
  chosen = kind === chosen ? null : kind;
  arrange();
}

function arrange() {
  byId("life").hidden = !state.run?.classified.length || ["then-and-now", "ancestors"].includes(`${state.drawer}`);
  byId("life-body").hidden = !isOpen();
  fold.setAttribute("aria-expanded", `${isOpen()}`);
  card.hidden = chosen === null;
  if ((chosen === null || !isOpen()) && state.ringed.size) update({ ringed: new Set() });
  refresh();
}

async function refresh() {
  const { run, status } = state;
  const every = run?.classified.find((one) => one.species === species)?.census_every;
  if (!every || !status || state.screen !== "run" || showsTwoRuns() || isAsking) return;
  /** @type {Record<string, string>} */
  const query = { species, safe: `${state.safe}` };
  if (isOpen() && size.width >= 200) Object.assign(query, size);
  if (isOpen() && chosen !== null) query.kind = `${chosen}`;
  const address = ofRun("api/kinds", query);
  // Kinds change only at a census, but a kind's members change at every tick.
  const moment = status.paused || query.kind ? status.tick : Math.floor(status.tick / every);
  const asked = `${address} ${moment} ${status.changes}`;
  if (asked === lastAsked || (isResting && !status.paused && lastAsked.startsWith(`${address} `))) return;
  isAsking = isResting = true;
  /** @type {Kinds | undefined} */
  const kinds = await fetchData(address);
  lastAsked = asked;
  isAsking = false;
  if (kinds && state.run === run) show(kinds);
  setTimeout(() => {
    isResting = false;
    refresh();
  }, REST_MILLISECONDS);
  refresh();
}

/** @param {Kinds} kinds */
function show({ tree: picture, news, kind }) {
  const line = byId("kind-news");
  line.hidden = !news;
  refill(line, news, () => (news ? [element("b", {}, `Tick ${format(news.tick)}`), news.text] : []));
  line.onclick = () => news && send("seek", { tick: news.tick });
  if (picture) showTree(picture);
  if (chosen === null || !isOpen() || (kind && kind.id !== chosen)) return;
  members = kind?.members ?? [];
  update({ ringed: new Set(members) });
  // What changes with every birth is kept apart, so that the buttons stay under the pointer.
  refill(card, kind && [kind.id, kind.fate, kind.colour], () =>
    kind ? kindCard(kind) : [element("p", {}, "This kind has not arisen yet."), closeButton()],
  );
  if (kind) showFigures(kind);
}

/** @param {string} picture */
function showTree(picture) {
  const focused = tree.contains(document.activeElement) ? kindAt(document.activeElement) : null;
  tree.innerHTML = picture;
  for (const part of tree.querySelectorAll("[data-kind]")) {
    part.classList.toggle("chosen", kindAt(part) === chosen);
    if (!part.classList.contains("label")) continue;
    part.setAttribute("tabindex", "0");
    part.setAttribute("role", "button");
    if (kindAt(part) === focused) /** @type {SVGElement} */ (part).focus();
  }
}

function closeButton() {
  return element("button", { class: "close", "aria-label": "Close", onclick: () => choose(null) }, "✕");
}

/** @param {Kind["parent"]} kind */
function linkTo(kind) {
  return kind && element("button", { class: "inline", onclick: () => choose(kind.id) }, kind.name);
}

/** @param {Kind} kind */
function kindCard(kind) {
  const moment = (/** @type {number} */ tick) =>
    element("button", { class: "inline", onclick: () => send("seek", { tick }) }, `tick ${format(tick)}`);
  const began = { founded: "Arrived", split: "Branched off from ", succeeded: "Changed from " }[kind.origin];
  const became = kind.fate === "merged" ? ", and merged into " : ", and changed into ";
  const ended = kind.heir ? [became, linkTo(kind.heir)] : [", and died out"];
  const story = [began, linkTo(kind.parent), " at ", moment(kind.first_tick)];
  if (kind.last_tick !== null) story.push(...ended, " by ", moment(kind.last_tick));
  const meet = () => members.length && inspect(members[Math.floor(Math.random() * members.length)], true);
  return [
    element(
      "div",
      { id: "kind-face" },
      element("div", { id: "kind-portrait" }),
      element("p", { id: "kind-count" }),
      kind.fate === "living" && element("button", { class: "outlined", onclick: meet }, "Meet one"),
      element("button", { class: "primary", onclick: () => showAncestors({ species, kind: kind.id }) }, "Ancestors"),
    ),
    element(
      "div",
      { id: "kind-text" },
      element("h3", {}, kind.name, " ", element("span", {}, kind.role)),
      element("p", {}, ...story),
      element("p", { id: "kind-hunts" }),
      element("p", { id: "kind-mates" }),
      element("div", { id: "kind-meals" }),
      element("dl", { id: "kind-genes" }),
    ),
    closeButton(),
  ];
}

/** @param {Kind} kind */
function whoEatsWhom({ id, hunts }) {
  if (!hunts || !(hunts.prey.length || hunts.hunters.length)) return [];
  const named = (/** @type {KillCount} */ one) => (one.id === id ? "its own kind" : linkTo(one));
  const prey = hunts.prey.flatMap((one, at) => [at ? ", " : "it kills ", `${format(one.kills)} of `, named(one)]);
  const hunters = hunts.hunters
    .filter((one) => one.id !== id)
    .flatMap((one, at) => [at ? ", " : "it loses ", `${format(one.kills)} to `, named(one)]);
  return [`In ${format(hunts.ticks)} ticks `, ...prey, prey.length && hunters.length ? "; " : "", ...hunters, "."];
}

/** @param {Kind} kind */
function whoMatesWithWhom({ id, mates }) {
  if (!mates) return [];
  const total = mates.partners.reduce((sum, one) => sum + one.matings, 0);
  const since = `in the last ${format(mates.ticks)} ticks`;
  if (!total) return [`It had no matings ${since}.`];
  const others = mates.partners.filter((one) => one.id !== id);
  const crossings = others.filter((one) => one.matings);
  const told = crossings.flatMap((one) => [`, ${format(one.matings)} with `, linkTo(one)]);
  const none = others.length && !crossings.length ? ", and none with another" : "";
  const own = mates.partners.find((one) => one.id === id)?.matings ?? 0;
  return [`Matings ${since}: ${format(own)} within its kind`, ...told, none, "."];
}

/** @param {Kind} kind */
function showFigures(kind) {
  const { portrait, fate, count, peak, meals, genes, colour } = kind;
  refill(byId("kind-hunts"), [kind.id, kind.hunts], () => whoEatsWhom(kind));
  refill(byId("kind-mates"), [kind.id, kind.mates], () => whoMatesWithWhom(kind));
  byId("kind-portrait").innerHTML = portrait;
  fill(byId("kind-count"), fate === "living" ? `${format(count)} alive` : `${format(peak)} at most`);
  const bars = meals.flatMap(([food, share]) => {
    const bar = element("i");
    Object.assign(bar.style, { width: `${100 * share}%`, background: colour });
    const label = element("span", {}, `${fate === "living" ? "Eats" : "Ate"} ${food}`);
    return [label, element("div", {}, bar), element("span", {}, `${Math.round(100 * share)}%`)];
  });
  fill(byId("kind-meals"), ...bars);
  const facts = genes.map(([name, mean]) => [element("dt", {}, heading(name)), element("dd", {}, format(mean))]);
  fill(byId("kind-genes"), ...facts.map((pair) => element("div", {}, ...pair)));
}

on(["run"], () => {
  const names = (state.run?.classified ?? []).map((one) => one.species);
  [species, chosen] = [names[0] ?? "", null];
  fill(tree);
  refill(byId("kind-news"), null, () => []);
  byId("tree-species").hidden = names.length < 2;
  const pick = (/** @type {string} */ name) => {
    species = name;
    choose(null);
  };
  const choices = names.map((name) => /** @type {[string, string]} */ ([name, heading(name)]));
  fill(byId("tree-species"), ...segments(choices, species, pick));
});
on(["run", "connected"], () => (lastAsked = ""));
on(["run", "drawer", "screen"], arrange);
on(["status", "safe"], refresh);
new ResizeObserver(() => {
  size = { width: tree.clientWidth, height: tree.clientHeight };
  refresh();
}).observe(tree);
