// The page's state, and who listens to each part of it.

import { preference } from "./preferences.js";

/** @import { State } from "./types.js" */

/** @type {State} */
export const state = {
  connected: false,
  closing: "",
  storage: "kept",
  run: undefined,
  labels: [],
  answered: 0,
  library: 0,
  pictures: {},
  faults: [],
  lesson: null,
  differences: null,
  timeline: [],
  status: null,
  parameters: [],
  busy: null,
  notices: [],
  refusal: null,
  verdict: null,
  milestones: [],
  frame: null,
  drawer: null,
  screen: null,
  switches: {},
  drawing: true,
  safe: preference("safe", false),
  inspected: null,
  following: false,
  traced: null,
  designed: null,
  ringed: new Set(),
  tool: "select",
  hand: { joystick: [0, 0], pace: 30, only_senses: false },
};

/** @type {{ topics: (keyof State)[], listener: () => void }[]} */
const listeners = [];

/**
 * Call `listener` whenever one of `topics` changes.
 * @param {(keyof State)[]} topics
 * @param {() => void} listener
 */
export function on(topics, listener) {
  listeners.push({ topics, listener });
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const topics = /** @type {(keyof State)[]} */ (Object.keys(changes));
  const changed = topics.filter((topic) => state[topic] !== changes[topic]);
  Object.assign(state, changes);
  for (const { topics, listener } of listeners) {
    if (topics.some((topic) => changed.includes(topic))) listener();
  }
}

/** Whether two runs are on show, side by side. */
export function showsTwoRuns() {
  return state.labels.length === 2;
}

/** Whether time stands still. A paused run moves while it heads for a tick. */
export function isStill() {
  return Boolean(state.status?.paused) && state.status?.skipping_to === null;
}

/** @param {string | null} name */
export function speciesNamed(name) {
  return state.run?.species.find((species) => species.name === name);
}

/** @param {string | null} name */
export function speciesColour(name) {
  const species = speciesNamed(name);
  return species && (state.safe ? species.safe_colour : species.colour);
}

/** Okabe and Ito's colours, lightened for a dark ground. They stay apart in every common colour blindness. */
export const PALETTE = [
  "#56b4e9",
  "#e69f00",
  "#2fc79b",
  "#f0e442",
  "#cc79a7",
  "#f07038",
  "#8f9bff",
  "#d5dbe6",
];
