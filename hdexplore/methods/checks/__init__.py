"""Checks of a model: its residuals, its missing values and its design."""
