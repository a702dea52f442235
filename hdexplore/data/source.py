"""From a path or an upload to text, with the size limits checked on the way."""

import codecs
import gzip
import io
import os
import zlib
from collections import Counter
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import IO, cast

import numpy as np
from bs4.dammit import UnicodeDammit

from hdexplore import limits
from hdexplore.errors import DataError

Source = str | os.PathLike[str] | IO[bytes]

_CHUNK = 1 << 20
_TRUSTED_BYTES = 1 << 27
_GZIP = b"\x1f\x8b"
_UTF16 = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_OTHER_FORMATS = {
    "an Excel workbook or a zip archive": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "a Parquet file": (b"PAR1\x15",),
    "an R data file": (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0"),
    "a PLINK file": (b"\x6c\x1b", b"FID IID PAT MAT", b"FID\tIID\tPAT\tMAT"),
    "a VCF file": (b"##fileformat=VCF",),
    "a GEO file": (b"!Series_", b"^SERIES", b"^DATABASE"),
    "compressed in another way than with gzip": (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),
}
_PLINK_SUFFIXES = {".bed", ".bim", ".fam", ".ped", ".map", ".pgen", ".pvar", ".psam"}


def name_of(source: Source) -> str:
    """The file's name without its folder, for messages."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return PurePath(path).name if isinstance(path, str | os.PathLike) else "(unnamed file)"


def read_text(source: Source, name: str) -> str:
    """The whole text of a file, which may be gzipped."""
    try:
        with ExitStack() as stack:
            content = _read_bytes(_open(source, stack), name)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{name} is a damaged or incomplete gzip file. Copy it again.") from error
    except OSError as error:
        raise DataError(f"{name} cannot be opened: {error.strerror or error}.") from error
    if content in (b"", codecs.BOM_UTF8, *_UTF16):
        return ""
    # Unless a byte-order mark says otherwise. Excel's plain "CSV" is Windows-1252 in the West.
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise _not_text(name)
    return text


def _open(source: Source, stack: ExitStack) -> IO[bytes]:
    if isinstance(source, str | os.PathLike):
        return stack.enter_context(Path(source).expanduser().open("rb"))
    if isinstance(source, io.TextIOBase) or not hasattr(source, "seek"):
        raise DataError(
            f"Give a path or a file opened in binary mode, not a {type(source).__name__}. "
            "For arrays and DataFrames use Dataset.from_arrays."
        )
    return source


def _read_bytes(stream: IO[bytes], name: str) -> bytes:
    size = stream.seek(0, os.SEEK_END)
    limits.FILE_BYTES.check(size, name)
    stream.seek(0)
    zipped = stream.read(2) == _GZIP
    stream.seek(0)
    if zipped:
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    _check_format(stream.read(1024), name)
    stream.seek(0)

    # A file that may be past a limit is measured to its end before it is held.
    safe = min(limits.CELLS.value, limits.EXPANDED_BYTES.value)
    if zipped:
        content = stream.read(min(safe, _TRUSTED_BYTES))
        if not stream.read(1):
            return content
        del content
    if zipped or size > safe:
        _measure(stream, name, expanded=zipped)
    return stream.read()


def _measure(stream: IO[bytes], name: str, *, expanded: bool) -> None:
    """Check the size, and the number of cells as far as the commonest separator shows it."""
    size, separators = 0, Counter[bytes]()
    stream.seek(0)
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        codes = np.frombuffer(chunk, np.uint8)
        for mark in filter(chunk.__contains__, (b",", b";", b"\t", b"\n")):
            separators[mark] += int(np.count_nonzero(codes == ord(mark)))
        if expanded:
            limits.EXPANDED_BYTES.check(size, f"Once expanded, {name}")
        limits.CELLS.check(max(separators.values(), default=0), name)
    stream.seek(0)


def _check_format(head: bytes, name: str) -> None:
    kinds = [kind for kind, starts in _OTHER_FORMATS.items() if head.startswith(starts)]
    if PurePath(name.lower().removesuffix(".gz")).suffix in _PLINK_SUFFIXES:
        kinds.append("a PLINK file")
    if kinds:
        raise DataError(
            f"{name} is {kinds[0]}, which cannot be read. Save the table as CSV or TSV, with a row "
            "for each sample and a column for each variable and the response."
        )
    if b"\0" in head and not head.startswith(_UTF16):
        raise _not_text(name)


def _not_text(name: str) -> DataError:
    return DataError(
        f"{name} is not a text file, or has an unknown encoding. Save it as CSV in UTF-8."
    )
