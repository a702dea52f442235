"""Measurements of speed and error rates. Run each from the checkout with `python -m`."""
