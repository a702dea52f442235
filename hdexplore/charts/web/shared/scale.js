// Scales and their ticks.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function linear([from, to], [start, end]) {
  return (value) => start + ((value - from) / (to - from || 1)) * (end - start);
}

/** The least and the greatest of any number of values. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

export function padded([low, high], share) {
  const room = (high - low || 1) * share;
  return [low - room, high + room];
}

/** About `count` round values within a range. */
export function ticks([low, high], count) {
  const rough = (high - low) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => 1.5 * factor * unit >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

/** Of some candidates, best first, those whose positions stay `gap` apart. */
export function spaced(candidates, position, gap) {
  const kept = [];
  for (const candidate of candidates) {
    const at = position(candidate);
    if (kept.every((other) => Math.abs(position(other) - at) >= gap)) kept.push(candidate);
  }
  return kept;
}
