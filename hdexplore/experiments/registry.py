"""The methods that a study can run, by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from hdexplore.errors import DataError
from hdexplore.experiments import adapters, trials
from hdexplore.experiments.trials import Trial
from hdexplore.methods.catalogue import HIERARCHY_METHODS, INTERVAL_METHODS, Choice
from hdexplore.methods.selection.selection_methods import POST_SELECTION_METHODS


@dataclass(frozen=True)
class Method:
    """A method as a study sees it.

    Attributes:
        measure: Runs it on one repeat, and returns numbers under the names of `MEASURES`, or under
            names of its own. NaN means that a number does not apply to this repeat.
        vouched: Whether it promises a false finding in at most α of studies.
        ignores_y: Whether it looks at X alone, so that only a new X makes a new repeat.
    """

    title: str
    measure: Callable[[Trial], Mapping[str, float]]
    vouched: bool = False
    ignores_y: bool = False


def _variants(
    key: str, title: str, choices: Mapping[str, Choice], measure: Callable[..., trials.Measured]
) -> dict[str, Method]:
    default = {key: Method(title, partial(measure, method="default"), vouched=True)}
    return default | {
        f"{key}:{name}": Method(f"{title}: {own.title}", partial(measure, method=name), own.vouched)
        for name, own in choices.items()
        if name != "default"
    }


METHODS = {
    **_variants("hierarchy", "Hierarchy", HIERARCHY_METHODS, trials.hierarchy),
    **_variants("intervals", "Intervals", INTERVAL_METHODS, trials.intervals),
    "lasso": Method("Lasso", trials.lasso),
    "lasso:min": Method("Lasso at the best λ", partial(trials.estimator, name="lasso")),
    "relaxed": Method("Relaxed Lasso", partial(trials.estimator, name="relaxed")),
    "ridge": Method("Ridge", partial(trials.estimator, name="ridge")),
    "stability": Method("Stability selection", adapters.stability),
    **{
        "post-selection" + f":{name}" * (name != "split"): Method(
            f"After selection: {own.title}", partial(adapters.after_selection, method=name)
        )
        for name, own in POST_SELECTION_METHODS.items()
    },
    "model-set": Method("Set of models", adapters.model_set),
    "residual-tests": Method("Residual tests", adapters.residuals, vouched=True),
    "network": Method("Network", adapters.network, vouched=True, ignores_y=True),
}

DEFAULT_METHODS = ("hierarchy", "intervals", "lasso")


def register(key: str, method: Method) -> None:
    """Make a method of your own available to `study` under a new name.

    >>> register("first", Method("Always the first", lambda trial: trial.discoveries([0])))
    >>> del METHODS["first"]
    """
    if key in METHODS:
        raise DataError(f"A method is already called {key!r}. Choose another name.")
    METHODS[key] = method
