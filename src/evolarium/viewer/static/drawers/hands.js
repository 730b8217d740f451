// Hands on: the tools, a control for each live parameter, and releasing individuals from a gene file.

import { ofRun, request, send } from "../core/connection.js";
import { Controls } from "../core/controls.js";
import { byId, element, fill, heading, inputById, press, refill } from "../core/dom.js";
import { on, state, update } from "../core/state.js";

/** @import { State } from "../core/types.js" */

const tools = /** @type {NodeListOf<HTMLElement>} */ (byId("tools").querySelectorAll("button"));
for (const button of tools) {
  button.onclick = () => update({ tool: /** @type {State["tool"]} */ (button.dataset.tool) });
}
on(["run"], () => update({ tool: "select" }));
on(["tool", "run"], () => {
  for (const button of tools) {
    press(button, button.dataset.tool === state.tool);
    button.hidden = button.dataset.tool === "food" && !state.run?.has_food;
  }
});

const controls = new Controls("parameter", (key, value) => send("change", { key, value }));

// A refused change puts the true value back.
on(["parameters", "refusal"], () => {
  const live = state.parameters.filter((parameter) => parameter.live);
  refill(
    byId("controls"),
    live.map((parameter) => ({ ...parameter, value: null })),
    () => controls.build(live),
  );
  for (const { key, value } of live) controls.show(key, value);
  const fixed = state.parameters.filter((parameter) => !parameter.live);
  fill(
    byId("fixed"),
    ...fixed.flatMap(({ key, value, meaning, unit }) => [
      element("dt", { title: meaning }, heading(key)),
      element("dd", {}, `${value} ${unit}`),
    ]),
  );
});

on(["status"], () => {
  byId("undo-in-branch").toggleAttribute("disabled", !(state.status?.has_events && state.status.paused));
});

const geneFile = inputById("gene-file");
byId("release").onclick = () => geneFile.click();
geneFile.onchange = async () => {
  const body = geneFile.files?.[0];
  if (!body) return;
  const query = { count: inputById("release-count").value, name: body.name };
  await request(ofRun("api/release", query), { method: "POST", body });
  geneFile.value = "";
};
