// The main canvas: draws each frame, tells the server what this tab looks at, and asks for the next.

import { Camera, fitted } from "./camera.js";
import { send } from "../core/connection.js";
import { byId } from "../core/dom.js";
import { drawRings, drawScene } from "./renderer.js";
import { showsTwoRuns, on, state } from "../core/state.js";

/** @import { Projection, Rectangle, Scene } from "../core/types.js" */

const MARGIN = 12;
/** Beyond the window's edge, as a share of its size, so that a pan has something to show at once. */
const OVERSCAN = 0.12;
/** The world steps aside for the title card if that shrinks it by no more than this, or if the card is wide. */
const AFFORDABLE_SHRINK = 0.86;
const SURROUND = "#05080f";

export const canvas = /** @type {HTMLCanvasElement} */ (byId("stage"));
export const camera = new Camera();
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

/** What has been drawn, for the benchmark and the tests. */
export const drawn = { frames: 0, tick: -1, changes: -1, isCurrent: false };
let isScheduled = false;
/** The newest frame that the server has not yet been told of. @type {number | null} */
let unacknowledged = null;
let needsLayout = true;
let lastLook = "";
let lookNumber = 0;

/** Draw at the browser's next chance. A hidden tab gets none, and so asks for no more frames. */
export function redraw() {
  if (!isScheduled) requestAnimationFrame(draw);
  isScheduled = true;
}

function relayout() {
  needsLayout = true;
  redraw();
}

/** The part of the window that is free for the world. */
function freeArea() {
  const { left, top, width, height } = byId("clearing").getBoundingClientRect();
  const whole = {
    left: left + MARGIN,
    top: top + MARGIN,
    width: width - 2 * MARGIN,
    height: height - 2 * MARGIN,
  };
  const card = byId("title-card").getBoundingClientRect();
  if (!card.width) return whole;
  const beside = { ...whole, left: card.right + MARGIN, width: width - card.right - 2 * MARGIN };
  const below = { ...whole, top: card.bottom + MARGIN, height: height - card.bottom - 2 * MARGIN };
  const zoomIn = (/** @type {Rectangle} */ area) => fitted(camera.world, area).zoom;
  const { zoom, left: edge } = fitted(camera.world, whole);
  if (edge >= beside.left) return whole;
  const best = zoomIn(beside) > zoomIn(below) ? beside : below;
  return zoomIn(best) >= AFFORDABLE_SHRINK * zoom || card.width > width / 3 ? best : whole;
}

function tellLook() {
  let view = null;
  if (!camera.isFitted) {
    // Centred on the camera's aim, so that the server can move it along with whoever is followed.
    const { x, y, zoom } = camera.aim;
    const { left, top, width, height } = camera.area;
    const [middleX, middleY] = [left + width / 2, top + height / 2];
    const across = (Math.max(middleX, innerWidth - middleX) + OVERSCAN * innerWidth) / zoom;
    const down = (Math.max(middleY, innerHeight - middleY) + OVERSCAN * innerHeight) / zoom;
    view = state.following ? [-across, -down, across, down] : [x - across, y - down, x + across, y + down];
  }
  const { switches, drawing, safe, inspected, following } = state;
  const look = { view, switches, drawing, safe, inspected, following, details: state.drawer === "inspector" };
  Object.assign(look, state.hand);
  const text = JSON.stringify(look);
  if (text === lastLook) return;
  lastLook = text;
  dispatchEvent(new Event("look"));
  drawn.isCurrent = false;
  send("look", { ...look, number: ++lookNumber });
}

function draw() {
  isScheduled = false;
  if (state.screen !== "run") return;
  // The server builds the next frame while this one is drawn.
  if (unacknowledged !== null) send("ready", { frame: unacknowledged });
  const { frame } = state;
  const scenes = state.drawing && frame && !frame.challenge ? frame.scenes : [];
  const pixel = Math.min(2, devicePixelRatio);
  if (
    scenes.length === 1 &&
    (scenes[0].width !== camera.world.width || scenes[0].height !== camera.world.height)
  ) {
    camera.world = { width: scenes[0].width, height: scenes[0].height };
    needsLayout = true;
  }
  if (needsLayout) {
    const [width, height] = [Math.round(innerWidth * pixel), Math.round(innerHeight * pixel)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    camera.area = freeArea();
    needsLayout = false;
  }
  context.fillStyle = SURROUND;
  context.fillRect(0, 0, canvas.width, canvas.height);
  if (state.drawer === "then-and-now" || showsTwoRuns()) {
    (scenes.length === 2 ? scenes : []).forEach((scene, side) => {
      drawFramed(
        scene,
        fitted(scene, byId(`${showsTwoRuns() ? "side" : "arena"}-${side}`).getBoundingClientRect()),
        pixel,
      );
    });
  } else if (scenes.length === 1) {
    if (state.following && frame?.focus) camera.lookAt(frame.focus.x, frame.focus.y);
    drawFramed(scenes[0], camera.projection, pixel);
    if (state.ringed.size) drawRings(context, scenes[0], state.ringed, camera.projection, pixel);
    if (frame?.focus && state.inspected !== null) drawReticle(frame.focus, pixel);
  }
  if (frame) {
    drawn.frames += +(unacknowledged !== null);
    drawn.tick = frame.tick;
    drawn.changes = frame.changes ?? -1;
    drawn.isCurrent = frame.look === lookNumber;
  }
  unacknowledged = null;
  tellLook();
}

/**
 * @param {Scene} scene
 * @param {Projection} projection In the page's pixels.
 * @param {number} pixel
 */
function drawFramed(scene, projection, pixel) {
  const [zoom, left, top] = [projection.zoom * pixel, projection.left * pixel, projection.top * pixel];
  drawScene(context, scene, { zoom, left, top }, pixel);
  context.strokeStyle = "#ffffff24";
  context.lineWidth = 1;
  const [width, height] = [Math.round(scene.width * zoom), Math.round(scene.height * zoom)];
  context.strokeRect(Math.round(left) - 0.5, Math.round(top) - 0.5, width + 1, height + 1);
}

/**
 * Four arcs round the inspected individual, light on dark so that they show on any ground.
 * @param {{ x: number, y: number, size: number }} focus
 * @param {number} pixel
 */
function drawReticle({ x, y, size }, pixel) {
  const { zoom, left, top } = camera.projection;
  const radius = 1.6 * size * zoom + 7;
  context.save();
  context.scale(pixel, pixel);
  context.beginPath();
  context.arc(x * zoom + left, y * zoom + top, radius, Math.PI / 12, Math.PI / 12 + 2 * Math.PI);
  context.setLineDash([(radius * Math.PI) / 3, (radius * Math.PI) / 6]);
  context.lineCap = "round";
  for (const [colour, width] of /** @type {const} */ ([
    ["#05080f99", 4],
    ["#ffffff", 1.5],
  ])) {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.stroke();
  }
  context.restore();
}

on(["frame"], () => {
  unacknowledged = state.frame?.number ?? unacknowledged;
  redraw();
});
on(["connected"], () => (unacknowledged = null));
on(["connected", "run"], () => (lastLook = ""));
on(["connected", "switches", "drawing", "safe", "inspected", "following", "drawer", "hand"], () => {
  tellLook();
  redraw();
});
on(["ringed"], redraw);
on(["screen", "drawer", "run"], relayout);
const resizes = new ResizeObserver(relayout);
for (const id of ["stage", "clearing", "title-card", "side-0", "side-1", "arena-0"])
  resizes.observe(byId(id));
