// The inspector's panels: one function for each kind that scene/panels.py declares.

import { circuit } from "./circuit.js";
import { clamp, element, format, heading, sharpContext, swatch } from "../core/dom.js";
import { PALETTE, state } from "../core/state.js";

/** @import { Cell, Panel } from "../core/types.js" */
/** @template {Panel["kind"]} Kind @typedef {Extract<Panel, { kind: Kind }>} PanelOf */

const POSITIVE = [255, 184, 84];
const NEGATIVE = [86, 180, 240];
const MUTED = "#97a4b9";
const FONT = "11px Inter, system-ui, sans-serif";

/**
 * Amber for positive and blue for negative, stronger the further from zero.
 * @param {number} value From -1 to 1.
 * @param {number} strength
 */
export function tint(value, strength = 1) {
  return `rgb(${(value < 0 ? NEGATIVE : POSITIVE).join(" ")} / ${Math.min(1, Math.abs(value)) * strength})`;
}

/**
 * @param {Panel} panel
 * @param {number} width
 */
export function drawPanel(panel, width) {
  switch (panel.kind) {
    case "facts":
      return facts(panel.values);
    case "bars":
      return bars(panel);
    case "table":
      return table(panel);
    case "arrows":
      return arrows(panel);
    case "wiring":
      return wiring(panel, width);
    case "circuit":
      return circuit(panel, width, tint);
  }
}

/** @param {[string, Cell][]} values */
export function factRows(values) {
  return values.flatMap(([name, value]) => [
    element("dt", {}, heading(name)),
    element("dd", {}, format(value)),
  ]);
}

/** @param {[string, Cell][]} values */
function facts(values) {
  return element("dl", { class: "facts" }, ...factRows(values));
}

/** @param {PanelOf<"bars">} panel */
function bars({ values, low, high, colours }) {
  const share = (/** @type {number} */ value) => 100 * clamp((value - low) / (high - low || 1), 0, 1);
  const rows = values.flatMap(([name, value], at) => {
    const [zero, end] = [share(0), share(value ?? 0)];
    const bar = element("i");
    const plain = low < 0 ? tint(Math.sign(value ?? 0) || 0.3) : "var(--accent)";
    bar.style.left = `${Math.min(zero, end)}%`;
    bar.style.width = `${Math.abs(end - zero)}%`;
    bar.style.background = (!state.safe && colours[at]) || plain;
    const track = element("div", { class: "track" }, bar);
    return [element("span", {}, heading(name)), track, element("output", {}, rounded(value))];
  });
  return element("div", { class: "bars" }, ...rows);
}

/**
 * Two decimals at most, so that live numbers keep their width.
 * @param {Cell} value
 */
function rounded(value) {
  return format(typeof value === "number" ? Math.round(100 * value) / 100 : value);
}

/** @param {PanelOf<"table">} panel */
function table({ headings, rows, marked }) {
  const sizeOf = (/** @type {Cell} */ cell) => (typeof cell === "number" ? Math.abs(cell) : 0);
  const sizes = rows.flat().map(sizeOf);
  const largest = Math.max(1e-9, ...sizes);
  const decimals = largest < 100 && !sizes.every(Number.isInteger);
  const body = rows.map((cells, at) => {
    const tinted = cells.map((cell) => {
      if (typeof cell !== "number") return element("td", {}, format(cell));
      const shown = element(
        "td",
        {},
        decimals ? cell.toFixed(largest < 10 ? 2 : 1).replace("-", "−") : format(cell),
      );
      shown.style.background = tint(cell / largest, 0.45);
      return shown;
    });
    return element("tr", { class: marked.includes(at) && "marked" }, ...tinted);
  });
  const head = element("tr", {}, ...headings.map((name) => element("th", {}, heading(name))));
  const style = `--columns: ${headings.length}`;
  return element("div", { class: "scrolls", style }, element("table", {}, head, ...body));
}

/** @param {PanelOf<"arrows">} panel */
function arrows({ vectors, colours }) {
  const side = 150;
  const rim = side / 2 - 4;
  const canvas = element("canvas");
  const context = sharpContext(canvas, side, side);
  context.translate(side / 2, side / 2);
  context.fillStyle = "#ffffff07";
  context.strokeStyle = "#ffffff17";
  for (const radius of [rim, rim / 2]) {
    context.beginPath();
    context.arc(0, 0, radius, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
  const longest = Math.max(1e-9, ...vectors.map(([, [x, y]]) => Math.hypot(x, y)));
  context.lineCap = context.lineJoin = "round";
  context.lineWidth = 2.5;
  const key = vectors.map(([name, [x, y]], at) => {
    const colour = (!state.safe && colours[at]) || PALETTE[at % PALETTE.length];
    const length = (Math.hypot(x, y) / longest) * (rim - 3);
    const barb = Math.min(7, length / 2);
    context.save();
    context.rotate(Math.atan2(y, x));
    context.strokeStyle = colour;
    context.beginPath();
    context.moveTo(0, 0);
    context.lineTo(length, 0);
    context.moveTo(length - barb, -0.6 * barb);
    context.lineTo(length, 0);
    context.lineTo(length - barb, 0.6 * barb);
    if (length > 0.5) context.stroke();
    context.restore();
    return element("li", {}, swatch(colour), heading(name), element("output", {}, rounded(Math.hypot(x, y))));
  });
  return element("div", { class: "arrows" }, canvas, element("ul", {}, ...key));
}

/**
 * Each wire glows with the signal that it carries: its weight times the activation behind it.
 * @param {PanelOf<"wiring">} panel
 * @param {number} width
 */
function wiring({ activations, weights, inputs, outputs, title }, width) {
  const tallest = Math.max(...activations.map((layer) => layer.length));
  const height = Math.min(340, 21 * tallest);
  const pitch = height / tallest;
  const canvas = element("canvas", { class: "wiring", role: "img", "aria-label": title });
  const context = sharpContext(canvas, width, height);
  context.font = FONT;
  context.textBaseline = "middle";
  const widest = (/** @type {string[]} */ labels) =>
    Math.max(0, ...labels.map((label) => context.measureText(heading(label)).width));
  // A few outputs have room for their names beneath them, which leaves more width for the wires.
  const isBeneath = 2 * outputs.length <= tallest;
  const [left, right] = [
    16 + widest(inputs),
    width - (isBeneath ? 7 + widest(outputs) / 2 : 16 + widest(outputs)),
  ];
  const places = activations.map((layer, depth) => {
    const x = left + ((right - left) * depth) / Math.max(1, activations.length - 1);
    const gap = Math.min(2.5 * pitch, height / layer.length);
    return layer.map((_, neuron) => ({ x, y: height / 2 + (neuron - (layer.length - 1) / 2) * gap }));
  });

  weights.forEach((matrix, depth) =>
    matrix.forEach((incoming, neuron) =>
      incoming.forEach((weight, source) => {
        const signal = weight * activations[depth][source];
        const [from, to] = [places[depth][source], places[depth + 1][neuron]];
        context.strokeStyle = Math.abs(signal) > 0.06 ? tint(signal * Math.abs(signal), 0.7) : "#ffffff0c";
        context.beginPath();
        context.moveTo(from.x, from.y);
        context.lineTo(to.x, to.y);
        context.stroke();
      }),
    ),
  );
  activations.forEach((layer, depth) =>
    layer.forEach((activation, neuron) => {
      const { x, y } = places[depth][neuron];
      context.beginPath();
      context.arc(x, y, Math.min(6, 0.42 * pitch), 0, 2 * Math.PI);
      for (const paint of ["#161f30", tint(activation)]) {
        context.fillStyle = paint;
        context.fill();
      }
      context.strokeStyle = "#ffffff40";
      context.stroke();
      const label = depth === 0 ? inputs[neuron] : depth === activations.length - 1 && outputs[neuron];
      if (!label) return;
      const [across, down] = depth ? (isBeneath ? [0, 17] : [12, 0]) : [-12, 0];
      context.textAlign = across < 0 ? "right" : across ? "left" : "center";
      context.fillStyle = Math.abs(activation) > 0.05 ? "#e9eef6" : MUTED;
      context.save();
      Object.assign(context, { strokeStyle: "#0d131f", lineWidth: 5, lineJoin: "round" });
      context.strokeText(heading(label), x + across, y + down);
      context.restore();
      context.fillText(heading(label), x + across, y + down);
    }),
  );
  return canvas;
}
