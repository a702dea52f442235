"""The published recipes for intervals and group tests, each as its paper gives it."""
