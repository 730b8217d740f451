// The title card: the world's readings, its populations and the legend.

import { addressOf } from "../core/address.js";
import { byId, element, fill, format, heading, openFromWidth, refill, say, sharpContext, swatch } from "../core/dom.js";
import { originWords, settingWords } from "../core/labels.js";
import { drawEmblem } from "../canvas/renderer.js";
import { showsTwoRuns, on, speciesColour, state } from "../core/state.js";

/** @import { Layer } from "../core/types.js" */

const EMBLEM = 24;

on(["run", "labels"], () => {
  const { run, labels } = state;
  say(byId("title"), run?.title ?? "");
  byId("title").title = run?.description ?? "";
  const [label] = labels;
  if (!label) return;
  fill(byId("run-label"), element("b", {}, label.name), element("span", {}, settingWords(label)));
  const parent = label.forked_from?.id;
  const compare = parent && element("a", { href: addressOf(parent, label.id) }, "Compare");
  fill(byId("run-origin"), ...originWords(label), compare && " · ", compare);
});

on(["status", "safe", "run"], () => {
  const { status, run, safe } = state;
  if (!status || !run || showsTwoRuns()) return;
  // One species that is replaced by the generation always has the same number, and its readings say more.
  byId("census").hidden = status.generation !== null && run.species.length === 1;
  refill(byId("census"), [status.population, status.rescues, run.id, safe], () =>
    run.species.map(({ name, plural }) => {
      const rescues = status.rescues[name];
      const why = "Brought back after dying out, or nearly. A species that needs this only looks alive.";
      return element(
        "li",
        { "data-species": name },
        swatch(speciesColour(name)),
        heading(plural),
        element("b", {}, format(status.population[name])),
        rescues > 0 && element("small", { title: why }, `${format(rescues)} rescue${rescues > 1 ? "s" : ""}`),
      );
    }),
  );
});

// On a phone the legend would take the world's place.
openFromWidth(byId("legend-box"), 601);

/** Layers of many colours have none while they are empty, so the first one seen is kept. @type {Map<string, string>} */
const colours = new Map();
on(["run", "safe", "switches"], () => colours.clear());

on(["frame", "status"], () => {
  const scenes = state.frame?.scenes ?? [];
  const scene = scenes.length === 1 ? scenes[0] : undefined;
  const readings = Object.entries(scene?.readings ?? {}).map(([name, value]) => [
    heading(name),
    format(value),
  ]);
  const generation = state.status?.generation ?? null;
  if (!readings.length && generation !== null) readings.push(["Generation", format(generation)]);
  refill(byId("readings"), readings, () =>
    readings.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))),
  );

  /** @type {Map<string, Layer>} */
  const labelled = new Map();
  for (const layer of scene?.layers ?? []) {
    if (!layer.label || labelled.has(layer.label)) continue;
    labelled.set(layer.label, layer);
    const isSteady = layer.kind !== "sprites" || (layer.count && !layer.colours);
    if (layer.colour && (isSteady || !colours.has(layer.label))) colours.set(layer.label, layer.colour);
  }
  const looks = [...labelled].map(([label, layer]) => {
    return [label, colours.get(label), layer.kind === "sprites" && [layer.shape.name, layer.glow]];
  });
  byId("legend-box").hidden = !labelled.size;
  refill(byId("legend"), looks, () => [...labelled.values()].map(legendEntry));
});

/** @param {Layer} layer */
function legendEntry(layer) {
  const emblem = element("canvas");
  const context = sharpContext(emblem, EMBLEM, EMBLEM);
  const colour = colours.get(layer.label) ?? "#97a4b9";
  if (layer.kind === "sprites") {
    drawEmblem(context, EMBLEM, layer, colour);
  } else {
    context.fillStyle = colour;
    const height = layer.kind === "raster" ? EMBLEM - 10 : 2;
    context.fillRect(3, (EMBLEM - height) / 2, EMBLEM - 6, height);
  }
  return element("li", {}, emblem, heading(layer.label));
}
