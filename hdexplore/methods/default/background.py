"""Allow for the effects that are too small to be selected.

If every variable has a random effect of variance τσ², y has covariance σ²V with V = I + τXX'.
Weighting by V⁻¹ damps the directions that many variables share, where missed effects add up and
where one variable passes most easily for another. This is the working covariance of a linear mixed
model (Segura et al. 2012). It aims the tests; their errors do not assume that it is right.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.genotypes.structure import COMMON, spread
from hdexplore.methods.default.covariance import Covariance
from hdexplore.methods.model import Model

_MOST_VARIANCE = 4.0  # of all small effects together, over the noise's
_POLYGENIC = 1.0  # the same for a genome, which is a heritability of one half
_TABLE_CELLS = 1 << 17
_KINSHIP_WORK, _FEWEST_KINSHIP, _MOST_KINSHIP = 1e11, 2048, 20_000
_MOST_SQUARED = 8_000  # samples for which an n x n matrix is formed


@dataclass(frozen=True, eq=False)
class Background:
    """V⁻¹ for one model, perhaps with the columns under test left out of V."""

    model: Model
    tau: float
    own_tau: float
    """The τ that V gives to a column under test: none, if it was left out."""
    inflation: float
    """By how much the scores of the unselected columns vary more than V leads one to expect."""
    units: float
    """The number of independent samples that the data are worth."""
    _members: Ints | None
    """The columns in V, if not all."""
    covariance: Covariance
    _fixed: Floats
    _fixed_solved: Floats
    _table: Floats | None
    """V⁻¹x for every column, where that is small."""
    _solved: dict[int, Floats] = field(default_factory=dict)
    _update: tuple[Floats, Floats] | None = None

    @classmethod
    def of(cls, model: Model, boost: float = 1.0) -> "Background":
        """`boost` multiplies τ, for samples that resemble each other more than was assumed."""
        members = _members(model, model.mixed or boost > 1)
        design = model.design if members is None else model.design.subset(members)
        # An effect that escapes selection is about one standard error, σ/√n, in size.
        # Samples that belong together tell less than their number, which V must not overrate.
        # Relatives are alike only as far as XX' says.
        tau = min(1 / design.n, (_POLYGENIC if model.genome else _MOST_VARIANCE) / max(design.p, 1))
        tau *= boost if model.genetic else model.units / design.n
        with work.stage("Allowing for small effects"):
            key = "background", tau, design.p
            covariance = model.design.remember(key, lambda: Covariance.of(design, tau))
        fixed = np.vstack([model.unpenalised, model.y - model.y.mean()])
        own_tau, solved = tau if members is None else 0.0, covariance.solve(fixed)
        table = covariance.table if members is None else None
        if table is None and model.n * model.p <= _TABLE_CELLS:
            every = model.design.columns(slice(None))
            table = model.design.remember((*key, "table"), lambda: covariance.solve(every))
        state = members, covariance, fixed, solved, table
        return cls(model, tau, own_tau, 1.0, model.units, *state)

    def without(self, columns: Ints) -> "Background":
        """The same with no small effects on a few `columns`, by Woodbury's identity."""
        members = self._members
        if members is not None and len(columns := np.intersect1d(columns, members)) == 0:
            return self
        x, solved = self.columns(columns)
        core = np.eye(len(columns)) / self.tau - solved @ x.T
        return replace(self, own_tau=0.0, _update=(solved, np.linalg.inv(core) @ solved))

    @property
    def diagonal(self) -> Floats:
        update = np.einsum("jn,jn->n", *self._update) if self._update else 0.0
        return np.asarray(self.covariance.diagonal + update)

    def solve(self, rows: Floats) -> Floats:
        """V⁻¹ times each row."""
        return self._updated(rows, self.covariance.solve(rows))

    def outside(self, columns: Ints) -> Flags:
        """Which of the columns in V are not among these."""
        kept = np.ones(self.model.p, np.bool_)
        kept[columns] = False
        return kept if self._members is None else kept[self._members]

    def columns(self, columns: Ints) -> tuple[Floats, Floats]:
        """Some columns as rows, and V⁻¹ times each."""
        x = self.model.design.columns(columns)
        return x, self._updated(x, self._remembered(columns))

    def column(self, j: int) -> tuple[Floats, Floats]:
        return self.columns(np.array([j]))

    def probes(self, count: int) -> tuple[Ints, Floats, Floats]:
        """At most `count` columns at even steps, as numbers and as rows, and V⁻¹ times each."""
        design = self.model.design
        columns = np.arange(0, design.p, -(-design.p // count))
        x, within = design.columns(columns), self.covariance.gram.design.p
        if self._table is not None or within == 0:
            return columns, x, x if self._table is None else self._table[columns]
        return (
            columns,
            x,
            design.remember(("probes", count, self.tau, within), lambda: self.solve(x)),
        )

    def regression(self, columns: Ints) -> tuple[Floats, Floats]:
        """As rows: the unpenalised columns, `columns` and y. Then V⁻¹ times each of them."""
        fixed, solved = self._fixed, self._fixed_solved
        rows = np.concatenate([fixed[:-1], self.model.design.columns(columns), fixed[-1:]])
        solved = np.concatenate([solved[:-1], self._remembered(columns), solved[-1:]])
        return rows, self._updated(rows, solved)

    def _updated(self, rows: Floats, solved: Floats) -> Floats:
        return solved + rows @ self._update[0].T @ self._update[1] if self._update else solved

    def prepare(self, wanted: Sequence[Ints]) -> None:
        """Keep V⁻¹x for columns that will be needed again and again.

        Call it before threads start. A product's last digits depend on the batch that it is in, so
        what is kept must not depend on which thread comes first.
        """
        if self._table is None:
            self._solved.update(self._missing([j for columns in wanted for j in columns.tolist()]))

    def _missing(self, columns: list[int]) -> dict[int, Floats]:
        design, new = self.model.design, sorted({j for j in columns if j not in self._solved})
        rows = self.covariance.solve(design.columns(np.array(new))) if new else ()
        return dict(zip(new, rows, strict=True))

    def _remembered(self, columns: Ints) -> Floats:
        """V⁻¹x with all columns in V."""
        if self._table is not None:
            return self._table[columns]
        kept, wanted = self._solved, columns.tolist()
        new = self._missing(wanted)
        return np.array([kept[j] if j in kept else new[j] for j in wanted]).reshape(
            -1, self.model.n
        )


def _members(model: Model, mixed: bool) -> Ints | None:
    """The columns in V, if not all.

    Across a genome no one variant counts, and XX' is the samples' kinship. A spread of variants
    gives that, and unrelated samples need none.
    """
    if not model.genome:
        return None
    count = int(np.clip(_KINSHIP_WORK / model.n**2, model.n, _MOST_KINSHIP))
    count = 0 if not mixed else count if model.n <= _MOST_SQUARED else _FEWEST_KINSHIP
    return None if count >= model.p else spread(np.flatnonzero(model.design.scale > COMMON), count)
