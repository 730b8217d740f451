// The loading screen: how far the start has come, or why it has failed.

import { byId, say } from "../core/dom.js";
import { on, state } from "../core/state.js";

/** The rest of the bar is for opening the stored runs and the world. */
const SHARE_OF_PYTHON = 0.95;

const screen = byId("loading");
const bar = /** @type {HTMLProgressElement} */ (byId("loading-progress"));
const film = /** @type {HTMLImageElement} */ (byId("loading-film"));
const words = byId("loading-words");

/**
 * @param {number} fraction
 * @param {string} text
 */
export function showProgress(fraction, text) {
  if (screen.classList.contains("failed")) return;
  bar.value = SHARE_OF_PYTHON * fraction;
  say(words, `${text}…`);
}

/** @param {string} text */
export function showFailure(text) {
  screen.hidden = false;
  screen.classList.add("failed");
  say(words, text);
}

showProgress(0, "Loading the laboratory");

on(["answered", "screen", "frame"], () => {
  const hasSomethingToShow = state.screen === "run" ? state.frame || state.status?.halted : state.screen;
  if (screen.hidden || !state.answered || !hasSomethingToShow || screen.classList.contains("failed")) return;
  screen.hidden = true;
  URL.revokeObjectURL(film.src);
  film.removeAttribute("src");
});
