"""Intervals and p-values of single variables, by any method."""
