// The Workers that do the room's long jobs. Each has a Python of its own, so an idle one is soon ended.

import { startWorker } from "./workers.js";

/** With two, a verdict holds up no short job. */
const MOST_WORKERS = 2;
const IDLE_MILLISECONDS = 60_000;

/**
 * @typedef {object} Job
 * @property {number} number
 * @property {Uint8Array} parcel
 * @property {Map<string, StoredFile>} files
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

/** A job is likely soon, and need not then wait for Python to start. */
export function expectJob() {
  if (!helpers.size) rest(newHelper());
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
    carryOut(helper, /** @type {Job} */ (queue.shift()));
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
