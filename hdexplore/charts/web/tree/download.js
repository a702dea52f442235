// The open part of the tree as an SVG file that needs nothing else, or as a PNG of that.

import { html, resize, svg } from "../shared/dom.js";
import { withFamily } from "../shared/theme.js";
import { legend } from "./legend.js";
import { Marks } from "./marks.js";
import { picture } from "./picture.js";

const WIDTH = 960;
const BORDER = 24;
// Browsers refuse a taller canvas.
const PNG = { scale: 3, tallest: 16000 };
// The page's own font is not there when the file is opened.
const COMMON_FONTS = "Helvetica, Arial, sans-serif";
// Characters that a name may hold and XML may not.
const NOT_XML = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\ufffe\uffff]/g;

export async function downloadPicture(layout, view, { theme, alpha }, caption, format) {
  const marks = new Marks(withFamily(theme, COMMON_FONTS), alpha);
  const { background, family, text } = marks.theme;
  const everything = view.unbounded(WIDTH);
  const key = legend(marks, layout.items, WIDTH);
  const [width, height] = [WIDTH + 2 * BORDER, everything.height + key.height + 3 * BORDER + 12];
  const at = (y, parts) => svg("g", { transform: `translate(${BORDER},${y})` }, parts);
  const file = svg(
    "svg",
    { "font-family": family },
    svg("title", {}, caption),
    svg("rect", { width, height, fill: background }),
    marks.text(
      BORDER + 12,
      BORDER + 6,
      { fill: text, "font-size": 16, "font-weight": 700 },
      caption,
    ),
    at(2 * BORDER + 4, picture(layout, everything, marks)),
    at(2 * BORDER + 12 + everything.height, key.parts),
  );
  for (const target of file.querySelectorAll(".handle, .label")) target.remove();
  const source = new XMLSerializer().serializeToString(resize(file, width, height));
  const blob = new Blob([source.replace(NOT_XML, "\ufffd")], { type: "image/svg+xml" });
  const href = URL.createObjectURL(format === "png" ? await asPng(blob, width, height) : blob);
  html("a", { href, download: `dendrogram.${format}` }).click();
  URL.revokeObjectURL(href);
}

async function asPng(drawing, width, height) {
  const image = html("img", { src: URL.createObjectURL(drawing) });
  await image.decode();
  const scale = Math.min(PNG.scale, PNG.tallest / height);
  const canvas = html("canvas", { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
