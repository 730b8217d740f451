// Then and now: the founders and today's population, side by side. The stage draws the two arenas.

import { send } from "./connection.js";
import { byId, element, fill, format, heading, refill, segments } from "./dom.js";
import { on, state } from "./state.js";

/** @type {string | null} */
let species = null;
let isComparing = false;

function begin() {
  const wanted = state.drawer === "compare" && state.connected;
  if (wanted || isComparing) send("compare", { species: wanted ? species : null });
  isComparing = wanted;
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
  const comparison = state.frame?.comparison;
  const scenes = comparison && state.frame ? state.frame.scenes : [];
  if (scenes.length) byId("compare").style.setProperty("--aspect", `${scenes[0].width / scenes[0].height}`);
  [0, 1].forEach((side) => {
    const score = comparison?.scores[side] ?? null;
    const measure = `${heading(comparison?.assay ?? "")}: `;
    const readings = Object.entries(scenes[side]?.readings ?? {}).map(
      ([name, value]) => `${name} ${format(value)}`,
    );
    const against = comparison?.against ? `, against ${comparison.against}` : "";
    const scored = `The score of ${comparison?.scored[side]}${against}.`;
    refill(byId(`caption-${side}`), [comparison, readings], () => [
      comparison && element("h3", {}, comparison.titles[side]),
      score !== null && element("p", {}, measure, element("b", {}, format(score)), ` ${comparison?.unit}`),
      score !== null && element("p", { class: "scored" }, element("small", {}, scored)),
      side === 1 && Boolean(comparison?.error) && element("p", { class: "note" }, comparison?.error ?? ""),
      comparison && element("p", {}, element("small", {}, readings.join(" · "))),
    ]);
  });
});
