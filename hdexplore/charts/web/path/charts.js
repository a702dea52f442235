// The coefficient paths above the cross-validation curve, on one λ axis.
//
// The paths are painted once, on two canvases, faint and in colour. Moving λ only uncovers more or
// less of the second, so a drag costs the same with ten paths as with a thousand.

import { freshContext, resize, svg } from "../shared/dom.js";
import { clamp, extent, linear, padded, spaced, ticks } from "../shared/scale.js";
import { clipped, number, textWidth } from "../shared/text.js";
import { caption, gridLines, polyline } from "./axes.js";

const LEFT = 50;
const RIGHT = 10;
const MOST_NAMES = 7;
const NAME_HEIGHT = 14;

export class PathCharts {
  constructor(element, model) {
    this.element = element;
    this.model = model;
    for (const part of ["axes", "ahead", "behind", "cursor"]) {
      this[part] = element.querySelector(`.${part}`);
    }
  }

  /** The step nearest to a horizontal position. */
  stepAt(x) {
    const distances = this.xs.map((at) => Math.abs(at - x));
    return distances.indexOf(Math.min(...distances));
  }

  /** Draw all that does not depend on λ. */
  draw(theme) {
    const { lambdas, variables, cv } = this.model;
    const width = this.element.clientWidth;
    const split = width < 450 ? 270 : 320;
    const height = split + 186;
    Object.assign(this, { theme, width, height });
    this.upper = { top: 52, bottom: split };
    this.lower = { top: split + 44, bottom: height - 26 };
    const logarithmic = linear([lambdas[0], lambdas.at(-1)].map(Math.log), [LEFT, width - RIGHT]);
    this.x = (lambda) => logarithmic(Math.log(lambda));
    this.xs = lambdas.map(this.x);
    this.range = padded(extent([0, ...variables.flatMap((one) => extent(one.standard))]), 0.05);
    this.y = linear(this.range, [this.upper.bottom, this.upper.top]);
    const bounds = cv.mean.flatMap((mean, k) =>
      mean === null ? [] : [mean - cv.se[k], mean + cv.se[k]],
    );
    this.errorRange = padded(extent(bounds), 0.08);
    this.errorY = linear(this.errorRange, [this.lower.bottom, this.lower.top]);

    this.element.style.height = `${height}px`;
    resize(this.cursor, width, height);
    resize(this.axes, width, height).replaceChildren(
      ...this.#frame(),
      ...this.#errorCurve(),
      ...this.#landmarks(),
    );
    this.#paint(freshContext(this.ahead, width, split + 2), false);
    this.#paint(freshContext(this.behind, width, split + 2), true);
  }

  #frame() {
    const { lambdas, cv, truth } = this.model;
    const { lower, width } = this;
    const powers = [];
    for (
      let power = Math.floor(Math.log10(lambdas.at(-1)));
      10 ** power <= lambdas[0];
      power += 1
    ) {
      powers.push(10 ** power);
    }
    const round = [1, 5, 2].flatMap((factor) => powers.map((power) => factor * power));
    const inside = round.filter((value) => this.x(value) >= LEFT && this.x(value) <= width - 24);
    const heading = (y, text, note) =>
      svg("text", { y, class: "heading" }, text, svg("tspan", {}, `\u2002${note}`));
    return [
      heading(9, "Coefficients", "per standard deviation"),
      truth?.count && caption(width - RIGHT, 9, "end", "★ true effect", { class: "true" }),
      heading(lower.top - 16, "Cross-validation", `${cv.loss} ± 1 s.e.`),
      ...gridLines(ticks(this.range, 6), this.y, LEFT, width - RIGHT),
      ...gridLines(ticks(this.errorRange, 4), this.errorY, LEFT, width - RIGHT),
      svg("path", { class: "rule", d: `M${LEFT},${this.y(0)}H${width - RIGHT}` }),
      svg("path", { class: "rule", d: `M${LEFT},${lower.bottom}H${width - RIGHT}` }),
      caption(LEFT - 30, lower.bottom + 15, "end", "λ", { class: "heading" }),
      ...spaced(inside, this.x, 52).flatMap((value) => [
        svg("path", { class: "rule", d: `M${this.x(value)},${lower.bottom}v4` }),
        caption(this.x(value), lower.bottom + 15, "middle", number(value, 1)),
      ]),
    ].filter(Boolean);
  }

  #errorCurve() {
    const { mean, se } = this.model.cv;
    const steps = [...mean.keys()].filter((k) => mean[k] !== null);
    const edge = (sign) => steps.map((k) => [this.xs[k], this.errorY(mean[k] + sign * se[k])]);
    return [
      svg("path", { class: "error-band", d: `${polyline([...edge(1), ...edge(-1).reverse()])}Z` }),
      svg("path", { class: "error-curve", d: polyline(edge(0)) }),
    ];
  }

  /** Dotted lines at the named λ, with their labels stacked where they would touch. */
  #landmarks() {
    const { upper, lower } = this;
    const lines = (x) => `M${x},${upper.top}V${upper.bottom}M${x},${lower.top}V${lower.bottom}`;
    const rowEnds = [];
    const marks = this.model.landmarks.toSorted((a, b) => a.step - b.step);
    return marks.flatMap(({ step, short }) => {
      const at = this.xs[step];
      const width = textWidth(short, this.theme.font(11)) + 8;
      const crowded = marks.some((other) => other.step > step && this.xs[other.step] < at + width);
      const before = (crowded && at - width > LEFT) || at + width > this.width;
      const x = before ? at - width + 4 : at + 4;
      const free = rowEnds.findIndex((end) => end <= x);
      const row = free < 0 ? rowEnds.length : free;
      rowEnds[row] = x + width;
      return [
        svg("path", { class: "landmark", d: lines(at) }),
        caption(x, lower.top + 7 + 13 * row, "start", short, { class: "halo" }),
      ];
    });
  }

  #points(variable) {
    const first = Math.max(variable.standard.findIndex((value) => value !== 0) - 1, 0);
    return this.xs.map((x, k) => [x, this.y(variable.standard[k])]).slice(first);
  }

  /** The line of each variable, back to front: in colour, or faint for beyond the present λ. */
  strokes(inColour) {
    const { model, theme } = this;
    const crowd = clamp(9 / Math.sqrt(model.variables.length), 0.3, 0.9);
    const inOrder = model.variables.toSorted((a, b) => a.isTrue - b.isTrue);
    return inOrder.map((variable) => ({
      points: this.#points(variable),
      colour: inColour || variable.isTrue ? model.colour(variable, theme) : theme.line,
      opacity: (variable.isTrue ? 1 : crowd) * (inColour ? 1 : 0.45),
      thickness: variable.isTrue ? 2.6 : inColour ? 1.4 : 1,
    }));
  }

  #paint(context, inColour) {
    context.lineJoin = "round";
    for (const { points, colour, opacity, thickness } of this.strokes(inColour)) {
      Object.assign(context, { strokeStyle: colour, globalAlpha: opacity, lineWidth: thickness });
      context.beginPath();
      for (const [x, y] of points) context.lineTo(x, y);
      context.stroke();
    }
  }

  /** Draw what follows λ. `pointed` is a variable whose whole path is picked out. */
  show(step, selected, pointed) {
    const { lambdas, cv } = this.model;
    const { upper, lower, width } = this;
    const x = this.xs[step];
    this.behind.style.clipPath = `inset(0 ${width - x}px 0 0)`;
    this.ahead.style.clipPath = `inset(0 0 0 ${x}px)`;
    const text = `λ = ${number(lambdas[step])}`;
    const half = textWidth(text, this.theme.font(12, 600)) / 2 + 10;
    const middle = clamp(x, half, width - half);
    const line = `M${x},${upper.top - 8}V${upper.bottom}M${x},${lower.top}V${lower.bottom}`;
    const error = cv.mean[step];
    const parts = [
      pointed && svg("path", { class: "pointed", d: polyline(this.#points(pointed)) }),
      svg("path", { class: "needle", d: line }),
      svg("rect", { class: "flag", x: middle - half, y: 23, width: 2 * half, height: 22, rx: 11 }),
      caption(middle, 34, "middle", text, { class: "flag-text" }),
      error !== null &&
        svg("circle", { class: "error-dot", cx: x, cy: this.errorY(error), r: 4.5 }),
      ...this.#names(step, selected),
    ];
    this.cursor.replaceChildren(...parts.filter(Boolean));
  }

  #names(step, selected) {
    const x = this.xs[step];
    const y = (variable) => this.y(variable.standard[step]);
    const onLeft = x > 0.72 * this.width;
    const room = Math.min(150, (onLeft ? x - LEFT : this.width - x) - 24);
    const first = selected.toSorted((a, b) => b.isTrue - a.isTrue).slice(0, 3 * MOST_NAMES);
    return spaced(first, y, NAME_HEIGHT)
      .slice(0, MOST_NAMES)
      .flatMap((variable) => {
        const name = clipped(variable.name, this.theme.font(12, 600), room);
        const star = variable.isTrue && svg("tspan", { class: "true" }, " ★");
        const fill = this.model.colour(variable, this.theme);
        const [at, anchor] = onLeft ? [x - 9, "end"] : [x + 9, "start"];
        return [
          svg("circle", { class: "tip", cx: x, cy: y(variable), r: 4, fill }),
          caption(at, y(variable), anchor, name, { class: "name halo" }, star),
        ];
      });
  }
}
