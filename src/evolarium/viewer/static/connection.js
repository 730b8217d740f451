// The line to the server. It comes back by itself after the server restarts.

import { readFrame } from "./frame.js";
import { state, update } from "./state.js";

const RETRY_MILLISECONDS = 1000;

/** @type {WebSocket | undefined} */
let socket;

export function connect() {
  socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/live`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => update({ connected: true });
  socket.onmessage = ({ data }) =>
    update(typeof data === "string" ? JSON.parse(data) : { frame: readFrame(data) });
  socket.onclose = () => {
    update({ connected: false });
    setTimeout(connect, RETRY_MILLISECONDS);
  };
}

/**
 * Send one of the messages of messages.py.
 * @param {string} type
 * @param {Record<string, unknown>} fields
 */
export function send(type, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

/**
 * Ask the server for something. A refusal is shown, and gives undefined.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  if (!state.connected) return undefined;
  try {
    const response = await fetch(path, options);
    if (response.ok) return response;
    update({ refusal: { text: await response.text() } });
  } catch {
    // The server has gone, which the page says once the socket closes.
  }
  return undefined;
}

/**
 * Ask for data that the page shows unasked, and so can do without.
 * @param {string} path
 * @returns {Promise<any>}
 */
export async function fetchData(path) {
  if (!state.connected) return undefined;
  try {
    const response = await fetch(path);
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
