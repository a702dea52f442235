// How each kind of group looks, for the picture and its legend alike. Looks are attributes and
// not CSS, so that a downloaded picture needs nothing else.

import { svg } from "../shared/dom.js";
import { clamp } from "../shared/scale.js";
import { along, mix } from "../shared/theme.js";

export const TRUE_MARK = "★";
export const FALSE_MARK = "✕";
// Powers of ten below α at which the colour scale ends.
export const DECADES = 6;

export class Marks {
  constructor(theme, alpha) {
    this.theme = theme;
    this.alpha = alpha;
  }

  #evidence(p) {
    return clamp(Math.log10(this.alpha / p) / DECADES, 0, 1);
  }

  colour({ status, p }) {
    return status === "rejected" ? along(this.theme.evidence, this.#evidence(p)) : this.theme.line;
  }

  #stroke(item) {
    return {
      stroke: this.colour(item),
      "stroke-width": item.status === "rejected" ? 2.5 + 1.75 * this.#evidence(item.p) : 1.1,
      "stroke-dasharray": item.status === "untested" ? "2 3" : null,
      "stroke-linecap": "round",
      "stroke-linejoin": "round",
    };
  }

  branch(item, d) {
    return svg("path", { d, fill: "none", ...this.#stroke(item) });
  }

  wedge(item, from, to, y, half) {
    const fills = { rejected: this.colour(item), kept: this.theme.wash };
    const fill = fills[item.status] ?? this.theme.background;
    const d = `M${from},${y}L${to},${y - half}V${y + half}Z`;
    return svg("path", { d, fill, ...this.#stroke(item), "stroke-width": 1 });
  }

  /** The joint of an open group, or the tip of a single variable. */
  dot(item, x, y) {
    const { background } = this.theme;
    const colour = this.colour(item);
    if (item.finding) {
      const d = `M${x - 8},${y}l8,-8l8,8l-8,8Z`;
      return svg("path", { d, fill: colour, stroke: background, "stroke-width": 1.5 });
    }
    const looks = {
      rejected: { r: 5, fill: colour, stroke: background, "stroke-width": 1.5 },
      kept: { r: 3, fill: colour },
      untested: { r: 3, fill: background, stroke: colour },
    };
    return svg("circle", { cx: x, cy: y, ...looks[item.status] });
  }

  /** A comb, for the small groups that a folded chain sheds. */
  comb(item, to, y) {
    const teeth = [0, 1, 2, 3, 4].map((k) => `M${to - 4 * k},${y - 4.5}v9`).join("");
    return svg("path", { d: teeth, stroke: this.theme.line, "stroke-width": 1.3 });
  }

  /** The break in a branch that stands for a folded chain. */
  gap(item, x, y) {
    const slash = (at) => `M${at - 2.5},${y + 7}l5,-14`;
    const line = (d, stroke, width) => svg("path", { d, stroke, "stroke-width": width });
    return svg(
      "g",
      {},
      line(slash(x), this.theme.background, 5),
      line(slash(x - 3) + slash(x + 3), this.colour(item), 1.5),
    );
  }

  band(x, y, width, height) {
    const fill = mix(this.theme.background, this.theme.positive, 0.15);
    return svg("rect", { x, y, width, height, rx: 7, fill });
  }

  text(x, y, attributes, ...content) {
    const look = { "font-size": 12, fill: this.theme.soft, "dominant-baseline": "central" };
    return svg("text", { x, y, ...look, ...attributes }, ...content);
  }
}
