// Compare: which two runs are side by side, and what differs between them. The stage draws them.

import { addressOf } from "../core/address.js";
import { byId, element, format, heading, refill, swatch } from "../core/dom.js";
import { settingWords, sideName } from "../core/labels.js";
import { showsTwoRuns, on, speciesColour, state } from "../core/state.js";

/** @import { Differences, Mark } from "../core/types.js" */

on(["labels"], () => {
  byId("compared-runs").hidden = !showsTwoRuns();
  byId("laboratory").classList.toggle("comparing", showsTwoRuns());
});

on(["labels", "frame", "safe"], () => {
  if (!showsTwoRuns()) return;
  const [scene] = state.frame?.scenes ?? [];
  if (scene) byId("compared-runs").style.setProperty("--aspect", `${scene.width / scene.height}`);
  state.labels.forEach((label, side) => {
    const caption = byId(`side-caption-${side}`);
    refill(caption, label, () => [
      element("h2", {}, element("a", { href: addressOf(label.id), title: "Open this run" }, sideName(side))),
      element("p", { title: settingWords(label, Infinity) }, settingWords(label)),
      element("ul", { class: "key" }),
    ]);
    const counts = state.frame?.populations?.[side];
    refill(caption.children[2], [counts, state.safe], () =>
      (state.run?.species ?? []).map(({ name, plural }) =>
        element(
          "li",
          {},
          swatch(speciesColour(name)),
          heading(plural),
          element("b", {}, format(counts?.[name])),
        ),
      ),
    );
  });
});

/** @param {Mark[]} interventions */
function interventionsCell(interventions) {
  const lines = interventions.map(({ tick, text }) => element("div", {}, `Tick ${format(tick)}: ${text}`));
  return element("td", {}, ...(lines.length ? lines : ["Nothing"]));
}

/** @param {Differences} differences */
function table({ settings, interventions }) {
  const rows = settings.map(({ key, unit, values }) =>
    element(
      "tr",
      {},
      element("td", {}, heading(key), unit && ` (${unit})`),
      ...values.map((value) => element("td", {}, typeof value === "boolean" ? format(value) : `${value}`)),
    ),
  );
  if (interventions.some((own) => own.length)) {
    rows.push(element("tr", {}, element("td", {}, "Done to it alone"), ...interventions.map(interventionsCell)));
  }
  if (!rows.length) return element("h3", {}, "Nothing differs in their seeds, settings or interventions.");
  const heads = [0, 1].map((side) => element("th", {}, sideName(side)));
  return element("table", {}, element("tr", {}, element("th", {}, "What differs"), ...heads), ...rows);
}

on(["differences", "labels"], () => {
  const { differences, labels } = state;
  if (!showsTwoRuns() || !differences) return;
  const { ends } = differences;
  const end = Math.min(...ends);
  const shorter = ends[0] === ends[1] ? "both were" : `${labels[ends.indexOf(end)].name} was`;
  refill(byId("differences"), [differences, labels], () => [
    table(differences),
    element("p", {}, `Both are replayed to the same tick, up to ${format(end)}, where ${shorter} last saved.`),
  ]);
});
