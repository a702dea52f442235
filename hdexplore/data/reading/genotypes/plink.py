"""PLINK's binary sets: .bed with .bim and .fam, and .pgen with .pvar and .psam."""

import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hdexplore import work
from hdexplore.data.genotypes.calls import pack
from hdexplore.data.reading.genotypes.fileset import PLINK_MAGIC, Fileset, Member
from hdexplore.data.reading.genotypes.people import read_people
from hdexplore.data.reading.genotypes.scanner import Codes
from hdexplore.data.reading.genotypes.stored import Decoded, by_variant, check_size, row_bytes
from hdexplore.data.reading.genotypes.variants import allele_counts, alleles_to_count, read_sites
from hdexplore.data.reading.source import decoding
from hdexplore.data.wording import counted
from hdexplore.errors import DataError

_BED_HEADER, _PGEN_HEADER = 3, 12
_CALLS_AT_ONCE = 1 << 21
# From the specification of the .pgen format, in the PLINK 2 repository.
_FIXED_WIDTH, _FIXED_DOSAGES, _VARIABLE_WIDTH = (2,), (3, 4), (0x10, 0x11)
_PGEN_BLOCK, _DOSAGE_BITS = 1 << 16, 0x60


def read_bed(files: Fileset) -> Decoded:
    """Map the calls into memory, if they are in a plain file with a row for each variant."""
    bed, (bim, fam) = files.calls, files.lists.values()
    people, sites = read_people(fam), read_sites(bim)
    n, p = len(people), len(sites)
    check_size(p, n, bed.name)
    by_sample = bed.head()[2:3] == b"\0"
    shape = (n, row_bytes(p)) if by_sample else (p, row_bytes(n))
    needed = _BED_HEADER + shape[0] * shape[1]

    packed: Codes
    with bed.open() as (stream, stored, size), decoding(bed.name, "file"):
        mapped = bed.path if stream is stored else None
        if mapped is None:
            content = stream.read(needed + 1)
            size = size if stream is stored else len(content)
        if size != needed:
            cause = "It may be cut short, or the" if size < needed else "The"
            raise DataError(
                f"{bed.name} is {'shorter' if size < needed else 'longer'} ({size:,} bytes) than "
                f"the {counted(n, 'sample')} of {fam.name} and the {counted(p, 'variant')} of "
                f"{bim.name} need ({needed:,} bytes). {cause} three files may not belong together."
            )
        if mapped is None:
            packed = np.frombuffer(content, np.uint8, offset=_BED_HEADER).reshape(shape)
        else:
            packed = np.memmap(mapped.resolve(), np.uint8, "r", _BED_HEADER, shape)
    # PLINK fills the last byte of a row with zeros, which more samples would not all leave.
    if not by_sample and n % 4 and _has_spare_calls(packed, n):
        raise DataError(
            f"{bed.name} has calls for more samples than the {n:,} of {fam.name}. Lines may have "
            f"been deleted from {fam.name}: remove samples with PLINK instead."
        )
    note = f"Effects are per copy of allele A1, the fifth column of {bim.name}."
    return Decoded(bed.name, by_variant(packed, p) if by_sample else packed, sites, people, [note])


def _has_spare_calls(packed: Codes, n: int) -> bool:
    """Programs fill with various bits, but only a sample is heterozygous at just some variants."""
    heterozygous = (packed[:: -(-len(packed) // 200), -1] >> (2 * (n % 4))) & 3 == 2
    return bool(heterozygous.any() and not heterozygous.all())


def read_pgen(files: Fileset) -> Decoded:
    """Decompress the hard calls, a few variants at a time."""
    import pgenlib

    pgen, (pvar, psam) = files.calls, files.lists.values()
    people, sites = read_people(psam), read_sites(pvar)
    n, alleles = len(people), allele_counts(sites)
    site, allele = alleles_to_count(alleles)
    check_size(len(site), n, pgen.name)
    notes = [f"Effects are per copy of the ALT allele of {pvar.name}."]
    offsets = np.concatenate([[0], np.cumsum(alleles)]).astype(np.uintp)
    with _on_disk(pgen) as path, decoding(pgen.name, ".pgen file"):
        if _has_dosages(path, files, len(sites), n):
            notes.append(
                f"{pgen.name} holds dosages, which are not used. Its hard calls are, and PLINK "
                "leaves those missing where a dosage is far from a whole number."
            )
        packed = np.empty((len(site), row_bytes(n)), np.uint8)
        several = offsets if alleles.max() > 2 else None
        with pgenlib.PgenReader(os.fsencode(path), n, allele_idx_offsets=several) as reader:
            for part in work.slices(len(site), _CALLS_AT_ONCE // n):
                for k in np.unique(allele[part]).tolist():
                    rows = part.start + np.flatnonzero(allele[part] == k)
                    dosages = np.empty((len(rows), n), np.int8)
                    reader.read_list(site[rows].astype(np.uint32), dosages, k)
                    packed[rows] = pack(dosages)
                work.report(part.stop / len(site))
    return Decoded(pgen.name, packed, sites, people, notes, split=True)


@contextmanager
def _on_disk(pgen: Member) -> Iterator[Path]:
    """pgenlib opens only paths, so an upload is written out for as long as it is read."""
    with pgen.open() as (stream, stored, _):
        if stream is not stored:
            raise DataError(f"{pgen.name} is compressed. Expand it first.")
        if pgen.path:
            yield pgen.path
            return
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "calls.pgen")).open("wb") as copy:
                shutil.copyfileobj(stored, copy)
            yield path


def _has_dosages(path: Path, files: Fileset, variants: int, samples: int) -> bool:
    """Check the header against the lists, and look at the type of every record."""
    name = files.calls.name
    with path.open("rb") as file:
        header = file.read(_PGEN_HEADER).removeprefix(PLINK_MAGIC)
        mode, layout = header[0], header[9]
        if mode not in (*_FIXED_WIDTH, *_FIXED_DOSAGES, *_VARIABLE_WIDTH):
            raise DataError(f"{name} is of a kind that cannot be read. Use plink2 --make-pgen.")
        held = np.frombuffer(header[1:9], "<u4").tolist()
        for (part, member), ours, theirs in zip(
            files.lists.items(), (variants, samples), held, strict=True
        ):
            if ours != theirs:
                raise DataError(
                    f"{name} holds {theirs:,} {part}, and {member.name} lists {ours:,}. "
                    "The files do not belong together."
                )
        if mode not in _VARIABLE_WIDTH or not 4 <= layout & 15 < 8:
            return mode in _FIXED_DOSAGES
        file.seek(8 * -(-variants // _PGEN_BLOCK), io.SEEK_CUR)
        for start in range(0, variants, _PGEN_BLOCK):
            count = min(_PGEN_BLOCK, variants - start)
            if (np.frombuffer(file.read(count), np.uint8) & _DOSAGE_BITS).any():
                return True
            flags = -(-count // 8) if layout >> 6 == 3 else 0
            file.seek(count * (1 + (layout & 3) + (layout >> 4 & 3)) + flags, io.SEEK_CUR)
    return False
