// Starts the Worker that has this tab's room, with the stored runs and those that the page was published with.

import { cancelJob, startJob } from "./jobs.js";
import { showFailure, showProgress } from "./loading.js";
import { fillRoom, openStore } from "./store.js";
import { startWorker } from "./workers.js";

/** @import { Job } from "./jobs.js" */

/** Has a `message` for all that the room sends the tab, and a `close` if its Worker dies. */
export const fromRoom = new EventTarget();

async function start() {
  if (evolariumRuntime.unsupported) throw new Error(evolariumRuntime.unsupported);
  const stored = openStore();
  const listeners = {
    send: (/** @type {unknown} */ data) => fromRoom.dispatchEvent(new MessageEvent("message", { data })),
    startJob: (/** @type {Job} */ job) => startJob({ ...job, callRoom: call }),
    cancelJob,
  };
  const { call } = await startWorker(listeners, noteDeath, showProgress);
  await call("openRoom");
  await fillRoom(call, await stored);
  return { call, firstRun: await addPublishedRuns(call) };
}

/**
 * Gives the id of the first.
 * @param {CallWorker} call
 * @returns {Promise<string | undefined>}
 */
async function addPublishedRuns(call) {
  const { manifest } = evolariumRuntime;
  const ids = [];
  for (const { name, part } of manifest.runs) {
    const key = manifest.parts[part].file; // It has a hash of the contents.
    ids.push((await call("findGivenRun", key)) ?? (await call("addGivenRun", key, name, await evolariumRuntime.part(part))));
  }
  return ids[0];
}

/** @param {string} reason */
function noteDeath(reason) {
  console.error(reason);
  const advice = "The laboratory has stopped, perhaps for lack of memory. Reload the page to go on.";
  showFailure(advice);
  fromRoom.dispatchEvent(new CloseEvent("close", { reason: advice }));
}

export const room = start();
room.catch((error) => showFailure(error.message));
