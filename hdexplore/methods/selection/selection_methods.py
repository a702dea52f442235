"""The recipes of stability selection, inference after selection and confidence sets of models."""

from hdexplore.methods.catalogue import Choice

RELATED = (
    "These samples are related throughout. If relatives resemble each other for other reasons than "
    "a few variants, the stated rate does not hold here. The hierarchical test allows for that."
)

STABILITY_METHODS = {
    "default": Choice(
        "Stable, and told from its rival",
        "A stable variable is selected only if it holds up beside the variable that could best "
        "replace it.",
    ),
    "classic": Choice(
        "Meinshausen and Bühlmann",
        "The bound assumes that variables without an effect are all equally likely to be picked. "
        "Correlated neighbours of a true variable are not, so it can be exceeded.",
        vouched=False,
    ),
}

STABILITY_BOUNDS = {
    "meinshausen-buhlmann": Choice(
        "Meinshausen and Bühlmann", "Assumes no shape for the law of the frequencies."
    ),
    "unimodal": Choice("Unimodal", "Assumes that the law of a frequency has one peak."),
    "r-concave": Choice("r-concave", "Assumes one peak, and a thin tail."),
}

POST_SELECTION_METHODS = {
    "split": Choice(
        "Data splitting",
        "Some samples pick the variables and the others measure them, so neither the noise level "
        "nor λ has to be known.",
        settings=("lam", "fraction"),
    ),
    "randomised": Choice(
        "Randomised split",
        "Added noise hides part of the response from the Lasso, and that part measures the "
        "effects. Errors must be normal and equally variable.",
        families=("gaussian",),
        grouped=False,
        settings=("lam", "sigma", "fraction"),
    ),
    "polyhedral": Choice(
        "Polyhedral",
        "All samples pick and measure, given what was picked, which can make an interval very "
        "long. Errors must be normal and equally variable.",
        families=("gaussian",),
        grouped=False,
        settings=("lam", "sigma"),
    ),
}

MODEL_SET_METHODS = {
    "default": Choice(
        "All samples",
        "A model is dropped if other variables improve it by more than the best of so many would "
        "by chance.",
        settings=("terms",),
    ),
    "cox-battey": Choice(
        "Cox and Battey",
        "Some samples reduce the variables and the others assess the models. The level holds only "
        "if every true variable survives the reduction, which on correlated data it often does "
        "not.",
        vouched=False,
        most_cells=50_000_000,
        settings=("terms", "fraction", "arrangements"),
    ),
}
