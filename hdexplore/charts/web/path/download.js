// The two charts of the path as a file, with λ where it stands.

import { svg } from "../shared/dom.js";
import { saveDrawing } from "../shared/download.js";
import { polyline } from "./axes.js";

const LOOKS = [
  ...["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linejoin"],
  ...["paint-order", "font-size", "font-weight", "dominant-baseline"],
];

/** A copy of what is drawn in `layer`, with its looks as attributes, as a file has no CSS. */
function unstyled(layer) {
  const copy = layer.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  layer.querySelectorAll("*").forEach((original, k) => {
    const style = getComputedStyle(original);
    for (const look of LOOKS) copies[k].setAttribute(look, style.getPropertyValue(look));
  });
  return [...copy.children];
}

export function downloadCharts(charts, step, format) {
  const { model, theme, width, height } = charts;
  const lines = (inColour, isShown) =>
    charts.strokes(inColour).flatMap(({ points, colour, opacity, thickness }) => {
      const shown = points.filter(([x]) => isShown(x));
      const look = { stroke: colour, "stroke-opacity": opacity, "stroke-width": thickness };
      return shown.length > 1 ? svg("path", { d: polyline(shown), fill: "none", ...look }) : [];
    });
  const parts = [
    ...unstyled(charts.axes),
    ...lines(false, (x) => x >= charts.xs[step]),
    ...lines(true, (x) => x <= charts.xs[step]),
    ...unstyled(charts.cursor),
  ];
  return saveDrawing({ title: model.title, parts, width, height }, theme, "path", format);
}
