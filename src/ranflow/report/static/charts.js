// Gives plotly's charts one look, and draws those that the page holds.
"use strict";

ranflow.plot = (holder, { data, layout }) => {
  const axis = { automargin: true, gridcolor: "#e9edf1", zerolinecolor: "#c5ccd5" };
  const look = {
    font: { family: getComputedStyle(holder).fontFamily, size: 12, color: "#1c2430" },
    margin: { t: 28, r: 16, b: 52, l: 50 },
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    xaxis: { ...axis, title: { standoff: 8 } },
    yaxis: { ...axis, title: { standoff: 8 } },
  };
  // In the chart itself, so that a saved picture says it too.
  const label = {
    ...{ text: "simulated data", showarrow: false, yshift: -34, xanchor: "right", yanchor: "top" },
    ...{ xref: "paper", yref: "paper", x: 1, y: 0, font: { size: 10, color: "#566170" } },
  };
  const annotations = [...(layout.annotations ?? []), ...(ranflow.simulated ? [label] : [])];
  return Plotly.react(
    holder,
    data,
    { ...layout, annotations, template: { layout: look } },
    { displaylogo: false, responsive: true, modeBarButtonsToRemove: ["select2d", "lasso2d"] },
  );
};

(async () => {
  for (const figure of document.querySelectorAll("figure > script")) {
    await ranflow.plot(figure.previousElementSibling, JSON.parse(figure.textContent));
    await new Promise((resume) => setTimeout(resume)); // the page answers between charts
  }
})();
