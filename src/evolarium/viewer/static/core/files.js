// Downloads, each under the name of its run.

import { pathOfRun, request } from "./connection.js";
import { element } from "./dom.js";
import { announce } from "./messages.js";

/** @import { Label } from "./types.js" */

const KEEP_MILLISECONDS = 60_000;

/**
 * Two runs may have one name, but never one id.
 * @param {Label} label
 * @param {string} ending
 */
export function fileName({ id, name }, ending) {
  const words = name === id ? id : `${name} ${id}`;
  return words.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").replace(/^-/, "") + ending;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
  // Chrome holds back some kinds of file that come over plain http.
  if (!isSecureContext && /\.(evo|html)$/.test(name)) {
    announce("If the browser holds the file back as insecure, open its downloads (↓) and press Keep.", false);
  }
}

/**
 * The button shows that it is at work, and meanwhile takes no more.
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} work
 */
export async function withSpinner(button, work) {
  if (button.hasAttribute("aria-busy")) return;
  const spinner = button.appendChild(element("i", { class: "spinner" }));
  button.setAttribute("aria-busy", "true");
  try {
    await work();
  } finally {
    spinner.remove();
    button.removeAttribute("aria-busy");
  }
}

/**
 * @param {HTMLElement} button
 * @param {string} path
 * @param {string} name
 */
export function download(button, path, name) {
  return withSpinner(button, async () => {
    const response = await request(path);
    if (response) offer(await response.blob(), name);
  });
}

/**
 * @param {HTMLElement} button
 * @param {Label} label
 */
export function downloadRun(button, label) {
  return download(button, pathOfRun(label, "/file"), fileName(label, ".evo"));
}
