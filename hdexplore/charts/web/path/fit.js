// Observed against fitted values. The points are on a canvas, as there may be thousands.

import { freshContext, html, resize, svg } from "../shared/dom.js";
import { clamp, linear, padded, spaced, ticks } from "../shared/scale.js";
import { percent, textWidth, whole } from "../shared/text.js";
import { caption, gridLines, tickFormat } from "./axes.js";

const BOX = { right: 8, top: 8, bottom: 170, height: 208 };
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

export class FitChart {
  constructor(element, model) {
    this.model = model;
    this.heading = element.querySelector("h3");
    this.frame = element.querySelector(".scatter");
  }

  draw(theme) {
    const { range, observed, sampled, status } = this.model.fit;
    const { binary } = this.model;
    const width = this.frame.clientWidth;
    const shown = padded(range, 0.04);
    const values = binary ? [0, 0.5, 1] : ticks(shown, 4);
    const format = tickFormat(values);
    // Survival times are drawn against the rank of the hazard, so they have a scale of their own.
    const heights = status ? padded([0, Math.max(...observed)], 0.04) : shown;
    const levels = binary ? [0, 1] : ticks(heights, 4);
    const widths = (numbers) =>
      numbers.map((value) => textWidth(tickFormat(numbers)(value), theme.font(11)));
    const widest = Math.max(...widths(values), ...widths(levels));
    const [left, right] = [widest + 26, width - BOX.right];
    const x = linear(shown, [left, right]);
    const y = linear(binary ? [-0.35, 1.35] : heights, [BOX.bottom, BOX.top]);
    this.x = linear([0, 65535], range.map(x));
    // The two classes are spread into bands, the same way at every λ.
    const spread = (k) => (binary ? 0.5 * (((k * GOLDEN_RATIO) % 1) - 0.5) : 0);
    this.ys = observed.map((value, k) => y(value + spread(k)));

    const [low, high] = range;
    const guide =
      binary || status
        ? `M${x((low + high) / 2)},${BOX.top}V${BOX.bottom}`
        : `M${x(low)},${y(low)}L${x(high)},${y(high)}`;
    const across = status ? "Percentile of hazard" : binary ? "Fitted probability" : "Fitted";
    const upward = status ? "Time (censored in grey)" : "Observed";
    const part = sampled ? `, ${whole(observed.length)} samples shown` : "";
    const middle = (BOX.top + BOX.bottom) / 2;
    resize(this.frame.querySelector("svg"), width, BOX.height).replaceChildren(
      ...gridLines(levels, y, left, right),
      svg("path", { class: "rule", d: `M${left},${BOX.bottom}H${right}` }),
      svg("path", { class: "landmark", d: guide }),
      ...spaced(values, x, widest + 8).map((value) =>
        caption(x(value), BOX.bottom + 12, "middle", format(value)),
      ),
      caption((left + right) / 2, BOX.bottom + 29, "middle", across + part),
      caption(0, 0, "middle", upward, { transform: `translate(6,${middle}) rotate(-90)` }),
    );
    this.context = freshContext(this.frame.querySelector("canvas"), width, BOX.height);
    this.colours = observed.map((_, k) => (status?.[k] === 0 ? theme.line : theme.positive));
    this.context.globalAlpha = clamp(14 / Math.sqrt(observed.length), 0.35, 0.75);
    this.radius = clamp(40 / Math.sqrt(observed.length), 1.3, 3);
    this.width = width;
  }

  show(step) {
    const { context, radius, model } = this;
    const share = `${percent(model.explained[step])} of ${model.measure}`;
    this.heading.replaceChildren("Fit", html("span", { class: "soft" }, `${share} explained`));
    context.clearRect(0, 0, this.width, BOX.height);
    model.fittedAt(step).forEach((value, k) => {
      const [x, y] = [this.x(value), this.ys[k]];
      context.fillStyle = this.colours[k];
      // Squares are much quicker to paint, and look like discs when they are this small.
      if (radius < 1.5) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      return context.fill();
    });
  }
}
