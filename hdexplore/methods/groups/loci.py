"""Where findings lie on the genome."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdexplore.arrays import Ints
from hdexplore.data.twins import find_twins
from hdexplore.methods.default.start import Start

_MOST_NAMED = 3


def locate(start: Start, variants: pd.DataFrame, groups: Sequence[Ints]) -> pd.DataFrame:
    """For each group of columns: its chromosome, first and last position, and strongest variant.

    A group that spans chromosomes has no positions.
    """
    rows = []
    for group in groups:
        members = variants.iloc[group]
        names = [str(name) for name in members["chromosome"].unique()]
        ends = members["position"].agg(["min", "max"]) if len(names) == 1 else (pd.NA, pd.NA)
        where = ", ".join(names) if len(names) <= _MOST_NAMED else "several"
        rows.append((where, *ends, start.data.names[_lead(start, group)]))
    kinds = {"chromosome": "str", "start": "Int64", "end": "Int64", "lead": "str"}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def _lead(start: Start, group: Ints) -> int:
    """The member that best explains what the Lasso's other variables leave."""
    model, pilot, shortlist = start.model, start.pilot, start.shortlist
    sets = find_twins(start.data.design).set_of[group]
    inside = np.isin(pilot.support, sets)
    own = pilot.coef[inside] @ model.design.columns(pilot.support[inside])
    residual = model.residual(pilot.predictor - own)
    listed = shortlist.columns[shortlist.places(sets)]
    rivals = listed if len(listed) else sets
    best = rivals[abs(model.design.subset(rivals).products(residual[None])).argmax()]
    return int(group[sets == best].min())
