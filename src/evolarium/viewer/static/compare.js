// Then and now: the founders and today's population, side by side. The stage draws the two arenas.

import { send } from "./connection.js";
import { byId, element, fill, format, heading, refill, segments } from "./dom.js";
import { on, state, update } from "./state.js";

/** @type {string | null} */
let species = null;
let isComparing = false;

function begin() {
  const wanted = state.drawer === "compare" && state.connected;
  if (wanted || isComparing) send("compare", { species: wanted ? species : null });
  isComparing = wanted;
  update({ comparison: null });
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

on(["comparison", "frame"], () => {
  const { comparison, frame } = state;
  if (state.drawer !== "compare") return;
  const scenes = frame?.scenes.length === 2 ? frame.scenes : [];
  if (scenes.length) byId("compare").style.setProperty("--aspect", `${scenes[0].width / scenes[0].height}`);
  const now = comparison?.is_extinct ? "The last to die" : `At tick ${format(comparison?.tick)}`;
  ["The founders", now].forEach((title, side) => {
    const score = comparison?.scores[side] ?? null;
    const measure = `${heading(comparison?.assay ?? "")}: `;
    const readings = Object.entries(scenes[side]?.readings ?? {}).map(
      ([name, value]) => `${name} ${format(value)}`,
    );
    const against = comparison?.against ? `, against ${comparison.against}` : "";
    const scored = `The score of ${comparison?.scored[side]}${against}.`;
    refill(byId(`caption-${side}`), [comparison, readings], () => [
      comparison && element("h3", {}, title),
      score !== null && element("p", {}, measure, element("b", {}, format(score)), ` ${comparison?.unit}`),
      score !== null && element("p", { class: "scored" }, element("small", {}, scored)),
      side === 1 && Boolean(comparison?.error) && element("p", { class: "note" }, comparison?.error ?? ""),
      comparison && element("p", {}, element("small", {}, readings.join(" · "))),
    ]);
  });
});
