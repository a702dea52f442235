// The dendrogram, as SVG elements. Only what lies within the viewport is made.

import { svg } from "../shared/dom.js";
import { clamp, spaced } from "../shared/scale.js";
import { LABEL_GAP, label, labelled } from "./labels.js";
import { hasHeader, headerHeight } from "./layout.js";
import { AXIS_HEIGHT } from "./viewport.js";
import { description, title } from "./words.js";

const AXIS_TICKS = [1, 0.5, 0.1, 0.01, 0.8, 0.2, 0.05, 0.9, 0.3, 0.02, 0.7, 0.4, 0.6, 0.005];
// Rows thinner than this share their pixels with a neighbour, and only one of them is drawn.
const THINNEST_ROW = 5;
const CROWDED = 0.25;

const hasRow = (item) => hasHeader(item) || item.below.length === 0;

export const itemId = (id) => `group-${id}`;

/** `active` has the keyboard's focus, and `selected` is described in the card. */
export function picture({ items, axis }, view, marks, { selected, active } = {}) {
  const shown = visible(items, view, active);
  const withText = shown.filter(hasRow);
  const named = labelled(withText, (item) => labelBox(item, view).y, selected);
  const branches = shown
    .filter((item) => item.above)
    .map((item) => [item, branch(item, view, marks)]);
  const layer = (wanted) => branches.filter(([item]) => wanted(item)).flatMap(([, made]) => made);
  return [
    svg(
      "defs",
      {},
      svg(
        "clipPath",
        { id: "branches" },
        svg("rect", { width: view.edge + 9, height: view.height }),
      ),
    ),
    svg(
      "g",
      { "aria-hidden": true },
      shown
        .filter((item) => item.label && item.below.length && !item.finding)
        .map((item) => outline(item, view, marks)),
      shown.filter((item) => item.finding).map((item) => findingBand(item, view, marks)),
      svg(
        "g",
        clipping(view),
        layer((item) => item.status !== "rejected"),
        layer((item) => item.status === "rejected"),
      ),
    ),
    ...shown.map((item) => group(item, view, marks, named.has(item), selected, active)),
    axisStrip(axis, view, marks),
  ];
}

/** Branches reach into the labels only when zoomed, and clipping is slow to paint. */
const clipping = (view) => (view.zoom > 1 ? { "clip-path": "url(#branches)" } : {});

function visible(items, view, active) {
  const drawn = new Set();
  return items.filter((item) => {
    const joint = view.y(item.above?.y ?? item.y);
    const [top, bottom] = [view.y(item.top), view.y(item.bottom)];
    const reach = hasRow(item) ? [top, bottom] : [view.y(item.y)];
    if (Math.max(joint, ...reach) < AXIS_HEIGHT || Math.min(joint, ...reach) > view.height) {
      return item.id === active;
    }
    if (view.stretch > CROWDED || item.finding || item.found || item.id === active) return true;
    const cell = (at) => Math.round(at / THINNEST_ROW);
    const place = `${item.status} ${cell(view.x(item.x))} ${cell(view.y(item.y))} ${cell(joint)}`;
    return !drawn.has(place) && drawn.add(place);
  });
}

function branch(item, view, marks) {
  const [fromX, fromY] = [view.x(item.above.x), view.y(item.above.y)];
  const [x, y] = [view.x(item.x), view.y(item.y)];
  const radius = Math.min(7, Math.abs(y - fromY), x - fromX);
  const turn = y - Math.sign(y - fromY) * radius;
  const d = `M${fromX},${fromY}V${turn}Q${fromX},${y} ${fromX + radius},${y}H${x}`;
  const gap = item.afterFold && marks.gap(item, (fromX + radius + x) / 2, y);
  return [marks.branch(item, d), gap];
}

function findingBand(item, view, marks) {
  const left = clamp(view.x(item.x) - 14, 0, view.edge - 14);
  const height = (item.bottom - item.top) * view.stretch;
  return marks.band(left, view.y(item.top) + 1, view.width - left, Math.max(height - 2, 2));
}

/** Shows how far an open group of the user's reaches. */
function outline(item, view, marks) {
  const x = view.edge + LABEL_GAP - 7;
  const [y, height] = [view.y(item.top) + 1, (item.bottom - item.top) * view.stretch - 2];
  const look = { rx: 6, fill: "none", stroke: marks.theme.line, "stroke-width": 0.75 };
  return svg("rect", { x, y, width: view.width - x - 0.5, height: Math.max(height, 2), ...look });
}

function labelBox(item, view) {
  const height = (item.below.length ? headerHeight(item) : item.bottom - item.top) * view.stretch;
  return { y: view.y(item.top) + height / 2, height };
}

function group(item, view, marks, named, selected, active) {
  const [x, y] = [view.x(item.x), view.y(item.y)];
  const open = item.below.length > 0;
  const box = labelBox(item, view);
  const target = (part, left, middle, width, height) =>
    svg("rect", {
      class: part,
      x: left,
      y: middle - height / 2,
      width,
      height,
      rx: 5,
      fill: "none",
    });
  const left = Math.min(x, view.edge) - (item.fold ? 22 : item.leaf ? 8 : 0);
  const handle = open
    ? x <= view.edge && target("handle", x - 9, y, 18, 18)
    : target("handle", left, y, view.edge + 8 - left, box.height);
  const labelX = view.edge + LABEL_GAP;
  return svg(
    "g",
    {
      id: itemId(item.id),
      class: [item.status, item.finding && "finding", item.fold && "fold", item.found && "found"]
        .concat(item.id === active && "active")
        .filter(Boolean)
        .join(" "),
      role: "treeitem",
      "aria-level": item.level,
      "aria-expanded": item.leaf ? null : open,
      "aria-selected": item.id === selected,
      // What is written beside a group is its name, so that speech input can pick it.
      "aria-label": named ? null : title(item),
      "aria-description": description(item).join(". "),
    },
    svg("g", clipping(view), shape(item, view, marks, box.height)),
    named && label(item, marks, labelX, box.y, view.width - labelX - 6, box.height),
    handle,
    hasRow(item) &&
      target("label", view.edge + 9, box.y, view.width - view.edge - 10, box.height),
  );
}

function shape(item, view, marks, height) {
  const [x, y, end] = [view.x(item.x), view.y(item.y), view.x(1)];
  if (item.fold) return marks.comb(item, end, y);
  if (item.leaf || item.below.length) return marks.dot(item, x, y);
  const share = item.finding ? 0.33 : Math.min(0.14 + 0.12 * Math.log10(item.size), 0.42);
  return [marks.wedge(item, x, end, y, share * height), item.finding && marks.dot(item, x, y)];
}

function axisStrip(axis, view, marks) {
  const { background, line } = marks.theme;
  const cover = svg("rect", { width: view.width, height: AXIS_HEIGHT - 6, fill: background });
  if (!axis) return svg("g", { "aria-hidden": true }, cover, overflowBar(view, marks));
  const at = (r2) => view.x(axis(r2));
  const inView = AXIS_TICKS.filter(
    (r2) => axis(r2) !== null && at(r2) > 10 && at(r2) <= view.edge + 1,
  );
  const base = AXIS_HEIGHT - 7;
  const ticks = spaced(inView, at, 38);
  const d = `M12,${base}H${view.edge}${ticks.map((r2) => `M${at(r2)},${base}v-4`).join("")}`;
  return svg(
    "g",
    { "aria-hidden": true },
    cover,
    svg("path", { d, stroke: line, "stroke-width": 0.75 }),
    marks.text(12, 9, {}, "Mean r² where a group splits (uneven scale)"),
    ticks.map((r2) =>
      marks.text(at(r2), base - 12, { "text-anchor": "middle", "font-size": 11 }, `${r2}`),
    ),
    overflowBar(view, marks),
  );
}

/** Which part of the rows is in view, if not all are. */
function overflowBar(view, marks) {
  const all = view.content * view.stretch;
  const room = view.height - AXIS_HEIGHT;
  if (all <= room) return null;
  const [y, height] = [AXIS_HEIGHT - (view.top / all) * room, Math.max((room / all) * room, 8)];
  return svg("rect", { x: view.width - 4, y, width: 4, height, rx: 2, fill: marks.theme.line });
}
