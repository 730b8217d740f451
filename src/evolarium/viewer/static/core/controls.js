// A control for each of a world's parameters, in groups. The server reads what is typed, decimal commas too.

import { clamp, element, heading, onTyped, showFilled } from "./dom.js";

/** @import { Parameter, Value } from "./types.js" */

const NOTCHES = 1000;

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
export function inputsFor(parameter, change) {
  const { kind, choices, low, high } = parameter;
  if (kind === "bool") {
    const field = element("input", { type: "checkbox", role: "switch" });
    field.onchange = () => change(field.checked);
    return { field, display: (value) => (field.checked = Boolean(value)) };
  }
  if (kind === "str") {
    const options = choices.map((choice) => element("option", { value: choice }, heading(choice)));
    const field = choices.length ? element("select", {}, ...options) : element("input");
    if (field instanceof HTMLInputElement) onTyped(field, change);
    else field.onchange = () => change(field.value);
    return { field, display: (value) => (field.value = `${value}`) };
  }
  // A tablet's keypad for numbers has no minus.
  const inputmode = low !== null && low >= 0 && "decimal";
  const field = element("input", { class: "number", inputmode, autocomplete: "off" });
  onTyped(field, change);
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
    if (toValue(slider.valueAsNumber) !== value)
      slider.valueAsNumber = toNotch(Number(`${value}`.replace(",", ".")));
    showFilled(slider);
  };
  return { field, slider, display };
}

export class Controls {
  /** For each control, how to make it show a value. @type {Map<string, (value: Value) => void>} */
  #displays = new Map();

  /**
   * @param {string} prefix Of the fields' ids.
   * @param {(key: string, value: Value) => unknown} change
   */
  constructor(prefix, change) {
    this.prefix = prefix;
    this.change = change;
  }

  /** @param {Parameter[]} parameters */
  build(parameters) {
    this.#displays.clear();
    const groupOf = (/** @type {Parameter} */ { key }) => (key.includes(".") ? key.split(".")[0] : "general");
    const grouped = parameters.filter(({ key }) => key.includes("."));
    return [...new Set([...grouped, ...parameters].map(groupOf))].map((name, at) =>
      element(
        "details",
        { class: "group", open: !at },
        element("summary", {}, heading(name)),
        ...parameters.filter((parameter) => groupOf(parameter) === name).map((one) => this.#control(one)),
      ),
    );
  }

  /**
   * @param {string} key
   * @param {Value} value
   */
  show(key, value) {
    this.#displays.get(key)?.(value);
  }

  /** @param {Parameter} parameter */
  #control(parameter) {
    const { key, meaning, unit } = parameter;
    const change = (/** @type {Value} */ value) => this.change(key, value);
    const { field, slider, display } = inputsFor(parameter, change);
    field.id = `${this.prefix}-${key}`;
    const reset = element("button", { onclick: () => change(parameter.default) }, "Reset");
    reset.title = `Back to ${parameter.default}`;
    this.#displays.set(key, (value) => {
      display(value);
      reset.style.visibility = `${value}` === `${parameter.default}` ? "hidden" : "";
    });
    const name = heading(key.slice(key.indexOf(".") + 1));
    const label = element("label", { for: field.id }, name, unit && element("small", {}, unit));
    return element("div", { class: "control" }, label, reset, field, slider, element("p", {}, meaning));
  }
}
