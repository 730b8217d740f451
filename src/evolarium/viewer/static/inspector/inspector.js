// The inspector: one individual's life, family, mind and genes.

import { ofRun, send } from "../core/connection.js";
import { byId, element, fill, format, heading, press, refill, say, sharpContext } from "../core/dom.js";
import { drawPanel, factRows, tint } from "./panels.js";
import { showAncestors } from "../descent/ancestors.js";
import { design } from "../descent/design.js";
import { inspect, letGo } from "../canvas/pointer.js";
import { colourOf, drawEmblem } from "../canvas/renderer.js";
import { download, fileName } from "../core/files.js";
import { on, state, update } from "../core/state.js";

/** @import { Individual, Line, Panel } from "../core/types.js" */

const PORTRAIT = 60;
const GENES_HEIGHT = 44;

/** @type {Individual | null} */
let shown = null;
let isDead = false;
let isBorn = true;
/** @type {number | null} */
let lastSelected = null;

const isSelected = () => state.inspected !== null && state.status?.selected === state.inspected;

byId("show-ancestors").onclick = () => shown && showAncestors({ id: shown.id });
byId("design-from").onclick = () => shown && design(shown.id);
byId("let-go").onclick = letGo;
byId("another").onclick = () => send("suggest", { species: shown?.species });
byId("select").onclick = () => send("select", { id: isSelected() ? null : state.inspected });
byId("kill").onclick = () => send("kill", { id: state.inspected });
byId("download-genes").onclick = () =>
  download(
    byId("download-genes"),
    ofRun(`api/genes/${state.inspected}`),
    fileName(state.labels[0], `-${shown?.species}-${state.inspected}.json`),
  );

on(["run"], () => {
  lastSelected = null;
  const buttons = (state.run?.species ?? []).map(({ name }) =>
    element(
      "button",
      { class: "outlined", onclick: () => send("suggest", { species: name }) },
      `Any ${name}`,
    ),
  );
  fill(byId("suggestions"), ...buttons);
});

on(["status"], () => {
  // A selection made in another tab, or before a reload, shows here too.
  const selected = state.status?.selected ?? null;
  if (selected !== null && selected !== lastSelected) update({ inspected: selected });
  lastSelected = selected;
  showState();
});

on(["inspected"], () => {
  shown = null;
  isDead = false;
  byId("nobody").hidden = state.inspected !== null;
  if (state.inspected === null) byId("somebody").hidden = true;
});

on(["frame"], () => {
  const { frame } = state;
  if (!frame || frame.inspected !== state.inspected || state.inspected === null) return;
  if (frame.focus === null) update({ following: false });
  if (frame.individual === undefined) return;
  isDead = !frame.individual;
  isBorn = frame.line?.is_born ?? true;
  if (frame.individual) show(frame.individual);
  if (!shown) return update({ inspected: null });
  const { parents } = shown;
  const { line } = frame;
  if (line) refill(byId("family"), [parents, line, isDead], () => family(parents, line));
  showState();
});

function showState() {
  const isHere = !isDead && !state.status?.in_past;
  const life = isSelected() ? "Selected. The run logs that." : "You are only looking.";
  say(byId("individual-state"), !isDead ? life : isBorn ? "No longer alive." : "Not born yet at this tick.");
  byId("somebody").classList.toggle("dead", isDead);
  press(byId("select"), isSelected());
  for (const id of ["select", "kill"]) byId(id).toggleAttribute("disabled", !isHere);
  for (const id of ["follow", "download-genes"]) byId(id).toggleAttribute("disabled", isDead);
}

/** @param {Individual} individual */
function show(individual) {
  shown = individual;
  byId("somebody").hidden = false;
  say(byId("individual-name"), `${heading(individual.species)} ${individual.id}`);
  drawPortrait(individual.id);
  const { age, energy, generation, young } = individual;
  const vitals = {
    "Age in ticks": age,
    ...(energy !== null && { Energy: energy }),
    Generation: generation,
    Young: young,
  };
  refill(byId("vitals"), vitals, () =>
    Object.entries(vitals).map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, format(value))),
    ),
  );

  const width = byId("panels").clientWidth;
  // A network at work is the thing to see, so it must need no scrolling. Other panels follow the genes.
  const isMind = (/** @type {Panel} */ { kind }) => kind === "wiring" || kind === "circuit";
  showPanels(byId("mind"), individual.panels.filter(isMind), width);
  showPanels(
    byId("panels"),
    individual.panels.filter((panel) => !isMind(panel)),
    width,
  );
  refill(byId("genes"), [individual.genes, width], () => genes(individual, width));
}

/**
 * @param {HTMLElement} list
 * @param {Panel[]} panels
 * @param {number} width
 */
function showPanels(list, panels, width) {
  while (list.children.length > panels.length) list.lastElementChild?.remove();
  panels.forEach((panel, at) => {
    const section = list.children[at] ?? list.appendChild(element("section"));
    refill(section, [panel, width, state.safe], () => [
      element("h3", {}, panel.title),
      drawPanel(panel, width),
    ]);
  });
}

/** @param {number} id */
function drawPortrait(id) {
  for (const layer of state.frame?.scenes[0]?.layers.toReversed() ?? []) {
    const sprite = layer.kind === "sprites" ? (layer.ids?.indexOf(id) ?? -1) : -1;
    if (layer.kind !== "sprites" || sprite < 0) continue;
    const context = sharpContext(/** @type {HTMLCanvasElement} */ (byId("portrait")), PORTRAIT, PORTRAIT);
    context.translate(5, 5);
    return drawEmblem(context, PORTRAIT - 10, layer, colourOf(layer, sprite));
  }
}

/**
 * @param {Individual["parents"]} parents
 * @param {Line} line
 */
function family(parents, { living_young, living_young_count }) {
  const link = (/** @type {number} */ id) => element("button", { onclick: () => inspect(id, true) }, `${id}`);
  // Whether the parents live is known only while the individual does.
  const elders = parents.map(({ id, alive }) =>
    alive && !isDead ? link(id) : element("span", {}, isDead ? `${id}` : `${id} (dead)`),
  );
  const others = living_young_count - living_young.length;
  const young = [...living_young.map(link), others > 0 && element("span", {}, `and ${format(others)} older`)];
  return [
    element("dt", {}, parents.length === 1 ? "Parent" : "Parents"),
    element("dd", { class: "row" }, ...(parents.length ? elders : ["None: it began a line"])),
    element("dt", {}, "Living young"),
    element("dd", { class: "row" }, ...(living_young_count ? young : ["None"])),
  ];
}

/**
 * The genome as a bar code, in which relatives look alike.
 * @param {Individual} individual
 * @param {number} width
 */
function genes({ genes, gene_count, named_genes }, width) {
  const canvas = element("canvas");
  const context = sharpContext(canvas, width, GENES_HEIGHT);
  const pitch = width / genes.length;
  const bar = pitch > 3 ? Math.min(18, 0.7 * pitch) : pitch;
  context.fillStyle = "#ffffff24";
  context.fillRect(0, GENES_HEIGHT / 2, width, 1);
  genes.forEach((gene, at) => {
    context.fillStyle = tint(Math.sign(gene));
    context.fillRect((at + 0.5) * pitch - bar / 2, GENES_HEIGHT / 2, bar, (-gene * GENES_HEIGHT) / 2);
  });
  return [
    canvas,
    element("p", {}, `${format(gene_count)} inherited gene${gene_count === 1 ? "" : "s"}.`),
    element("dl", { class: "facts" }, ...factRows(named_genes)),
  ];
}
