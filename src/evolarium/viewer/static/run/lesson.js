// In a classroom: who this is, their part in the experiment, and whether the teacher has paused everyone.

import { addressOf, go } from "../core/address.js";
import { once } from "../core/clicks.js";
import { request, send } from "../core/connection.js";
import { byId, changeWords, element, format, refill } from "../core/dom.js";
import { on, state } from "../core/state.js";
import { fetchFromRoom } from "../core/transport.js";

/** @import { Task } from "../core/types.js" */

const LOOK_MILLISECONDS = 2000;
const SILENCES_UNTIL_LOST = 4;
const MOVED = "If the board shows a new address, open that, and type the same nickname. Your runs are kept.";

/** The run that the page last went to because it was dealt. @type {string | null | undefined} */
let dealt;
/** How often in a row the teacher's computer has not answered. */
let silences = 0;

/** @param {string} label */
function handOut(label) {
  const onclick = once(() => request("api/task", { method: "POST" }));
  return element("button", { class: "outlined", onclick }, label);
}

/** @param {Task} task */
function runToEnd({ unit, end }) {
  send("present");
  // The run pauses at its end by itself, whichever tick that turns out to be.
  send(unit === "ticks" ? "seek" : "skip", unit === "ticks" ? { tick: end } : { ticks: 1e12 });
}

/**
 * @param {Task} task
 * @param {boolean} isOnShow
 */
function aboutTask(task, isOnShow) {
  const { treatment, seed, unit, end, run, status, interventions } = task;
  const which = element("b", { title: changeWords(task.changes) }, `${treatment}, seed\u00a0${seed}`);
  /** @type {(...words: string[]) => HTMLElement} */
  const say = (...words) => element("span", {}, "Your experiment: ", which, ". ", ...words);
  if (interventions.length) {
    return [say(`It will not count, for it was changed: ${interventions[0]}.`), handOut("Start it again")];
  }
  if (status === "failed")
    return [say(`It could not be measured. ${task.failure}`), handOut("Start it again")];
  if (status === "done") return [say("Its result is on the board."), handOut("Run another")];
  if (status === "measuring") return [say("Measuring it…")];
  if (!run) return [say(), handOut("Start it")];
  return [
    say(`Let it run to ${unit.slice(0, -1)} ${format(end)}, and change nothing.`),
    isOnShow
      ? element("button", { class: "primary", onclick: () => runToEnd(task) }, "Skip to the end")
      : element("a", { class: "button primary", href: addressOf(run) }, "Go to it"),
  ];
}

function showLesson() {
  const { lesson, run, screen } = state;
  if (!lesson) return;
  const { task, is_held: isHeld } = lesson;
  const isOnShow = screen === "run" && run?.id === task?.run;
  const isLost = !state.connected && silences >= SILENCES_UNTIL_LOST;
  byId("lesson").hidden = !task && !isHeld && !isLost;
  byId("lesson").classList.toggle("is-marked", Boolean(isLost || isHeld || task?.interventions.length));
  refill(byId("lesson"), [task, isHeld, isLost, isOnShow], () => {
    if (isLost) return [element("span", {}, MOVED)];
    if (isHeld) return [element("span", {}, "Your teacher has paused the class. You can still look around.")];
    return task ? aboutTask(task, isOnShow) : [];
  });
  refill(byId("motto"), lesson.nickname ?? "", () =>
    lesson.is_teacher
      ? [element("a", { href: "./" }, "Back to the class's board")]
      : ["Hello, ", element("b", {}, lesson.nickname), ". ", element("a", { href: "../?anew" }, "Not you?")],
  );
  if (task?.run !== dealt && task?.run && task.run === run?.id) {
    dealt = task.run;
    if (task.status === "running" && screen && screen !== "run") go(addressOf(dealt));
  }
}

on(["lesson", "run", "screen", "connected"], showLesson);

// Whoever has been removed is sent back to the lobby, and whoever gets no answer is told where to look.
setInterval(async () => {
  if (state.connected) silences = 0;
  if (state.connected || !state.lesson?.nickname) return;
  const signal = AbortSignal.timeout(2 * LOOK_MILLISECONDS);
  const answer = await fetchFromRoom("./", { method: "HEAD", signal }).catch(() => undefined);
  silences = answer ? 0 : silences + 1;
  showLesson();
  if (answer?.redirected) location.replace("../?removed");
}, LOOK_MILLISECONDS);
