"""The table of variants: from a .bim, a .pvar or a VCF, with one name each and in genome order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdexplore import limits
from hdexplore.arrays import Flags, Ints
from hdexplore.data.preparing.cells import parse_numbers
from hdexplore.data.preparing.columns import distinct
from hdexplore.data.reading.genotypes.fileset import Member, natural_order
from hdexplore.data.reading.genotypes.lines import Block, blocks
from hdexplore.data.wording import counted, listing
from hdexplore.errors import DataError

SITE_COLUMNS = ("CHROM", "POS", "ID", "REF", "ALT")
_BIM = ("CHROM", "ID", "CM", "POS", "ALT", "REF")
_LAST_POSITION = 1 << 53
_HUMAN_CODES = {"23": "X", "24": "Y", "25": "XY", "26": "MT"}
_SYNONYMS = {"M": "MT", "PAR1": "XY", "PAR2": "XY"}


def read_sites(member: Member) -> pa.Table:
    """The `SITE_COLUMNS` of a .bim or a .pvar."""
    parts: list[pa.Table] = []
    header: Sequence[str] | None = None
    count = 0
    for block in blocks(member):
        remarks = block.starting("#")
        for i in np.flatnonzero(remarks).tolist() if header is None else ():
            if block.line(i).startswith("#CHROM"):
                header = block.line(i)[1:].split()
        body = block[~remarks]
        if not len(body):
            continue
        if header is None:  # The column of centimorgans may be left out.
            header = [name for name in _BIM if name != "CM" or len(body.line(0).split()) != 5]
        if absent := [name for name in SITE_COLUMNS if name not in header]:
            raise DataError(f"{member.name} has no column {listing(absent)}.")
        count += len(body)
        limits.VARIANTS.check(int(count * block.growth), member.name)
        places = [header.index(name) for name in SITE_COLUMNS]
        parts.append(sites_of(body, body.fields(max(places) + 1, spaces=True)[places]))
    if not parts:
        raise DataError(f"{member.name} lists no variants.")
    return pa.concat_tables(parts)


def sites_of(block: Block, bounds: Ints) -> pa.Table:
    """The `SITE_COLUMNS`, from their bounds in the lines of a block."""
    columns = dict(zip(SITE_COLUMNS, map(block.strings, bounds), strict=True))
    positions = parse_numbers(columns["POS"])[0]  # R writes 100000 as 1e+05.
    whole = (positions == np.rint(positions)) & (np.abs(positions) < _LAST_POSITION)
    for i in np.flatnonzero(~whole)[:1]:
        raise block.fault(
            i, f'has "{block.word(bounds[1, i, 0])}" where a position in base pairs should be.'
        )
    return pa.table(columns | {"POS": positions.astype(np.int64)})


def allele_counts(sites: pa.Table) -> Ints:
    """How many alleles each site has, with the reference."""
    return np.asarray(pc.count_substring(sites["ALT"], ","), np.int64) + 2


def alleles_to_count(alleles: Ints) -> tuple[Ints, Ints]:
    """The site and the allele of each row of calls: ALT, or every allele if there are more."""
    rows = np.where(alleles > 2, alleles, 1)
    site = np.repeat(np.arange(len(rows)), rows)
    return site, np.arange(len(site)) - (np.cumsum(rows) - rows)[site] + (alleles[site] == 2)


def variant_table(sites: pa.Table, *, split: bool) -> tuple[pd.DataFrame, list[str]]:
    """A row for each row of calls, under a name of its own. `site` numbers the sites.

    With `split`, a site with more than two alleles has a row for each.
    """
    alleles = allele_counts(sites) if split else np.full(len(sites), 2)
    site, allele = alleles_to_count(alleles)
    several = alleles[site] > 2
    rows = (sites.take(site) if several.any() else sites).combine_chunks()
    counted_allele, other = rows["ALT"].chunk(0), rows["REF"].chunk(0)
    if several.any():
        every = pc.split_pattern(_joined(",", other, counted_allele).filter(several), ",")
        pairs = list(zip(every.to_pylist(), allele[several].tolist(), strict=True))
        counted_allele = _put(counted_allele, several, [codes[k] for codes, k in pairs])
        other = _put(other, several, [",".join(codes[:k] + codes[k + 1 :]) for codes, k in pairs])
    names, notes = _names(rows, counted_allele, other, several)
    table = {
        "chromosome": _chromosomes(rows["CHROM"].chunk(0)),
        "position": rows["POS"].to_numpy(),
        "counted": pd.array(counted_allele, "str"),
        "other": pd.array(other, "str"),
        "site": site,
    }
    return pd.DataFrame(table, pd.Index(pd.array(names, "str"), name="variable")), notes


def genome_order(variants: pd.DataFrame) -> Ints | None:
    """The order that puts each chromosome together and its positions in order, if it is another."""
    chromosome, position = variants["chromosome"].cat, variants["position"].to_numpy()
    codes = chromosome.codes.to_numpy()
    steps = np.diff(codes)
    if (steps < 0).any():
        keys = [natural_order(_plain(label)) for label in chromosome.categories]
        codes = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[codes]
    elif not ((steps == 0) & (np.diff(position) < 0)).any():
        return None
    return np.lexsort((position, codes))


def chromosome_kinds(variants: pd.DataFrame) -> "pd.Categorical[str]":
    """For each variant "X", "Y", "XY" (pseudo-autosomal), "MT", or "" for an autosome.

    PLINK's codes 23 to 26 stand for these, unless a higher number shows another species.
    """
    chromosome = variants["chromosome"].cat
    labels = list(map(_plain, chromosome.categories))
    human = not any(label.isdecimal() and len(label) == 2 and label > "26" for label in labels)
    known = _SYNONYMS | (_HUMAN_CODES if human else {})
    kinds = ["", *_HUMAN_CODES.values()]
    codes = pd.Index(kinds).get_indexer(pd.Index([known.get(k, k) for k in labels])).clip(0)
    return pd.Categorical.from_codes(codes[chromosome.codes.to_numpy()], pd.Index(kinds))


def _chromosomes(labels: pa.Array) -> pd.Categorical:
    """In the order in which they come, with 1 and chr1 under the spelling that comes first."""
    coded = labels.dictionary_encode()
    spellings = np.array(coded.dictionary.to_pylist(), object)
    merged = pd.factorize(np.array(list(map(_plain, spellings)), object))[0]
    first = np.unique(merged, return_index=True)[1]
    return pd.Categorical.from_codes(merged[coded.indices.to_numpy()], pd.Index(spellings[first]))


def _plain(label: str) -> str:
    return label.upper().removeprefix("CHR")


def _names(
    rows: pa.Table, counted_allele: pa.Array, other: pa.Array, several: Flags
) -> tuple[pa.Array, list[str]]:
    names, notes = rows["ID"].chunk(0), []
    unnamed = np.asarray(pc.is_in(names, pa.array([".", ""], names.type)))
    if unnamed.any():
        places = _joined(":", rows["CHROM"].chunk(0), rows["POS"].chunk(0).cast(names.type))
        names = pc.if_else(unnamed, places, names)
        notes.append(
            f"Named {counted(int(unnamed.sum()), 'variant')} with no ID by chromosome and position."
        )
    if several.any():
        names = pc.if_else(several, _joined(":", names, counted_allele), names)
    if (shared := _repeated(names)).any():
        names = pc.if_else(shared & ~several, _joined(":", names, other, counted_allele), names)
        if (still := _repeated(names)).any():
            names = _put(names, still, distinct(tuple(names.filter(still).to_pylist()))[0])
        notes.append(
            f"{counted(int(shared.sum()), 'variant')} share IDs, and are told apart as "
            f"{listing(names.filter(shared).to_pylist(), 2)}."
        )
    return names, notes


def _repeated(names: pa.Array) -> Flags:
    codes = names.dictionary_encode().indices.to_numpy()
    return np.asarray(np.bincount(codes)[codes] > 1)


def _joined(mark: str, *parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, pa.scalar(mark, pa.large_string()))


def _put(strings: pa.Array, places: Flags, new: Sequence[str]) -> pa.Array:
    return pc.replace_with_mask(strings, places, pa.array(new, strings.type))
