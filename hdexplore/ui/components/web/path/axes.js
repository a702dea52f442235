// Text and axes for the charts of the path.

import { svg } from "../shared/dom.js";
import { number } from "../shared/text.js";

export function caption(x, y, anchor, text, attributes = {}, ...more) {
  return svg("text", { x, y, "text-anchor": anchor, ...attributes }, text, ...more);
}

/** Horizontal grid lines, with their values to the left. */
export function gridLines(values, y, left, right, format = number) {
  return values.flatMap((value) => [
    svg("path", { class: "grid", d: `M${left},${y(value)}H${right}` }),
    caption(left - 6, y(value), "end", format(value)),
  ]);
}

export const polyline = (points) => `M${points.map((point) => point.join(",")).join("L")}`;
