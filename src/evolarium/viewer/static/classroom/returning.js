// Pupils who ask for their place back, and the teacher's answer.

import { byId, element, refill, say } from "../core/dom.js";
import { change } from "./server.js";

/** @import { Board } from "./types.js" */

/** @type {(numbers: number[], isGranted: boolean) => Promise<void>} */
const answer = (numbers, isGranted) =>
  change("api/class/returning", "POST", { numbers, is_granted: isGranted });

/** @param {Board} board */
export function showReturning({ returning, pupils }) {
  const requests = returning.flatMap(({ pupil, number }) => {
    const holder = pupils.find((one) => one.number === pupil);
    const hasRival = returning.some((other) => other.pupil === pupil && other.number !== number);
    const doubt = hasRival ? "Several ask for this place" : holder?.is_here ? "In use on another device" : "";
    return holder ? [{ number, nickname: holder.nickname, doubt }] : [];
  });
  byId("returning").hidden = !requests.length;
  // Whoever might be taking another's place needs an answer of their own.
  const plain = requests.filter(({ doubt }) => !doubt).map(({ number }) => number);
  byId("let-all-in").hidden = plain.length < 2;
  say(
    byId("let-all-in"),
    plain.length === requests.length
      ? `Let all ${plain.length} in`
      : `Let in the ${plain.length} with no warning`,
  );
  byId("let-all-in").onclick = () => answer(plain, true);
  refill(byId("returning").children[1], requests, () =>
    requests.map(({ number, nickname, doubt }) =>
      element(
        "li",
        {},
        element("output", {}, `${number}`),
        element("span", {}, nickname, doubt && element("small", {}, doubt)),
        element("button", { class: "outlined", onclick: () => answer([number], true) }, "Let in"),
        element("button", { class: "danger", onclick: () => answer([number], false) }, "No"),
      ),
    ),
  );
}
