// Hands on: the tools, a control for each live parameter, and releasing individuals from a gene file.

import { request, send } from "./connection.js";
import { byId, clamp, element, fill, heading, inputById, press, refill } from "./dom.js";
import { on, state, update } from "./state.js";
import { showFilled } from "./time.js";

/** @import { Parameter, State, Value } from "./types.js" */

const NOTCHES = 1000;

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

/** For each control, how to make it show a value. @type {Map<string, (value: Value) => void>} */
const displays = new Map();

/**
 * A slider's scale. One whose default lies near the low end is stretched there, so that it stays usable.
 * @param {Parameter} parameter
 * @param {number} low
 * @param {number} high
 */
function scaleOf(parameter, low, high) {
  const usual = (Number(parameter.default) - low) / (high - low);
  const power = usual > 0 && usual < 0.2 ? Math.log(usual) / Math.log(0.35) : 1;
  return {
    toNotch: (/** @type {number} */ value) => NOTCHES * ((value - low) / (high - low)) ** (1 / power),
    toValue: (/** @type {number} */ notch) => {
      const value = low + (high - low) * (notch / NOTCHES) ** power;
      return clamp(parameter.kind === "int" ? Math.round(value) : Number(value.toPrecision(3)), low, high);
    },
  };
}

/**
 * @param {Parameter} parameter
 * @param {(value: Value) => void} change
 * @returns {{ field: HTMLElement, slider?: HTMLElement, display: (value: Value) => void }}
 */
function inputsFor(parameter, change) {
  const { kind, choices, low, high } = parameter;
  if (kind === "bool") {
    const field = element("input", { type: "checkbox", role: "switch" });
    field.onchange = () => change(field.checked);
    return { field, display: (value) => (field.checked = Boolean(value)) };
  }
  if (kind === "str") {
    const options = choices.map((choice) => element("option", { value: choice }, heading(choice)));
    const field = choices.length ? element("select", {}, ...options) : element("input");
    field.onchange = () => change(field.value);
    return { field, display: (value) => (field.value = `${value}`) };
  }
  const field = element("input", { type: "number", step: kind === "int" ? 1 : "any" });
  field.onchange = () => change(field.value);
  if (low === null || high === null || low === high)
    return { field, display: (value) => (field.value = `${value}`) };
  const { toNotch, toValue } = scaleOf(parameter, low, high);
  const label = heading(parameter.key);
  const slider = element("input", { type: "range", min: 0, max: NOTCHES, "aria-label": `${label}, slider` });
  slider.oninput = () => {
    field.value = `${toValue(slider.valueAsNumber)}`;
    showFilled(slider);
  };
  slider.onchange = () => change(toValue(slider.valueAsNumber));
  const display = (/** @type {Value} */ value) => {
    field.value = `${value}`;
    // Several notches may stand for one value, and the keyboard must be able to walk through them.
    if (toValue(slider.valueAsNumber) !== value) slider.valueAsNumber = toNotch(Number(value));
    showFilled(slider);
  };
  return { field, slider, display };
}

/** @param {Parameter} parameter */
function control(parameter) {
  const { key, meaning, unit } = parameter;
  const change = (/** @type {Value} */ value) => send("change", { key, value });
  const { field, slider, display } = inputsFor(parameter, change);
  field.id = `parameter-${key}`;
  const reset = element("button", { onclick: () => change(parameter.default) }, "Reset");
  reset.title = `Back to the default, ${parameter.default}`;
  displays.set(key, (value) => {
    display(value);
    reset.style.visibility = value === parameter.default ? "hidden" : "";
  });
  const name = heading(key.slice(key.indexOf(".") + 1));
  const label = element("label", { for: field.id }, name, unit && element("small", {}, unit));
  return element("div", { class: "control" }, label, reset, field, slider, element("p", {}, meaning));
}

/** @param {Parameter[]} live */
function groups(live) {
  displays.clear();
  const groupOf = (/** @type {Parameter} */ { key }) => (key.includes(".") ? key.split(".")[0] : "general");
  const grouped = live.filter(({ key }) => key.includes("."));
  return [...new Set([...grouped, ...live].map(groupOf))].map((name, at) => {
    const controls = live.filter((parameter) => groupOf(parameter) === name).map(control);
    return element(
      "details",
      { class: "group", open: !at },
      element("summary", {}, heading(name)),
      ...controls,
    );
  });
}

// A refused change puts the true value back.
on(["parameters", "refusal"], () => {
  const live = state.parameters.filter((parameter) => parameter.live);
  refill(
    byId("controls"),
    live.map((parameter) => ({ ...parameter, value: null })),
    () => groups(live),
  );
  for (const { key, value } of live) displays.get(key)?.(value);
  const fixed = state.parameters.filter((parameter) => !parameter.live);
  fill(
    byId("fixed"),
    ...fixed.flatMap(({ key, value, meaning, unit }) => [
      element("dt", { title: meaning }, heading(key)),
      element("dd", {}, `${value} ${unit}`),
    ]),
  );
});

const geneFile = inputById("gene-file");
byId("release").onclick = () => geneFile.click();
geneFile.onchange = async () => {
  const body = geneFile.files?.[0];
  if (!body) return;
  const query = new URLSearchParams({ count: inputById("release-count").value, name: body.name });
  await request(`/api/release?${query}`, { method: "POST", body });
  geneFile.value = "";
};
