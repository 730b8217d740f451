// What it does: pictures of how the inspected individual answers to what is round it, and to each sense.

import { fetchData, ofRun } from "./connection.js";
import { byId, element, fill, format, heading, sharpContext, swatch } from "./dom.js";
import { tint } from "./panels.js";
import { PALETTE, on, state } from "./state.js";

/** @import { Responses } from "./types.js" */

const SIDE = 195;
const CURVE_HEIGHT = 90;

const box = /** @type {HTMLDetailsElement} */ (byId("responses"));
/** What the pictures are of, or will be once they arrive. */
let subject = "";

async function load() {
  const isOffered = state.run?.challenges.some(({ species }) => species === state.frame?.individual?.species);
  if (state.frame?.inspected !== state.inspected || !state.frame?.individual) return;
  box.hidden = !isOffered;
  const wanted = JSON.stringify([state.run?.id, state.inspected, state.parameters]);
  if (!isOffered || !box.open || wanted === subject) return;
  subject = wanted;
  fill(byId("response-pictures"));
  /** @type {Responses | null | undefined} */
  const responses = await fetchData(ofRun(`api/responses/${state.inspected}`));
  if (responses && subject === wanted) show(responses);
}

on(["frame"], load);
box.ontoggle = load;

/** @param {Responses} responses */
function show({ maps, curves, turns, actions }) {
  const arrow = turns ? "It faces up, and each arrow is how it then turns and moves" : "Each arrow is how it then steers";
  const strongest = turns ? "" : " The longest arrow is its strongest answer.";
  const pictures = (/** @type {HTMLElement[]} */ figures) => element("div", { class: "pictures" }, ...figures);
  const key = actions.flatMap((name, at) => [swatch(PALETTE[at % PALETTE.length]), ` ${heading(name)} `]);
  fill(
    byId("response-pictures"),
    maps.length > 0 &&
      element(
        "p",
        {},
        `It is alone in the middle, and one thing stands still in each square in turn. ${arrow}: `,
        `amber toward the thing, blue away.${strongest} It senses nothing in an empty square.`,
      ),
    maps.length > 0 && pictures(maps.map((map) => drawMap(map, turns))),
    curves.length > 0 && element("p", {}, "One sense changes, with nothing else about. ", ...key),
    curves.length > 0 && pictures(curves.map(drawCurve)),
  );
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {string} title
 * @param {string} scale
 */
function figure(canvas, title, scale) {
  return element("figure", {}, canvas, element("figcaption", {}, heading(title), " ", element("small", {}, scale)));
}

/**
 * @param {Responses["maps"][number]} map
 * @param {boolean} turns
 */
function drawMap({ thing, reach, places }, turns) {
  const canvas = element("canvas", { role: "img", "aria-label": `How it steers for ${thing} at each place` });
  const context = sharpContext(canvas, SIDE, SIDE);
  const [cell, middle] = [SIDE / places.length, (places.length - 1) / 2];
  context.strokeStyle = "#ffffff";
  context.lineCap = context.lineJoin = "round";
  places.forEach((line, down) =>
    line.forEach((push, across) => {
      if (!push) return;
      const [x, y] = [across - middle, down - middle];
      const toward = turns ? push[0] * Math.sign(x) : (push[0] * x + push[1] * y) / Math.hypot(x, y);
      context.fillStyle = tint(toward, 0.6);
      context.fillRect(across * cell, down * cell, cell, cell);
      const length = 0.42 * cell * Math.min(1, Math.hypot(...push));
      context.save();
      context.translate((across + 0.5) * cell, (down + 0.5) * cell);
      context.rotate(Math.atan2(push[1], push[0]));
      const barb = 0.45 * length;
      context.stroke(new Path2D(`M${-length} 0H${length + 0.1}m${-barb} ${-barb}l${barb} ${barb}l${-barb} ${barb}`));
      context.restore();
    }),
  );
  context.translate(SIDE / 2, SIDE / 2);
  context.fillStyle = "#5fe3c3";
  context.fill(new Path2D(turns ? "M0 -7L6 6L0 3L-6 6Z" : "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"));
  return figure(canvas, thing, `to ${format(Math.round(reach))} each way`);
}

/** @param {Responses["curves"][number]} curve */
function drawCurve({ sense, low, high, actions }) {
  const canvas = element("canvas", { role: "img", "aria-label": `Its actions as ${sense} changes` });
  const context = sharpContext(canvas, SIDE, CURVE_HEIGHT);
  context.fillStyle = "#ffffff30";
  context.fillRect(0, CURVE_HEIGHT / 2, SIDE, 1);
  context.lineWidth = 2.5;
  actions.forEach((values, at) => {
    context.beginPath();
    values.forEach((value, point) =>
      context.lineTo((SIDE * point) / (values.length - 1), (CURVE_HEIGHT / 2) * (1 - 0.9 * value)),
    );
    context.strokeStyle = PALETTE[at % PALETTE.length];
    context.stroke();
  });
  return figure(canvas, sense, `${format(low)} to ${format(high)}`);
}
