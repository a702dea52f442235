"""A test of a group that adds up the evidence of all its members.

The statistic is Σ (w_j'r)², the score against many small effects (Goeman, van de Geer and van
Houwelingen 2006). Here r is the residual of a sparse model outside the group, and w_j what is left
of member j after that model and a ridge regression on the other columns. The null law flips the
signs of the residuals of independent units, so it needs no equal variances and no light tails.
"""

from collections.abc import Sequence

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design
from hdexplore.methods.default.covariance import Gram
from hdexplore.methods.default.scores import Controls
from hdexplore.methods.default.selector import Selector
from hdexplore.methods.tails import chance_positive

_MOST_COLUMNS = 1000
_MOST_UNITS = 200
_LEADS = 2
_SHOWS = 1.5  # a t statistic
_MOST_LEVERAGE = 0.9


class SumTest:
    """Raw p-values of groups of distinct columns."""

    def __init__(self, selector: Selector) -> None:
        self._selector = selector
        whole = selector.background.covariance.gram
        # A descent often sheds a few variables at a time, so the next V is close to the last.
        self._bases = [whole]
        self._rivals: dict[int, Ints] = {}

    def p_values(self, groups: Sequence[Ints], /) -> Floats:
        if not groups:
            return np.empty(0)
        selector = self._selector
        with work.stage(None, 0, 0.3):
            screened, rivals = selector.screened(groups), self._rivals_outside(groups)
        largest = max(range(len(groups)), key=lambda k: len(groups[k]))

        def test(k: int) -> tuple[float, Gram | None]:
            gram, controls = self._outside(groups[k]), selector.search(screened[k])
            if len(rivals[k]):
                controls = selector.challenged(controls, rivals[k], screened[k], controls[:0])
            return self._p_value(groups[k], controls, gram), gram if k == largest else None

        with work.stage(None, 0.3, 1):
            p_values, grams = zip(*work.parallel_map(test, range(len(groups))), strict=True)
        if (gram := grams[largest]) and gram.large:
            self._bases = [self._bases[0], gram]
        return np.array(p_values, np.float64)

    def _rivals_outside(self, groups: Sequence[Ints]) -> list[Ints]:
        """The rivals of each group's strongest variables, which may be their proxies."""
        selected = self._selector.whole.columns
        leads = [selected[np.isin(selected, group)][:_LEADS].tolist() for group in groups]
        new = np.array(sorted({j for some in leads for j in some} - set(self._rivals)), np.int64)
        found, _ = self._selector.rivals(new, list(new[:, None]))
        self._rivals.update(zip(new.tolist(), found, strict=True))
        near = (np.concatenate([new[:0], *map(self._rivals.__getitem__, some)]) for some in leads)
        return [some[~np.isin(some, group)] for some, group in zip(near, groups, strict=True)]

    def _sources(self, controls: Controls, members: Design, group: Ints) -> Ints:
        """Columns outside the group that resemble what it would explain, and show an effect.

        Many proxies of an effect damp it in V, and so keep it from earning a place as a control.
        """
        selector, residual = self._selector, controls.residual / self._selector.model.y.std()
        x = members.rough_columns(slice(None))
        direction = controls.apart((x @ residual.astype(np.float32) @ x)[None])[0]
        near = selector.closest(direction, np.append(group, controls.columns))
        rows = controls.apart(selector.model.design.columns(near))
        length = selector.model.n * (direction @ direction) + 1e-300
        close = controls.beyond_chance((rows @ direction) ** 2 / length)
        rows = np.vstack([rows[close], residual])
        return np.asarray(near[close][controls.showing(rows @ rows.T, _SHOWS)])

    def _outside(self, group: Ints) -> Gram | None:
        """V without the group, unless that is so small that an update of V⁻¹ is quicker."""
        if len(group) <= min(self._selector.model.units, _MOST_UNITS):
            return None
        kept = self._selector.background.outside(group)
        return min(self._bases, key=lambda base: base.cost(kept)).on(kept)

    def _p_value(self, group: Ints, columns: Ints, gram: Gram | None) -> float:
        selector, rng = self._selector, np.random.default_rng(0)
        background = selector.background if gram else selector.background.without(group)
        controls, everyone = Controls(background, columns), group
        if len(group) > _MOST_COLUMNS:
            group = rng.choice(np.sort(group), _MOST_COLUMNS, replace=False)
        members = selector.model.design.subset(group)
        if len(sources := self._sources(controls, members, everyone)):
            controls = controls.given(sources)
        residuals = controls.balanced(_bundled(controls, rng))
        if gram:
            directions = _ridge_directions(gram, controls.rows, residuals)
            terms = members.products(directions.astype(gram.matrix.dtype)).astype(np.float64)
        else:
            terms = residuals @ controls.ridge_directions(*background.columns(group)).T
        work.report(0.9)
        pairs = terms[:-1] @ terms[:-1].T
        observed = terms[-1] @ terms[-1] - np.trace(pairs)
        np.fill_diagonal(pairs, 0)
        return chance_positive(np.linalg.eigvalsh(pairs) - observed / len(pairs))


def _bundled(controls: Controls, rng: np.random.Generator) -> Floats:
    """A row of residuals for each bundle of units whose signs flip together, then all of them."""
    model = controls.model
    unit = np.arange(model.n) if model.groups is None else model.groups
    # Free of y's unit, so that small values are not taken for rounding error.
    residual = controls.residual / model.y.std()
    # Both w and r are orthogonal to the controls, which gives the products of different units a
    # positive mean, and shrinks each residual, by the unit's leverage.
    leverage = np.minimum(model.unit_sums(controls.leverage()), _MOST_LEVERAGE)[unit]
    # Flipping units in bundles is as valid as one by one, and keeps the work small.
    bundle = (rng.permutation(model.units) % _MOST_UNITS)[unit]
    rows = np.zeros((min(model.units, _MOST_UNITS) + 1, model.n))
    rows[bundle, np.arange(model.n)], rows[-1] = residual / np.sqrt(1 - leverage), residual
    return rows


def _ridge_directions(gram: Gram, controls: Floats, rows: Floats) -> Floats:
    """`Controls.ridge_directions` under a V that is solved once, and perhaps roughly."""
    fixed, solved = np.split(gram.solve(np.vstack([controls, rows])), [len(controls)])
    inverse = np.linalg.pinv(fixed @ controls.T, 1e-6 if gram.large else 1e-12, hermitian=True)
    return np.asarray(solved - solved @ controls.T @ inverse @ fixed)
