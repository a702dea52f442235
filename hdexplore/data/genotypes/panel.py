"""The genotypes that passed the filters, and the part of them that one response uses."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from hdexplore import limits, work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Memory
from hdexplore.data.genotypes.calls import Calls
from hdexplore.data.genotypes.fills import Fills, predict_calls
from hdexplore.data.genotypes.linkage import UNIT, WINDOW, Band, neighbour_correlations, unlinked
from hdexplore.data.genotypes.packed import PackedDesign
from hdexplore.data.genotypes.structure import COMMON, Structure, find_structure

_MOST_LINKAGE, _LASTING = 0.3, 0.05  # values of r²
_LOCUS = 10_000_000  # base pairs


class Panel(Memory):
    """Samples and variants of a file. What follows from them is computed once for all responses.

    Attributes:
        rows: The samples, as the file numbers them.
        columns: The variants, likewise.
        variants: A row for each of those, by name: `chromosome`, `position`, and the `counted` and
            the `other` allele, and perhaps whether it is `autosomal`.
    """

    def __init__(self, calls: Calls, rows: Ints, columns: Ints, variants: pd.DataFrame) -> None:
        super().__init__()
        self.calls, self.variants = calls, variants
        self.rows, self.columns = np.array(rows, np.int64), np.array(columns, np.int64)

    @property
    def counts(self) -> Ints:
        """For each variant, the samples with 0, 1 and 2 copies, and with no call."""
        return self.remember("counts", lambda: self.calls.counts(self.rows)[self.columns])

    @property
    def chromosomes(self) -> tuple[Ints, pd.Index]:
        """Each variant's chromosome, numbered in order of appearance, and their names."""
        return self.remember("chromosomes", lambda: pd.factorize(self.variants["chromosome"]))

    @property
    def order(self) -> Ints:
        """The variants as they lie along the genome."""
        keys = self.variants["position"].to_numpy(), self.chromosomes[0]
        return self.remember("order", lambda: np.lexsort(keys))

    @property
    def band(self) -> Band:
        """The correlations of neighbours, in that order."""

        def correlate() -> Band:
            with work.running(), work.stage("Measuring linkage", 0, 0):
                return neighbour_correlations(self.calls, self.rows, self.columns[self.order])

        return self.remember("band", correlate)

    @property
    def fills(self) -> Fills:
        def predict() -> Fills:
            variants, counts = self.columns[self.order], self.counts[self.order]
            band = self.band if counts[:, 3].any() else np.empty((0, 0), np.int16)
            with work.running(), work.stage("Filling missing calls", 0, 0):
                return predict_calls(self.calls, self.rows, variants, counts, band)

        return self.remember("fills", predict)

    @property
    def everyone(self) -> "Genotypes":
        return self.remember("everyone", lambda: Genotypes(self, np.arange(len(self.rows))))

    @property
    def structure(self) -> Structure:
        """Ancestry and relatives."""

        def find() -> Structure:
            with work.running(), work.stage("Looking for ancestry and relatives", 0, 0):
                return find_structure(self.everyone.design, self._markers())

        return self.remember("structure", find)

    def _is_one_locus(self) -> bool:
        """Whether all variants are close and linked, so that components would be haplotypes."""
        if len(self.chromosomes[1]) > 1 or np.ptp(self.variants["position"]) > _LOCUS:
            return False
        farthest = self.band[:-WINDOW, -1] / UNIT
        return len(farthest) > 0 and np.mean(farthest**2) - 1 / len(self.rows) > _LASTING

    def _markers(self) -> Ints:
        """The columns of `everyone` that tell of kinship: common, autosomal and hardly linked."""
        whole, place = self.everyone, np.full(len(self.columns), -1)
        place[whole.columns] = np.arange(len(whole.columns))
        if self._is_one_locus():
            return place[:0]
        eligible = np.zeros(len(place), np.bool_)
        eligible[whole.columns] = whole.design.scale > COMMON
        if "autosomal" in self.variants:
            eligible &= self.variants["autosomal"].to_numpy()
        return np.asarray(
            place[self.order][unlinked(self.band, eligible[self.order], _MOST_LINKAGE)]
        )

    @property
    def digest(self) -> str:
        """A SHA-256 hash of the calls, the choice among them and where the variants lie."""

        def hashed() -> str:
            packed, table = self.calls.packed, self.variants
            parts = work.parallel_map(
                lambda part: hashlib.sha256(packed[part].data).digest(),
                self.calls.parts(len(packed)),
                quiet=True,
            )
            labels = pd.util.hash_pandas_object(table, index=False).to_numpy()
            parts += [array.tobytes() for array in (self.rows, self.columns, labels)]
            return hashlib.sha256(b"".join(parts)).hexdigest()

        return self.remember("digest", hashed)


class Genotypes(Memory):
    """Some samples of a panel, at the variants that vary among them. It is indexed as an array is.

    Attributes:
        rows: The samples, as places in the panel.
        columns: The variants, likewise.
        missing_cells: The number of missing calls.
    """

    def __init__(self, panel: Panel, rows: Ints) -> None:
        super().__init__()
        self.panel, self.rows = panel, np.array(rows, np.int64)
        everyone = len(rows) == len(panel.rows)
        counts = panel.counts if everyone else panel.calls.counts(panel.rows[rows])[panel.columns]
        commonest = np.maximum(np.maximum(counts[:, 0], counts[:, 1]), counts[:, 2])
        self.columns = np.flatnonzero(commonest + counts[:, 3] < len(rows))
        self._counts = counts if len(self.columns) == len(counts) else counts[self.columns]
        self.missing_cells = int(self._counts[:, 3].sum())

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def variants(self) -> pd.DataFrame:
        """Its rows of the panel's table."""
        table = self.panel.variants
        whole = len(self.columns) == len(table)
        return self.remember("variants", lambda: table if whole else table.iloc[self.columns])

    @property
    def order(self) -> Ints:
        """Its variants as they lie along the genome."""
        place = np.full(len(self.panel.columns), -1)
        place[self.columns] = np.arange(len(self.columns))
        along = place[self.panel.order]
        return np.asarray(along[along >= 0])

    @property
    def design(self) -> PackedDesign:
        panel = self.panel
        return self.remember(
            "design",
            lambda: PackedDesign.of(
                panel.calls,
                panel.fills,
                panel.rows[self.rows],
                panel.columns[self.columns],
                self._counts,
            ),
        )

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.panel.digest.encode() + self.rows.tobytes()).hexdigest()

    def __getitem__(self, index: tuple[Any, Any]) -> Floats:
        """The cells of some rows by some columns: copies of the counted allele, or NaN."""
        panel = self.panel
        rows, columns = panel.rows[self.rows[index[0]]], panel.columns[self.columns[index[1]]]
        limits.check_shape(rows.size, columns.size)
        cells = panel.calls.values(np.ravel(columns), np.ravel(rows))
        return cells.T.reshape(rows.shape + columns.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self[:, :], dtype)
