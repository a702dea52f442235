"""VCF, streamed into packed calls."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdexplore import work
from hdexplore.data.genotypes.calls import pack
from hdexplore.data.reading.genotypes import scanner
from hdexplore.data.reading.genotypes.fileset import Fileset
from hdexplore.data.reading.genotypes.lines import Block, blocks
from hdexplore.data.reading.genotypes.people import People
from hdexplore.data.reading.genotypes.stored import Decoded, check_size, row_bytes
from hdexplore.data.reading.genotypes.variants import allele_counts, alleles_to_count, sites_of
from hdexplore.data.wording import counted, short
from hdexplore.errors import DataError

_FORMAT, _FIRST_SAMPLE = 8, 9
_CALLS_AT_ONCE = 1 << 22


class _Part(NamedTuple):
    sites: pa.Table
    packed: bytes
    half_calls: int
    has_dosages: bool


def read_vcf(files: Fileset) -> Decoded:
    """Read the GT fields. A haploid call counts twice, as PLINK 2 counts males on X."""
    name = files.calls.name
    ids, body = _header(blocks(files.calls), name)
    width, content = row_bytes(len(ids)), bytearray()
    sites, half_calls, has_dosages = [], 0, False
    while batch := list(islice(body, 4 * work.thread_count())):
        rows = len(content) // width + sum(map(len, batch))
        check_size(int(rows * batch[-1].growth), len(ids), name)
        for part in work.parallel_map(partial(_read_block, ids), batch, quiet=True):
            sites.append(part.sites)
            content += part.packed
            half_calls += part.half_calls
            has_dosages |= part.has_dosages
    if not sites:
        raise DataError(f"{name} has a header but no variants.")
    check_size(len(content) // width, len(ids), name)

    notes = [f"Effects are per copy of the ALT allele of {name}."]
    if half_calls:
        notes.append(f"Took {counted(half_calls, 'half call')} such as 0/. for missing.")
    if has_dosages:
        notes.append(f"{name} holds dosages, which are not used. Its hard calls (GT) are.")
    packed = np.frombuffer(content, np.uint8).reshape(-1, width)
    people = People.of(pd.DataFrame({"IID": ids}), name)
    return Decoded(name, packed, pa.concat_tables(sites), people, notes, split=True)


def _header(stream: Iterator[Block], name: str) -> tuple[list[str], Iterator[Block]]:
    """The samples, and the lines after the header."""
    for block in stream:
        remarks = block.starting("#")
        for i in range(len(block)):
            if not remarks[i]:
                raise block.fault(i, "is no VCF header, and no line #CHROM comes before it.")
            if (line := block.line(i)).startswith("#CHROM"):
                if not (ids := line.split("\t")[_FIRST_SAMPLE:]):
                    raise block.fault(i, "names no samples, or its columns are not parted by tabs.")
                return ids, filter(len, chain([block[i + 1 :]], stream))
    raise DataError(f"{name} has no line #CHROM with the names of the samples.")


def _read_block(ids: list[str], block: Block) -> _Part:
    for i in np.flatnonzero(block.starting("#"))[:1]:
        raise block.fault(i, "starts a second header. Join VCF files with bcftools concat.")
    bounds = block.fields(_FIRST_SAMPLE + 1, spaces=False)
    formats = block.strings(bounds[_FORMAT])
    for i in np.flatnonzero(~np.asarray(pc.match_substring_regex(formats, "^GT(:|$)")))[:1]:
        raise block.fault(
            i,
            f"has no hard calls: its FORMAT is {block.word(bounds[_FORMAT, i, 0])}, without GT "
            "first. Dosages cannot be analysed. Make calls of them with plink2 --make-bed.",
        )
    sites = sites_of(block, bounds[:5])
    alleles = allele_counts(sites)
    site, allele = alleles_to_count(alleles)
    check_size(len(site), len(ids), block.name)
    starts, stops = bounds[_FIRST_SAMPLE, site, 0], block.lines[site, 1]
    rows = np.column_stack([starts, stops, allele, alleles[site]])

    packed, half_calls = [], 0
    for part in work.slices(len(rows), _CALLS_AT_ONCE // len(ids)):
        dosages = np.empty((len(rows[part]), len(ids)), np.int8)
        faults = np.empty((len(dosages), 3), np.int64)
        scanner.read_calls(block.text, rows[part], dosages, faults)
        for k in np.flatnonzero(faults[:, 0])[:1]:
            fault, sample, place = faults[k].tolist()
            word = block.word(starts[part][k] + place)
            raise block.fault(site[part][k], _describe(fault, sample, word, ids))
        if dosages.min() == scanner.HALF_CALL:
            half_calls += int((dosages[allele[part] == 1] == scanner.HALF_CALL).sum())
        packed.append(pack(dosages).tobytes())
    has_dosages = pc.any(pc.match_substring_regex(formats, ":(H?DS|GP)(:|$)")).as_py()
    return _Part(sites, b"".join(packed), half_calls, has_dosages)


def _describe(fault: int, sample: int, word: str, ids: list[str]) -> str:
    if fault == scanner.NO_CALL:
        return (
            f'has "{word}" for sample {short(ids[sample])}, which is no haploid or diploid call '
            "of the line's alleles."
        )
    if fault == scanner.TOO_MANY:
        return f"has more calls than the {counted(len(ids), 'sample')} of the header."
    return f"has calls for {sample:,} of the {len(ids):,} samples. The file may be cut short."
