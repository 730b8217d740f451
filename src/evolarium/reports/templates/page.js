const axis = {
  gridcolor: "#edf0f4",
  linecolor: "#c9cfda",
  zerolinecolor: "#c9cfda",
  automargin: true,
  exponentformat: "none",
  separatethousands: true,
  title: { standoff: 6, font: { size: 12 } },
};
const template = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#4a5468" },
    margin: { l: 8, r: 16, t: 8, b: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    xaxis: { ...axis, showline: true },
    yaxis: axis,
  },
};

/** Charts in a folded section wait until it opens, since they take their size from the page. */
function drawVisible() {
  for (const plot of document.querySelectorAll(".plot:not(.js-plotly-plot)")) {
    if (plot.closest("details:not([open])")) continue;
    const { data, layout } = JSON.parse(plot.dataset.figure);
    Plotly.newPlot(plot, data, { template, ...layout }, { displayModeBar: false, responsive: true });
  }
}
drawVisible();
addEventListener("toggle", drawVisible, true);
for (const button of document.querySelectorAll(".save")) {
  const plot = button.parentElement.querySelector(".plot");
  const filename = plot.ariaLabel.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 80) ?? "figure";
  button.addEventListener("click", () => Plotly.downloadImage(plot, { format: "svg", filename }));
}
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
  drawVisible();
});
