"""PLINK's .raw, with a line of allele counts for each sample, streamed into packed calls."""

from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hdexplore import limits
from hdexplore.arrays import Flags, Ints
from hdexplore.data.genotypes.calls import pack
from hdexplore.data.reading.genotypes import scanner
from hdexplore.data.reading.genotypes.fileset import Fileset
from hdexplore.data.reading.genotypes.lines import Block, blocks
from hdexplore.data.reading.genotypes.people import FAM_COLUMNS, People
from hdexplore.data.reading.genotypes.stored import Decoded, by_variant, check_size, row_bytes
from hdexplore.data.wording import counted, left_out, short
from hdexplore.errors import DataError

# As in rs12_G, or rs12_G(/A) with the other allele.
_HEADING = r"^(?P<ID>.+?)(?:_(?P<ALT>[^_(]+)(?:\(/(?P<REF>[^)]*)\))?)?$"
_PLACE = r"^(?P<CHROM>[^:]+):(?P<POS>\d{1,15})(?:\D|$)"
_UNPLACED = "unplaced"


def read_raw(files: Fileset) -> Decoded:
    """Read the additive columns. Dosages are refused."""
    name, stream = files.calls.name, filter(len, blocks(files.calls))
    first = next(stream)
    words = pc.ascii_split_whitespace(pa.array([first.line(0).lstrip()], pa.large_string()))
    headings = words.flatten()[len(FAM_COLUMNS) :]
    additive = ~np.asarray(pc.ends_with(headings, "_HET"))
    p = int(additive.sum())
    if not p:
        raise DataError(f"{name} has no columns of genotypes.")
    limits.VARIANTS.check(p, name)

    content, people = bytearray(), list[pa.Table]()
    for block in filter(len, chain([first[1:]], stream)):
        check_size(p, int((len(content) // row_bytes(p) + len(block)) * block.growth), name)
        bounds = block.fields(len(FAM_COLUMNS) + 1, spaces=True)
        people.append(pa.table(list(map(block.strings, bounds[:-1])), FAM_COLUMNS))
        content += _read_block(block, bounds[-1, :, 0], headings, additive).tobytes()
    if not people:
        raise DataError(f"{name} has a header but no samples.")
    packed = by_variant(np.frombuffer(content, np.uint8).reshape(-1, row_bytes(p)), p)
    sites, placed = _sites(headings.filter(additive))
    notes = [
        f"Effects are per copy of the allele in the headings of {name}.",
        placed,
        *left_out(headings.filter(~additive).to_pylist(), "column", "of dominance codes"),
    ]
    frame: pd.DataFrame = pa.concat_tables(people).to_pandas()
    return Decoded(name, packed, sites, People.of(frame, name), notes)


def _read_block(block: Block, starts: Ints, headings: pa.Array, additive: Flags) -> scanner.Codes:
    # A call takes two bytes, so lines that are too short are found before room is made for more.
    short_lines = np.flatnonzero(block.lines[:, 1] - starts < 2 * len(headings) - 1)
    rows = np.column_stack([starts, block.lines[:, 1]])[: min(short_lines, default=len(block)) + 1]
    dosages = np.empty((len(rows), len(headings)), np.int8)
    faults = np.empty((len(rows), 3), np.int64)
    scanner.read_counts(block.text, rows, dosages, faults)
    for i in np.flatnonzero(faults[:, 0])[:1]:
        fault, column, place = faults[i].tolist()
        if fault == scanner.NO_CALL:
            raise block.fault(
                i,
                f'has "{block.word(starts[i] + place)}" under {short(headings[column].as_py())}, '
                "where 0, 1, 2 or NA should be. Dosages are not rounded: make calls of them with "
                "plink2 --make-bed, or save them as a table of numbers without PLINK's columns.",
            )
        found = "more" if fault == scanner.TOO_MANY else f"{column:,}"
        raise block.fault(
            i, f"has {found} calls, and the header has {counted(len(headings), 'variant')}."
        )
    return pack(dosages if additive.all() else dosages.compress(additive, axis=1))


def _sites(headings: pa.Array) -> tuple[pa.Table, str]:
    parts = pc.extract_regex(headings, _HEADING)
    ids = parts.field("ID")
    alleles = {
        key: pc.if_else(pc.equal(parts.field(key), ""), ".", parts.field(key))
        for key in ("REF", "ALT")
    }
    places = pc.extract_regex(ids, _PLACE)
    if places.null_count:
        chromosomes = pa.repeat(pa.scalar(_UNPLACED, ids.type), len(ids))
        positions = np.arange(1, len(ids) + 1)
        note = (
            "A .raw file has no chromosomes or positions. The variants are taken to be in the "
            "order of the genome, and their numbers stand in for positions."
        )
    else:
        chromosomes, positions = places.field("CHROM"), places.field("POS").cast(pa.int64())
        note = "Chromosomes and positions were taken from the names of the variants."
    return pa.table({"CHROM": chromosomes, "POS": positions, "ID": ids, **alleles}), note
