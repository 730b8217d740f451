// The keyboard, and the drawer that gives every key a visible switch.

import { send } from "../core/connection.js";
import { byId, element, fill, heading } from "../core/dom.js";
import { toggleDrawer } from "./drawers.js";
import { ZOOM_STEP, letGo, pan, showWholeWorld, toggleFollowing, useTool, zoom } from "../canvas/pointer.js";
import { camera, canvas } from "../canvas/stage.js";
import { keepPreference } from "../core/preferences.js";
import { isStill, on, state, update } from "../core/state.js";
import { changeSpeed, togglePause } from "../run/time.js";

/** @typedef {{ key: string, label: string, use: () => void, isOn?: () => boolean }} Binding */

const PAN_PIXELS = 80;

const toggleDrawing = () => update({ drawing: !state.drawing });

/** @type {Binding[]} */
const COMMON = [
  { key: "p", label: "Pause", use: togglePause, isOn: isStill },
  { key: "r", label: "Drawing (off runs at full speed)", use: toggleDrawing, isOn: () => state.drawing },
  {
    key: "",
    label: "Colour-blind-safe colours",
    use: () => update({ safe: !state.safe }),
    isOn: () => state.safe,
  },
];

/** Keys that have a button elsewhere on the page. None is a letter, for those belong to the worlds. */
/** @type {{ label: string, shown: string[], keys: Record<string, () => void> }[]} */
const SHORTCUTS = [
  { label: "One tick", shown: ["."], keys: { ".": () => send("step") } },
  {
    label: "Slower, faster",
    shown: ["[", "]"],
    keys: { "[": () => changeSpeed(-1), "]": () => changeSpeed(1) },
  },
  {
    label: "Pan, or drag",
    shown: ["←", "↑", "↓", "→"],
    keys: {
      ArrowLeft: () => pan(PAN_PIXELS, 0),
      ArrowRight: () => pan(-PAN_PIXELS, 0),
      ArrowUp: () => pan(0, PAN_PIXELS),
      ArrowDown: () => pan(0, -PAN_PIXELS),
    },
  },
  {
    label: "Zoom, or scroll",
    shown: ["−", "+"],
    keys: { "-": () => zoom(1 / ZOOM_STEP), "+": () => zoom(ZOOM_STEP), "=": () => zoom(ZOOM_STEP) },
  },
  { label: "The whole world", shown: ["0"], keys: { 0: showWholeWorld } },
  { label: "Follow", shown: ["1"], keys: { 1: toggleFollowing } },
  { label: "Use the tool in the middle", shown: ["Enter"], keys: {} },
  { label: "Let go, then close", shown: ["Esc"], keys: { Escape: backOut } },
  { label: "This list", shown: ["?"], keys: { "?": () => toggleDrawer("keys") } },
];

function backOut() {
  const isSelected = (state.status?.selected ?? null) !== null && !state.status?.in_past;
  const isHolding = state.inspected !== null || isSelected;
  if (isHolding) letGo();
  else update({ drawer: null, tool: "select" });
}

/** @type {Binding[]} */
let worldKeys = [];
/** @type {Map<HTMLInputElement, () => boolean>} */
const switches = new Map();

/** @param {Binding} binding */
function row({ key, label, use, isOn }) {
  const parts = [
    key ? element("kbd", {}, key) : element("i", { class: "no-key" }),
    element("span", {}, heading(label)),
  ];
  if (!isOn) {
    const button = element("button", { class: "outlined", "aria-label": label, onclick: use }, "Do it");
    return element("div", { class: "key-row", "data-key": key }, ...parts, button);
  }
  const box = element("input", { type: "checkbox", role: "switch", onchange: use });
  switches.set(box, isOn);
  return element("label", { class: "key-row", "data-key": key }, ...parts, box);
}

function showSwitches() {
  for (const [box, isOn] of switches) box.checked = isOn();
}

let switchesOf = "";

on(["run"], () => {
  const { run } = state;
  if (!run) return;
  if (run.world !== switchesOf) {
    const defaults = run.keys.filter(({ kind }) => kind === "switch").map((key) => [key.key, key.default]);
    update({ switches: Object.fromEntries(defaults) });
    switchesOf = run.world;
  }
  worldKeys = run.keys.map(({ kind, key, label }) => {
    if (kind === "action") return { key, label, use: () => send("act", { key }) };
    const use = () => update({ switches: { ...state.switches, [key]: !state.switches[key] } });
    return { key, label, use, isOn: () => state.switches[key] };
  });
  switches.clear();
  fill(byId("world-keys"), element("h3", {}, run.title), ...worldKeys.map(row));
  byId("world-keys").hidden = !worldKeys.length;
  fill(byId("common-keys"), element("h3", {}, "In every world"), ...COMMON.map(row));
  showSwitches();
});

fill(
  byId("shortcuts"),
  ...SHORTCUTS.map(({ label, shown }) =>
    element(
      "div",
      { class: "key-row" },
      element("span", {}, label),
      ...shown.map((key) => element("kbd", {}, key)),
    ),
  ),
);

on(["switches", "drawing", "safe", "status"], showSwitches);
on(["safe"], () => keepPreference("safe", state.safe));
on(["drawing"], () => (byId("dark").hidden = state.drawing));
byId("draw-again").onclick = toggleDrawing;

// A button that was clicked must not keep the keys from the world. One reached by Tab does.
byId("laboratory").addEventListener("click", ({ detail }) => {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  if (detail && focused.matches("button, a, summary, [type=checkbox], aside")) focused.blur();
});

/** A field that is left by a key hands the keys to the world, but one Enter too many is not meant for it. */
let hasLeftField = false;
addEventListener("pointerdown", () => (hasLeftField = false));

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (state.screen !== "run" || event.ctrlKey || event.metaKey || event.altKey) return;
  const isInField = target.matches("select, textarea, input:not([type=checkbox], [type=range])");
  hasLeftField = isInField || (hasLeftField && event.key === "Enter");
  if (isInField) return;
  const isOnWorld = target === canvas || target === document.body;
  // Sliders, drawers and menus keep the keys that they need.
  if (event.key.startsWith("Arrow") && target.closest("input, aside")) return;
  if (event.key === "Escape" && document.querySelector(":popover-open")) return;

  const pressed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const binding = [...COMMON, ...worldKeys].find(({ key }) => key.toLowerCase() === pressed);
  const shortcut = SHORTCUTS.find(({ keys }) => Object.hasOwn(keys, pressed))?.keys[pressed];
  if (binding) {
    if (!event.repeat) binding.use();
  } else if (shortcut) {
    shortcut();
  } else if (pressed === " " && isOnWorld) {
    togglePause();
  } else if (pressed === "Enter" && isOnWorld && !hasLeftField) {
    useTool(camera.aim, Infinity, event.shiftKey);
  } else {
    return;
  }
  event.preventDefault();
});
