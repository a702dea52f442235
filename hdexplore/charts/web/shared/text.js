// Numbers and names as they are shown.

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const ruler = document.createElement("canvas").getContext("2d");

// Made once: toLocaleString builds one of these at every call.
const decimal = new Intl.NumberFormat("en-US", { maximumFractionDigits: 16 });

export const whole = (value) => decimal.format(value);

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(100 * share)}%`.replace("-", "−");

/** A number to so many significant digits, with a power of ten if it is very large or small. */
export function number(value, digits = 3) {
  if (value === 0) return "0";
  const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
  const power = Number(exponent);
  const raised = String(power)
    .replace(/\d/g, (digit) => SUPERSCRIPTS[digit])
    .replace("-", "⁻");
  const text =
    power < -3 || power > 5
      ? `${mantissa}×10${raised}`
      : decimal.format(Number(value.toPrecision(digits)));
  return text.replace("-", "−");
}

/** A p-value. One that has underflowed is small, but not zero. */
export const pValue = (p) => (p < 1e-300 ? "< 10⁻³⁰⁰" : `= ${number(p, 2)}`);

// A picture measures the same labels at every redraw. A font that arrives late changes them all.
const widths = new Map();
document.fonts.addEventListener("loadingdone", () => widths.clear());

export function textWidth(text, font) {
  const key = `${font}\n${text}`;
  if (!widths.has(key)) {
    if (widths.size > 20000) widths.clear();
    ruler.font = font;
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key);
}

/** As much of a text as fits in a width. */
export function clipped(text, font, width) {
  const full = textWidth(text, font);
  if (full <= width) return text;
  const letters = [...text];
  let kept = Math.floor((letters.length * width) / full);
  const cut = () => `${letters.slice(0, Math.max(kept, 1)).join("")}…`;
  while (kept > 1 && textWidth(cut(), font) > width) kept -= 1;
  return cut();
}

/** "a, b +3": as many of `total` names as fit in a width. */
export function nameList(names, total, font, width) {
  const rest = (shown) => (shown < total ? ` +${whole(total - shown)}` : "");
  for (let shown = names.length; shown > 1; shown -= 1) {
    const text = names.slice(0, shown).join(", ") + rest(shown);
    if (textWidth(text, font) <= width) return text;
  }
  return clipped(names[0], font, width - textWidth(rest(1), font)) + rest(1);
}
