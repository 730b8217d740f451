// How the page says which run it means.

import { addressOf } from "./address.js";
import { element, format, heading } from "./dom.js";
import { state } from "./state.js";

/** @import { Card, Label } from "./types.js" */

/** @param {string | null} preset */
export function presetName(preset) {
  return preset ? heading(preset.replaceAll("-", " ")) : "Default";
}

/**
 * A world's presets in the order of offer: the featured first, then null for the defaults.
 * @param {Card} world
 */
export function presetNames({ presets }) {
  /** @param {boolean} wanted */
  const names = (wanted) => presets.filter(({ featured }) => featured === wanted).map(({ name }) => name);
  return [...names(true), null, ...names(false)];
}

/** @param {Label} label */
export function settingWords({ preset, seed }) {
  return `${presetName(preset)} · seed\u00a0${seed}`;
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
