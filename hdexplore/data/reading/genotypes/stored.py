"""The content of genotype files, whatever their format, before any filter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from hdexplore import limits
from hdexplore.data.genotypes.calls import Calls
from hdexplore.data.reading.genotypes import scanner
from hdexplore.data.reading.genotypes.people import People
from hdexplore.data.reading.genotypes.variants import genome_order, variant_table
from hdexplore.data.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Stored:
    """Calls, with a row of `variants` for each row of them, in the order of the genome."""

    calls: Calls
    variants: pd.DataFrame
    people: People
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        packed: scanner.Codes,
        sites: pa.Table,
        people: People,
        notes: Sequence[str],
        *,
        split: bool = False,
    ) -> "Stored":
        """With `split`, `packed` has a row for each allele of a site with more than two."""
        variants, renamed = variant_table(sites, split=split)
        said = [*notes, *renamed]
        if (order := genome_order(variants)) is not None:
            packed, variants = np.asarray(packed)[order], variants.take(order)
            chromosome = variants["chromosome"]
            variants["chromosome"] = chromosome.cat.reorder_categories(list(chromosome.unique()))
            said.append("The variants were sorted by chromosome and position.")
        return cls(Calls(packed, len(people)), variants, people, tuple(said))


def row_bytes(cells: int) -> int:
    """The bytes that hold this many calls."""
    return -(-cells // 4)


def check_size(variants: int, samples: int, name: str) -> None:
    """Refuse genotypes that are past a limit."""
    subject = f"{name}, with {counted(variants, 'variant')} and {counted(samples, 'sample')},"
    limits.VARIANTS.check(variants, subject)
    limits.PACKED_BYTES.check(variants * row_bytes(samples), subject)


def by_variant(by_sample: scanner.Codes, variants: int) -> scanner.Codes:
    """Turn calls that are packed with a row for each sample."""
    packed = np.zeros((variants, row_bytes(len(by_sample))), np.uint8)
    scanner.transpose(by_sample, packed)
    return packed
