"""Variables as a selection counts them: identical columns once, and a category as a whole."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdexplore.arrays import Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.methods.groups.clustering import leaves


@dataclass(frozen=True, eq=False)
class Distinct:
    """The variables of a data set, numbered from 0."""

    data: Dataset
    of_column: Ints
    """The variable of each column of `Model.of(data, distinct=True)`."""
    of_name: Ints
    """The variable of each of the data's names."""

    @classmethod
    def of(cls, data: Dataset) -> "Distinct":
        of_column = leaves(data)
        return cls(data, of_column, of_column[find_twins(data.design).set_of])

    def __len__(self) -> int:
        return int(self.of_column.max()) + 1

    def columns(self, variables: Ints) -> Ints:
        """The columns of some variables, in the variables' order."""
        found = [np.flatnonzero(self.of_column == variable) for variable in variables]
        return np.concatenate([np.empty(0, np.int64), *found])

    def table(self, variables: Ints) -> pd.DataFrame:
        """A row for each, under its first name: `identical_to`, and `active` if that is known."""
        data, category = self.data, self.data.category_of
        names: dict[int, dict[str, None]] = {variable: {} for variable in variables.tolist()}
        for j in np.flatnonzero(np.isin(self.of_name, variables)).tolist():
            names[self.of_name[j]][category.get(data.names[j], data.names[j])] = None
        rows = [tuple(names[variable]) for variable in variables.tolist()]
        index = pd.Index([row[0] for row in rows], dtype=str, name="variable")
        table = pd.DataFrame({"identical_to": pd.Series([row[1:] for row in rows], index, object)})
        if data.truth is not None:
            table["active"] = np.isin(variables, self.of_name[data.truth.to_numpy() != 0])
        return table
