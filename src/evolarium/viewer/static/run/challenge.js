// Can you beat evolution? The server runs the arena. This draws it, and tells it what a person's hand does.

import { fitted } from "../canvas/camera.js";
import { send } from "../core/connection.js";
import { byId, clamp, contextOf, element, fill, format, heading, inputById, press, refill, say, segments, swatch } from "../core/dom.js";
import { tint } from "../inspector/panels.js";
import { drawScene } from "../canvas/renderer.js";
import { on, state, update } from "../core/state.js";

/** @import { Challenge, Scene, State } from "../core/types.js" */

/** @type {Record<string, number[]>} */
const PUSHES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** How far a finger moves for a full push, in the page's pixels. */
const THROW = 48;
/** An arena that would have to be drawn smaller than this is followed instead. */
const SMALLEST_ZOOM = 0.5;
/** A round is won by its first decimal, however large the scores. */
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

const canvas = /** @type {HTMLCanvasElement} */ (byId("challenge-arena"));
const task = /** @type {HTMLSelectElement} */ (byId("challenge-task"));
/** @type {Set<string>} */
const held = new Set();
/** @type {{ id: number, x: number, y: number } | null} */
let finger = null;
let isBegun = false;

const isOpen = () => state.drawer === "challenge" && state.screen === "run";

/** @param {Partial<State["hand"]>} changes */
function setHand(changes) {
  update({ hand: { ...state.hand, ...changes } });
}

function letGo() {
  held.clear();
  finger = null;
  setHand({ joystick: [0, 0] });
}

function begin() {
  const chosen = isOpen() && state.connected ? state.run?.challenges[task.selectedIndex] : undefined;
  letGo();
  if (chosen || isBegun) send("challenge", chosen ?? { species: null });
  isBegun = Boolean(chosen);
  if (chosen) canvas.focus({ focusVisible: false });
}

on(["run"], () => {
  const challenges = state.run?.challenges ?? [];
  const options = challenges.map(({ species, assay }) => [heading(species), assay].filter(Boolean).join(": "));
  fill(task, ...options.map((text) => element("option", {}, text)));
  task.hidden = challenges.length < 2;
  document.querySelector("#rail [aria-controls=challenge]")?.toggleAttribute("hidden", !challenges.length);
  if (state.run && !challenges.length && state.drawer === "challenge") update({ drawer: null });
});
on(["drawer", "run", "connected", "screen"], begin);
task.onchange = byId("challenge-again").onclick = begin;
inputById("only-senses").onchange = () => setHand({ only_senses: inputById("only-senses").checked });
/** @type {[string, string][]} */
const PACES = [
  ["0", "Pause"],
  ["10", "Slow"],
  ["30", "Normal"],
];
let lastPace = "30";

/** @param {string} pace */
function setPace(pace) {
  if (Number(pace)) lastPace = pace;
  setHand({ pace: Number(pace) });
  PACES.forEach(([choice], at) => press(byId("challenge-pace").children[at], choice === pace));
}
fill(byId("challenge-pace"), ...segments(PACES, lastPace, setPace));

// Keys are taken here before the run's own. The run is hidden, so it must not hear any.
for (const type of /** @type {const} */ (["keydown", "keyup"])) {
  addEventListener(
    type,
    (event) => {
      const target = /** @type {HTMLElement} */ (event.target);
      if (!isOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
      const isDown = type === "keydown";
      if (event.key in PUSHES && !(isDown && target.matches("select, input:not([type=checkbox])"))) {
        if (!isDown) held.delete(event.key);
        else if (!event.repeat) held.add(event.key);
        const along = (/** @type {number} */ axis) => [...held].reduce((sum, key) => sum + PUSHES[key][axis], 0);
        setHand({ joystick: [along(0), along(1)] });
      } else if (event.key.toLowerCase() === "p" && !target.matches("select")) {
        if (isDown && !event.repeat) setPace(state.hand.pace ? "0" : lastPace);
      } else if ([" ", "Enter"].includes(event.key) && (target === canvas || target === document.body)) {
        if (isDown && state.frame?.challenge?.stage === "over") begin();
      } else if (event.key === "Escape") {
        if (isDown) update({ drawer: null });
      } else {
        if (event.key !== "?") event.stopPropagation();
        return;
      }
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}
addEventListener("blur", letGo);

// A finger or the mouse is a joystick whose middle is where it came down.
canvas.onpointerdown = (event) => {
  finger = { id: event.pointerId, x: event.offsetX, y: event.offsetY };
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = (event) => {
  if (finger?.id !== event.pointerId) return;
  const push = (/** @type {number} */ pixels) => Math.round(10 * clamp(pixels / THROW, -1, 1)) / 10;
  setHand({ joystick: [push(event.offsetX - finger.x), push(event.offsetY - finger.y)] });
};
canvas.onpointerup = canvas.onpointercancel = (event) => finger?.id === event.pointerId && letGo();

/**
 * The whole arena or, if it is too large for that, the part round the person.
 * @param {Scene} scene
 * @param {Challenge["focus"]} focus
 */
function projectionOf(scene, focus) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const whole = fitted(scene, { left: 0, top: 0, width, height });
  if (!focus || whole.zoom >= SMALLEST_ZOOM * Math.min(1, width / 450)) return whole;
  const zoom = SMALLEST_ZOOM * 1.5;
  const edge = (/** @type {number} */ room, /** @type {number} */ side, /** @type {number} */ at) =>
    side * zoom < room ? (room - side * zoom) / 2 : clamp(room / 2 - at * zoom, room - side * zoom, 0);
  return { zoom, left: edge(width, scene.width, focus.x), top: edge(height, scene.height, focus.y) };
}

function draw() {
  if (!isOpen()) return;
  const pixel = Math.min(2, devicePixelRatio);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * pixel));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = contextOf(canvas);
  context.clearRect(0, 0, width, height);
  const { challenge, scenes } = state.frame ?? {};
  if (challenge && scenes?.length) {
    const { zoom, left, top } = projectionOf(scenes[0], challenge.focus);
    drawScene(context, scenes[0], { zoom: zoom * pixel, left: left * pixel, top: top * pixel }, pixel);
    context.strokeStyle = "#ffffff38";
    context.lineWidth = 1;
    context.strokeRect(left * pixel, top * pixel, scenes[0].width * zoom * pixel, scenes[0].height * zoom * pixel);
  }
  if (!finger) return;
  context.fillStyle = "#ffffff22";
  const [right, down] = state.hand.joystick;
  for (const [x, y, radius] of [
    [finger.x, finger.y, THROW],
    [finger.x + THROW * right, finger.y + THROW * down, THROW / 2.5],
  ]) {
    context.beginPath();
    context.arc(x * pixel, y * pixel, radius * pixel, 0, 2 * Math.PI);
    context.fill();
  }
}

/** @param {Challenge} challenge */
function sentence({ stage, turns, outcome, is_sensed }) {
  const how = turns ? "left and right to turn, up and down for speed" : "the way that you want to push";
  if (state.lesson?.is_held) return "Your teacher has paused everyone.";
  if (!state.hand.pace && stage !== "over") return "Paused.";
  const where = is_sensed ? "This is all that it senses." : "You have the white ring.";
  if (stage === "ready") return `${where} Press the arrow keys or drag: ${how}.`;
  if (stage === "playing") return "Go!";
  if (stage === "out") return "You are out. The others play on.";
  return outcome ?? "";
}

/** @param {Challenge} challenge */
function showScores(challenge) {
  const { teams, unit, rounds, rivals, ticks_left, senses } = challenge;
  say(byId("challenge-say"), sentence(challenge));
  refill(byId("challenge-scores"), [teams, rounds], () =>
    teams.map(({ name, colour, size, score, mean, alive }) =>
      element(
        "div",
        { "data-team": name },
        element("span", {}, swatch(colour), ` ${name}`),
        element("b", {}, exact.format(score)),
        element("small", {}, size > 1 ? `mean of ${size}, ${alive} alive` : alive ? "alive" : "dead"),
        element("small", {}, rounds > 1 ? `${format(mean)} over ${rounds} rounds` : "\u00a0"),
      ),
    ),
  );
  const note = `${heading(unit)} in one life. ${format(ticks_left)} ticks left. ${rivals}`;
  say(byId("challenge-note"), note);
  refill(byId("challenge-senses"), senses, () => senses.flatMap(bar));
}

/** @param {Challenge["senses"][number]} sense */
function bar([name, value, share]) {
  const filled = element("i");
  const length = clamp(share ?? 0, -1, 1);
  filled.style.left = `${50 + 50 * Math.min(0, length)}%`;
  filled.style.width = `${50 * Math.abs(length)}%`;
  filled.style.background = tint(Math.sign(length));
  const track = element("div", { class: "track" }, filled);
  return [element("span", {}, heading(name)), track, element("output", {}, format(value))];
}

on(["frame", "lesson"], () => {
  const challenge = state.frame?.challenge;
  if (challenge) showScores(challenge);
  // A picture of senses needs its key. The arena's own is known from the run.
  const layers = challenge?.is_sensed ? (state.frame?.scenes[0]?.layers ?? []) : [];
  const labelled = layers.flatMap(({ label, colour }) => (label && colour ? [[label, colour]] : []));
  refill(byId("challenge-key"), labelled, () =>
    labelled.map(([label, colour]) => element("li", {}, swatch(colour), ` ${label}`)),
  );
  byId("challenge").classList.toggle("waiting", !challenge);
  byId("challenge-again").className = challenge?.stage === "over" ? "primary" : "outlined";
  draw();
});
on(["hand"], draw);
new ResizeObserver(draw).observe(canvas);
