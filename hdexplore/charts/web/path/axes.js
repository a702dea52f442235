// Text and axes for the charts of the path.

import { svg } from "../shared/dom.js";
import { clamp } from "../shared/scale.js";
import { number } from "../shared/text.js";

export function caption(x, y, anchor, text, attributes = {}, ...more) {
  return svg("text", { x, y, "text-anchor": anchor, ...attributes }, text, ...more);
}

/** A format with enough digits to tell evenly spaced values apart. */
export function tickFormat(values) {
  const largest = Math.max(...values.map(Math.abs));
  const digits = Math.ceil(Math.log10(largest / (values[1] - values[0]))) + 1;
  return (value) => number(value, clamp(digits || 3, 2, 12));
}

/** Horizontal grid lines, with their values to the left. */
export function gridLines(values, y, left, right) {
  const format = tickFormat(values);
  return values.flatMap((value) => [
    svg("path", { class: "grid", d: `M${left},${y(value)}H${right}` }),
    caption(left - 6, y(value), "end", format(value)),
  ]);
}

export const polyline = (points) => `M${points.map((point) => point.join(",")).join("L")}`;
