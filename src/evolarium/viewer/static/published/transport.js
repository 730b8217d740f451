// Takes the place of core/transport.js in a published page, where the room is in a Worker.

import { drawScene } from "../canvas/renderer.js";
import { contextOf, element } from "../core/dom.js";
import { readLoneFrame } from "../core/frame.js";
import { fromRoom, room } from "./room.js";
import { sync } from "./store.js";

/** @import * as Transport from "../core/transport.js" */

const PICTURE_WIDTH = 320;
const NO_CONTENT = 204;

export const isPublished = true;

/** There is only ever one: nothing comes between the page and its Worker. */
let hasOpened = false;

/** @type {typeof Transport.openSocket} */
export function openSocket(query) {
  /** @type {any} */
  const socket = { readyState: WebSocket.CONNECTING };
  if (hasOpened) return socket;
  hasOpened = true;

  // What a person has seen happen is stored by then, so that a reload cannot undo it.
  let delivered = Promise.resolve();
  fromRoom.addEventListener("message", (event) => {
    const { data } = /** @type {MessageEvent} */ (event);
    const stored = typeof data === "string" && !isOnlyTimePassing(JSON.parse(data)) && sync();
    delivered = Promise.all([delivered, stored]).then(() => socket.onmessage({ data })).catch(reportError);
  });
  fromRoom.addEventListener("close", (event) => {
    socket.readyState = WebSocket.CLOSED;
    socket.onclose(event);
  });
  room.then(({ call, firstRun }) => {
    call("connect", query.get("run") ?? firstRun);
    socket.send = (/** @type {string} */ text) => call("receive", text);
    socket.readyState = WebSocket.OPEN;
    socket.onopen();
  }, () => {});
  return socket;
}

/** @param {Record<string, any>} news */
function isOnlyTimePassing({ status, busy: _busy, ...others }) {
  const isMoving = !status || !status.paused || status.skipping_to !== null;
  return isMoving && !Object.keys(others).length;
}

/** @type {typeof Transport.fetchFromRoom} */
export async function fetchFromRoom(path, { method = "GET", body = null } = {}) {
  const { call } = await room;
  const { status, type, content } = await call("request", method, path, await new Response(body).blob());
  if (method !== "GET") await sync();
  return new Response(status === NO_CONTENT ? null : content, { status, headers: { "content-type": type } });
}

/** @type {typeof Transport.loadPicture} */
export function loadPicture(image, path) {
  pictureAt(path).then((picture) => {
    if (!picture) return;
    const address = (image.src = URL.createObjectURL(picture));
    image.loading = "eager";
    image.addEventListener("load", () => URL.revokeObjectURL(address), { once: true });
  });
  return image;
}

/**
 * @param {string} path
 * @returns {Promise<Blob | null>}
 */
async function pictureAt(path) {
  const response = await fetchFromRoom(path);
  if (response.status !== 200) return null;
  if (response.headers.get("content-type")?.startsWith("image/")) return response.blob();
  const [scene] = readLoneFrame(await response.arrayBuffer()).scenes;
  const zoom = PICTURE_WIDTH / scene.width;
  const canvas = element("canvas", { width: PICTURE_WIDTH, height: Math.ceil(zoom * scene.height) });
  drawScene(contextOf(canvas), scene, { zoom, left: 0, top: 0 }, 1);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** @type {typeof Transport.scriptAddress} */
export async function scriptAddress(name) {
  const { call } = await room;
  const script = await call("unpackScript", name, await evolariumRuntime.part(name));
  return URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
}
