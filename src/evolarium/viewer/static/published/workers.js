// Starts a Worker that has Python, and calls the functions of worker/main.js in it.

import { byId } from "../core/dom.js";

/**
 * @param {Record<string, (...given: any[]) => unknown>} listeners For what the Worker says unasked.
 * @param {(reason: string) => void} onDeath Its Python has failed for good, as it does when memory runs out.
 * @param {(fraction: number, words: string) => void} [onProgress]
 */
export async function startWorker(listeners, onDeath, onProgress) {
  const worker = await evolariumRuntime.startWorker(JSON.parse(byId("worker-script").textContent ?? ""), onProgress);
  /** @type {Map<number, { resolve: (answer: unknown) => void, reject: (error: Error) => void }>} */
  const waiting = new Map();
  let calls = 0;
  /** @type {Error | undefined} */
  let death;

  /** @param {string} reason */
  function end(reason) {
    worker.terminate();
    death = new Error(reason);
    for (const { reject } of waiting.values()) reject(death);
    waiting.clear();
  }

  /** @param {string} reason */
  function die(reason) {
    if (death) return;
    end(reason);
    onDeath(reason);
  }

  worker.onerror = ({ message }) => die(message);
  worker.onmessage = ({ data: { number, answer, error, name, given } }) => {
    if (name === "died") return die(given[0]);
    if (name) return listeners[name](...given);
    if (error === undefined) waiting.get(number)?.resolve(answer);
    else waiting.get(number)?.reject(new Error(error));
    waiting.delete(number);
  };

  /** @type {CallWorker} */
  const call = (name, ...given) =>
    new Promise((resolve, reject) => {
      if (death) return reject(death);
      waiting.set(++calls, { resolve, reject });
      worker.postMessage({ number: calls, name, given });
    });
  return { call, end };
}
