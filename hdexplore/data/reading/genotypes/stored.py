"""The content of genotype files, whatever their format, before any filter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdexplore import limits
from hdexplore.data.genotypes.calls import Calls
from hdexplore.data.reading.genotypes import scanner
from hdexplore.data.reading.genotypes.people import People
from hdexplore.data.reading.genotypes.variants import genome_order, variant_table
from hdexplore.data.wording import counted, listing
from hdexplore.errors import DataError


class Decoded(NamedTuple):
    """One set of files. The first of the `notes` says which allele is counted.

    With `split`, `packed` has a row for each allele of a site with more than two.
    """

    name: str
    packed: scanner.Codes
    sites: pa.Table
    people: People
    notes: list[str]
    split: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Stored:
    """Calls, with a row of `variants` for each row of them, in the order of the genome."""

    calls: Calls
    variants: pd.DataFrame
    people: People
    notes: tuple[str, ...]

    @classmethod
    def of(cls, parts: Iterable[Decoded]) -> "Stored":
        """From one set of files, or from several that have other variants of the same samples."""
        _, packed, sites, people, notes, split = _joined(iter(parts))
        variants, renamed = variant_table(sites, split=split)
        said = [*notes, *renamed]
        if (order := genome_order(variants)) is not None:
            packed, variants = np.asarray(packed)[order], variants.take(order)
            chromosome = variants["chromosome"]
            variants["chromosome"] = chromosome.cat.reorder_categories(list(chromosome.unique()))
            said.append("The variants were sorted by chromosome and position.")
        return cls(Calls(packed, len(people)), variants, people, tuple(said))


def _joined(stream: Iterator[Decoded]) -> Decoded:
    parts = [first := next(stream)]
    for part in stream:
        if not np.array_equal(part.people.ids, first.people.ids):
            raise DataError(
                f"{part.people.name} and {first.people.name} do not list the same samples in the "
                "same order. Merge the sets with plink2 --pmerge-list."
            )
        for other in parts:
            if _starts_within(part.sites, other.sites) or _starts_within(other.sites, part.sites):
                raise DataError(f"{other.name} and {part.name} share variants. Leave one out.")
        parts.append(part)
        subject = f"{first.name} to {part.name}"
        check_size(sum(len(each.packed) for each in parts), len(first.people), subject)
    if len(parts) == 1:
        return first
    joined = f"Read {len(parts)} sets of genotypes alike: {listing(part.name for part in parts)}."
    return first._replace(
        packed=np.concatenate([part.packed for part in parts]),
        sites=pa.concat_tables(part.sites for part in parts),
        notes=[joined, first.notes[0], *(note for part in parts for note in part.notes[1:])],
    )


def _starts_within(sites: pa.Table, others: pa.Table) -> bool:
    """Whether the first site is among the others, as where a merged set lies beside its parts."""
    alike = others.filter(pc.equal(others["POS"], sites["POS"][0]))
    return sites.slice(0, 1).to_pylist()[0] in alike.to_pylist()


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
