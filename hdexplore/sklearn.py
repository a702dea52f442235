"""The two tests as scikit-learn estimators, for pipelines and model selection."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from hdexplore import limits
from hdexplore.arrays import Flags, Floats
from hdexplore.data import Dataset, Family
from hdexplore.methods.groups.hierarchy import hierarchical_test
from hdexplore.methods.groups.own_trees import OwnTree
from hdexplore.methods.lasso.path import lasso_path
from hdexplore.methods.variables.desparsified import desparsified_lasso

__all__ = ["DesparsifiedLasso", "HierarchicalSelector"]

_RandomState = int | np.random.RandomState | None


class DesparsifiedLasso(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A Lasso that predicts, with a confidence interval and a p-value for each feature.

    The parameters are those of `hdexplore.desparsified_lasso`.

    Attributes:
        coef_, intercept_: The Lasso at `lam_`, which `predict` uses.
        estimate_, std_error_, conf_int_, pvalues_, pvalues_adjusted_: The inference, a row per
            feature. NaN for one that is constant or, past 25,000 features, not in the table.
        result_: The `Intervals` behind them.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=200, active=1, design="independent")
    >>> model = DesparsifiedLasso().fit(data.to_frame(), data.y)
    >>> int((model.pvalues_adjusted_ <= 0.05).sum())
    1
    """

    def __init__(
        self,
        *,
        level: float = 0.95,
        method: str = "default",
        adjustment: str | None = None,
        lam: float | None = None,
        random_state: _RandomState = 0,
    ) -> None:
        self.level = level
        self.method = method
        self.adjustment = adjustment
        self.lam = lam
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:  # noqa: N803
        """`groups` labels the samples that belong together, as in `Dataset.from_arrays`."""
        x, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=limits.MIN_SAMPLES)
        data, names = _dataset(self, x, y, "gaussian", groups)
        self.result_ = desparsified_lasso(
            data,
            level=self.level,
            method=self.method,
            adjustment=self.adjustment,
            lam=self.lam,
            rng=_seed(self.random_state),
        )
        self.lam_ = self.result_.lam
        lasso = lasso_path(data, [self.lam_])
        self.coef_ = lasso.at(self.lam_).reindex(names, fill_value=0.0).to_numpy(copy=True)
        self.intercept_ = float(lasso.intercept[0])
        table = self.result_.table.reindex(names)
        self.estimate_, self.std_error_, self.pvalues_, self.pvalues_adjusted_ = (
            table[["estimate", "std_error", "p_value", "p_adjusted"]].to_numpy(copy=True).T
        )
        self.conf_int_ = table[["ci_low", "ci_high"]].to_numpy(copy=True)
        return self

    def predict(self, X: ArrayLike) -> Floats:  # noqa: N803
        """The Lasso's predictions."""
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False) @ self.coef_ + self.intercept_)


class HierarchicalSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the features in the findings of `hdexplore.hierarchical_test`.

    A finding holds at least one feature that matters; its other members may only stand in for it.
    A target with two values is binary, and any other must be a quantity.

    Args:
        max_size: Leave out findings of more features, which show a signal without locating it.

    Attributes:
        findings_: A row for each finding that is kept.
        result_: The `HierarchicalTest` behind them.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=200, active=1, design="independent")
    >>> HierarchicalSelector().fit_transform(data.to_frame(), data.y).shape
    (100, 1)
    """

    def __init__(
        self,
        alpha: float = 0.05,
        *,
        max_size: int | None = None,
        method: str = "default",
        tree: OwnTree = "average",
        rule: str | None = None,
        random_state: _RandomState = 0,
    ) -> None:
        self.alpha = alpha
        self.max_size = max_size
        self.method = method
        self.tree = tree
        self.rule = rule
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:  # noqa: N803
        """`groups` labels the samples that belong together, as in `Dataset.from_arrays`."""
        x, y = validate_data(
            self,
            X,
            y,
            ensure_all_finite="allow-nan",
            ensure_min_samples=limits.MIN_SAMPLES,
            ensure_min_features=2,
        )
        binary = type_of_target(y, raise_unknown=True) == "binary"
        data, names = _dataset(self, x, y, "binomial" if binary else "gaussian", groups)
        self.result_ = hierarchical_test(
            data,
            self.alpha,
            method=self.method,
            tree=self.tree,
            rule=self.rule,
            rng=_seed(self.random_state),
        )
        findings = self.result_.findings
        self.findings_ = findings[findings["size"] <= (self.max_size or data.p)]
        self.support_ = names.isin(
            [name for group in self.findings_["variables"] for name in group]
        )
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.asarray(self.support_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _dataset(
    estimator: Any, x: Floats, y: Any, family: Family, groups: ArrayLike | None
) -> tuple[Dataset, pd.Index]:
    """The data, and the name there of each feature. Constant ones are not in the data."""
    numbered = [f"x{j}" for j in range(x.shape[1])]
    names = list(getattr(estimator, "feature_names_in_", numbered))
    labels = groups if groups is None or groups is False else np.asarray(groups)
    # scikit-learn requires a fit even where a feature equals the target, which `from_arrays` takes
    # for a column left in by mistake. So the target joins afterwards, in the place of noise.
    noise = np.random.default_rng(0).standard_normal(len(y))
    data = Dataset.from_arrays(x, noise, names=names, family="gaussian", groups=labels)
    return data.with_response(y, family=family), pd.Index(names)


def _seed(random_state: _RandomState) -> int:
    """A whole number is used as it is, so that results equal those of the functions."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(1 << 31))
