"""Stability selection, inference after selection, and confidence sets of models."""
