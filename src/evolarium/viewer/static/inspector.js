// The inspector: one individual's life, family, mind and genes.

import { send } from "./connection.js";
import { byId, element, fill, format, heading, press, refill, say, sharpContext } from "./dom.js";
import { drawPanel, factRows, tint } from "./panels.js";
import { inspect, letGo } from "./pointer.js";
import { colourOf, drawEmblem } from "./renderer.js";
import { download } from "./save.js";
import { on, state, update } from "./state.js";

/** @import { Individual, Panel } from "./types.js" */

const PORTRAIT = 60;
const GENES_HEIGHT = 44;

/** @type {Individual | null} */
let shown = null;
let isDead = false;
/** @type {number | null} */
let lastSelected = null;

const isSelected = () => state.inspected !== null && state.status?.selected === state.inspected;

byId("let-go").onclick = letGo;
byId("another").onclick = () => send("suggest", { species: shown?.species });
byId("select").onclick = () => send("select", { id: isSelected() ? null : state.inspected });
byId("kill").onclick = () => send("kill", { id: state.inspected });
byId("download-genes").onclick = () =>
  download(
    byId("download-genes"),
    `/api/genes/${state.inspected}`,
    `${shown?.species}-${state.inspected}.json`,
  );

on(["run"], () => {
  update({ inspected: null, following: false });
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
  if (frame.individual) show(frame.individual);
  else if (!shown) return update({ inspected: null });
  showState();
});

function showState() {
  const isHere = !isDead && !state.status?.in_past;
  const life = isSelected() ? "Selected. The run logs that." : "You are only looking.";
  say(byId("individual-state"), isDead ? "No longer alive." : life);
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
  refill(byId("family"), [individual.parents, individual.living_young], () => family(individual));

  const list = byId("panels");
  while (list.children.length > individual.panels.length) list.lastElementChild?.remove();
  const width = list.clientWidth;
  // A network at work is the thing to see, so it must need no scrolling.
  const rank = (/** @type {Panel} */ { kind }) => (kind === "wiring" || kind === "circuit" ? 0 : 1);
  individual.panels
    .toSorted((one, other) => rank(one) - rank(other))
    .forEach((panel, at) => {
      const section = list.children[at] ?? list.appendChild(element("section"));
      refill(section, [panel, width, state.safe], () => [
        element("h3", {}, panel.title),
        drawPanel(panel, width),
      ]);
    });
  refill(byId("genes"), [individual.genes, width], () => genes(individual, width));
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

/** @param {Individual} individual */
function family({ parents, living_young }) {
  const link = (/** @type {number} */ id) => element("button", { onclick: () => inspect(id, true) }, `${id}`);
  const elders = parents.map(({ id, alive }) => (alive ? link(id) : element("span", {}, `${id} (dead)`)));
  return [
    element("dt", {}, parents.length === 1 ? "Parent" : "Parents"),
    element("dd", { class: "row" }, ...(parents.length ? elders : ["None: it began a line"])),
    element("dt", {}, "Living young"),
    element("dd", { class: "row" }, ...(living_young.length ? living_young.map(link) : ["None"])),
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
