// Two buttons that save the Plotly chart above them, in the colours of paper. While a result
// streams in, this also brings the chart up to date.

const PAPER = {
  text: "#1b2430",
  background: "#ffffff",
  grid: "#e4e9ee",
  family: "Helvetica, Arial, sans-serif",
};
const FILE = { width: 900, margin: { l: 24, r: 24, t: 48, b: 24 }, pngScale: 3 };

/** A copy of a figure in these colours. */
export function inColours({ data, layout }, { text, background, grid, family }) {
  const title = { standoff: 10, font: { size: 12 } };
  const axis = { gridcolor: grid, zerolinecolor: grid, ticklabelstandoff: 6, title };
  const look = {
    template: { layout: { xaxis: axis, yaxis: axis } },
    font: { color: text, family, size: 12 },
    paper_bgcolor: background,
    plot_bgcolor: background,
  };
  return structuredClone({ data, layout: { ...layout, ...look } });
}

export function saveFigure(figure, format, filename) {
  const copy = inColours(figure, PAPER);
  copy.layout.margin = FILE.margin;
  const size = { width: FILE.width, height: copy.layout.height + 40 };
  const scale = format === "png" ? FILE.pngScale : 1;
  window.Plotly.downloadImage(copy, { format, filename, scale, ...size });
}

/** Streamlit's theme and the chart's size stay as they are. */
function update(chart, { data, layout }) {
  const { template, width, height } = chart.layout;
  window.Plotly.react(chart, data, { ...layout, template, width, height });
}

export default function ({ parentElement, data }) {
  const find = () => document.querySelector(`.st-key-${data.container} .js-plotly-plot`);
  if (data.newer && find()?.layout) update(find(), data.newer);
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = () => {
      const chart = find();
      if (chart) saveFigure(chart, button.dataset.format, data.filename);
    };
  }
}
