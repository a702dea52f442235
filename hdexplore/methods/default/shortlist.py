"""The columns that the Lasso may need, so that its many refits do not each pass over a genome.

Nothing is dropped from the analysis: every test is still corrected for all variables, and any
variable can be estimated. Only the search for controls and rivals keeps to the list.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import Memory
from hdexplore.data.genotypes.panel import Genotypes
from hdexplore.data.twins import find_twins
from hdexplore.methods.default.pilot import Pilot, first_usable_pilot, fit_pilots
from hdexplore.methods.model import Model

_CHANCE_ENTRIES = 15  # columns of noise that pass the Lasso's λ
_NEAR = 0.75  # of λ
_FEWEST, _MOST = 200, 1500  # columns that a pass adds
_FLANKED, _PAIRED, FLANK = 15, 50, 32
_PASSES, _RESCALINGS = 4, 8


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Some columns of a model, in increasing order, and the model on those alone."""

    columns: Ints
    model: Model
    _place: Ints | None = None

    @classmethod
    def everything(cls, model: Model) -> "Shortlist":
        return cls(np.arange(model.p), model)

    @classmethod
    def of(cls, model: Model, *parts: Ints) -> "Shortlist":
        columns, place = np.unique(np.concatenate(parts)), np.full(model.p, -1)
        place[columns] = np.arange(len(columns))
        return cls(columns, replace(model, design=model.design.subset(columns), filled=None), place)

    def places(self, columns: Ints) -> Ints:
        """Where those of the columns stand that are on the list."""
        if self._place is None:
            return columns
        places = self._place[columns]
        return np.asarray(places[places >= 0])

    def strengths(self, vector: Floats) -> Floats:
        """|x'v| for each listed column."""
        return np.asarray(abs(self.model.design.products(vector[None])[0]))

    def partners(self, pilot: Pilot) -> Ints:
        """For each of the Lasso's strongest variants, the listed neighbour that adds most to it."""
        listed = ((j, self.columns[self.places(_around(pilot, j))]) for j in pilot.ranked[:_PAIRED])
        return np.array([_partner(pilot, j, others) for j, others in listed], np.int64)

    def widen(self, model: Model, pilot: Pilot) -> Pilot:
        """A fit on the list, as a fit of the whole `model`."""
        return replace(pilot, model=model, support=self.columns[pilot.support])


Screened = tuple[float, Pilot, Shortlist]


def screen(data: Dataset, model: Model, lam: float | None) -> Screened:
    """For a whole genome: λ, the Lasso there, and the list. `model` has the distinct columns."""
    memory = data.memory("genome") if lam is None else Memory()
    return memory.remember("screen", lambda: _in_step([data], [_screening(model, lam)])[0])


def share_passes(datasets: Sequence[Dataset]) -> None:
    """Screen several responses of one panel in the same passes. It changes no result."""
    with work.running():
        packed = [(data, data.genotypes.panel) for data in datasets if data.genotypes is not None]
        alike = [data for data, panel in packed if panel is packed[0][1]]
        models = work.parallel_map(partial(Model.of, distinct=True), alike, quiet=True)
        wide = [(data, model) for data, model in zip(alike, models, strict=True) if model.genome]
        found = _in_step([data for data, _ in wide], [_screening(model, None) for _, model in wide])
    for (data, _), screened in zip(wide, found, strict=True):
        data.memory("genome").keep("screen", screened)


_Screening = Generator[Floats, Singles, Screened]
"""It yields a residual r, and is sent |X'r|/n."""


def _screening(model: Model, lam: float | None) -> _Screening:
    """List what comes close to λ, fit, and repeat until nothing off the list asks to enter.

    Cross-validation would take dozens of passes. The Lasso only screens here, so λ is set where a
    few columns of noise get in, which is well below what a control or a finding must reach.
    """
    ratio = -ndtri(_CHANCE_ENTRIES / model.p / 2) / np.sqrt(model.n)
    residual, columns = model.null_residual(), np.empty(0, np.int64)
    penalty, pilot = ratio * residual.std() if lam is None else lam, None
    for _ in range(_PASSES):
        pull = yield residual
        pull[columns] = 0
        settled = pilot is not None and pull.max() <= penalty
        flanks = _flanks(pilot) if pilot else columns
        shortlist = Shortlist.of(model, columns, _closest(pull, _NEAR * penalty), flanks)
        if settled:
            break
        fit = _rescaled(shortlist.model, penalty, ratio) if lam is None else None
        penalty, listed = fit or first_usable_pilot(shortlist.model, np.array([penalty]))
        pilot, columns = shortlist.widen(model, listed), shortlist.columns
        residual = pilot.residual
    assert pilot is not None
    return penalty, pilot, shortlist


def _rescaled(model: Model, lam: float, ratio: float) -> tuple[float, Pilot]:
    """Lower λ towards `ratio` times the residual's size, as the scaled Lasso does."""
    lam, pilot = first_usable_pilot(model, lam * 1.5 ** np.arange(10))
    for _ in range(_RESCALINGS):
        lower = ratio * float(np.sqrt(pilot.residual @ pilot.residual / pilot.freedom))
        if lower > 0.95 * lam:
            break
        lam, (pilot,) = lower, fit_pilots(model, lower, [np.empty(0, np.int64)], pilot.support)
    return float(lam), pilot


def _closest(pull: Singles, level: float) -> Ints:
    above = np.flatnonzero(pull > level)
    if _FEWEST <= len(above) <= _MOST:
        return above
    count = int(np.clip(len(above), _FEWEST, _MOST))
    return np.argpartition(pull, -count)[-count:]


def _flanks(pilot: Pilot) -> Ints:
    """What surrounds the strongest variants, where two opposite effects may hide each other."""
    weaker = [_partner(pilot, j, _around(pilot, j)) for j in pilot.ranked[_FLANKED:_PAIRED]]
    return np.concatenate([_around(pilot, pilot.ranked[:_FLANKED]), np.array(weaker, np.int64)])


def _around(pilot: Pilot, columns: Ints) -> Ints:
    return np.unique(np.add.outer(columns, np.arange(-FLANK, FLANK + 1)).clip(0, pilot.model.p - 1))


def _partner(pilot: Pilot, j: int, others: Ints) -> int:
    """The column among `others` that adds most to j."""
    design, residual = pilot.model.design, pilot.residual.astype(np.float32)
    x, own = design.rough_columns(others), design.rough_columns(np.array([j]))[0]
    alike = x @ own / design.n
    gain = (x @ residual - alike * (own @ residual)) ** 2 / np.maximum(1 - alike**2, 0.01)
    return int(others[gain.argmax()])


def _in_step(datasets: Sequence[Dataset], screenings: Sequence[_Screening]) -> list[Screened]:
    """Run the screenings, with one pass over the panel for each round of them all."""
    found: dict[int, Screened] = {}
    asked = {k: next(screening) for k, screening in enumerate(screenings)}

    def advance(k: int) -> Floats | None:
        try:
            return screenings[k].send(_pull(datasets[k], products[k]))
        except StopIteration as end:
            found[k] = end.value
            return None

    done = 0.0
    while asked:
        with work.stage("Screening the genome", done, done := (done + 1) / 2):
            rows = _panel_products([_genotypes(datasets[k]) for k in asked], list(asked.values()))
            products = dict(zip(asked, rows, strict=True))
            following = zip(asked, work.parallel_map(advance, list(asked)), strict=True)
        asked = {k: residual for k, residual in following if residual is not None}
    return [found[k] for k in range(len(screenings))]


def _genotypes(data: Dataset) -> Genotypes:
    assert data.genotypes is not None
    return data.genotypes


def _panel_products(genotypes: Sequence[Genotypes], residuals: Sequence[Floats]) -> list[Floats]:
    """Σ g_i r_i for each variant of the panel. A sample that lacks the response has residual 0."""
    whole = genotypes[0].panel.everyone
    sizes = [np.linalg.norm(residual) + 1e-300 for residual in residuals]
    vectors = np.zeros((len(residuals), len(whole.rows)), np.float32)
    for vector, some, residual, size in zip(vectors, genotypes, residuals, sizes, strict=True):
        vector[some.rows] = (residual - residual.mean()) / size
    rows = whole.design.products(vectors)
    return [abs(row) * (whole.design.scale * size) for row, size in zip(rows, sizes, strict=True)]


def _pull(data: Dataset, products: Floats) -> Singles:
    genotypes, twins = _genotypes(data), find_twins(data.design)
    places = np.searchsorted(genotypes.panel.everyone.columns, genotypes.columns[twins.first])
    return (products[places] / (twins.design.scale * data.n)).astype(np.float32)
