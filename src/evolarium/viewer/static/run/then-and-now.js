// Then and now: the founders and today's population, side by side. The stage draws the two arenas.

import { send } from "../core/connection.js";
import { byId, element, fill, format, heading, refill, say, segments } from "../core/dom.js";
import { on, state, update } from "../core/state.js";

/** @type {string | null} */
let species = null;
/** In place of the founders: a place in a line. @type {{ id: number, place: number, assay: string | null } | null} */
let ancestor = null;
let isOpen = false;

function begin() {
  const wanted = state.drawer === "then-and-now" && state.connected;
  if (state.drawer !== "then-and-now") ancestor = null;
  if (wanted || isOpen) send("then_and_now", wanted ? { species, ancestor } : { species: null });
  isOpen = wanted;
  byId("then-and-now-species").hidden = ancestor !== null || (state.run?.species.length ?? 0) < 2;
  byId("then-and-now-back").hidden = ancestor === null;
}

/** @param {typeof ancestor} chosen */
export function showBesideDescendant(chosen) {
  ancestor = chosen;
  update({ drawer: "then-and-now" });
}

on(["run"], () => {
  const everyone = state.run?.species ?? [];
  [species, ancestor] = [everyone[0]?.name ?? null, null];
  const choose = (/** @type {string | null} */ choice) => {
    species = choice;
    begin();
  };
  fill(
    byId("then-and-now-species"),
    ...segments(
      everyone.map(({ name, plural }) => [name, heading(plural)]),
      species,
      choose,
    ),
  );
});
on(["drawer", "run", "connected"], begin);
byId("then-and-now-again").onclick = begin;
byId("then-and-now-back").onclick = () => update({ drawer: "ancestors" });

// The captions come in the frame with their arenas, so they cannot be of another run or tick.
on(["drawer", "frame"], () => {
  if (state.drawer !== "then-and-now") return;
  const arenas = state.frame?.then_and_now;
  const scenes = arenas && state.frame ? state.frame.scenes : [];
  if (scenes.length) byId("then-and-now").style.setProperty("--aspect", `${scenes[0].width / scenes[0].height}`);
  say(byId("then-and-now-note"), arenas?.note ?? "");
  [0, 1].forEach((side) => {
    const score = arenas?.scores[side] ?? null;
    const measure = `${heading(arenas?.assay ?? "")}: `;
    const readings = Object.entries(scenes[side]?.readings ?? {}).map(
      ([name, value]) => `${name} ${format(value)}`,
    );
    const against = arenas?.against ? `, against ${arenas.against}` : "";
    const scored = `The score of ${arenas?.scored[side]}${against}.`;
    refill(byId(`caption-${side}`), [arenas, readings], () => [
      arenas && element("h3", {}, arenas.titles[side]),
      score !== null && element("p", {}, measure, element("b", {}, format(score)), ` ${arenas?.unit}`),
      score !== null && element("p", { class: "scored" }, element("small", {}, scored)),
      side === 1 && Boolean(arenas?.error) && element("p", { class: "note" }, arenas?.error ?? ""),
      arenas && element("p", {}, element("small", {}, readings.join(" · "))),
    ]);
  });
});
