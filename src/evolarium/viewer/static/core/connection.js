// The tab's connection to its room. It comes back by itself after the server restarts.

import { readFrame } from "./frame.js";
import { state, update } from "./state.js";
import { fetchFromRoom, openSocket } from "./transport.js";

const RETRY_MILLISECONDS = 1000;
/** Messages that the server takes note of, and does not answer. */
const REMARKS = ["look", "ready"];

/** @type {import("./types.js").Socket | undefined} */
let socket;
/** Commands on this connection so far. The server counts the arrival as the first. */
let asked = 0;
/** @type {{ number: number, resolve: (isDone: boolean) => void }[]} */
let waiting = [];

/** @param {() => Record<string, string>} query Says, each time, which run the tab wants. */
export function connect(query) {
  socket = openSocket(new URLSearchParams(query()));
  socket.onopen = () => {
    asked = 1;
    update({ connected: true, answered: 0 });
  };
  socket.onmessage = ({ data }) => (typeof data === "string" ? takeNews(JSON.parse(data)) : takeFrame(data));
  socket.onclose = ({ reason }) => {
    update({ connected: false, closing: reason });
    for (const { resolve } of waiting.splice(0)) resolve(false);
    setTimeout(connect, RETRY_MILLISECONDS, query);
  };
}

/** @param {Partial<typeof state>} news */
function takeNews(news) {
  // A new connection repeats the run, which must not count as another.
  if (JSON.stringify(news.run) === JSON.stringify(state.run)) delete news.run;
  update("run" in news ? { ...news, frame: null } : news);
  const answered = waiting.filter(({ number }) => number <= state.answered);
  waiting = waiting.slice(answered.length);
  for (const { resolve } of answered) resolve(!news.refusal);
}

/** @param {ArrayBuffer} data */
function takeFrame(data) {
  const frame = readFrame(data);
  if (frame.of === state.run?.id) update({ frame });
  else send("ready", { frame: frame.number });
}

/**
 * Send one of the messages of protocol/messages.py. Tells, in the end, whether it was carried out.
 * @param {string} type
 * @param {Record<string, unknown>} fields
 * @returns {Promise<boolean> | false}
 */
export function send(type, fields = {}) {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify({ type, ...fields }));
  return !REMARKS.includes(type) && new Promise((resolve) => waiting.push({ number: ++asked, resolve }));
}

/** Whether some command has not been answered yet. */
export function isWaiting() {
  return !state.connected || state.answered < asked;
}

/**
 * The address of something about the run on show.
 * @param {string} path
 * @param {Record<string, string>} query
 */
export function ofRun(path, query = {}) {
  return `${path}?${new URLSearchParams({ run: state.run?.id ?? "", ...query })}`;
}

/**
 * The address of any run in the library, or of something about it.
 * @param {{ id: string }} run
 */
export function pathOfRun({ id }, rest = "") {
  return `api/runs/${encodeURIComponent(id)}${rest}`;
}

/**
 * Tells whether it did.
 * @param {{ id: string }} run
 * @param {string} name
 */
export async function renameRun(run, name) {
  return Boolean(await request(pathOfRun(run, `/name?${new URLSearchParams({ name })}`), { method: "POST" }));
}

/**
 * Ask the server for something. A refusal is shown, and gives undefined.
 * @param {string} path
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  try {
    const response = await fetchFromRoom(path, options);
    if (response.ok) return response;
    update({ refusal: { text: await response.text() } });
  } catch {
    update({ refusal: { text: "That did not get through to the viewer. Try again." } });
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
    const response = await fetchFromRoom(path);
    return response.status === 200 ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
