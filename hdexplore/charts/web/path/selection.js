// The words that follow λ: the lead sentence and the list of selected variables.

import { html } from "../shared/dom.js";
import { counted, number, percent, whole } from "../shared/text.js";

const ROWS = 10;
const VERBS = {
  lasso: "the Lasso selects",
  relaxed: "the relaxed Lasso selects",
  ridge: "ridge keeps",
};

export function leadSentence(model, step, selected) {
  const strong = (text) => html("strong", {}, text);
  const count = selected.length ? whole(selected.length) : "none";
  const opening = [
    `At λ = ${number(model.lambdas[step])} ${VERBS[model.estimator]} `,
    strong(`${model.selects ? `${count} of` : "all"} ${counted(model.p, model.noun)}`),
  ];
  if (selected.length === 0) return [...opening, ".", truthSentence(model, selected)];
  const subject = model.covariates ? "with the covariates explain" : "explain";
  const verb = selected.length === 1 ? `${subject}s` : subject;
  return [
    ...opening,
    `, which ${verb} `,
    strong(percent(model.explained[step])),
    ` of the ${model.measure} of ${model.response} in these samples.`,
    truthSentence(model, selected),
  ];
}

function truthSentence({ truth, selects, noun }, selected) {
  if (!truth || !selects || selected.length === 0) return "";
  if (truth.count === 0) return ` No ${noun} has a true effect.`;
  const effects = selected.filter((variable) => variable.isTrue).map(({ effect }) => effect);
  const hits = new Set(effects).size;
  const others = selected.length - effects.length;
  const rest = others ? `${counted(others, noun)} with no effect` : "nothing else";
  return ` That is ${hits} of ${counted(truth.count, "true effect")}, and ${rest}.`;
}

/** The rows of the list. `point` hears of the variable under the pointer. */
export function showSelection(list, step, selected, total, colour, point) {
  const shown = selected.length > ROWS ? selected.slice(0, ROWS - 1) : selected;
  const largest = Math.abs(selected[0]?.standard[step]);
  const row = (variable) => {
    const value = variable.standard[step];
    const width = (50 * Math.abs(value)) / largest;
    const left = value < 0 ? 50 - width : 50;
    const style = `width: ${width}%; left: ${left}%; background: ${colour(variable)}`;
    const item = html(
      "li",
      { title: variable.name },
      html(
        "span",
        { class: "who" },
        html("span", { class: "name" }, variable.name),
        variable.isTrue && html("span", { class: "truth", title: "True effect, or its twin" }, "★"),
      ),
      html("span", { class: "bar" }, html("i", { style })),
      html("span", { class: "value" }, number(value)),
    );
    item.onpointerenter = () => point(variable);
    item.onpointerleave = () => point(null);
    return item;
  };
  const rest = total - shown.length;
  const note = selected.length
    ? rest && `and ${whole(rest)} more`
    : "None. Drag λ to the right.";
  const last = note ? [html("li", { class: "soft note" }, note)] : [];
  list.replaceChildren(...shown.map(row), ...last);
}
