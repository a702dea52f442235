"""A text file of any size as blocks of whole lines, so that little of it is held at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

import numpy as np
import pyarrow as pa

from hdexplore import limits, work
from hdexplore.arrays import Flags, Ints
from hdexplore.data.reading.genotypes import scanner
from hdexplore.data.reading.genotypes.fileset import Member
from hdexplore.data.reading.grid import line_ends, pieces
from hdexplore.data.reading.source import as_utf8, decoding
from hdexplore.data.wording import short
from hdexplore.errors import DataError

_BLOCK_BYTES = 1 << 22
_LONGEST_LINE = 1 << 28
_TELLING_BYTES = 1 << 26
_BGZF_MARK = b"\x06\0BC\x02\0"
_BGZF_END = _BGZF_MARK + b"\x1b\0\x03" + bytes(9)


@dataclass(frozen=True, eq=False)
class Block:
    """The lines of a piece of a file that hold anything.

    Attributes:
        lines: The start and the stop of each in `text`.
        numbers: Their numbers in the file, from 1.
        growth: By what factor, at the least, the file is longer than all blocks so far.
    """

    name: str
    text: scanner.Codes
    lines: Ints
    numbers: Ints
    growth: float

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: slice | Flags) -> "Block":
        return replace(self, lines=self.lines[chosen], numbers=self.numbers[chosen])

    def line(self, i: int) -> str:
        """A whole line."""
        return self.text[self.lines[i, 0] : self.lines[i, 1]].tobytes().decode()

    def word(self, place: int) -> str:
        """What stands at a place in the text, for a message."""
        text = self.text[place : place + 100].tobytes().decode(errors="ignore")
        return short(text.replace("\t", " ").replace("\r", " ").replace("\n", " ").split(" ")[0])

    def starting(self, mark: str) -> Flags:
        """Which lines start with this character."""
        return np.asarray(self.text[self.lines[:, 0]] == ord(mark))

    def fields(self, count: int, *, spaces: bool) -> Ints:
        """The (count, lines, 2) bounds of the first fields. A line with fewer is refused."""
        bounds = np.empty((count, len(self), 2), np.int64)
        scanner.find_fields(self.text, self.lines, spaces, bounds)
        for i in np.flatnonzero(bounds[-1, :, 0] < 0)[:1]:
            found = int((bounds[:, i, 0] >= 0).sum())
            raise self.fault(
                i,
                f"has only {found} of the {count} columns that it needs. The file may be cut "
                f"short, or its columns not parted by {'spaces or ' if spaces else ''}tabs.",
            )
        return bounds

    def strings(self, bounds: Ints) -> pa.LargeStringArray:
        """One field of every line."""
        return pieces(self.text, bounds[:, 0], bounds[:, 1])

    def fault(self, i: int, words: str) -> DataError:
        """The refusal of a line."""
        return DataError(f"Line {self.numbers[i]:,} of {self.name} {words}")


def blocks(member: Member) -> Iterator[Block]:
    """Go through a file, filling the present stage of the progress bar."""
    name, length, before = member.name, 0, 0
    with member.open() as (stream, stored, size):
        _check_whole(stored, size, name)
        for content in _whole_lines(stream, name):
            length += len(content)
            share = min(1.0, max(stored.tell(), 1) / size)
            # Parts of a file differ in how they compress, so only half of the forecast counts.
            growth = max(1.0, 0.5 / share) if length >= _TELLING_BYTES else 1.0
            if member.path is None:
                limits.EXPANDED_BYTES.check(int(growth * length), f"Once expanded, {name}")
            content = as_utf8(content, name)
            text, ends = np.frombuffer(content, np.uint8), line_ends(content)
            starts, stops = np.concatenate([[0], ends[:-1] + 1]), ends.copy()
            scanner.trim(text, starts, stops)
            filled = np.flatnonzero(stops > starts)
            lines = np.column_stack([starts, stops])[filled]
            yield Block(name, text, lines, before + 1 + filled, growth)
            before += len(ends) - 1
            work.report(share)


def _whole_lines(stream: IO[bytes], name: str) -> Iterator[bytes]:
    held: list[bytes | memoryview] = []
    while True:
        with decoding(name, "compressed file"):
            content = stream.read(_BLOCK_BYTES)
        if len(content) < _BLOCK_BYTES:
            if last := b"".join([*held, content]):
                yield last
            return
        if stop := content.rfind(b"\n") + 1:
            yield b"".join([*held, memoryview(content)[:stop]])
            held = []
        held.append(content[stop:])
        if len(held) * _BLOCK_BYTES > _LONGEST_LINE:
            raise DataError(f"{name} has a line past the limit of {_LONGEST_LINE >> 20} MB.")


def _check_whole(stored: IO[bytes], size: int, name: str) -> None:
    """A bgzip file that is cut between two blocks is valid gzip, and lacks only its end mark."""
    place = stored.tell()
    stored.seek(0)
    head = stored.read(16)
    stored.seek(max(0, size - len(_BGZF_END)))
    if head.startswith(b"\x1f\x8b") and head.endswith(_BGZF_MARK) and stored.read() != _BGZF_END:
        raise DataError(f"{name} is cut short: it lacks bgzip's end mark. Copy it again.")
    stored.seek(place)
