// What is said about a group: in its tooltip, in its card and to a screen reader.

import { counted, pValue, whole } from "../shared/text.js";

export const VAGUE = "Signal present, not located";

export function title(item) {
  if (item.fold) return `${counted(item.size, item.noun)} shed in ${whole(item.fold)} steps`;
  if (item.label) return `${item.label}: ${counted(item.size, item.noun)}`;
  return item.names?.length === item.size && item.size <= 3
    ? item.names.join(", ")
    : counted(item.size, item.noun);
}

export function verdict(item) {
  if (item.vague) return VAGUE;
  if (item.finding) return "Finding";
  return {
    rejected: "Significant, and narrowed down further",
    kept: "Tested, not significant",
    untested: "Not tested, as a group above is not significant",
  }[item.status];
}

export function truthNote(item) {
  if (item.wrong) return "False finding: no true effect";
  if (item.truth === 0) return null;
  return item.size === 1 ? "True effect" : `Holds ${counted(item.truth, "true effect")}`;
}

export function description(item) {
  const p = item.p === undefined ? null : `Adjusted p ${pValue(item.p)}`;
  return [title(item), verdict(item), p, truthNote(item)].filter(Boolean);
}
