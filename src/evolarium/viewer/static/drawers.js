// The rail, its drawers, and the fading of the controls when nobody is there.

import { byId } from "./dom.js";
import { on, state, update } from "./state.js";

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

let restTimer = 0;

function wake() {
  document.body.classList.remove("resting");
  clearTimeout(restTimer);
  restTimer = setTimeout(() => {
    if (state.drawer || state.status?.paused || !state.drawing) wake();
    else document.body.classList.add("resting");
  }, REST_MILLISECONDS);
}

for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) addEventListener(type, wake);
on(["run", "notices"], wake);
