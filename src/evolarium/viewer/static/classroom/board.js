// The teacher's board: keeps all of its parts up to date, and has the controls for the whole class.

import { byId, element, format, inputById, press, refill, say } from "../dom.js";
import "./designer.js";
import { showExperiment } from "./results.js";
import { ask, change, complain, rest } from "./server.js";
import { showPupils } from "./tiles.js";

/** @import { Board } from "./types.js" */

const REFRESH_MILLISECONDS = 1000;

/** @type {Board | undefined} */
let board;
/** The experiment that the teacher is looking at, or 0 for the latest. */
let chosen = 0;
let refreshes = 0;

/** @param {Board} board */
function showClass({ pupils, places, is_held, is_open, addresses, is_private }) {
  const here = pupils.filter((pupil) => pupil.is_here).length;
  const full = pupils.length >= places ? " · the class is full" : "";
  say(byId("attendance"), `${format(pupils.length)} joined · ${format(here)} here now${full}`);
  press(byId("hold"), is_held);
  say(byId("hold"), is_held ? "Let all go on" : "Pause all");
  press(byId("door"), !is_open);
  say(byId("door"), is_open ? "Stop new pupils joining" : "Let new pupils join");
  const [first, ...others] = addresses.map((address) => address.replace("http://", ""));
  const [host, code] = first.split("/");
  for (const address of document.querySelectorAll(".address")) {
    refill(address, first, () => [`${host}/`, element("wbr"), element("b", {}, code)]);
  }
  byId("reach").classList.toggle("note", is_private);
  const elsewhere = others.length ? `On another network: ${others.join(" or ")}` : "Or scan the code.";
  say(
    byId("reach"),
    is_private ? "Only this computer can connect. To let others in, start with --host 0.0.0.0." : elsewhere,
  );
}

async function refresh() {
  const number = ++refreshes;
  try {
    const answer = /** @type {Board} */ (await (await ask(`api/class?experiment=${chosen}`)).json());
    if (number !== refreshes) return;
    board = answer;
  } catch (error) {
    return complain(error, 2 * REFRESH_MILLISECONDS);
  }
  showClass(board);
  showPupils(board);
  showExperiment(board);
}

byId("hold").onclick = () => change("api/class", "POST", { is_held: !board?.is_held });
byId("door").onclick = () => change("api/class", "POST", { is_open: !board?.is_open });
byId("which").onchange = () => {
  const number = Number(inputById("which").value);
  chosen = number === board?.experiments.at(-1) ? 0 : number;
  refresh();
};
addEventListener("changed", refresh);
addEventListener("dealt", () => {
  chosen = 0;
  refresh();
});

for (;;) {
  await refresh();
  await rest(REFRESH_MILLISECONDS);
}
