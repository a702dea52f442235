// The theme as plain colours, which a canvas and a downloaded picture can use too.

const swatch = document.createElement("canvas").getContext("2d");

function channels(colour) {
  // A canvas gives any opaque CSS colour back as #rrggbb.
  swatch.fillStyle = colour;
  return [1, 3, 5].map((at) => parseInt(swatch.fillStyle.slice(at, at + 2), 16));
}

/** The colour that lies `share` of the way from one colour to another. */
export function mix(from, to, share) {
  const [start, end] = [channels(from), channels(to)];
  return `rgb(${start.map((value, k) => Math.round(value + share * (end[k] - value))).join(",")})`;
}

/** The colour at `share` of the way along evenly spaced stops. */
export function along(stops, share) {
  const at = share * (stops.length - 1);
  const below = Math.min(Math.floor(at), stops.length - 2);
  return mix(stops[below], stops[below + 1], at - below);
}

/** Streamlit's text and background with the palette that suits them, also set as CSS variables. */
export function readTheme(root, palettes) {
  const style = getComputedStyle(root);
  const token = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const [text, background, family] = ["text-color", "background-color", "font"].map(token);
  const lightness = (colour) => channels(colour).reduce((sum, value) => sum + value);
  const palette = palettes[lightness(background) < lightness(text) ? "dark" : "light"];
  const colours = {
    ...palette,
    // Words need more contrast than lines do.
    truthInk: mix(palette.truth, text, 0.25),
    wrongInk: mix(palette.wrong, text, 0.3),
    text,
    background,
    soft: mix(background, text, 0.7),
    line: mix(background, text, 0.45),
    wash: mix(background, text, 0.17),
    grid: mix(background, text, 0.08),
  };
  for (const [name, colour] of Object.entries(colours)) root.style.setProperty(`--${name}`, colour);
  return withFamily(colours, family);
}

export function withFamily(theme, family) {
  return { ...theme, family, font: (size, weight = 400) => `${weight} ${size}px ${family}` };
}
