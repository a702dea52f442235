// The column of labels to the right of the branches.

import { svg } from "../shared/dom.js";
import { clipped, counted, nameList, pValue, textWidth, whole } from "../shared/text.js";
import { FALSE_MARK, TRUE_MARK } from "./marks.js";
import { VAGUE } from "./words.js";

export const LABEL_GAP = 14;
const LINE = 15;

function stars(item) {
  if (item.truth === 0) return "";
  const marks = item.truth > 3 ? `${TRUE_MARK}×${whole(item.truth)}` : TRUE_MARK.repeat(item.truth);
  // After a list of names, a bare star would seem to belong to the last of them.
  return item.size > 1 && (item.finding || item.leaf) ? `\u2002holds ${marks}` : ` ${marks}`;
}

/** The items whose labels fit without touching. Findings come first, then the largest groups. */
export function labelled(items, middle, selected) {
  const rank = (item) =>
    item.finding ? 3 : item.found || item.label || item.id === selected ? 2 : item.truth ? 1 : 0;
  const taken = new Set();
  const fits = (item) => {
    const half = item.finding ? 8 : 6;
    const first = Math.round(middle(item) - half);
    const pixels = Array.from({ length: 2 * half }, (_, k) => first + k);
    if (pixels.some((pixel) => taken.has(pixel))) return false;
    for (const pixel of pixels) taken.add(pixel);
    return true;
  };
  return new Set(items.toSorted((a, b) => rank(b) - rank(a) || b.size - a.size).filter(fits));
}

/** The label of an item, centred on `y` in a box of the given size. */
export function label(item, marks, x, y, width, height) {
  const { theme } = marks;
  const star = svg("tspan", { fill: theme.truthInk }, stars(item));
  if (item.finding) return findingLabel(item, marks, star, x, y, width, height);
  const room = width - textWidth(stars(item), theme.font(12));
  const strong = item.found || (item.label && item.below.length > 0);
  const font = theme.font(12, strong ? 700 : 400);
  const steps = item.fold && ` in ${whole(item.fold)} steps`;
  const size = item.fold ? counted(item.size, item.noun) + steps : sizeOf(item);
  const text =
    item.leaf && !item.label
      ? nameList(item.names, item.size, font, room)
      : clipped(item.label ? `${item.label} · ${size}` : size, font, room);
  const look = {
    fill: item.found || item.label ? theme.text : theme.soft,
    "font-weight": strong ? 700 : null,
    "font-style": item.status === "untested" ? "italic" : null,
  };
  return [marks.text(x, y, look, text, star)];
}

function sizeOf(item) {
  return counted(item.size, item.noun) + (item.waiting ? " …" : "");
}

function findingLabel(item, marks, star, x, y, width, height) {
  const { theme } = marks;
  const bold = { fill: theme.text, "font-size": 14, "font-weight": 700 };
  const font = theme.font(14, 700);
  const warning = { fill: theme.wrongInk, "font-weight": 700 };
  const p = `p ${pValue(item.p)}`;
  const room = width - textWidth(stars(item), font);
  const lines = Math.floor(height / LINE);
  const beside = textWidth(p, theme.font(12)) + 8;
  const short = item.size === 1 && !item.wrong && textWidth(item.label ?? item.names[0], font) + beside <= room;
  if (lines < 2 || short) {
    const look = item.wrong ? warning : { fill: theme.soft, "font-size": 12, "font-weight": 400 };
    const after = item.wrong ? ` ${FALSE_MARK}` : short && `\u2002${p}`;
    const [name] = heading(item, 1, font, item.wrong ? room - 18 : room);
    return [marks.text(x, y, bold, name, star, svg("tspan", look, after))];
  }
  const alone = item.size === 1;
  const heads = heading(item, lines - 1, font, alone ? room : width);
  const wrong = item.wrong ? `${FALSE_MARK} false finding\u2002` : "";
  const left = width - textWidth(wrong + stars(item), theme.font(12, 700));
  const facts = alone ? p : `${sizeOf(item)} · ${p}`;
  const fitting = [facts, p].find((text) => textWidth(text, theme.font(12)) <= left);
  const first = y - (LINE * heads.length) / 2;
  return [
    ...heads.map((head, k) => marks.text(x, first + LINE * k, bold, head, alone && star)),
    marks.text(
      x,
      first + LINE * heads.length,
      {},
      svg("tspan", warning, wrong),
      fitting,
      !alone && star,
    ),
  ];
}

/** What a finding is called, on one line, or on two if it needs and may have them. */
function heading(item, lines, font, width) {
  const fits = (text) => textWidth(text, font) <= width;
  if (item.label) return [clipped(item.label, font, width)];
  if (item.vague) {
    return lines > 1 && !fits(VAGUE) ? VAGUE.split(/(?<=,) /) : [clipped(VAGUE, font, width)];
  }
  const { names, size } = item;
  const start = (count) => `${names.slice(0, count).join(", ")},`;
  const count = names.findLastIndex((_, k) => fits(start(k + 1))) + 1;
  if (lines < 2 || count === 0 || count >= names.length)
    return [nameList(names, size, font, width)];
  return [start(count), nameList(names.slice(count), size - count, font, width)];
}
