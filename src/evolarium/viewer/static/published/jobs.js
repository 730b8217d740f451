// The Workers that do the room's long jobs. Each has a Python of its own, so an idle one is soon ended.

import { clamp } from "../core/dom.js";
import { startWorker } from "./workers.js";

/** Only some browsers tell their gigabytes. */
const HAS_MUCH_MEMORY = (/** @type {{ deviceMemory?: number }} */ (navigator).deviceMemory ?? 0) >= 8;
/** With two, a long job holds up no short one. */
const MOST_WORKERS = clamp(navigator.hardwareConcurrency - 1, 2, HAS_MUCH_MEMORY ? 4 : 2);
const IDLE_MILLISECONDS = 60_000;

/**
 * @typedef {object} Job
 * @property {number} number
 * @property {Uint8Array} parcel
 * @property {Map<string, StoredFile>} files
 * @property {boolean} mayWait Whether it is one of many that make up a long job.
 * @property {CallWorker} callRoom
 */
/** @typedef {{ started: ReturnType<typeof startWorker>, job?: Job, idleTimer?: number }} Helper */

/** @type {Job[]} */
let queue = [];
/** @type {Set<Helper>} */
const helpers = new Set();

/** @param {Job} job */
export function startJob(job) {
  queue.push(job);
  handOut();
}

/**
 * @param {number} number
 * @param {boolean} evenIfBegun
 */
export function cancelJob(number, evenIfBegun) {
  queue = queue.filter((job) => job.number !== number);
  for (const helper of helpers) if (evenIfBegun && helper.job?.number === number) dismiss(helper);
  handOut();
}

/** A long job is likely soon, and need not then wait for Python to start. */
export function expectJob() {
  while (helpers.size < 2) rest(newHelper());
}

function newHelper() {
  const progress = (/** @type {number} */ done, /** @type {number} */ total) =>
    helper.job?.callRoom("noteProgress", helper.job.number, done, total);
  /** @type {Helper} */
  const helper = { started: startWorker({ progress }, () => helpers.delete(helper)) };
  helper.started.catch(() => helpers.delete(helper));
  helpers.add(helper);
  return helper;
}

/** @param {Helper} helper */
function dismiss(helper) {
  helpers.delete(helper);
  helper.started.then(({ end }) => end("It was no longer wanted."), () => {});
}

/** @param {Helper} helper */
function rest(helper) {
  helper.job = undefined;
  helper.idleTimer = setTimeout(dismiss, IDLE_MILLISECONDS, helper);
}

function handOut() {
  while (queue.length) {
    const helper = [...helpers].find(({ job }) => !job) ?? (helpers.size < MOST_WORKERS && newHelper());
    if (!helper) return;
    const next = queue.find(({ mayWait }) => !mayWait) ?? queue[0];
    queue = queue.filter((job) => job !== next);
    carryOut(helper, next);
  }
}

/**
 * @param {Helper} helper
 * @param {Job} job
 */
async function carryOut(helper, job) {
  clearTimeout(helper.idleTimer);
  helper.job = job;
  try {
    const { call } = await helper.started;
    job.callRoom("noteAnswer", job.number, await call("perform", job.parcel, job.files));
    rest(helper);
  } catch (error) {
    dismiss(helper);
    job.callRoom("noteFailure", job.number, /** @type {Error} */ (error).message);
  }
  handOut();
}
