// Words that several parts of the board use.

import { changeWords, format, heading, presetName } from "../core/dom.js";

/** @import { AssayTest, RunSummary } from "./types.js" */

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${format(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * All that tells a run's settings from the world's usual ones. Runs with the same words make a group.
 * @param {RunSummary} summary
 */
export function settingsWords({ preset, settings }) {
  const changes = settings.map(
    ({ key, value, since }) => changeWords({ [key]: value }) + (since ? ` from tick ${format(since)}` : ""),
  );
  return [...(preset || !changes.length ? [presetName(preset)] : []), ...changes].join("; ");
}

/** @type {(test: AssayTest) => string} */
export const testName = ({ species, assay }) => heading(`${species}_${assay}`);
