// The frame round the screens that show no run: Worlds, New run and Runs.

import { addressOnShow, go } from "../core/address.js";
import { fetchData } from "../core/connection.js";
import { byId, say } from "../core/dom.js";
import { showsTwoRuns, on, state } from "../core/state.js";

const PAGE_TITLE = document.title;
const TITLES = { worlds: "", new: "New run · ", runs: "Runs · " };
/** Runs also change with no word from the server: as they go on, or by a command in a terminal. */
const REFRESH_MILLISECONDS = 3000;
const MOST_REST_MILLISECONDS = 20_000;
const leave = /** @type {HTMLAnchorElement} */ (byId("leave-home"));

/**
 * Keep a screen supplied with the server's latest data for as long as it is on show.
 * @param {string} screen
 * @param {string} path
 * @param {(data: any) => void} show
 */
export function whileAtHome(screen, path, show) {
  let fetches = 0;
  let timer = 0;
  async function refresh() {
    clearTimeout(timer);
    const number = ++fetches;
    if (state.screen !== screen) return;
    const began = performance.now();
    const data = await fetchData(path);
    if (number !== fetches) return;
    if (data) show(data);
    // A long list, or a busy server, is asked more seldom.
    const rest = Math.max(REFRESH_MILLISECONDS, 10 * (performance.now() - began));
    timer = setTimeout(() => document.hidden || refresh(), Math.min(rest, MOST_REST_MILLISECONDS));
  }
  on(["screen", "connected", "library"], refresh);
  document.addEventListener("visibilitychange", refresh);
}

on(["screen", "run", "labels"], () => {
  const { screen, run, labels } = state;
  const isHome = screen !== null && screen !== "run";
  byId("home").hidden = !isHome;
  byId("laboratory").hidden = screen !== "run" || !run;
  for (const link of byId("home").querySelectorAll("[data-screen]")) {
    const name = link.getAttribute("data-screen");
    link.setAttribute("aria-current", name === screen ? "page" : "false");
    byId(`${name}-screen`).hidden = name !== screen;
  }
  const strips = byId(isHome ? "home-strips" : "strips");
  if (byId("faults").parentElement !== strips) strips.prepend(byId("lesson"), byId("faults"));
  const names = labels.map(({ name }) => name).join(" and ");
  leave.hidden = !run;
  if (run) leave.href = addressOnShow();
  say(leave.children[0], `Back to ${showsTwoRuns() ? "the comparison" : names}`);
  document.title = `${isHome ? TITLES[screen] : run ? `${names} · ${run.title} · ` : ""}${PAGE_TITLE}`;
});
on(["screen"], () => byId("home").scrollTo(0, 0));

addEventListener("keydown", (event) => {
  const isTyping = /** @type {HTMLElement} */ (event.target).matches("input, select");
  if (event.key !== "Escape" || isTyping || !state.run || state.screen === "run") return;
  event.stopImmediatePropagation();
  go(addressOnShow());
});
