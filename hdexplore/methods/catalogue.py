"""Every method and setting that has a name: its title, what it assumes, and what it can serve."""

from collections.abc import Mapping
from dataclasses import dataclass

from hdexplore.data.dataset import Dataset
from hdexplore.data.preparing.response import Family
from hdexplore.data.wording import listing
from hdexplore.errors import DataError
from hdexplore.methods.model import check_choice

_NUMERIC: tuple[Family, ...] = ("gaussian",)
_UNCENSORED: tuple[Family, ...] = ("gaussian", "binomial")
_KINDS = {"gaussian": "numeric", "binomial": "binary", "cox": "a survival time"}


@dataclass(frozen=True)
class Choice:
    """One value of a setting such as `method=`.

    Attributes:
        assumes: A sentence for the reader of a result.
        vouched: Whether hdexplore stands behind the stated error rate when it is chosen.
        families: The kinds of response that it serves.
        grouped: Whether it serves samples that belong together.
        settings: The optional keywords that it uses.
        adjustments: For a method of intervals, the adjustments that it has, its default first.
        most_variables: The widest table that it serves.
        most_cells: The largest table that it serves.
    """

    title: str
    assumes: str
    vouched: bool = True
    families: tuple[Family, ...] = ("gaussian", "binomial", "cox")
    grouped: bool = True
    settings: tuple[str, ...] = ()
    adjustments: tuple[str, ...] = ()
    most_variables: int | None = None
    most_cells: int | None = None

    @property
    def takes_lambda(self) -> bool:
        return "lam" in self.settings

    def refusal(self, data: Dataset) -> str | None:
        """Why it cannot serve these data, or None if it can."""
        if data.family not in self.families:
            needed = " or ".join(_KINDS[family] for family in self.families)
            reason = f"needs a {needed} response, and this one is {_KINDS[data.family]}"
        elif data.groups is not None and not self.grouped:
            reason = "treats samples as independent, and these belong together in groups"
        elif self.most_variables and data.p > self.most_variables:
            reason = f"serves at most {self.most_variables:,} variables, and there are {data.p:,}"
        elif self.most_cells and data.n * data.p > self.most_cells:
            reason = f"serves at most {self.most_cells:,} cells, and there are {data.n * data.p:,}"
        else:
            return None
        return f"“{self.title}” {reason}. Use the default."

    def check(self, data: Dataset, **settings: object) -> None:
        """Refuse data that it cannot serve, and settings (other than None) that it would ignore."""
        if reason := self.refusal(data):
            raise DataError(reason)
        for name, value in settings.items():
            if value is not None and name not in self.settings:
                known = f" Its settings are {listing(self.settings)}." if self.settings else ""
                raise DataError(f"“{self.title}” has no use for {name}, so leave it out.{known}")


def look_up(choices: Mapping[str, Choice], key: str, name: str) -> Choice:
    """The entry for the user's `key`. `name` starts the message if there is none."""
    check_choice(key, name, tuple(choices))
    return choices[key]


WIDE = 25_000
"""Beyond so many variables, a table of intervals lists only the likely ones unless asked."""

ADJUSTMENTS = {
    "holm": Choice(
        "Holm", "Bounds the chance of any false finding, however the variables are correlated."
    ),
    "bonferroni": Choice(
        "Bonferroni",
        "Bounds the chance of any false finding by multiplying each p-value by their number.",
    ),
    "benjamini-yekutieli": Choice(
        "Benjamini-Yekutieli",
        "Bounds the expected share of findings that are false, not the chance that any is.",
    ),
    "westfall-young": Choice(
        "Westfall-Young",
        "Bounds the chance of any false finding by simulating the joint law of the statistics, "
        "which gains on Holm where they are strongly correlated.",
    ),
}

_SCREENING = (
    "Valid only if the Lasso keeps every variable with an effect on half of the samples: where it "
    "keeps a correlated neighbour instead, the neighbour can be declared significant."
)
_BOOTSTRAP = ("lam", "lam_nodewise", "draws")

INTERVAL_METHODS = {
    "default": Choice(
        "De-sparsified Lasso",
        "Assumes that few variables have an effect, and allows for strong correlation, heavy tails "
        "and unequal variances.",
        settings=("lam", "noise"),
        adjustments=tuple(ADJUSTMENTS),
    ),
    "classic": Choice(
        "Classic de-sparsified Lasso",
        "The published recipe assumes that the Lasso's remaining bias is negligible, and gives too "
        "many false findings on strongly correlated variables.",
        vouched=False,
        grouped=False,
        settings=("lam", "lam_nodewise", "noise"),
        adjustments=tuple(ADJUSTMENTS),
    ),
    "residual-bootstrap": Choice(
        "Residual bootstrap",
        "Assumes that all errors have the same law, and that the Lasso's fit is close enough to "
        "the truth to simulate from.",
        vouched=False,
        families=_NUMERIC,
        grouped=False,
        settings=(*_BOOTSTRAP, "noise"),
        adjustments=("westfall-young",),
        most_variables=WIDE,
    ),
    "wild-bootstrap": Choice(
        "Wild bootstrap",
        "Allows unequal variances, and assumes that the Lasso's fit is close enough to the truth "
        "to simulate from.",
        vouched=False,
        families=_NUMERIC,
        grouped=False,
        settings=(*_BOOTSTRAP, "multipliers"),
        adjustments=("westfall-young",),
        most_variables=WIDE,
    ),
    "ridge-projection": Choice(
        "Ridge projection",
        "Assumes equal variances, and widens each interval by a bound on its bias, so it usually "
        "finds little.",
        vouched=False,
        families=_NUMERIC,
        grouped=False,
        settings=("lam", "lam_ridge"),
        adjustments=tuple(ADJUSTMENTS),
    ),
    "javanmard-montanari": Choice(
        "Javanmard-Montanari",
        "Assumes equal variances, and keeps part of the Lasso's shrinkage, so its intervals miss "
        "real effects more often than their level says.",
        vouched=False,
        families=_NUMERIC,
        grouped=False,
        settings=("lam", "lam_nodewise", "mu"),
        adjustments=tuple(ADJUSTMENTS),
    ),
    "multi-split": Choice(
        "Multi sample splitting",
        _SCREENING,
        vouched=False,
        families=_NUMERIC,
        grouped=False,
        settings=("draws",),
        adjustments=("bonferroni",),
    ),
}

_DEFAULT_TEST = (
    "Assumes that few variables outside the group have an effect, and allows for strong "
    "correlation, heavy tails and unequal variances."
)
_MAX_TEST = (
    "Takes a group's largest classic de-sparsified statistic, so it needs one member to stand out, "
    "and shares that recipe's false findings on strongly correlated variables."
)

HIERARCHY_METHODS = {
    "default": Choice("Decorrelated group test", _DEFAULT_TEST, settings=("lam", "rule")),
    "max": Choice(
        "Max statistic",
        _MAX_TEST,
        vouched=False,
        grouped=False,
        settings=("lam", "rule", "draws"),
        most_variables=WIDE,
    ),
    "multi-split": Choice(
        "Multi sample splitting",
        _SCREENING,
        vouched=False,
        families=_UNCENSORED,
        grouped=False,
        settings=("draws",),
    ),
}

GROUP_STATISTICS = {
    "default": Choice("Decorrelated group test", _DEFAULT_TEST, settings=("lam",)),
    "max": Choice(
        "Max statistic", _MAX_TEST, vouched=False, grouped=False, settings=("lam", "draws")
    ),
    "bootstrap-max": Choice(
        "Max statistic, wild bootstrap",
        "Takes a group's largest de-sparsified statistic, and simulates its law from the Lasso's "
        "residuals, which allows for unequal variances.",
        vouched=False,
        families=_NUMERIC,
        grouped=False,
        settings=("lam", "draws"),
    ),
    "sum": Choice(
        "Sum of squared scores",
        "Adds up many weak effects, and assumes that few variables outside the group have one.",
        settings=("lam",),
    ),
}

RULES = {
    "inheritance": Choice(
        "Inheritance",
        "Shares α by group size and passes on the share of a group that is fully resolved, so it "
        "finds all that the size rule finds.",
    ),
    "size": Choice("Size", "Gives each group a share of α in proportion to its size."),
    "depth": Choice(
        "Depth-wise",
        "Splits a group's share of α equally among its parts, which favours groups near the root.",
    ),
}

TREES = {
    "average": Choice(
        "Average linkage", "Joins the groups whose members are most correlated on average."
    ),
    "complete": Choice(
        "Complete linkage",
        "Joins the groups whose least correlated members are most correlated, which keeps groups "
        "tight.",
    ),
    "canonical": Choice(
        "Canonical correlation",
        "Joins the groups that can best stand in for each other as wholes, which tends to grow one "
        "large group.",
        most_variables=5_000,
        most_cells=1_000_000,
    ),
}

ESTIMATORS = {
    "lasso": Choice("Lasso", "Selects a few variables, and shrinks their coefficients towards 0."),
    "relaxed": Choice(
        "Relaxed Lasso", "Keeps the Lasso's selection, and undoes most of its shrinkage."
    ),
    "ridge": Choice(
        "Ridge",
        "Keeps every variable, and spreads an effect over all that are correlated with it.",
        families=_UNCENSORED,
    ),
}
