// Save a drawing as an SVG file that needs nothing else, or as a PNG of that.

import { html, resize, svg } from "./dom.js";

// The page's own font is not there when the file is opened.
export const COMMON_FONTS = "Helvetica, Arial, sans-serif";
const BORDER = 24;
const TITLE_HEIGHT = 28;
// Browsers refuse a taller canvas.
const PNG = { scale: 3, tallest: 16000 };
// Characters that a name may hold and XML may not.
const NOT_XML = /[\u0000-\u0008\u000b\u000c\u000e-\u001f\ufffe\uffff]/g;

export const shifted = (x, y, parts) => svg("g", { transform: `translate(${x},${y})` }, parts);

/** Put `drawing`, which has `parts`, a `width` and a `height`, under its `title`, and save it. */
export async function saveDrawing(drawing, theme, name, format) {
  const width = drawing.width + 2 * BORDER;
  const height = drawing.height + 2 * BORDER + TITLE_HEIGHT;
  const heading = { x: BORDER, y: BORDER + 12, "font-size": 16, "font-weight": 700 };
  const file = svg(
    "svg",
    { "font-family": COMMON_FONTS },
    svg("title", {}, drawing.title),
    svg("rect", { width, height, fill: theme.background }),
    svg("text", { ...heading, fill: theme.text }, drawing.title),
    shifted(BORDER, BORDER + TITLE_HEIGHT, drawing.parts),
  );
  const source = new XMLSerializer().serializeToString(resize(file, width, height));
  const blob = new Blob([source.replace(NOT_XML, "\ufffd")], { type: "image/svg+xml" });
  const href = URL.createObjectURL(format === "png" ? await asPng(blob, width, height) : blob);
  html("a", { href, download: `${name}.${format}` }).click();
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
