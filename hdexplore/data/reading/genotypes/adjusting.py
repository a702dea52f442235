"""The covariates that genotypes bring with them: principal components, and sex for chromosome X."""

from numbers import Integral

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.genotypes.structure import MOST_COMPONENTS, Structure
from hdexplore.data.preparing.columns import Columns, distinct, numbered
from hdexplore.data.preparing.response import Response, classes_of
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError

_UNEXPLAINED = 0.01


class Adjustment:
    """Checked covariates, to which more can be added, with notes on those."""

    def __init__(self, given: pd.DataFrame, kept: Flags, response: Response) -> None:
        self.covariates, self.notes = given, list[str]()
        self.components: list[str] = []
        self._kept, self._response = kept, response
        self._check(given)

    def add_sex(self, sex: Columns | None) -> None:
        """As PLINK 2 does in its tests of chromosome X."""
        classes = classes_of(sex) if sex else ()
        if len(classes) == 1:
            return
        if sex is None or len(classes) != 2:
            self.notes.append("The files do not say which samples are male, to adjust for on X.")
            return
        name, labels = sex.names[0], sex.levels(0)
        second = np.where(labels == "", np.nan, labels == classes[1])
        wider = self._with(name, np.where(labels == "", np.nanmean(second), second))
        if wider is None:
            return
        try:
            self._check(wider)
        except DataError:
            self.notes.append(f"{short(name)} is no covariate, as it cannot be fitted as one.")
            return
        self.covariates = wider
        unknown = int((labels == "").sum())
        self.notes.append(
            f"{short(name)} was added as a covariate, as PLINK 2 does for chromosome X."
            + (f" Its mean stands in for it in {counted(unknown, 'sample')}." if unknown else "")
        )

    def add_components(self, structure: Structure, rows: Ints, count: int | None) -> None:
        """The first `count` principal components, or else those that are ancestry."""
        found, offered = structure.components.shape[1], structure.candidates
        if count is not None and count > offered.shape[1]:
            raise DataError(
                f"These genotypes give at most {counted(offered.shape[1], 'principal component')}, "
                f"not {count} (components=)."
            )
        scores = (structure.components if count is None else offered[:, :count])[rows]
        added, held = self.components, []
        for name, column in zip(numbered("PC", scores.shape[1]), scores.T, strict=True):
            if (wider := self._with(name, column)) is None:
                held.append(name)
            else:
                self.covariates = wider
                added.append(wider.columns[-1])
        if added:
            try:
                self._check(self.covariates)
            except DataError as error:
                raise DataError(
                    f"{error} Principal components of the genotypes are among the covariates "
                    f"({listing(added)}): use fewer of them (components=)."
                ) from None
            cause = (
                "As asked" if count else "The genotypes show population structure. To allow for it"
            )
            self.notes.append(
                f"{cause}, the covariates include {counted(len(added), 'principal component')} of "
                f"the genotypes: {listing(added, 3)} (components=)."
            )
        if held:
            self.notes.append(f"The covariates already account for the genotypes' {listing(held)}.")
        if count is not None and count < found:
            self.notes.append(
                f"The population structure takes {counted(found, 'principal component')} to "
                f"describe. With {count or 'none'}, it can give false findings."
            )

    def _with(self, name: str, column: Floats) -> pd.DataFrame | None:
        """The covariates with one more, unless they already explain it."""
        known = np.column_stack([np.ones(len(column)), self.covariates])
        left = column - known @ np.linalg.lstsq(known, column)[0]
        if left.var() <= _UNEXPLAINED * column.var():
            return None
        wider = self.covariates.copy()
        wider[distinct((*wider.columns, name))[0][-1]] = column
        return wider

    def _check(self, covariates: pd.DataFrame) -> None:
        self._response.check_beside(self._kept, covariates.to_numpy(), list(covariates.columns))


def check_components(count: object) -> None:
    """Refuse what is no number of principal components."""
    if count is not None and not (
        isinstance(count, Integral)
        and not isinstance(count, bool)
        and 0 <= int(count) <= MOST_COMPONENTS
    ):
        raise DataError(
            f"components= must be a whole number from 0 to {MOST_COMPONENTS}, not {count!r}."
        )
