// A dot for each run, in a column for each group, with a line through those that belong together.

import { asText, plot } from "../core/plots.js";

/** @typedef {{ group: number, value: number | null, pair: string, label: string, isMarked: boolean }} Point */

const [PAIR, MARKED] = ["#56b4e9", "#ffc266"];

/** @type {WeakMap<HTMLElement, string>} */
const plotted = new WeakMap();

/**
 * @param {HTMLElement} target
 * @param {string[]} names
 * @param {Point[]} all
 */
export function plotGroups(target, names, all) {
  const points = all.filter(({ value }) => value !== null).sort((one, other) => one.group - other.group);
  target.hidden = !points.length;
  const subject = JSON.stringify([points, names]);
  if (!points.length || subject === plotted.get(target)) return;
  plotted.set(target, subject);
  const pairs = [...new Set(points.map(({ pair }) => pair))];
  // Pairs stand a little apart, so that equal values do not hide one another.
  const spread = Math.min(0.3, 0.03 * pairs.length);
  const shift = (/** @type {string} */ pair) => spread * ((pairs.indexOf(pair) + 0.5) / pairs.length - 0.5);
  /** @type {(some: Point[], style: object) => object} */
  const trace = (some, style) => ({
    x: some.map(({ group, pair }) => group + shift(pair)),
    y: some.map(({ value }) => value),
    text: some.map(({ label }) => asText(label)),
    hovertemplate: "%{text}: %{y:,.4~r}<extra></extra>",
    ...style,
  });
  const lines = pairs.map((pair) =>
    trace(
      points.filter((point) => point.pair === pair && !point.isMarked),
      { mode: "lines+markers", line: { color: `${PAIR}77`, width: 1.5 }, marker: { color: PAIR, size: 8 } },
    ),
  );
  const marked = trace(
    points.filter(({ isMarked }) => isMarked),
    { mode: "markers", marker: { color: MARKED, size: 9, symbol: "x-thin-open" } },
  );
  plot(target, [...lines, marked], {
    hovermode: "closest",
    xaxis: {
      range: [-0.4, names.length - 0.6],
      tickvals: names.map((_, at) => at),
      ticktext: names.map(asText),
    },
  });
}
