// Plotly, loaded when a plot is first wanted, and dressed like the rest of the page.

import { element, heading, swatch } from "./dom.js";
import { scriptAddress } from "./transport.js";

/** @type {Promise<any> | undefined} */
let loading;

function loadPlotly() {
  loading ??= new Promise((resolve) => {
    const script = element("script");
    script.onload = () => resolve(/** @type {any} */ (window).Plotly);
    script.onerror = () => {
      loading = undefined;
      resolve(undefined);
    };
    scriptAddress("plotly.min.js").then((src) => document.head.append(Object.assign(script, { src })), script.onerror);
  });
  return loading;
}

/**
 * Plotly reads some tags in its labels, and a world's words are only words.
 * @param {string} text
 */
export function asText(text) {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("%{", "%\u200b{");
}

/** @typedef {{ xaxis?: object, yaxis?: object } & Record<string, unknown>} Layout */

/** What each plot shows, and how wide it was drawn. @type {WeakMap<Element, { traces: object[], layout: Layout, width: number }>} */
const contents = new WeakMap();

// A tablet is turned, or a plot that was hidden comes into view.
const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.clientWidth !== contents.get(target)?.width) draw(/** @type {HTMLElement} */ (target));
  }
});

/**
 * @param {HTMLElement} target
 * @param {object[]} traces
 * @param {Layout} layout
 */
export function plot(target, traces, layout) {
  contents.set(target, { traces, layout, width: target.clientWidth });
  resizes.observe(target);
  return draw(target);
}

/** @param {HTMLElement} target */
async function draw(target) {
  const plotly = await loadPlotly();
  const shown = contents.get(target);
  if (!plotly || !shown || !target.clientWidth) return;
  shown.width = target.clientWidth;
  const { xaxis, yaxis, ...layout } = shown.layout;
  // Otherwise Plotly measures every label at every place that it moves to, and remembers them all.
  const labels = { nticks: 5, tickangle: 0, ticklabeloverflow: "allow" };
  const axis = { fixedrange: true, gridcolor: "#ffffff10", zerolinecolor: "#ffffff26", ...labels };
  const style = {
    width: target.clientWidth,
    height: target.clientHeight,
    margin: { l: 42, r: 16, t: 8, b: 22 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: "Inter, system-ui, sans-serif", size: 11, color: "#97a4b9" },
    hoverlabel: { bgcolor: "#161f30", bordercolor: "#ffffff26", font: { color: "#e9eef6" } },
    showlegend: false,
    dragmode: false,
    xaxis: { ...axis, showgrid: false, zeroline: false, ...xaxis },
    yaxis: { ...axis, ticksuffix: " ", ...yaxis },
  };
  await plotly.react(target, shown.traces, { ...style, ...layout }, { displayModeBar: false });
}

/**
 * Free the plots inside an element that is about to be emptied.
 * @param {HTMLElement} parent
 */
export function discardPlots(parent) {
  for (const target of parent.querySelectorAll(".js-plotly-plot")) {
    resizes.unobserve(target);
    /** @type {any} */ (window).Plotly.purge(target);
  }
}

/** @param {[string, string][]} entries Each label with its colour. */
export function plotKey(entries) {
  const items = entries.map(([label, colour]) => element("li", {}, swatch(colour), heading(label)));
  return element("ul", { class: "key" }, ...items);
}
