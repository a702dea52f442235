// Where each item lies: `y` in pixels before any zoom, and `x` from 0 (root) to 1 (leaves).

const ROW = 19;
// In units of mean r², the least distance from a group to its parent.
const LEAST_STEP = 0.1;

/** An open finding, or a group that the user named, keeps its label in a header above its parts. */
export const hasHeader = (item) => item.finding || item.label !== null;
export const headerHeight = (item) => (!item.finding ? ROW + 7 : item.size > 2 ? 56 : 45);

function rowHeight(item) {
  if (item.vague || !item.above) return 60 + 16 * Math.log10(item.size);
  if (item.finding) return item.size > 1 || item.wrong ? headerHeight(item) : 36;
  if (item.above?.vague) return ROW + 5 + (90 * item.size) / item.above.size;
  if (item.above?.finding) return ROW + 5;
  return item.fold ? ROW + 3 : ROW + 3.5 * Math.log10(item.size);
}

/** Give every item `x`, `y`, `top` and `bottom`. Returns the height, and the x of a mean r². */
export function layOut(items) {
  let height = 0;
  for (const item of items) {
    item.top = height;
    if (item.below.length === 0) height += rowHeight(item);
    else if (hasHeader(item)) height += headerHeight(item);
    item.bottom = height;
  }
  for (const item of items.toReversed()) {
    const [first, last] = [item.below[0], item.below.at(-1)];
    item.bottom = last?.bottom ?? item.bottom;
    item.y = first ? (first.y + last.y) / 2 : (item.top + item.bottom) / 2;
  }
  return { height, axis: placeAcross(items) };
}

/**
 * Order the groups by their mean r², as in any dendrogram, but stretch the axis where splits crowd.
 * With many variables, most splits near the root differ in the third decimal.
 */
function placeAcross(items) {
  const isGroup = (item) => !item.leaf && !item.fold;
  const marks = [];
  // No child may precede its parent: rounding is undone here, and the sort is stable for ties.
  for (const item of items) item.r2 = Math.max(item.r2, item.above?.r2 ?? 0);
  for (const item of items.filter(isGroup).sort((a, b) => a.r2 - b.r2)) {
    const last = marks.at(-1);
    const step = item.afterFold ? 2.2 * LEAST_STEP : LEAST_STEP;
    item.x = last ? Math.max(last.x + item.r2 - last.r2, item.above.x + step) : 0;
    marks.push({ r2: item.r2, x: item.x });
  }
  const last = marks.at(-1) ?? { r2: 0, x: 0 };
  const end = last.x + Math.max(1 - last.r2, 2.2 * LEAST_STEP, last.x / 12);
  marks.push({ r2: 1, x: end });
  for (const item of items) item.x = isGroup(item) ? item.x / end : 1;
  return (r2) => {
    const after = marks.findIndex((mark) => mark.r2 >= r2);
    if (after <= 0) return null;
    const [a, b] = [marks[after - 1], marks[after]];
    return (a.x + ((r2 - a.r2) / (b.r2 - a.r2)) * (b.x - a.x)) / end;
  };
}
