// The card for the selected group. What the tree knows shows at once, and the rest on arrival.

import { freshContext, html, pointerIn } from "../shared/dom.js";
import { clamp } from "../shared/scale.js";
import { number, pValue, percent, whole } from "../shared/text.js";
import { mix } from "../shared/theme.js";
import { FALSE_MARK, TRUE_MARK } from "./marks.js";
import { title, truthNote, verdict } from "./words.js";

const MAP_SIZE = 124;
const MOST_WRITTEN = 5;
const PENDING = "…";

/** `group` holds the server's details of `node`, or is null while they are on their way. */
export function card(node, group, theme, close) {
  const button = html("button", { class: "close", "aria-label": "Close the details" }, "×");
  button.onclick = close;
  const note = truthNote(node);
  const mark = node.wrong ? FALSE_MARK : TRUE_MARK;
  const heading = html(
    "h3",
    {},
    title(node),
    html("span", { class: "soft" }, verdict(node)),
    note && html("span", { class: node.wrong ? "wrong" : "truth" }, `${mark} ${note}`),
  );
  return [
    html("div", { class: "about" }, heading, facts(node, group), group && members(node, group)),
    node.size > 1 && group && correlationMap(node, group, theme),
    button,
  ].filter(Boolean);
}

function facts(node, group) {
  const fact = (name, value, meaning) =>
    html("div", { title: meaning }, html("dt", { class: "soft" }, name), html("dd", {}, value));
  const rSquared = group?.rSquared ?? null;
  return html(
    "dl",
    {},
    fact("Adjusted p", node.p === undefined ? "not tested" : pValue(node.p).replace("= ", "")),
    fact(
      "R² lost without it",
      rSquared === null ? PENDING : percent(rSquared),
      "The share of the response's variation that the rest cannot explain in its place",
    ),
    !node.leaf && node.r2 > 0 && fact("Mean r² across its split", number(node.r2, 2)),
  );
}

function members(node, { members: names, trueMembers }) {
  if (node.size === 1) return null;
  const chip = (name) =>
    html(
      "li",
      {},
      name,
      trueMembers.includes(name) && html("span", { class: "truth" }, ` ${TRUE_MARK}`),
    );
  const more = node.size - names.length;
  return html(
    "ul",
    { class: "members", "aria-label": "Members", tabindex: 0 },
    names.map(chip),
    more > 0 && html("li", { class: "soft more" }, `and ${whole(more)} more`),
  );
}

function correlationMap(node, { mapped, correlations }, theme) {
  const canvas = html("canvas", { role: "img", "aria-label": "Correlations between the members" });
  const context = freshContext(canvas, MAP_SIZE, MAP_SIZE);
  const cell = MAP_SIZE / mapped.length;
  const side = mapped.length <= 12 ? cell - 1 : cell + 0.5;
  Object.assign(context, {
    font: theme.font(11, 600),
    textAlign: "center",
    textBaseline: "middle",
  });
  const shades = new Map();
  const shade = (r) => mix(theme.grid, r < 0 ? theme.negative : theme.positive, Math.abs(r));
  correlations.forEach((row, i) =>
    row.forEach((r, j) => {
      if (!shades.has(r)) shades.set(r, shade(r));
      context.fillStyle = shades.get(r);
      context.fillRect(j * cell, i * cell, side, side);
      if (mapped.length > MOST_WRITTEN) return;
      context.fillStyle = Math.abs(r) > 0.7 ? "white" : theme.text;
      context.fillText(number(r, 2).replace("0.", "."), (j + 0.5) * cell, (i + 0.5) * cell);
    }),
  );
  canvas.onpointermove = (event) => {
    const { x, y } = pointerIn(canvas, event);
    const [i, j] = [y, x].map((at) => clamp(Math.floor(at / cell), 0, mapped.length - 1));
    canvas.title = `${mapped[i]} and ${mapped[j]}: r = ${number(correlations[i][j], 2)}`;
  };
  const sampled = mapped.length < node.size ? `, ${mapped.length} shown` : "";
  const swatch = (colour, sign) => [html("i", { style: `background: ${colour}` }), sign];
  const key = ["r", ...swatch(theme.negative, "−1"), ...swatch(theme.positive, "+1"), sampled];
  return html("figure", {}, canvas, html("figcaption", { class: "soft" }, key));
}
