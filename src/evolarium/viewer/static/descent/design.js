// Design one: move an individual's named genes, release copies, and follow their descendants.

import { fetchData, ofRun, request } from "../core/connection.js";
import { byId, capital, element, fill, format, heading, inputById, refill, say, showFilled, swatch } from "../core/dom.js";
import { plot } from "../core/plots.js";
import { PALETTE, isStill, on, speciesNamed, state, update } from "../core/state.js";

/** @import { Descendants, Preview, Specimen } from "./types.js" */

const NOTCHES = 200;
const REFRESH_MILLISECONDS = 1500;

/** @type {Specimen | null} */
let specimen = null;
/** The genes that have been moved. @type {Record<string, number>} */
let moved = {};
/** @type {Promise<unknown>} */
let loading = Promise.resolve();
let isPreviewing = false;
let isFollowing = false;
let followed = "";
let followAt = 0;

const isOpen = () => state.drawer === "design" && state.screen === "run" && state.connected;

/** @param {number | null} id Whose genome to start from. By default, a typical one's. */
export function design(id) {
  update({ designed: id, drawer: "design" });
}

/** @param {number} id */
export async function releaseCopies(id) {
  specimen = null;
  design(id);
  await arrive();
  if (state.designed === id) release();
}

function arrive() {
  loading = loading.then(() => (isOpen() && (!specimen || specimen.id !== state.designed) ? load() : undefined));
  return loading;
}

async function load() {
  const { designed, run } = state;
  byId("design").classList.add("waiting");
  const response = await request(ofRun("api/designs/specimen", designed === null ? {} : { id: `${designed}` }));
  /** @type {Specimen | undefined} */
  const found = await response?.json();
  if (designed !== state.designed || run !== state.run) return;
  if (!found) return update({ designed: null, drawer: isOpen() ? null : state.drawer });
  specimen = found;
  update({ designed: found.id });
  say(byId("design-source"), `${heading(found.species)} ${found.id}`);
  byId("design-no-genes").hidden = found.genes.length > 0;
  byId("design-reset").hidden = !found.genes.length;
  await reset();
  byId("design").classList.remove("waiting");
}

function reset() {
  moved = {};
  fill(byId("design-genes"), ...(specimen?.genes ?? []).map(slider));
  return preview();
}

/** @param {Specimen["genes"][number]} gene */
function slider({ name, value, low, high }) {
  const reach = Math.max(1, 2 * Math.abs(value));
  const [min, max] = [low ?? value - reach, high ?? value + reach];
  const input = element("input", { type: "range", min: 0, max: NOTCHES, "aria-label": heading(name) });
  input.valueAsNumber = (NOTCHES * (value - min)) / (max - min || 1);
  input.oninput = () => {
    moved[name] = min + ((max - min) * input.valueAsNumber) / NOTCHES;
    showFilled(input);
    preview();
  };
  showFilled(input);
  return element("label", {}, element("span", {}, heading(name)), input, element("output", {}, format(value)));
}

function asPost() {
  const body = JSON.stringify({ species: specimen?.species, genome: specimen?.genome, genes: moved });
  return { method: "POST", body };
}

/** One request at a time, and then another if a slider has moved meanwhile. */
async function preview() {
  if (isPreviewing || !specimen) return;
  isPreviewing = true;
  const asked = asPost();
  const response = await request(ofRun("api/designs/preview", { safe: `${state.safe}` }), asked);
  /** @type {Preview | undefined} */
  const seen = await response?.json();
  isPreviewing = false;
  if (!seen) return;
  ["design-before", "design-after"].forEach((id, side) => {
    byId(id).innerHTML = seen.portraits[side];
    say(byId(`${id}-role`), capital(seen.roles[side]));
  });
  byId("design-genes")
    .querySelectorAll("output")
    .forEach((output, at) => say(output, format(seen.genes[at]?.[1])));
  if (asked.body !== asPost().body) await preview();
}

async function release() {
  if (!specimen) return;
  await request(ofRun("api/designs/release", { count: inputById("design-count").value }), asPost());
  followAt = 0;
  await follow();
  byId("descendants").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

/** The run's pedigree has to be read for this, so the longer that takes, the more seldom it is done. */
async function follow() {
  const subject = JSON.stringify([state.run?.id, state.status?.tick, state.status?.changes]);
  const began = performance.now();
  if (!isOpen() || document.hidden || isFollowing || subject === followed) return;
  if (began < followAt && !isStill()) return;
  isFollowing = true;
  /** @type {Descendants[] | undefined} */
  const releases = await fetchData(ofRun("api/designs/descendants"));
  isFollowing = false;
  followAt = performance.now() + Math.max(REFRESH_MILLISECONDS, 3 * (performance.now() - began));
  if (!releases || !isOpen() || JSON.parse(subject)[0] !== state.run?.id) return;
  followed = subject;
  showDescendants(releases);
}

/** @param {Descendants[]} releases */
function showDescendants(releases) {
  byId("descendants").hidden = !releases.length;
  update({ ringed: new Set(releases.at(-1)?.members) });
  const rows = releases.map(({ species, tick, count, shares, alive }, at) => {
    const who = `${at + 1}: ${format(count)} ${count === 1 ? species : speciesNamed(species)?.plural} at tick ${format(tick)}`;
    return [who, alive ? `${format(100 * (shares.at(-1) ?? 0))}%` : "died out"];
  });
  refill(byId("descendants-key"), rows, () =>
    rows.map(([who, fate], at) => element("li", {}, swatch(PALETTE[at]), who, element("b", {}, fate))),
  );
  const traces = releases.map(({ ticks, shares }, at) => ({
    x: ticks,
    y: shares,
    name: "",
    mode: ticks.length > 1 ? "lines" : "markers",
    line: { color: PALETTE[at], width: 2 },
    hovertemplate: "Tick %{x:,}: %{y:.1%}",
  }));
  const axes = { xaxis: { tickformat: ",d" }, yaxis: { rangemode: "tozero", tickformat: ".1~%" } };
  if (releases.length) plot(byId("descendants-plot"), traces, axes);
}

byId("design-reset").onclick = reset;
byId("design-form").onsubmit = (event) => {
  event.preventDefault();
  release();
};
byId("open-design").onclick = () => design(state.inspected ?? state.designed);

on(["run"], () => {
  specimen = null;
  showDescendants([]);
});
on(["drawer", "designed", "screen", "run", "connected"], () => {
  [followed, followAt] = ["", 0];
  queueMicrotask(() => (arrive(), follow()));
});
on(["safe"], () => isOpen() && preview());
setInterval(follow, REFRESH_MILLISECONDS / 3);
