// Every pupil's world, live, and one of them on the projector.

import { fitted } from "../canvas/camera.js";
import { byId, contextOf, element, format, refill, say } from "../core/dom.js";
import { readFrame } from "../core/frame.js";
import { drawScene } from "../canvas/renderer.js";
import { ask, change, rest } from "./server.js";

/** @import { Scene } from "../core/types.js" */
/** @import { Board, Pupil } from "./types.js" */

const TILES_AT_ONCE = 6;
const TILE_MILLISECONDS = 150;
const PROJECTOR_MILLISECONDS = 30;

const projector = /** @type {HTMLDialogElement} */ (byId("projector"));
const screen = /** @type {HTMLCanvasElement} */ (projector.querySelector("canvas"));
/** @type {Map<number, { item: HTMLElement, canvas: HTMLCanvasElement, pupil: Pupil }>} */
const tiles = new Map();
/** @type {number | null} */
let projected = null;

/** @param {Pupil | null} pupil With nobody, it shows the address. */
function project(pupil) {
  projected = pupil?.number ?? null;
  say(byId("projected"), pupil?.nickname ?? "Join the class");
  say(byId("projected-state"), "");
  screen.width = 0;
  screen.hidden = !pupil;
  byId("large-invitation").hidden = Boolean(pupil);
  projector.showModal();
}

/** @param {Pupil} pupil */
function newTile(pupil) {
  const { number, nickname } = pupil;
  const remove = () => {
    const instead = "To move to another device, they only need to join there with the same nickname.";
    if (confirm(`Remove ${nickname} from the class, and delete their runs for good?\n\n${instead}`))
      change(`api/pupils/${number}`, "DELETE");
  };
  const canvas = element("canvas");
  const item = element(
    "li",
    { class: "tile", "data-pupil": number },
    element(
      "button",
      {
        class: "world",
        title: "Show it on the projector",
        "aria-label": `Show ${nickname}'s world on the projector`,
        onclick: () => project(pupil),
      },
      canvas,
      element("span"),
    ),
    element("h3", {}, nickname),
    element(
      "button",
      { class: "remove danger", "aria-label": `Remove ${nickname}`, onclick: remove },
      "Remove",
    ),
    element("p"),
    element("p"),
  );
  return { item, canvas, pupil };
}

/** @param {Pupil} pupil */
function badge({ task }) {
  if (task?.interventions.length) {
    return element("span", { class: "badge marked", title: task.interventions.join("; ") }, "Interfered");
  }
  if (task?.status === "failed")
    return element("span", { class: "badge marked", title: `${task.failure}` }, "Failed");
  return task?.status === "done" && element("span", { class: "badge selected" }, "Done");
}

/** @param {Pupil} pupil */
function takeBackButton({ number, nickname, is_here, task }) {
  const hasResult = task?.status === "measuring" || (task?.status === "done" && !task.interventions.length);
  if (is_here || !task || hasResult) return false;
  const attributes = {
    class: "take-back outlined",
    title: "It goes to the next pupil who is dealt a run",
    "aria-label": `Take back the deal of ${nickname}`,
    onclick: () => change(`api/pupils/${number}/assignment`, "DELETE"),
  };
  return element("button", attributes, "Take the deal back");
}

/**
 * @param {Pupil} pupil
 * @param {boolean} isHeld
 */
function doing({ run, task }, isHeld) {
  const dealt = task && `${task.treatment}, seed ${task.seed}`;
  if (!run) return dealt ?? "";
  const which = run.id === task?.run ? dealt : run.title;
  return `${which} · tick\u00a0${format(run.tick)}${run.is_moving && !isHeld ? "" : ", paused"}`;
}

/** @param {Board} board */
export function showPupils({ pupils, is_held }) {
  const numbers = pupils.map(({ number }) => number);
  for (const number of tiles.keys()) if (!numbers.includes(number)) tiles.delete(number);
  for (const pupil of pupils) {
    const tile = tiles.get(pupil.number) ?? newTile(pupil);
    tiles.set(pupil.number, Object.assign(tile, { pupil }));
    const [world, , , words, actions] = tile.item.children;
    tile.item.classList.toggle("idle", !pupil.run);
    const here = !pupil.run ? "Choosing a world" : is_held ? "Class paused" : "";
    say(world.children[1], pupil.is_here ? here : "Away");
    const activity = doing(pupil, is_held);
    refill(words, [activity, pupil.task], () => [badge(pupil), activity]);
    refill(actions, [pupil.task, pupil.is_here], () => [takeBackButton(pupil)]);
    if (pupil.number === projected) say(byId("projected-state"), pupil.run ? activity : "No world is open.");
  }
  refill(byId("tiles"), numbers, () => [...tiles.values()].map(({ item }) => item));
  byId("nobody").hidden = pupils.length > 0;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 */
function draw(canvas, scene) {
  const pixel = Math.min(2, devicePixelRatio);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * pixel));
  Object.assign(canvas, { width, height });
  drawScene(contextOf(canvas), scene, fitted(scene, { left: 0, top: 0, width, height }), pixel);
}

/** Those in view, the longest undrawn first. */
function nextToDraw() {
  if (projector.open) return projected === null ? [] : [projected];
  const due = [...tiles].filter(([, { canvas, pupil }]) => {
    const { top, bottom } = canvas.getBoundingClientRect();
    return pupil.run && bottom > 0 && top < innerHeight;
  });
  const drawnAt = (/** @type {(typeof due)[number]} */ [, { canvas }]) => Number(canvas.dataset.drawnAt ?? 0);
  due.sort((one, other) => drawnAt(one) - drawnAt(other));
  return due.slice(0, TILES_AT_ONCE).map(([number, { canvas }]) => {
    canvas.dataset.drawnAt = `${performance.now()}`;
    return number;
  });
}

async function drawForEver() {
  for (;;) {
    await new Promise(requestAnimationFrame);
    const resting = rest(projector.open ? PROJECTOR_MILLISECONDS : TILE_MILLISECONDS);
    const query = nextToDraw()
      .map((number) => `pupil=${number}`)
      .join("&");
    const data =
      query &&
      (await ask(`api/class/frame?${query}`)
        .then((answer) => answer.arrayBuffer())
        .catch(() => rest(1000)));
    if (data instanceof ArrayBuffer) {
      const { scenes, pupils, ticks } =
        /** @type {{ scenes: Scene[], pupils: number[], ticks: number[] }} */ (
          /** @type {unknown} */ (readFrame(data))
        );
      pupils.forEach((number, at) => {
        const canvas = projector.open && number === projected ? screen : tiles.get(number)?.canvas;
        if (!canvas?.clientWidth) return;
        draw(canvas, scenes[at]);
        canvas.dataset.tick = `${ticks[at]}`;
      });
    }
    await resting;
  }
}

byId("show-invitation").onclick = () => project(null);
projector.querySelector("button")?.addEventListener("click", () => projector.close());
drawForEver();
