"""Selection: the variables picked again and again, their effects, and other models that fit."""

from hdexplore.ui import censoring, controls, selection

TITLES = {
    "stability": "Stability",
    "post_selection": "After selection",
    "model_set": "Models that fit",
}
VIEWS = {
    "stability": selection.stable_variables,
    "post_selection": selection.after_selection,
    "model_set": selection.models,
}

view = controls.view("Question", TITLES, "view", "selection")
if view != "stability":
    censoring.stop_if_survival("Choose Stability, or see the Intervals and Hierarchy pages.")
VIEWS[view]()
