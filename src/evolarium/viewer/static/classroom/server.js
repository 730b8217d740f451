// How the board asks the server.

import { byId, element, say } from "../core/dom.js";

const TROUBLE_MILLISECONDS = 8000;
let troubleTimer = 0;

/**
 * A refusal, or no answer, throws an error that can be shown.
 * @param {string} path
 * @param {string} method
 * @param {unknown} [form]
 */
export async function ask(path, method = "GET", form) {
  const answer = await fetch(path, { method, body: JSON.stringify(form) }).catch(() => {
    throw new Error("The classroom has stopped. Waiting for it to come back…");
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer;
}

/**
 * @param {unknown} error
 * @param {number} milliseconds
 */
export function complain(error, milliseconds = TROUBLE_MILLISECONDS) {
  say(byId("trouble"), /** @type {Error} */ (error).message);
  byId("trouble").hidden = false;
  clearTimeout(troubleTimer);
  troubleTimer = setTimeout(() => (byId("trouble").hidden = true), milliseconds);
}

/**
 * Change something, and have the board show it at once.
 * @param {string} path
 * @param {string} method
 * @param {unknown} [form]
 */
export async function change(path, method, form) {
  await ask(path, method, form).catch(complain);
  dispatchEvent(new Event("changed"));
}

/**
 * @param {string} path
 * @param {string} name
 */
export async function download(path, name) {
  const answer = await ask(path).catch(complain);
  if (answer) element("a", { href: URL.createObjectURL(await answer.blob()), download: name }).click();
}

/** @param {number} milliseconds */
export function rest(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
