// The open part of the tree as a file, whatever part of it is in view.

import { COMMON_FONTS, saveDrawing, shifted } from "../shared/download.js";
import { withFamily } from "../shared/theme.js";
import { legend } from "./legend.js";
import { Marks } from "./marks.js";
import { picture } from "./picture.js";

const WIDTH = 960;

export function downloadPicture(layout, view, { theme, alpha }, title, format) {
  const marks = new Marks(withFamily(theme, COMMON_FONTS), alpha);
  const everything = view.unbounded(WIDTH);
  const key = legend(marks, layout.items, WIDTH);
  const tree = shifted(0, 0, picture(layout, everything, marks));
  for (const target of tree.querySelectorAll(".handle, .label")) target.remove();
  const parts = [tree, shifted(0, everything.height + 8, key.parts)];
  const height = everything.height + 8 + key.height;
  return saveDrawing({ title, parts, width: WIDTH, height }, theme, "dendrogram", format);
}
