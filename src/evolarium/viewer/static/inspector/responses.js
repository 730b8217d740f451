// What it does: pictures of how the inspected individual answers to what is round it, and to each sense.

import { fetchData, ofRun } from "../core/connection.js";
import { byId, clamp, element, fill, format, heading, sharpContext, swatch } from "../core/dom.js";
import { tint } from "./panels.js";
import { PALETTE, on, state } from "../core/state.js";

/** @import { Responses } from "../core/types.js" */
/** @typedef {NonNullable<Responses["gait"]>} Gait */

const SIDE = 195;
const CURVE_HEIGHT = 90;
const ARROW_PIECES = 6;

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
function show({ maps, curves, gait, lines }) {
  const arrows = gait
    ? `It faces up. Each arrow bends as its path then does in ${format(ticksOfPath(gait))} ticks, and is as long ` +
      `as it is fast, up to ${format(gait.top_speed)} a tick. Amber is a turn toward the thing, blue away.`
    : "Each arrow is how it then steers: amber toward the thing, blue away.";
  const pictures = (/** @type {HTMLElement[]} */ figures) => element("div", { class: "pictures" }, ...figures);
  const key = lines.flatMap((name, at) => [swatch(PALETTE[at % PALETTE.length]), ` ${heading(name)} `]);
  fill(
    byId("response-pictures"),
    maps.length > 0 &&
      element(
        "p",
        {},
        "A newly made copy of it is alone in the middle, and one thing stands still in each square in turn. ",
        `${arrows} It senses nothing in an empty square.`,
      ),
    maps.length > 0 && pictures(maps.map((map) => drawMap(map, gait))),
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
 * Long enough for its sharpest turn to make a right angle.
 * @param {Gait} gait
 */
function ticksOfPath({ top_turn }) {
  return clamp(Math.round(Math.PI / 2 / top_turn), 2, 100);
}

/**
 * An arrow about the origin. It sets out at the angle `facing`, and bends by `bend` along its length.
 * @param {CanvasRenderingContext2D} context
 * @param {number} facing
 * @param {number} bend
 * @param {number} length
 */
function drawArrow(context, facing, bend, length) {
  const points = [[0, 0]];
  for (let piece = 0; piece < ARROW_PIECES; piece++) {
    const angle = facing + (bend * (piece + 0.5)) / ARROW_PIECES;
    const [x, y] = points[piece];
    points.push([x + (length / ARROW_PIECES) * Math.cos(angle), y + (length / ARROW_PIECES) * Math.sin(angle)]);
  }
  const [tipX, tipY] = points[ARROW_PIECES];
  context.translate(-tipX / 2, -tipY / 2);
  context.stroke(new Path2D(`M${points.join("L")}`));
  context.translate(tipX, tipY);
  context.rotate(facing + bend);
  const barb = Math.min(2.8, 0.35 * length);
  context.stroke(new Path2D(`M${-barb} ${-0.7 * barb}L0.1 0L${-barb} ${0.7 * barb}`));
}

/**
 * @param {Responses["maps"][number]} map
 * @param {Gait | null} gait
 */
function drawMap({ thing, reach, places }, gait) {
  const canvas = element("canvas", { role: "img", "aria-label": `How it steers for ${thing} at each place` });
  const context = sharpContext(canvas, SIDE, SIDE);
  const [cell, middle] = [SIDE / places.length, (places.length - 1) / 2];
  context.strokeStyle = "#ffffff";
  context.lineCap = context.lineJoin = "round";
  const strongest = Math.max(...places.flat().map((push) => (push ? Math.hypot(...push) : 0)));
  places.forEach((line, down) =>
    line.forEach((answer, across) => {
      if (!answer) return;
      const [x, y] = [across - middle, down - middle];
      const { toward, facing, bend, length } = gait ? pathOf(answer, x, gait) : pushOf(answer, x, y, strongest);
      context.fillStyle = tint(toward, 0.6);
      context.fillRect(across * cell, down * cell, cell, cell);
      context.save();
      context.translate((across + 0.5) * cell, (down + 0.5) * cell);
      drawArrow(context, facing, bend, 0.88 * cell * Math.min(1, length));
      context.restore();
    }),
  );
  context.translate(SIDE / 2, SIDE / 2);
  context.fillStyle = "#5fe3c3";
  context.fill(new Path2D(gait ? "M0 -7L6 6L0 3L-6 6Z" : "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0"));
  const longest = gait ? "" : `; the longest arrow is ${format(100 * strongest)}% of full steering`;
  return figure(canvas, thing, `to ${format(Math.round(reach))} each way${longest}`);
}

/**
 * @param {[number, number]} answer
 * @param {number} x How far to the right the thing is.
 * @param {Gait} gait
 */
function pathOf([turn, speed], x, gait) {
  return {
    toward: (Math.sign(x) * turn) / (gait.top_turn || 1),
    facing: speed < 0 ? Math.PI / 2 : -Math.PI / 2,
    bend: turn * ticksOfPath(gait),
    length: Math.abs(speed) / (gait.top_speed || 1),
  };
}

/**
 * @param {[number, number]} answer
 * @param {number} x
 * @param {number} y Where the thing is.
 * @param {number} strongest
 */
function pushOf(answer, x, y, strongest) {
  const [right, down] = answer.map((part) => part / (strongest || 1));
  return {
    toward: (right * x + down * y) / Math.hypot(x, y),
    facing: Math.atan2(down, right),
    bend: 0,
    length: Math.hypot(right, down),
  };
}

/** @param {Responses["curves"][number]} curve */
function drawCurve({ sense, low, high, lines }) {
  const canvas = element("canvas", { role: "img", "aria-label": `What it does as ${sense} changes` });
  const context = sharpContext(canvas, SIDE, CURVE_HEIGHT);
  context.fillStyle = "#ffffff30";
  context.fillRect(0, CURVE_HEIGHT / 2, SIDE, 1);
  context.lineWidth = 2.5;
  lines.forEach((values, at) => {
    context.beginPath();
    values.forEach((value, point) =>
      context.lineTo((SIDE * point) / (values.length - 1), (CURVE_HEIGHT / 2) * (1 - 0.9 * value)),
    );
    context.strokeStyle = PALETTE[at % PALETTE.length];
    context.stroke();
  });
  return figure(canvas, sense, `${format(low)} to ${format(high)}`);
}
