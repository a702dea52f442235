"""Whether the design lets the Lasso find a given support, and estimate its effects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.arguments import check_uncensored
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.limits import Limit
from hdexplore.methods.checks.sparse_model import SparseFit, leading_columns
from hdexplore.methods.default.start import Start
from hdexplore.methods.model import Model, column_numbers
from hdexplore.solvers.compatibility import RADIUS, compatibility_bounds

SUPPORT_SIZE = Limit("HDEXPLORE_MAX_SUPPORT", 200, "variables")
_ALL_SIGNS, _RANDOM_SIGNS = 10, 64
_SEARCHED_CELLS, _FEWEST_SEARCHED = 500_000, 100
_EXHAUSTIVE_WORK = 6_000_000
_LISTED = 100
_SINGULAR = 1e-10

Support = Sequence[str] | Mapping[str, float] | pd.Series


@dataclass(frozen=True, eq=False, repr=False)
class DesignDiagnostics(Displayable):
    """Two conditions on the design, for one support.

    Attributes:
        support: The sign of each of its variables.
        estimated: Whether the support came from the response, and so may not be the true one.
        irrepresentable: The largest |A_k · signs| off the support, where A_k holds the slopes of
            variable k on the support. The Lasso can recover the signs only if it is below 1.
        irrepresentable_any_sign: The largest ‖A_k‖₁, which is the worst case over all signs.
        table: Both values for the 100 worst variables, with the support's member `closest` to each.
        compatibility: A lower and an upper bound on φ².
        eigenvalue_bound: The lower bound that needs no search.
    """

    data: Dataset
    support: "pd.Series[float]"
    estimated: bool
    irrepresentable: float
    irrepresentable_any_sign: float
    table: pd.DataFrame
    compatibility: tuple[float, float]
    eigenvalue_bound: float
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        low, high = self.compatibility
        head = (
            f"DesignDiagnostics for {counted(len(self.support), 'variable')}: irrepresentable "
            f"value {self.irrepresentable:.3g}, compatibility constant {low:.3g} to {high:.3g}"
        )
        return "\n  ".join([head, *self.notes])


def design_diagnostics(
    data: Dataset,
    support: Support | None = None,
    *,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> DesignDiagnostics:
    """The irrepresentable condition (Zhao and Yu 2006) and the compatibility constant.

    The latter is φ² = min s·b'Σ̂b over ‖b_S‖₁ = 1 and ‖b off S‖₁ ≤ 3 (van de Geer and Bühlmann
    2009). Covariates are projected out, and a binary response weights the samples by π(1 - π).

    Args:
        support: Coefficients by name, such as `data.truth`, or names, whose signs then come from
            least squares. By default the variables on which the default tests rest.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=200, p=50, active=2, design="independent")
    >>> hd.design_diagnostics(data, data.truth).irrepresentable < 1
    True
    """
    check_uncensored(data.family, "Design diagnostics")
    named, signs = (None, None) if support is None else _named(data, support)
    with work.running(progress):
        twins, model = find_twins(data.design), Model.of(data, distinct=True)
        if named is None:
            with work.stage(None, 0, 0.3):
                start = Start.of(data, None, rng)
            with work.stage(None, 0.3, 0.5):
                leading = leading_columns(start)[: SUPPORT_SIZE.value]
            if len(leading) == 0:  # The Lasso selects nothing, so take the first in line.
                leading = abs(model.design.products(start.pilot.residual[None])).argmax(axis=1)
            named = twins.first[leading]
        if len(named) == 0:
            raise DataError(
                "The diagnostics describe a set of variables with effects, and there is none to "
                "describe. Name the variables that you expect to matter."
            )
        kept = np.sort(np.unique(twins.set_of[named], return_index=True)[1])
        columns, flips = twins.set_of[named[kept]], twins.sign[named[kept]]
        geometry = _Geometry(model, columns)
        signs = geometry.fitted_signs() if signs is None else signs[kept] * flips
        with work.stage("Comparing each variable with the support", 0.5, 0.6):
            pulls, worst, closest = geometry.irrepresentable(signs)
        with work.stage("Bounding the compatibility constant", 0.6, 1):
            lower, upper, bound = geometry.compatibility(worst, np.random.default_rng(rng))

    names = np.array([data.names[j] for j in named[kept]], object)
    order = np.argsort(-pulls, kind="stable")[: _LISTED + len(columns)]
    order = order[~np.isin(order, columns)][: _LISTED * (not geometry.singular)]
    table = pd.DataFrame(
        {
            "irrepresentable": pulls[order],
            "any_sign": worst[order],
            "closest": names[closest[order]],
        },
        pd.Index([data.names[j] for j in twins.first[order]], name="variable"),
    )
    return DesignDiagnostics(
        data, pd.Series(signs * flips, pd.Index(names, name="variable"), name="sign"),
        support is None, float(pulls.max()), float(worst.max()), table, (lower, upper), bound,
        _notes(data.noun, support is None, bool(np.bincount(twins.set_of)[columns].max() > 1)),
    )  # fmt: skip


def _named(data: Dataset, support: Support) -> tuple[Ints, Floats | None]:
    signs = None
    if isinstance(support, Mapping | pd.Series):
        effects = pd.to_numeric(pd.Series(support), errors="coerce").astype(float)
        if effects.isna().any() or not set(effects.index).isdisjoint(data.categories):
            raise DataError("The support needs a number for each variable or indicator it names.")
        effects = effects[effects != 0]
        support, signs = list(effects.index), np.sign(effects.to_numpy())
    columns = column_numbers(data, support)
    SUPPORT_SIZE.check(len(columns), f"A support of {len(columns):,} variables")
    return columns, signs


def _notes(noun: str, estimated: bool, has_twins: bool) -> tuple[str, ...]:
    notes = {
        f"The support is estimated from the response. The values describe these {noun}s only, "
        "and would differ if others had the true effects.": estimated,
        f"Identical columns count as one. No method can tell a {noun} from its copy.": has_twins,
    }
    return tuple(note for note, applies in notes.items() if applies)


class _Geometry:
    """The columns as the Lasso's loss sees them: weighted, and free of the covariates."""

    def __init__(self, model: Model, columns: Ints) -> None:
        self.model, self.columns, self._fit = model, columns, SparseFit.of(model, columns)
        self._root = np.sqrt(self._fit.weights / self._fit.weights.sum())
        self._free = np.linalg.qr((model.unpenalised * self._root).T)[0]
        self.inside = self._rows(columns)
        self._least = float(np.linalg.eigvalsh(self.inside @ self.inside.T)[0])
        self.singular = self._least < _SINGULAR
        self._dual = np.linalg.pinv(self.inside).T * self._root

    def _rows(self, columns: Ints) -> Floats:
        rows = self.model.design.columns(columns) * self._root
        return np.asarray(rows - rows @ self._free @ self._free.T)

    def fitted_signs(self) -> Floats:
        return np.where(self._dual @ self._fit.predictor < 0, -1.0, 1.0)

    def irrepresentable(self, signs: Floats) -> tuple[Floats, Floats, Ints]:
        """For each column |A_k · signs|, ‖A_k‖₁, and the place of the largest entry of A_k."""
        pulls, worst, largest = np.zeros((3, self.model.p))
        closest = np.zeros(self.model.p, np.int64)
        if self.singular:
            return pulls + np.inf, worst + np.inf, closest
        for part in work.slices(len(signs), 32):
            work.report(part.start / len(signs))
            slopes = self.model.design.products(self._dual[part])
            pulls += signs[part] @ slopes
            slopes = abs(slopes)
            worst += slopes.sum(axis=0)
            closest = np.where(slopes.max(axis=0) > largest, part.start + slopes.argmax(0), closest)
            largest = np.maximum(largest, slopes.max(axis=0))
        pulls[self.columns] = worst[self.columns] = 0
        return abs(pulls), worst, closest

    def compatibility(self, worst: Floats, rng: np.random.Generator) -> tuple[float, float, float]:
        """The two bounds, and the one from eigenvalues.

        A search over some of the signs, or some of the columns, gives only an upper bound. In a
        large table it keeps to the columns that depend most on the support.
        """
        model, s = self.model, len(self.columns)
        others = np.delete(np.arange(model.p), self.columns)
        most = max(_SEARCHED_CELLS // model.n, _FEWEST_SEARCHED)
        outside = self._rows(others[np.argsort(-worst[others], kind="stable")[:most]])
        bound = 0.0 if self.singular else max(1 - RADIUS * worst.max(), 0) ** 2 * self._least
        if len(others) <= most and model.p < model.n:
            rows = np.vstack([self.inside, outside])
            bound = max(bound, np.linalg.eigvalsh(rows @ rows.T)[0])
        if self.singular:
            return 0.0, 0.0, 0.0
        if s <= _ALL_SIGNS:
            signs = np.array([(1.0, *rest) for rest in product((1.0, -1.0), repeat=s - 1)])
        else:
            signs = rng.choice([-1.0, 1.0], (_RANDOM_SIGNS, s))
        complete = s <= _ALL_SIGNS and len(others) <= most
        slow = len(signs) * min(model.n, model.p) ** 2 > _EXHAUSTIVE_WORK
        lower, upper = compatibility_bounds(self.inside, outside, signs, race=slow or not complete)
        return float(min(max(lower * complete, bound), upper)), upper, float(bound)
