"""Checks: whether the model fits, and whether gaps or correlations could mislead."""

from hdexplore.ui import censoring, checks, controls

TITLES = {"residuals": "Model fit", "missing": "Missing values", "design": "Design"}
VIEWS = {"residuals": checks.residuals, "missing": checks.missing_values, "design": checks.design}

view = controls.view("Check", TITLES, "view", "checks")
if view != "missing":
    censoring.stop_if_survival("Of these checks, only Missing values serves a survival time.")
VIEWS[view]()
