// Mouse, pen and touch on the canvas: pan, zoom, and clicks with the tool in hand.

import { send } from "../core/connection.js";
import { byId, press } from "../core/dom.js";
import { individualAt } from "./renderer.js";
import { camera, canvas, redraw } from "./stage.js";
import { showsTwoRuns, on, state, update } from "../core/state.js";

const CLICK_SLACK = 5;
const CLICK_REACH = 22;
const CROWD_ZOOM = 4;
export const ZOOM_STEP = 1.5;

/** @type {Map<number, { x: number, y: number }>} */
const pointers = new Map();
let travelled = 0;

/**
 * Open the inspector on an individual. Selecting it as well is an event in the run.
 * @param {number} id
 * @param {boolean} onlyLook
 */
export function inspect(id, onlyLook) {
  // A stray tap must not spoil a pupil's part in an experiment.
  const isDealt = state.lesson?.task?.run === state.run?.id;
  if (!onlyLook && !isDealt && !state.status?.in_past) send("select", { id });
  update({ inspected: id, drawer: "inspector" });
}

export function letGo() {
  if (!state.status?.in_past && !showsTwoRuns()) send("select", { id: null });
  update({ inspected: null, following: false });
}

/**
 * Use the tool in hand at a point of the world.
 * @param {{ x: number, y: number }} point
 * @param {number} reach In screen pixels.
 * @param {boolean} onlyLook
 */
export function useTool({ x, y }, reach, onlyLook) {
  const scenes = state.frame?.scenes ?? [];
  if (scenes.length !== 1) return;
  const [scene] = scenes;
  const found = individualAt(scene, x, y, reach / camera.aim.zoom);
  const isCrowd = scene.layers.some((layer) => layer.kind === "sprites" && layer.crowd && layer.individuals);
  if (isCrowd && state.tool !== "food") {
    // Nobody can aim at one speck in a crowd, so the click goes closer.
    update({ following: false });
    camera.lookAt(x, y, camera.aim.zoom * CROWD_ZOOM);
    redraw();
  } else if (onlyLook || state.tool === "select") {
    if (found) inspect(found.id, onlyLook);
    else if (!onlyLook) letGo();
  } else if (state.tool === "kill") {
    if (found) send("kill", { id: found.id });
  } else if (x >= 0 && y >= 0 && x < scene.width && y < scene.height) {
    send("drop_food", { x, y });
  }
}

/**
 * @param {number} across
 * @param {number} down
 */
export function pan(across, down) {
  update({ following: false });
  camera.pan(across, down);
  redraw();
}

/**
 * @param {number} factor
 * @param {{ x: number, y: number }} [screen]
 */
export function zoom(factor, screen) {
  camera.zoomBy(factor, state.following ? undefined : screen);
  if (camera.isFitted) update({ following: false });
  redraw();
}

export function showWholeWorld() {
  camera.fit();
  update({ following: false });
  redraw();
}

export function toggleFollowing() {
  const focus = state.frame?.focus;
  if (!state.following && focus) {
    camera.lookAt(focus.x, focus.y, camera.aim.zoom * (camera.isFitted ? 3.5 : 1));
  }
  update({ following: !state.following && Boolean(focus) });
}

canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  travelled = pointers.size > 1 ? Infinity : 0;
});

canvas.addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  const now = { x: event.clientX, y: event.clientY };
  const other = [...pointers.values()].find((pointer) => pointer !== before);
  pointers.set(event.pointerId, now);
  travelled += Math.hypot(now.x - before.x, now.y - before.y);
  if (other) {
    const spanTo = (/** @type {typeof now} */ point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    zoom(spanTo(now) / spanTo(before), other);
  } else if (travelled > CLICK_SLACK) {
    pan(now.x - before.x, now.y - before.y);
  }
});

canvas.addEventListener("pointerup", (event) => {
  if (pointers.delete(event.pointerId) && travelled <= CLICK_SLACK) {
    useTool(camera.toWorld(event.clientX, event.clientY), CLICK_REACH, event.shiftKey);
  }
});

canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));

canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), { x: event.clientX, y: event.clientY });
  },
  { passive: false },
);

byId("zoom-in").onclick = () => zoom(ZOOM_STEP);
byId("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
byId("zoom-fit").onclick = showWholeWorld;
byId("follow").onclick = toggleFollowing;
on(["following"], () => press(byId("follow"), state.following));
on(["tool"], () => (canvas.dataset.tool = state.tool));
