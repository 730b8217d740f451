// Pause when: a condition on a line of one of the charts.

import { fetchData, ofRun, send } from "../core/connection.js";
import { byId, element, inputById, refill, say } from "../core/dom.js";
import { showsTwoRuns, on, state } from "../core/state.js";

const [line, side, number] = ["line", "side", "number"].map((part) => inputById(`pause-when-${part}`));
/** Each line's column, with its name. @type {[string, string][]} */
let lines = [];

function showCondition() {
  const condition = state.status?.pause_when;
  const name = lines.find(([column]) => column === condition?.column)?.[1] ?? condition?.column;
  const words = condition ? `Pauses when “${name}” is ${condition.side} ${condition.number}` : "Pause when…";
  say(byId("pause-when").children[0], words);
  byId("pause-when").classList.toggle("armed", Boolean(condition));
  byId("pause-when-clear").hidden = !condition;
}

on(["drawer", "run", "screen", "connected"], async () => {
  if (state.drawer !== "charts" || state.screen !== "run" || !state.run || showsTwoRuns()) return;
  lines = (await fetchData(ofRun("api/lines"))) ?? lines;
  refill(line, lines, () => lines.map(([column, name]) => element("option", { value: column }, name)));
  showCondition();
});
on(["status"], showCondition);

byId("pause-when-form").onsubmit = async (event) => {
  event.preventDefault();
  const condition = { column: line.value, side: side.value, number: number.value || "0" };
  if (await send("pause_when", condition)) byId("pause-when").removeAttribute("open");
};
byId("pause-when-clear").onclick = () => send("pause_when", { column: null });
