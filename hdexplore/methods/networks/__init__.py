"""Which variables depend on each other directly, allowing for the rest."""
