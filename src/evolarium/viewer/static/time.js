// The dock: pause, speed, skipping ahead, and the timeline.

import { fetchData, send } from "./connection.js";
import { byId, clamp, element, fill, format, inputById, press, say, sharpContext } from "./dom.js";
import { PALETTE, on, speciesColour, state, update } from "./state.js";

/** @import { Chart } from "./types.js" */

/** Ticks a second. Null is flat out. */
const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000, 2000, null];
const SKIPS = [1000, 5000, 20_000, 100_000];
const PICTURE_MILLISECONDS = 2000;

const speed = inputById("speed");
const timeline = inputById("timeline");
const tick = inputById("tick");
const extinction = element("input", { type: "checkbox", id: "pause-on-extinction" });
let isScrubbing = false;

export function togglePause() {
  send("pause");
}

/** @param {number} notches */
export function changeSpeed(notches) {
  send("speed", { ticks_per_second: SPEEDS[clamp(speed.valueAsNumber + notches, 0, SPEEDS.length - 1)] });
}

/** @param {HTMLInputElement} slider */
export function showFilled(slider) {
  const [low, high] = [Number(slider.min), Number(slider.max)];
  slider.style.setProperty("--filled", `${high > low ? (slider.valueAsNumber - low) / (high - low) : 1}`);
}

byId("pause").onclick = togglePause;
byId("step").onclick = () => send("step");
byId("to-present").onclick = () => send("present");
byId("branch").onclick = () => send("branch");
speed.max = `${SPEEDS.length - 1}`;
speed.oninput = () => {
  showFilled(speed);
  changeSpeed(0);
};
extinction.onchange = () => send("pause_on_extinction", { on: extinction.checked });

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
  element("label", { class: "key-row" }, element("span", {}, "Pause on extinction"), extinction),
);

timeline.onpointerdown = () => (isScrubbing = true);
addEventListener("pointerup", () => setTimeout(() => (isScrubbing = false)));
timeline.oninput = () => {
  showFilled(timeline);
  tick.value = format(timeline.valueAsNumber);
};
timeline.onchange = () => send("seek", { tick: timeline.valueAsNumber });

tick.onfocus = () => tick.select();
tick.onkeydown = ({ key }) => {
  if (key !== "Enter") return;
  const digits = tick.value.replace(/[\s,_'’]/g, "");
  if (/^\d{1,15}$/.test(digits)) send("seek", { tick: Number(digits) });
  else update({ refusal: { text: "A tick is a whole number, such as 1200." } });
  tick.blur();
};
tick.onblur = () => (tick.value = format(state.status?.tick));

/** @type {number | null | undefined} */
let shownSpeed;

on(["status"], () => {
  const { status } = state;
  if (!status) return;
  press(byId("pause"), status.paused);
  extinction.checked = status.pause_on_extinction;
  const isMoving = !status.paused || status.skipping_to !== null;
  say(byId("rate"), isMoving ? `${format(Math.round(status.rate))} ticks/s` : "Paused");
  if (status.speed !== shownSpeed) {
    shownSpeed = status.speed;
    speed.valueAsNumber = SPEEDS.findIndex((notch) => (notch ?? Infinity) >= (status.speed ?? Infinity));
    speed.title = speed.ariaValueText = status.speed ? `${format(status.speed)} ticks a second` : "Flat out";
    showFilled(speed);
  }
  if (!isScrubbing) {
    timeline.max = `${status.present}`;
    timeline.value = `${status.tick}`;
    showFilled(timeline);
    if (document.activeElement !== tick) tick.value = format(status.tick);
  }
  timeline.classList.toggle("past", status.in_past);
  byId("past").hidden = !status.in_past;
  say(byId("past-text"), `Looking back: tick ${format(status.tick)} of ${format(status.present)}`);
});

let pictured = "";

/** The run's first chart, drawn small behind the timeline, so that a crash or a boom is easy to find. */
async function drawHistory() {
  const picture = /** @type {HTMLCanvasElement} */ (byId("history-picture"));
  const { clientWidth: width, clientHeight: height } = picture;
  const subject = JSON.stringify([state.run?.folder, state.status?.present, state.safe, width]);
  if (document.hidden || !state.run || !width || subject === pictured) return;
  /** @type {{ ticks: number[], lines: Chart["lines"] } | undefined} */
  const outline = await fetchData("/api/outline");
  if (!outline) return;
  pictured = subject;
  const context = sharpContext(picture, width, height);
  const xs = outline.ticks.map((at) => (at / Math.max(1, state.status?.present ?? 1)) * width);
  const highest = Math.max(1e-9, ...outline.lines.flatMap((line) => line.y.map((value) => value ?? 0)));
  for (const [order, line] of outline.lines.entries()) {
    context.strokeStyle = context.fillStyle = speciesColour(line.species) ?? PALETTE[order % PALETTE.length];
    context.beginPath();
    line.y.forEach((value, at) =>
      context.lineTo(xs[at], height - 1 - ((value ?? 0) / highest) * (height - 6)),
    );
    context.globalAlpha = 0.9;
    context.stroke();
    context.lineTo(xs.at(-1) ?? 0, height);
    context.lineTo(xs[0], height);
    context.globalAlpha = 0.14;
    context.fill();
  }
}

setInterval(drawHistory, PICTURE_MILLISECONDS);
on(["run", "safe"], drawHistory);
