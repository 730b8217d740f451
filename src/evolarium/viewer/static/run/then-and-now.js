// Then and now: the founders and today's population, side by side. The stage draws the two arenas.

import { send } from "../core/connection.js";
import { byId, element, fill, format, heading, refill, segments } from "../core/dom.js";
import { on, state } from "../core/state.js";

/** @type {string | null} */
let species = null;
let isOpen = false;

function begin() {
  const wanted = state.drawer === "compare" && state.connected;
  if (wanted || isOpen) send("then_and_now", { species: wanted ? species : null });
  isOpen = wanted;
}

on(["run"], () => {
  const everyone = state.run?.species ?? [];
  species = everyone[0]?.name ?? null;
  const choose = (/** @type {string | null} */ choice) => {
    species = choice;
    begin();
  };
  fill(
    byId("compare-species"),
    ...segments(
      everyone.map(({ name, plural }) => [name, heading(plural)]),
      species,
      choose,
    ),
  );
  byId("compare-species").hidden = everyone.length < 2;
});
on(["drawer", "run", "connected"], begin);
byId("compare-again").onclick = begin;

// The captions come in the frame with their arenas, so they cannot be of another run or tick.
on(["drawer", "frame"], () => {
  if (state.drawer !== "compare") return;
  const arenas = state.frame?.then_and_now;
  const scenes = arenas && state.frame ? state.frame.scenes : [];
  if (scenes.length) byId("compare").style.setProperty("--aspect", `${scenes[0].width / scenes[0].height}`);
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
