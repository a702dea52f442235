// The path as the server sent it. λ moves between the values at which the Lasso was solved, so
// every number shown is exact for the λ shown.

function unpack(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let k = 0; k < binary.length; k += 1) bytes[k] = binary.charCodeAt(k);
  return new Type(bytes.buffer);
}

export class PathModel {
  constructor(data) {
    Object.assign(this, data);
    this.selects = data.estimator !== "ridge";
    this.steps = data.lambdas.length;
    const coefficients = unpack(data.coefficients, Float64Array);
    this.variables = data.names.map((name, j) => {
      const original = coefficients.subarray(j * this.steps, (j + 1) * this.steps);
      const standard = original.map((value) => value * data.scales[j]);
      // Identical columns stand for the same true effect.
      const effect = data.truth?.entered[j] ?? null;
      return { name, original, standard, entry: j, effect, isTrue: effect !== null };
    });
    this.fitted = unpack(data.fit.fitted, Uint16Array);
  }

  /** The variables selected at a step, the largest standardised coefficient first. */
  selected(step) {
    return this.variables
      .filter((variable) => variable.original[step] !== 0)
      .sort((a, b) => Math.abs(b.standard[step]) - Math.abs(a.standard[step]));
  }

  /** Where the truth is known it has the colour. Otherwise colours only tell the lines apart. */
  colour(variable, theme) {
    if (this.truth) return variable.isTrue ? theme.truth : theme.lasso;
    return theme.series[variable.entry % theme.series.length];
  }

  /** The fitted values at a step, from 0 to 65,535 over `fit.range`. */
  fittedAt(step) {
    const count = this.fit.observed.length;
    return this.fitted.subarray(step * count, (step + 1) * count);
  }
}
