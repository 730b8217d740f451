// The teacher's board: keeps all of its parts up to date, and has the controls for the whole class.

import { byId, element, format, inputById, press, refill, say } from "../core/dom.js";
import { noteCurrent } from "./designer.js";
import { showGathering } from "./gathering.js";
import { showExperiment } from "./results.js";
import { showReturning } from "./returning.js";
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
  const codeAt = first.lastIndexOf("/") + 1;
  const [host, code] = [first.slice(0, codeAt), first.slice(codeAt)];
  const picture = `api/class/code.svg?${new URLSearchParams({ of: first })}`;
  for (const image of document.querySelectorAll(".qr")) {
    if (image.getAttribute("src") !== picture) image.setAttribute("src", picture);
  }
  for (const address of document.querySelectorAll(".address")) {
    refill(address, first, () => [host, element("wbr"), element("b", {}, code)]);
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
  showReturning(board);
  showExperiment(board);
  showGathering(board);
  noteCurrent(board.current);
}

function showView() {
  const isResults = location.hash === "#results";
  byId("gathering").hidden = !isResults;
  byId("class").hidden = byId("desk").hidden = isResults;
  document.querySelectorAll("nav a").forEach((link, at) => {
    link.setAttribute("aria-current", at === Number(isResults) ? "page" : "false");
  });
}

byId("hold").onclick = () => change("api/class", "POST", { is_held: !board?.is_held });
byId("door").onclick = () => change("api/class", "POST", { is_open: !board?.is_open });
byId("which").onchange = () => {
  const number = Number(inputById("which").value);
  chosen = number === (board?.current ?? board?.experiments.at(-1)) ? 0 : number;
  refresh();
};
addEventListener("hashchange", () => {
  showView();
  refresh();
});
addEventListener("changed", refresh);
addEventListener("dealt", () => {
  chosen = 0;
  refresh();
});

showView();
for (;;) {
  await refresh();
  await rest(REFRESH_MILLISECONDS);
}
