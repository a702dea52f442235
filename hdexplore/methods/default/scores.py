"""Score tests and one-step estimates of variables, given a few controls.

For a direction z that is orthogonal to the controls, the score is z'y. If the controls hold every
variable with an effect, it has mean zero whatever z is. The closer z comes to being orthogonal to
all other columns too, the less it matters what the controls have missed (Ning and Liu 2017).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.methods.default.background import Background
from hdexplore.methods.likelihood import Expansion
from hdexplore.methods.noise import (
    Noise,
    design_effect,
    dots,
    freedom_along,
    noise_factor,
    sandwich_terms,
    scale_effect,
)
from hdexplore.solvers.subsets import best_subset

RIVALS = 10
_SHOWS, _HINTS, _UNLIKE = 2.5, 1.0, 0.25  # two t statistics, and a correlation
_NEGLIGIBLE = 1e-9
_EXACT_FIT = 1e-11  # of the variance of y, and above what `_steady` leaves unexplained


@dataclass(frozen=True, eq=False)
class Scores:
    """For each variable: z'r, its standard deviation, and its slope in the variable's effect."""

    score: Floats
    noise: Floats
    slope: Floats
    freedom: Floats
    p_value: Floats
    directions: Floats
    """Each independent unit's part in the score's noise."""


class Controls:
    """The fit of y on the unpenalised columns and a few selected ones."""

    def __init__(self, background: Background, columns: Ints) -> None:
        model = background.model
        self.model, self.background, self.columns = model, background, columns
        rows, solved = background.regression(columns)
        self.rows, self._solved = rows[:-1], solved[:-1]
        self._ridge_gram = _steady(self._solved @ self.rows.T)
        self._centred = rows[-1]
        self.weighted_residual = self.ridge_directions(rows[-1:], solved[-1:])[0]
        self._diagonal: Floats | None = None
        self._tested: dict[tuple[int, Noise], Scores] = {}
        self.near: Expansion | None = None
        if model.likelihood:
            self.coef, self.near = model.likelihood.fit(self.rows)
        self._weighted = self.near.weigh(self.rows) if self.near else self.rows
        self._gram = _steady(self._weighted @ self.rows.T)
        self.residual = self.near.residual if self.near else self.apart(self._centred)
        # A column that was searched for uses up more than one degree of freedom (Tibshirani 2015).
        self._left = max(background.units - model.u - len(columns) - 1, 1)
        self.freedom = max(self._left - len(columns), 1)

    def apart(self, rows: Floats) -> Floats:
        """What is left of each row after the controls, in the fit's weights."""
        return rows - np.linalg.solve(self._gram, self._weighted @ rows.T).T @ self.rows

    def balanced(self, rows: Floats) -> Floats:
        """The transpose of `apart`: z'balanced(r) is apart(z)'r."""
        return rows - np.linalg.solve(self._gram, self.rows @ rows.T).T @ self._weighted

    def ridge_directions(self, x: Floats, solved: Floats | None = None) -> Floats:
        """What is left of each row after the controls and a ridge regression on all the rest."""
        solved = self.background.solve(x) if solved is None else solved
        return solved - np.linalg.solve(self._ridge_gram, self.rows @ solved.T).T @ self._solved

    def leverage(self) -> Floats:
        """Each sample's share in its own fitted value."""
        return _diagonal(self._weighted, self._gram, self.rows)

    @property
    def _kept(self) -> Floats:
        """The diagonal of V⁻¹, less what the controls take from it."""
        if self._diagonal is None:
            taken = _diagonal(self._solved, self._ridge_gram, self._solved)
            self._diagonal = self.background.diagonal - taken
        return self._diagonal

    def test_column(self, j: int, form: Noise = "larger") -> Scores:
        if (j, form) not in self._tested:
            x, solved = self.background.column(j)
            self._tested[j, form] = self.test(x, form, solved)
        return self._tested[j, form]

    def test(
        self, x: Floats, form: Noise = "larger", solved: Floats | None = None, *, tails: bool = True
    ) -> Scores:
        """Score each row of x along its ridge direction. Without `tails`, p-values are rough."""
        model, n, spare = self.model, self.model.n, self.model.n - len(self.rows) - 1
        ridge = self.ridge_directions(x, solved)
        z, information = self.apart(ridge), dots(ridge, x)
        identified = information > _NEGLIGIBLE * n
        information = np.where(identified, information, n)

        length = dots(ridge, ridge) + _NEGLIGIBLE**2
        trace = np.maximum(self._kept.sum() - length / information, _NEGLIGIBLE)
        near = self.near
        variance = (near.information(z) if near else dots(z, z)) + _NEGLIGIBLE**2
        if near:
            uneven = design_effect(model, z, self.residual)
            terms = model.unit_sums(z * self.residual) / np.sqrt(variance)[:, None]
        else:
            sigma_squared, uneven, terms = self._errors(x, z, ridge, information, trace)
            variance = variance * sigma_squared

        # That variance is exact for independent errors of one size. These are ways to exceed it.
        small_effects = information * (1 - self.background.own_tau * information) / length
        constant = np.maximum(uneven, small_effects * trace / spare)
        # The mean of independent events fixes their variance, which leaves no sandwich.
        known = near is not None and model.groups is None
        factor = noise_factor("constant" if known else form, constant, terms)
        factor = (
            factor * self.background.inflation * spare / n * self.background.units / self.freedom
        )

        score, slope = z @ self.residual, dots(near.weigh(z) if near else z, x)
        noise = np.where(identified, np.sqrt(variance * factor), np.inf)
        freedom = np.full(len(x), np.inf) if known else freedom_along(model, z, self.freedom)
        p_value = 2 * stdtr(freedom, -abs(score) / noise)
        if near and tails:
            exact = near.score_p(z, factor, p_value)
            p_value = exact if known else np.maximum(exact, p_value)
        directions = terms if model.groups is not None else z * np.sqrt(near.weights) if near else z
        return Scores(score, noise, np.where(identified, slope, 0), freedom, p_value, directions)

    def _errors(
        self, x: Floats, z: Floats, ridge: Floats, information: Floats, trace: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """From the fit with each variable in it: σ², a modelled factor on it, and the sandwich."""
        model, effect = self.model, (ridge @ self._centred / information)[:, None]
        # Below the floor, the sandwich would be a ratio to rounding error.
        floor = _EXACT_FIT * (self._centred @ self._centred) / model.n
        if model.groups is None:
            fitted = ridge * effect
            errors = self.weighted_residual - fitted
            sigma_squared = errors @ self._centred / trace
            # V⁻¹ damps samples with large values most. Undoing that gives leave-one-out errors.
            kept = np.maximum(self._kept, 1e-3 * self._kept.sum() / model.n)
            errors, fitted = errors / kept, fitted / kept
            typical = np.maximum(np.square(errors) @ kept / kept.sum(), floor)
            uneven = np.maximum(scale_effect(z, np.square(errors) / typical[:, None], kept), 1)
        else:  # V⁻¹ would damp the error that a group shares, as its rows of X are alike too.
            fitted = self.apart(x) * effect
            errors = self.residual - fitted
            typical = np.maximum(dots(errors, errors) / model.n, floor)
            uneven = design_effect(model, z, self.residual)
            sigma_squared = typical * model.n / (model.n - len(self.rows) - 1)
        terms = sandwich_terms(model, z, errors, fitted, typical)
        return np.maximum(sigma_squared, floor), uneven, terms

    def strongest_rival(self, j: int, nearest: Ints) -> Ints:
        """Of the columns `nearest` to j, the one that leaves it least to explain, if any.

        Others join it if each shows an effect of its own, as j may be a proxy of their sum.
        """
        u = self.model.u
        rows, solved = self.background.regression(np.append(nearest, j))
        # The last two rows are j and y. One sweep on each rival gives j's test beside it.
        gram = self.ridge_directions(rows[u:], solved[u:]) @ rows[u:].T
        own = np.diag(gram)[:-2] + _NEGLIGIBLE
        score = gram[-1, -2] - gram[-1, :-2] * gram[-2, :-2] / own
        information = np.maximum(gram[-2, -2] - gram[-2, :-2] ** 2 / own, 1e-7)
        strongest = np.argsort(score**2 / information)[:1]
        others = np.append(np.arange(len(nearest)), -1)
        chosen = self._parts(gram[np.ix_(others, others)], rows[u:-2], _SHOWS)
        # Less evidence will do from those that are closer to j than chance makes any column.
        close = gram[-2, :-2] ** 2 / (own * gram[-2, -2] + _NEGLIGIBLE)
        close = np.flatnonzero(self.beyond_chance(close))
        if len(close) > 1:
            some = np.append(close, -1)
            chosen[close] |= self._parts(gram[np.ix_(some, some)], rows[u + close], _HINTS)
        chosen[strongest] = True
        return np.asarray(nearest[chosen])

    def beyond_chance(self, r_squared: Floats) -> Flags:
        """Whether squared correlations exceed the largest that p unrelated columns would give."""
        return np.asarray(self.model.n * r_squared > 2 * np.log(self.model.p))

    def showing(self, gram: Floats, least: float) -> Flags:
        """Which columns keep a t of `least` beside each other. `gram` ends with the response."""
        chosen = np.ones(len(gram) - 1, np.bool_)
        gains = np.full(min(len(chosen), int(self.freedom) // 2), 1 + least**2 / self.freedom)
        best_subset(gram, 0, chosen, gains)
        return chosen

    def _parts(self, gram: Floats, rows: Floats, least: float) -> Flags:
        """Those that are `showing`, if they are several and unlike."""
        chosen = self.showing(gram, least)
        # Stand-ins for one variable resemble each other. The parts of a sum need not.
        parts = rows[chosen]
        alike = abs(parts @ parts.T).sum() / self.model.n - len(parts)
        return chosen & (len(parts) > 1 and alike < _UNLIKE * len(parts) * (len(parts) - 1))

    def on(self, columns: Ints) -> "Controls":
        """The fit on other columns, which is this one if they are the same."""
        same = set(columns.tolist()) == set(self.columns.tolist())
        return self if same else Controls(self.background, columns)

    def given(self, more: Ints) -> "Controls":
        return Controls(self.background, np.append(self.columns, more))

    def corrected(self, z: Floats) -> tuple[Floats, Floats]:
        """The last control's coefficient after one Newton step along z, and its error."""
        assert self.near
        others = self.rows[:-1]
        weighted = self.near.weigh(others)
        z = z - np.linalg.solve(_steady(weighted @ others.T), weighted @ z.T).T @ others
        slope = self.near.weigh(z) @ self.rows[-1]
        variance = self.near.information(z) * design_effect(self.model, z, self.residual)
        error = np.sqrt(variance * self.background.inflation * self._left / self.freedom) / abs(
            slope
        )
        return self.coef[-1] + z @ self.residual / slope, error


def _diagonal(left: Floats, gram: Floats, right: Floats) -> Floats:
    """The diagonal of left' gram⁻¹ right."""
    return np.asarray(np.einsum("jn,jn->n", np.linalg.inv(gram) @ left, right))


def _steady(gram: Floats) -> Floats:
    """A Gram matrix that can be solved even if its columns are dependent."""
    gram.flat[:: len(gram) + 1] *= 1 + 1e-12
    return gram
