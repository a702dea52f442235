// The legend, as SVG, so that the downloaded picture carries it too.

import { svg } from "../shared/dom.js";
import { number, textWidth } from "../shared/text.js";
import { DECADES, FALSE_MARK, TRUE_MARK } from "./marks.js";

const LEGEND_LINE = 24;
const SAMPLE = 30;

/** Two entries, so that a narrow screen can break the line between them. */
function evidenceScale(marks) {
  const { alpha, theme } = marks;
  const before = `Significant, adjusted p from ${number(alpha)}`;
  const after = `${number(alpha / 10 ** DECADES, 1)} or less`;
  const steps = Array.from({ length: 16 }, (_, k) =>
    marks.branch({ status: "rejected", p: alpha / 10 ** ((DECADES * k) / 15) }, `M${4 * k},0h4.5`),
  );
  for (const step of steps) step.setAttribute("stroke-linecap", "butt");
  const font = theme.font(12);
  return [
    { parts: [marks.text(0, 0, {}, before)], width: textWidth(before, font), gap: 8 },
    { parts: [...steps, marks.text(72, 0, {}, after)], width: 72 + textWidth(after, font) },
  ];
}

function entries(marks, items) {
  const { theme } = marks;
  const entry = (text, ...sample) => ({
    parts: [...sample, marks.text(SAMPLE, 0, {}, text)],
    width: SAMPLE + textWidth(text, theme.font(12)),
  });
  const sign = (mark, fill) =>
    marks.text(12, 0, { fill, "font-size": 14, "text-anchor": "middle" }, mark);
  const finding = { status: "rejected", finding: true, p: marks.alpha / 10 ** (DECADES / 2) };
  const [kept, untested] = [{ status: "kept" }, { status: "untested" }];
  return [
    ...evidenceScale(marks),
    entry("Finding", marks.band(0, -10, 24, 20), marks.dot(finding, 12, 0)),
    entry("Tested, not significant", marks.wedge(kept, 0, 24, 0, 6)),
    entry("Not tested", marks.wedge(untested, 0, 24, 0, 6)),
    items.some((item) => item.fold) &&
      entry("Folded chain", marks.branch(kept, "M1,0H24"), marks.comb(kept, 24, 0)),
    items[0].truth > 0 && entry("True effect", sign(TRUE_MARK, theme.truthInk)),
    items.some((item) => item.wrong) && entry("False finding", sign(FALSE_MARK, theme.wrongInk)),
  ].filter(Boolean);
}

/** The entries, flowed into lines of the given width. */
export function legend(marks, items, width) {
  let [x, y] = [0, LEGEND_LINE / 2];
  const parts = entries(marks, items).map((entry) => {
    if (x > 0 && x + entry.width > width) [x, y] = [0, y + LEGEND_LINE];
    const placed = svg("g", { transform: `translate(${x},${y})` }, entry.parts);
    x += entry.width + (entry.gap ?? 16);
    return placed;
  });
  return { parts, height: y + LEGEND_LINE / 2 };
}
