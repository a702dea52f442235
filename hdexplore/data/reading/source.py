"""From a path or an upload to its bytes, with the size limits checked before they are held."""

import codecs
import errno
import io
import logging
import os
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, BinaryIO, Literal, cast

import numpy as np
from xopen import xopen

from hdexplore import limits
from hdexplore.data.wording import listing
from hdexplore.errors import Cancelled, DataError

Source = str | os.PathLike[str] | IO[bytes]
Kind = Literal["text", "workbook", "parquet", "r", "genotypes"]

_CHUNK = 1 << 19
_TRUSTED_BYTES = 1 << 26
_UTF16 = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
_ZIP = b"PK\x03\x04"
_KINDS: dict[Kind, tuple[bytes, ...]] = {
    "workbook": (_ZIP, b"\xd0\xcf\x11\xe0"),
    "parquet": (b"PAR1\x15",),
    "r": (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0", b"A\n2\n", b"A\n3\n"),
}
_AS_CSV = "which cannot be read. Save the table as CSV"
_AS_BED = "which cannot be read. Convert it with plink2 --make-bed"
_OTHER_FORMATS = {
    "a file of genotypes, not of phenotypes or covariates": (b"\x6c\x1b", b"##fileformat=VCF"),
    f"a BCF file, {_AS_BED}": (b"BCF\x02",),
    f"a GEO file other than a series matrix, {_AS_CSV}": (b"^SERIES", b"^DATABASE"),
}
_OTHER_GENOTYPES = {".ped", ".map", ".tped", ".tfam", ".bgen"}

# With no handler, Python would print the decoder's warning ahead of our own message.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def name_of(source: Source) -> str:
    """The file's name without its folder, for messages."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    if isinstance(path, str | os.PathLike):
        return PurePath(path).name or str(path)
    return "(unnamed file)"


@contextmanager
def opened(source: Source, name: str) -> Iterator[tuple[IO[bytes], int]]:
    """A file as it is stored, and its size."""
    with ExitStack() as stack:
        try:
            stream = _open(source, stack)
            size = stream.seek(0, os.SEEK_END)
        except OSError as error:
            raise DataError(f"{name} cannot be opened: {error.strerror or error}.") from error
        yield stream, size


def read_bytes(source: Source, name: str) -> tuple[bytes, Kind]:
    """The content of a file, expanded if it is compressed, and what kind of file it is."""
    with opened(source, name) as (stream, size):
        limits.FILE_BYTES.check(size, name)
        with decoding(name, "compressed file"):
            return _read(stream, size, name)


def as_utf8(content: bytes, name: str) -> bytes:
    """Text in UTF-8 with no byte-order mark. Excel's plain "CSV" is Windows-1252 in the West."""
    if content in (codecs.BOM_UTF8, *_UTF16):
        return b""
    if not content.isascii():
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        if decoded.unicode_markup is None or decoded.contains_replacement_characters:
            raise _not_text(name)
        content = decoded.unicode_markup.encode(errors="replace")
    if b"\0" in content:
        raise _not_text(name)
    return content


@contextmanager
def decoding(name: str, kind: str) -> Iterator[None]:
    """Around a library's decoder, any of whose many exceptions means that the file is at fault."""
    try:
        yield
    except (DataError, Cancelled, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        if isinstance(error, OSError) and error.errno == errno.ENOMEM:  # From mapping a file.
            raise MemoryError from error
        raise DataError(
            f"{name} is a damaged, incomplete or protected {kind}. Copy or save it again."
        ) from error


def _open(source: Source, stack: ExitStack) -> IO[bytes]:
    if isinstance(source, str | os.PathLike):
        return stack.enter_context(Path(source).expanduser().open("rb"))
    if isinstance(source, io.TextIOBase) or not hasattr(source, "seek"):
        raise DataError(
            f"Give a path or a file opened in binary mode, not a {type(source).__name__}. "
            "For arrays and DataFrames use Dataset.from_arrays."
        )
    return source


def _read(stored: IO[bytes], size: int, name: str) -> tuple[bytes, Kind]:
    stream = expanded(stored, size, name)
    kind = _kind(stream.read(1024), name)
    stream.seek(0)
    bounds = [limits.EXPANDED_BYTES, limits.R_BYTES] if kind == "r" else [limits.EXPANDED_BYTES]
    most = min(bounds, key=lambda limit: limit.value)
    safe = min(limits.CELLS.value, most.value)
    if stream is stored:
        if kind == "r":
            most.check(size, name)
        elif kind == "text" and size > safe:
            for _ in _measure(stream, kind, name):
                pass
    else:
        content = stream.read(min(safe, _TRUSTED_BYTES))
        if not stream.read(1):
            return content, kind
        del content
        for length, cells in _measure(stream, kind, name):
            # Expanding all of a huge file takes too long, so a large sample speaks for the rest.
            doubt = 0.05 * _TRUSTED_BYTES / length if length > _TRUSTED_BYTES else 1.0
            factor = max(1.0, (1 - doubt) * size / stored.tell())
            most.check(int(factor * length), f"Once expanded, {name}")
            limits.CELLS.check(int(factor * cells), name)
    stream.seek(0)
    return stream.read(size if stream is stored else -1), kind


class _Trickle(io.RawIOBase):
    """A stream read in small pieces, so that its position shows how far a decoder has come.

    It has no name, so the content alone tells the compression.
    """

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self._piece = stream, max(16, size >> 10)

    def readinto(self, buffer: Any) -> int:
        piece = self._stream.read(min(len(buffer), self._piece))
        buffer[: len(piece)] = piece
        return len(piece)

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def seekable(self) -> bool:
        return True


def expanded(stream: IO[bytes], size: int, name: str) -> IO[bytes]:
    """The stream without its compression, or else the stream itself."""
    stream.seek(0)
    zipped = stream.read(len(_ZIP)) == _ZIP
    stream.seek(0)
    if zipped:
        archive = zipfile.ZipFile(stream)
        total = sum(member.file_size for member in archive.infolist())
        limits.EXPANDED_BYTES.check(total, f"Once expanded, {name}")
        if not {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
            return archive.open(_only_member(archive, name))
        stream.seek(0)
    trickle = cast(BinaryIO, _Trickle(stream, size))
    content = xopen(trickle, "rb", threads=0)
    return stream if content is trickle else content


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    files = [path for path in archive.namelist() if not path.endswith("/")]
    files = [path for path in files if not PurePath(path).name.startswith(".")]
    if len(files) != 1:
        raise DataError(
            f"{name} is an archive of {listing(files) or 'no files'}. "
            "Unpack it, and give the file with the table."
        )
    return files[0]


def _measure(stream: IO[bytes], kind: Kind, name: str) -> Iterator[tuple[int, int]]:
    """Run through a file, giving its bytes so far, and its cells by the commonest separator."""
    length, separators = 0, Counter[bytes]()
    stream.seek(0)
    while chunk := stream.read(_CHUNK):
        length += len(chunk)
        codes = np.frombuffer(chunk, np.uint8)
        for mark in (b",", b";", b"\t", b"|", b" ", b"\n") if kind == "text" else ():
            if mark in chunk:
                found = codes == ord(mark)
                if mark == b" ":  # A run of spaces is one separator.
                    found = found[1:] > found[:-1]
                separators[mark] += int(np.count_nonzero(found))
        cells = max(separators.values(), default=0)
        limits.CELLS.check(cells, name)
        yield length, cells


def _kind(head: bytes, name: str) -> Kind:
    others = [kind for kind, starts in _OTHER_FORMATS.items() if head.startswith(starts)]
    if PurePath(name.lower().removesuffix(".gz")).suffix in _OTHER_GENOTYPES:
        others.append(f"a format of genotypes {_AS_BED}")
    if others:
        raise DataError(f"{name} is {others[0]}.")
    for kind, starts in _KINDS.items():
        if head.startswith(starts):
            return kind
    if b"\0" in head and not head.startswith(_UTF16):
        raise _not_text(name)
    return "text"


def _not_text(name: str) -> DataError:
    return DataError(
        f"{name} is not a text file, a workbook, a Parquet file or an R file, or has an unknown "
        "encoding. Save it as CSV in UTF-8."
    )
