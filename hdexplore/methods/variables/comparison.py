"""Where the methods for single variables agree on one data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Seed
from hdexplore.data.dataset import Dataset
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import INTERVAL_METHODS, look_up
from hdexplore.methods.model import checked_share
from hdexplore.methods.variables.desparsified import desparsified_lasso
from hdexplore.methods.variables.intervals import Intervals

_FEWEST_ROWS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayable):
    """The `fits` of several methods, each with its own adjustment, and why others `refused`.

    To report whichever method finds most is to give up the error rate of all of them.
    """

    alpha: float
    fits: Mapping[str, Intervals]
    refused: Mapping[str, str]

    def __repr__(self) -> str:
        table = self.p_adjusted.head(10).to_string(float_format="{:.2g}".format)
        return f"Comparison of adjusted p-values (α = {self.alpha:g}):\n{table}"

    @property
    def p_adjusted(self) -> pd.DataFrame:
        """A column per method, and a row per variable that any of them finds, most agreed first.

        If that makes fewer than five rows, the variables that come closest fill them up.
        """
        table, raw = self._column("p_adjusted"), self._column("p_value")
        votes = (table <= self.alpha).sum(axis=1)
        order = np.lexsort((raw.median(axis=1), table.min(axis=1), -votes))
        return table.iloc[order[: max(np.count_nonzero(votes), _FEWEST_ROWS)]]

    @property
    def found(self) -> pd.DataFrame:
        """Whether each entry of `p_adjusted` is significant."""
        return self.p_adjusted <= self.alpha

    @property
    def agreement(self) -> pd.DataFrame:
        """How many variables each two methods both find. The diagonal has each method's count."""
        found = self.found.astype(int)
        return found.T.dot(found)

    def _column(self, name: str) -> pd.DataFrame:
        columns = {method: fit.table[name] for method, fit in self.fits.items()}
        return pd.concat(columns, axis=1, names=["method"])


def compare_methods(
    data: Dataset,
    methods: Sequence[str] | None = None,
    alpha: float = 0.05,
    *,
    lam: float | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> Comparison:
    """Run several methods of `desparsified_lasso`, by default all, and set them side by side.

    `lam` goes to those that take one. A method that cannot serve the data is left out, with its
    reason.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=50, active=1, design="independent")
    >>> hd.compare_methods(data, ["default", "ridge-projection"]).found.iloc[0].tolist()
    [True, True]
    """
    checked_share(alpha, "α")
    keys = (
        INTERVAL_METHODS if methods is None else [methods] if isinstance(methods, str) else methods
    )
    choices = {key: look_up(INTERVAL_METHODS, key, "Each method") for key in keys}
    if not choices:
        raise DataError("Name at least one method, or leave out methods for all of them.")
    seed = int(rng.integers(1 << 62)) if isinstance(rng, np.random.Generator) else rng
    fits, refused = {}, {}
    with work.running(progress):
        for done, (key, choice) in enumerate(choices.items()):
            with work.stage(choice.title, done / len(choices), (done + 1) / len(choices)):
                try:
                    own = lam if choice.takes_lambda else None
                    fits[key] = desparsified_lasso(data, method=key, lam=own, rng=seed)
                except DataError as error:
                    if key == "default":  # What it refuses is at fault for every method.
                        raise
                    refused[key] = str(error)
    if not fits:
        raise DataError(next(iter(refused.values())))
    return Comparison(alpha, fits, refused)
