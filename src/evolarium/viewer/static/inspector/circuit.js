// Draws a network of single links: senses on the left, actions on the right, and hidden neurons between.

import { element, heading, sharpContext } from "../core/dom.js";

/** @import { Panel } from "../core/types.js" */
/** @typedef {{ x: number, y: number }} Place */

const PITCH = 20;
const RADIUS = 6;

/**
 * A link is as thick as its weight, and as bright as the signal that it carries.
 * @param {Extract<Panel, { kind: "circuit" }>} panel
 * @param {number} width
 * @param {(value: number, strength?: number) => string} tint
 */
export function circuit({ activations, links, inputs, outputs, title }, width, tint) {
  const firstOutput = activations.length - outputs.length;
  const linked = new Set(links.flatMap(([source, target]) => [source, target]));
  const hidden = [...linked].filter((at) => at >= inputs.length && at < firstOutput).sort((a, b) => a - b);
  const height = PITCH * Math.max(inputs.length, outputs.length + 1, hidden.length + 1);
  const canvas = element("canvas", { class: "wiring", role: "img", "aria-label": title });
  const context = sharpContext(canvas, width, height);
  context.font = "11px Inter, system-ui, sans-serif";
  context.textBaseline = "middle";
  const widest = (/** @type {string[]} */ labels) =>
    Math.max(0, ...labels.map((label) => context.measureText(heading(label)).width));
  const [left, right] = [16 + widest(inputs), width - 16 - widest(outputs)];

  /** @type {Map<number, Place>} */
  const places = new Map();
  inputs.forEach((_, at) => places.set(at, { x: left, y: (height * (at + 0.5)) / inputs.length }));
  hidden.forEach((neuron, at) => {
    // They zigzag, so that a link between two of them does not run through a third.
    const x = left + (right - left) * (hidden.length > 1 ? 0.42 + 0.2 * (at % 2) : 0.52);
    places.set(neuron, { x, y: (height * (at + 1)) / (hidden.length + 1) });
  });
  outputs.forEach((_, at) =>
    places.set(firstOutput + at, { x: right, y: (height * (at + 1)) / (outputs.length + 1) }),
  );

  context.lineCap = "round";
  for (const [source, target, weight] of links) {
    const [from, to] = [places.get(source), places.get(target)];
    if (!from || !to) continue;
    context.lineWidth = Math.min(4.5, 0.8 + 0.8 * Math.abs(weight));
    context.strokeStyle = tint(
      Math.sign(weight),
      0.25 + 0.75 * Math.min(1, Math.abs(weight * activations[source])),
    );
    const bend = Math.max(26, (to.x - from.x) / 2);
    const loop = source === target ? 24 : 0;
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.bezierCurveTo(from.x + bend, from.y - loop, to.x - bend, to.y - loop, to.x, to.y);
    context.stroke();
  }

  context.lineWidth = 1;
  for (const [neuron, { x, y }] of places) {
    context.globalAlpha = linked.has(neuron) ? 1 : 0.45;
    context.beginPath();
    context.arc(x, y, RADIUS, 0, 2 * Math.PI);
    for (const paint of ["#161f30", tint(activations[neuron])]) {
      context.fillStyle = paint;
      context.fill();
    }
    context.strokeStyle = "#ffffff60";
    context.stroke();
    const isInput = neuron < inputs.length;
    context.textAlign = isInput ? "right" : "left";
    context.fillStyle = "#e9eef6";
    const label = isInput ? inputs[neuron] : outputs[neuron - firstOutput];
    if (label) context.fillText(heading(label), x + (isInput ? -12 : 12), y);
  }
  return canvas;
}
