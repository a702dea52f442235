// Draws the Plotly figures in the page's colours. `inColours` and `saveFigure` are the dashboard's.

const figures = JSON.parse(document.getElementById("figures").textContent);

function drawCharts() {
  const style = getComputedStyle(document.body);
  const colours = {
    text: style.color,
    background: style.backgroundColor,
    grid: style.getPropertyValue("--rule"),
    family: style.fontFamily,
  };
  const config = { responsive: true, displayModeBar: false };
  for (const figure of document.querySelectorAll("[data-chart]")) {
    const chart = inColours(figures[figure.dataset.chart], colours);
    Plotly.newPlot(figure.querySelector(".chart"), { ...chart, config });
  }
}

for (const button of document.querySelectorAll("[data-format]")) {
  const name = button.closest("[data-chart]").dataset.chart;
  button.onclick = () => saveFigure(figures[name], button.dataset.format, name);
}

drawCharts();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
matchMedia("print").addEventListener("change", drawCharts);
