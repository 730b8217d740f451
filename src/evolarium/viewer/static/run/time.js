// The dock: pause, speed and skipping ahead, and the strip that shows while looking back.

import { once } from "../core/clicks.js";
import { send } from "../core/connection.js";
import { byId, clamp, element, fill, format, inputById, press, say, showFilled } from "../core/dom.js";
import { isStill, on, state, update } from "../core/state.js";

/** Ticks a second. Null is flat out. */
const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000, 2000, null];
const SKIPS = [1000, 5000, 20_000, 100_000];

const speed = inputById("speed");
const extinction = element("input", { type: "checkbox", id: "pause-on-extinction" });

export function togglePause() {
  send("pause");
}

/** @param {number} notches */
export function changeSpeed(notches) {
  send("speed", { ticks_per_second: SPEEDS[clamp(speed.valueAsNumber + notches, 0, SPEEDS.length - 1)] });
}

byId("pause").onclick = togglePause;
byId("step").onclick = () => send("step");
byId("to-present").onclick = () => send("present");
for (const id of ["branch", "branch-now", "branch-outdated"]) byId(id).onclick = once(() => send("branch"));
for (const id of ["branch-undoing", "undo-in-branch"]) {
  byId(id).onclick = once(() => send("branch", { undoing: true }));
}
speed.max = `${SPEEDS.length - 1}`;
speed.oninput = () => {
  showFilled(speed);
  changeSpeed(0);
};
extinction.onchange = () => send("pause_on_extinction", { on: extinction.checked });

function openPauseWhen() {
  byId("skip-menu").hidePopover();
  update({ drawer: "charts" });
  byId("pause-when").setAttribute("open", "");
  byId("charts").scrollTo(0, 0);
}

fill(
  byId("skip-menu"),
  element("h3", {}, "Skip ahead"),
  ...SKIPS.map((ticks) => {
    const skip = () => {
      send("skip", { ticks });
      byId("skip-menu").hidePopover();
    };
    return element("button", { onclick: skip }, `${format(ticks)} ticks`);
  }),
  element(
    "div",
    { "data-one-run": true },
    element("label", { class: "key-row" }, element("span", {}, "Pause on extinction"), extinction),
    element("button", { onclick: openPauseWhen }, "Pause when…"),
  ),
);

/** @type {number | null | undefined} */
let shownSpeed;

on(["status", "lesson"], () => {
  const { status } = state;
  if (!status) return;
  press(byId("pause"), isStill());
  extinction.checked = Boolean(status.pause_on_extinction);
  const isMoving = !isStill() && !state.lesson?.is_held;
  say(byId("rate"), isMoving ? `${format(Math.round(status.rate))} ticks/s` : "Paused");
  if (status.speed !== shownSpeed) {
    shownSpeed = status.speed;
    speed.valueAsNumber = SPEEDS.findIndex((notch) => (notch ?? Infinity) >= (status.speed ?? Infinity));
    speed.title = speed.ariaValueText = status.speed ? `${format(status.speed)} ticks a second` : "Flat out";
    showFilled(speed);
  }
  byId("outdated").hidden = !status.is_outdated || status.in_past;
  byId("past").hidden = !status.in_past;
  byId("branch-undoing").hidden = !(status.has_events && status.paused);
  say(byId("past-text"), `Looking back: tick ${format(status.tick)} of ${format(status.present)}`);
});
