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
const plots = document.querySelectorAll(".plot");
for (const plot of plots) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  Plotly.newPlot(plot, data, { template, ...layout }, { displayModeBar: false, responsive: true });
}
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
