"""The Lasso and its relatives as estimators: paths, the choice of λ, nodewise regressions."""
