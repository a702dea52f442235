"""One file per statistical method: a function and its result."""
