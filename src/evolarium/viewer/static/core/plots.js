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

/**
 * @param {HTMLElement} target
 * @param {object[]} traces
 * @param {{ xaxis?: object, yaxis?: object } & Record<string, unknown>} layout
 */
export async function plot(target, traces, { xaxis, yaxis, ...layout }) {
  const plotly = await loadPlotly();
  if (!plotly || !target.clientWidth) return;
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
  await plotly.react(target, traces, { ...style, ...layout }, { displayModeBar: false });
}

/**
 * Free the plots inside an element that is about to be emptied.
 * @param {HTMLElement} parent
 */
export function discardPlots(parent) {
  for (const target of parent.querySelectorAll(".js-plotly-plot"))
    /** @type {any} */ (window).Plotly.purge(target);
}

/** @param {[string, string][]} entries Each label with its colour. */
export function plotKey(entries) {
  const items = entries.map(([label, colour]) => element("li", {}, swatch(colour), heading(label)));
  return element("ul", { class: "key" }, ...items);
}
