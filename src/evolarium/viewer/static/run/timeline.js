// The timeline and the tick beside it. Behind it are the run's first chart and its interventions.

import { ignoreClicksAt } from "../core/clicks.js";
import { fetchData, ofRun, send } from "../core/connection.js";
import { byId, format, inputById, sharpContext, showFilled } from "../core/dom.js";
import { PALETTE, isStill, on, speciesColour, state, update } from "../core/state.js";

const PICTURE_MILLISECONDS = 2000;

const timeline = inputById("timeline");
const tick = inputById("tick");
const picture = /** @type {HTMLCanvasElement} */ (byId("history-picture"));
let isScrubbing = false;
let isSeeking = false;
let pictured = "";

/** While one seek is under way, only the last of those that follow is sent. */
async function seek() {
  if (isSeeking) return;
  isSeeking = true;
  for (let sent; sent !== timeline.valueAsNumber && !isScrubbing;) {
    await send("seek", { tick: (sent = timeline.valueAsNumber) });
  }
  isSeeking = false;
  showTick();
}

function showTick() {
  const { status } = state;
  if (!status || isScrubbing || isSeeking) return;
  timeline.max = `${status.present}`;
  // The handle stays where it was put while a replay catches up, so that the next key starts from there.
  timeline.value = `${status.paused ? (status.skipping_to ?? status.tick) : status.tick}`;
  showFilled(timeline);
  timeline.classList.toggle("past", status.in_past);
  if (document.activeElement !== tick) tick.value = format(status.tick);
}

timeline.onpointerdown = () => (isScrubbing = true);
for (const type of ["pointerup", "pointercancel"])
  addEventListener(type, () => setTimeout(() => (isScrubbing = false)));
timeline.oninput = () => {
  showFilled(timeline);
  tick.value = format(timeline.valueAsNumber);
};
timeline.onchange = () => {
  isScrubbing = false;
  seek();
};

/** Whether leaving the field goes to its tick. Some keypads have no Enter. */
let isTyped = false;

function goToTyped() {
  // A point or a comma between thousands, but not one before a fraction.
  const digits = tick.value.trim().replace(/[\s,._'’](?=\d{3}(\D|$))/g, "");
  if (/^\d{1,15}$/.test(digits)) send("seek", { tick: Number(digits) });
  else if (digits) update({ refusal: { text: "A tick is a whole number, such as 1200." } });
}

tick.onfocus = () => tick.select();
tick.oninput = () => (isTyped = true);
tick.onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  // Not left to `onblur`, which Firefox does not call while its list of downloads has the focus.
  if (event.key === "Enter") goToTyped();
  isTyped = false;
  tick.blur();
};
tick.onblur = () => {
  if (document.activeElement === tick) return; // Another window has come to the front.
  if (isTyped) goToTyped();
  isTyped = false;
  tick.value = format(state.status?.tick);
};
// The tap that puts the keypad away is not meant for whoever is under it.
byId("stage").addEventListener("pointerdown", (event) => isTyped && ignoreClicksAt(event));
on(["status"], showTick);

async function fetchOutline() {
  const { run, status } = state;
  const subject = JSON.stringify([run?.id, status?.present, status?.changes]);
  if (document.hidden || state.screen !== "run" || !run || subject === pictured) return;
  pictured = subject;
  const answer = await fetchData(ofRun("api/timeline"));
  if (!answer) pictured = "";
  else if (run === state.run) update({ timeline: answer.runs });
}

function draw() {
  const { clientWidth: width, clientHeight: height } = picture;
  const context = sharpContext(picture, width, height);
  const across = (/** @type {number} */ at) => (at / Math.max(1, state.status?.present ?? 1)) * width;
  const values = state.timeline.flatMap(({ lines }) =>
    lines.flatMap(({ y }) => y.map((value) => value ?? 0)),
  );
  const highest = Math.max(1e-9, ...values);
  state.timeline.forEach(({ ticks, lines }, side) => {
    context.setLineDash(side ? [3, 2] : []);
    for (const [order, line] of lines.entries()) {
      context.strokeStyle = context.fillStyle =
        speciesColour(line.species) ?? PALETTE[order % PALETTE.length];
      context.beginPath();
      line.y.forEach((value, at) =>
        context.lineTo(across(ticks[at]), height - 1 - ((value ?? 0) / highest) * (height - 6)),
      );
      context.globalAlpha = 0.9;
      context.stroke();
      context.lineTo(across(ticks.at(-1) ?? 0), height);
      context.lineTo(across(ticks[0]), height);
      context.globalAlpha = 0.14 / state.timeline.length;
      context.fill();
    }
  });
  context.globalAlpha = 1;
  context.fillStyle = "#ffc266";
  for (const mark of state.timeline.flatMap(({ marks }) => marks)) {
    const x = across(mark.tick);
    context.fill(new Path2D(`M${x - 5} 0h10l-4.25 7V${height}h-1.5V7z`));
  }
}

setInterval(fetchOutline, PICTURE_MILLISECONDS);
on(["run"], () => update({ timeline: [] }));
on(["screen", "status"], () => isStill() && fetchOutline());
on(["timeline", "safe"], draw);
new ResizeObserver(draw).observe(byId("history"));
