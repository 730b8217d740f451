// The form that sets an experiment: where it starts, its length, what is measured, and its treatments.

import { inputsFor } from "../core/controls.js";
import { byId, element, fill, format, heading, inputById, presetName, say } from "../core/dom.js";
import { ask, complain } from "./server.js";

/** @import { Card, Library, Value } from "../core/types.js" */
/** @import { Choices, Treatment } from "./types.js" */

const MOST_TREATMENTS = 6;

const dialog = /** @type {HTMLDialogElement} */ (byId("designer"));
const [source, preset, measure, length] = ["source", "preset", "design-measure", "length"].map(inputById);
/** @type {Card[]} */
let worlds = [];
/** @type {Choices | undefined} */
let choices;
/** @type {Treatment[]} */
let treatments = [];
let loads = 0;
/** The experiment that is under way. @type {number | null} */
let current = null;

/** @param {number | null} number */
export function noteCurrent(number) {
  current = number;
}

/** Only one experiment is under way at a time. */
export function mayEndCurrent() {
  const question = `Experiment ${current} is still under way. End it? Its results stay, and you can open it again.`;
  return current === null || confirm(question);
}

/** @type {(value: string, text: string) => HTMLElement} */
const option = (value, text) => element("option", { value }, text);
/**
 * The world and preset, or the run, as the server takes them.
 * @returns {Record<string, string>}
 */
function start() {
  const [kind, name] = JSON.parse(source.value);
  return kind === "run" ? { run: name } : { world: name, ...(preset.value && { preset: preset.value }) };
}

/**
 * @param {Treatment} treatment
 * @param {string} key
 */
function changeRow({ changes }, key) {
  const parameter = choices?.parameters.find((one) => one.key === key);
  if (!parameter) return undefined;
  const { field, display } = inputsFor(parameter, (/** @type {Value} */ value) => (changes[key] = value));
  field.setAttribute("aria-label", heading(key));
  display(changes[key]);
  const drop = () => {
    delete changes[key];
    showTreatments();
  };
  return element(
    "div",
    { class: "change" },
    element(
      "span",
      {},
      heading(key),
      element("small", {}, `${parameter.meaning}. Usually ${parameter.value}.`),
    ),
    field,
    element("button", { onclick: drop, "aria-label": `Leave ${heading(key)} as it is` }, "×"),
  );
}

/**
 * @param {Treatment} treatment
 * @param {number} at
 */
function treatmentItem(treatment, at) {
  const name = element("input", {
    value: treatment.name,
    maxlength: 40,
    "aria-label": `Name of treatment ${at + 1}`,
  });
  name.oninput = () => (treatment.name = name.value);
  const unchanged = (choices?.parameters ?? []).filter(({ key }) => !(key in treatment.changes));
  const add = element(
    "select",
    { "aria-label": `Change a setting in treatment ${at + 1}` },
    option("", "Change a setting…"),
    ...unchanged.map(({ key }) => option(key, heading(key))),
  );
  add.onchange = () => {
    treatment.changes[add.value] = unchanged[add.selectedIndex - 1].value;
    showTreatments();
  };
  const drop = () => {
    treatments.splice(at, 1);
    showTreatments();
  };
  return element(
    "li",
    {},
    element(
      "div",
      { class: "row" },
      name,
      add,
      treatments.length > 2 && element("button", { onclick: drop }, "Remove"),
    ),
    ...Object.keys(treatment.changes).map((key) => changeRow(treatment, key)),
  );
}

function showTreatments() {
  fill(byId("design-treatments"), ...treatments.map(treatmentItem));
  byId("add-treatment").hidden = treatments.length >= MOST_TREATMENTS;
}

/**
 * @param {string} words
 * @param {() => Promise<unknown>} work
 */
async function whileSaying(words, work) {
  const number = ++loads;
  say(byId("preparing"), words);
  say(byId("design-refusal"), "");
  byId("deal").toggleAttribute("disabled", true);
  await work().catch((error) => say(byId("design-refusal"), error.message));
  if (number !== loads) return;
  say(byId("preparing"), "");
  byId("deal").toggleAttribute("disabled", !choices);
}

async function loadChoices() {
  const number = loads;
  choices = undefined;
  byId("design-fields").hidden = true;
  /** @type {Choices} */
  const answer = await (await ask(`api/experiments/choices?${new URLSearchParams(start())}`)).json();
  if (number !== loads) return;
  choices = answer;
  const before = measure.value;
  fill(measure, ...answer.measures.map(([column, name]) => option(column, name)));
  if (answer.measures.some(([column]) => column === before)) measure.value = before;
  say(byId("length-label"), `Length in ${answer.unit}`);
  length.value = format(answer.length);
  byId("design-fields").hidden = false;
  showTreatments();
}

const choosePreset = () =>
  whileSaying("Getting the world ready. The first time, this takes some seconds…", loadChoices);

function chooseSource() {
  const [kind, name] = JSON.parse(source.value);
  const world = kind === "world" ? worlds.find((one) => one.name === name) : undefined;
  byId("preset-row").hidden = !world?.presets.length;
  fill(
    preset,
    option("", "Default"),
    ...(world?.presets ?? []).map((one) => option(one.name, presetName(one.name))),
  );
  treatments = [
    { name: "Control", changes: {} },
    { name: "Changed", changes: {} },
  ];
  return choosePreset();
}

async function open() {
  /** @type {[Card[], Library]} */
  const [cards, { runs }] = await Promise.all([
    (await ask("api/gallery")).json(),
    (await ask("api/runs")).json(),
  ]);
  const before = source.value;
  worlds = cards;
  const saved = runs
    .filter(({ title }) => title)
    .map(({ id, name, title, tick }) =>
      option(JSON.stringify(["run", id]), `${name} (${title}, tick ${format(tick)})`),
    );
  fill(
    source,
    element(
      "optgroup",
      { label: "A new world" },
      ...cards.map(({ name, title }) => option(JSON.stringify(["world", name]), title)),
    ),
    saved.length > 0 && element("optgroup", { label: "From one of my runs" }, ...saved),
  );
  if (source.querySelector(`[value="${CSS.escape(before)}"]`)) source.value = before;
  dialog.showModal();
  if (source.value !== before || !choices) chooseSource();
}

byId("design").onclick = () => open().catch(complain);
source.onchange = chooseSource;
preset.onchange = choosePreset;
byId("cancel-design").onclick = () => dialog.close();
byId("add-treatment").onclick = () => {
  treatments.push({ name: `Treatment ${treatments.length + 1}`, changes: {} });
  showTreatments();
};
byId("deal").onclick = () =>
  mayEndCurrent() &&
  whileSaying("Trying the treatments out…", async () => {
    const numbers = { length: length.value, first_seed: inputById("first-seed").value };
    await ask("api/experiments", "POST", { ...start(), ...numbers, treatments, measure: measure.value });
    dialog.close();
    dispatchEvent(new Event("dealt"));
  });
