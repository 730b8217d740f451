// How the page says which run it means.

import { addressOf } from "./address.js";
import { element, format, heading, presetName } from "./dom.js";
import { state } from "./state.js";

/** @import { Card, Label, Value } from "./types.js" */

/** In a label. The Save drawer has them all. */
const MOST_CHANGES = 3;

/**
 * The names of a world's presets, the featured first. Each varies the defaults, and never another preset.
 * @param {Card} world
 */
export function variations({ presets }) {
  /** @param {boolean} wanted */
  const names = (wanted) => presets.filter(({ featured }) => featured === wanted).map(({ name }) => name);
  return [...names(true), ...names(false)];
}

/** @param {Value} value */
function valueWords(value) {
  return typeof value === "boolean" ? (value ? "on" : "off") : `${value}`;
}

/**
 * Each setting in which a preset differs from the defaults.
 * @param {Card["presets"][number]} preset
 */
export function presetChanges({ changes }) {
  const count = changes.length === 1 ? "1 setting" : `${changes.length} settings`;
  const lines = changes.map(({ key, value, usual, unit }) =>
    element("li", {}, `${heading(key)}: `, element("b", {}, `${valueWords(value)} ${unit}`.trim()), `, not ${valueWords(usual)}`),
  );
  return element(
    "details",
    { class: "preset-changes", open: changes.length === 1 },
    element("summary", {}, `Differs from Default in ${count}`),
    element("ul", {}, ...lines),
  );
}

/**
 * How a run differs from its preset.
 * @param {Label} label
 */
export function changedWords({ changes, has_gene_files: hasGeneFiles }, most = MOST_CHANGES) {
  const all = changes.map(({ key, value, tick }) => {
    const since = tick === null ? "" : ` from tick\u00a0${format(tick)}`;
    return `${heading(key)} ${valueWords(value)}${since}`;
  });
  const words = all.length > most ? [...all.slice(0, most - 1), `${all.length - most + 1} more changes`] : all;
  return hasGeneFiles ? [...words, "founders from gene files"] : words;
}

/** @param {Label} label */
export function settingWords(label, most = MOST_CHANGES) {
  return [presetName(label.preset), ...changedWords(label, most), `seed\u00a0${label.seed}`].join(" · ");
}

/**
 * What a run branched from, with the way back to it.
 * @param {Label} label
 */
export function originWords({ forked_from: parent }) {
  if (!parent) return [];
  const name = parent.id ? element("a", { href: addressOf(parent.id) }, parent.name) : parent.name;
  return ["Branch of ", name, ` at tick\u00a0${format(parent.tick)}`];
}

/**
 * One of two compared runs, after a sample of its line in the charts.
 * @param {number} side
 */
export function sideName(side) {
  return element("span", { class: "side", "data-side": side }, state.labels[side]?.name);
}
