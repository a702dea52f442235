"""From columns to the checked variables, response, covariates and groups of a data set."""
