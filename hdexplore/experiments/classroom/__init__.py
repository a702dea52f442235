"""The experiments behind the lessons: a module for each, with its formulas and its `run`."""
