// The rail, its drawers, and the fading of the controls when nobody is there.

import { ignoreClicksAt } from "../core/clicks.js";
import { byId, press } from "../core/dom.js";
import { on, state, update } from "../core/state.js";

const REST_MILLISECONDS = 12_000;

/** @param {string} name */
export function toggleDrawer(name) {
  update({ drawer: state.drawer === name ? null : name });
}

const buttons = [...document.querySelectorAll("#rail [aria-controls]")].map((button) => {
  const drawer = byId(button.getAttribute("aria-controls") ?? "");
  button.setAttribute("aria-expanded", "false");
  button.addEventListener("click", (event) => {
    toggleDrawer(drawer.id);
    // A click with no pointer came from the keyboard, which then goes on inside the drawer.
    if (!(/** @type {MouseEvent} */ (event).detail)) drawer.querySelector("button")?.focus();
  });
  drawer.querySelector(".close")?.addEventListener("click", () => update({ drawer: null }));
  return { button: /** @type {HTMLElement} */ (button), drawer };
});

on(["drawer"], () => {
  for (const { button, drawer } of buttons) {
    const isOpen = drawer.id === state.drawer;
    if (!isOpen && drawer.contains(document.activeElement)) button.focus();
    drawer.hidden = !isOpen;
    button.setAttribute("aria-expanded", `${isOpen}`);
  }
});

// On a phone, the rail has room for only some of its buttons at once.
byId("rail").addEventListener("click", ({ target }) => {
  const more = byId("more");
  press(more, more.contains(/** @type {Node} */ (target)) && more.getAttribute("aria-pressed") === "false");
});

let restTimer = 0;

function wake() {
  document.body.classList.remove("resting");
  clearTimeout(restTimer);
  restTimer = setTimeout(() => {
    if (state.drawer || state.status?.paused || !state.drawing || state.busy || !state.frame) wake();
    else document.body.classList.add("resting");
  }, REST_MILLISECONDS);
}

addEventListener(
  "pointerdown",
  (event) => {
    // A finger cannot hover, so its first tap only brings the controls back.
    if (document.body.classList.contains("resting") && state.screen === "run") ignoreClicksAt(event);
    wake();
  },
  true,
);
for (const type of ["pointermove", "keydown", "wheel"]) addEventListener(type, wake);
on(["run", "notices", "busy", "screen"], wake);
