"""Which files make up a set of genotypes, and in which format."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, Literal

from hdexplore import limits
from hdexplore.data.reading.source import Source, decoding, expanded, name_of, opened
from hdexplore.data.wording import listing
from hdexplore.errors import DataError

Format = Literal["bed", "pgen", "raw", "vcf"]

PLINK_MAGIC = b"\x6c\x1b"
_RAW_HEADER = re.compile(rb"\s*#?FID\s+IID\s+PAT\s+MAT\s+SEX\s+PHENOTYPE\s")
_COMPRESSIONS = ("", ".gz", ".zst")
# The endings of each part of a set. PLINK 2 also takes a .pgen with a .bim and a .fam.
_PARTS: dict[str, dict[str, tuple[str, ...]]] = {
    ".bed": {"variants": (".bim",), "samples": (".fam",)},
    ".pgen": {"variants": (".pvar", ".bim"), "samples": (".psam", ".fam")},
}
_MAINS = {
    ".bim": (".bed", ".pgen"),
    ".fam": (".bed", ".pgen"),
    ".pvar": (".pgen",),
    ".psam": (".pgen",),
}
_is_file = os.path.isfile  # `Path.is_file` raises for a name that is too long or not permitted.


@dataclass(frozen=True)
class Member:
    """One file of a set."""

    source: Source
    name: str

    @property
    def path(self) -> Path | None:
        """Where it is, unless it was given as an open file."""
        is_path = isinstance(self.source, str | os.PathLike)
        return Path(self.source).expanduser() if is_path else None  # type: ignore[arg-type]

    @property
    def ending(self) -> str:
        """Such as ".bim", whatever the compression."""
        return _split(self.name)[1]

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], IO[bytes], int]]:
        """Its content without any compression, the file as it is stored, and the size of that."""
        with opened(self.source, self.name) as (stored, size):
            if self.path is None:
                limits.FILE_BYTES.check(size, self.name)
            with decoding(self.name, "compressed file"):
                stream = expanded(stored, size, self.name)
            yield stream, stored, size

    def head(self) -> bytes:
        """Its first bytes."""
        with self.open() as (stream, _, _), decoding(self.name, "compressed file"):
            return stream.read(256).removeprefix(codecs.BOM_UTF8)


@dataclass(frozen=True)
class Fileset:
    """The file with the calls, and the lists of variants and samples if they are apart from it."""

    format: Format
    calls: Member
    lists: dict[str, Member]


def usual_names(name: str | list[str]) -> list[str]:
    """What the files of the set with these calls are usually called, or else just `name`."""
    if isinstance(name, list):
        return [f"One set merged from {listing(name, 2)}"]
    path = PurePath(name)
    parts = _PARTS.get(path.suffix.lower(), {})
    return [name, *(path.stem + endings[0] for endings in parts.values())]


def members_of(path: Path) -> list[Path]:
    """The files that go with any file or the prefix of a PLINK set, or else just `path`.

    Nothing is opened. A set that lacks a file comes without it.
    """
    path = path.expanduser()
    if not path.name:
        return [path]
    stem, ending = _split(path.name)
    if ending not in (*_PARTS, *_MAINS):
        if _is_file(path):
            return [path]
        stem, ending = path.name, ""

    def first(endings: Sequence[str]) -> list[Path]:
        if ending in endings:
            return [path]
        names = (stem + e + c for end in endings for e in (end, end.upper()) for c in _COMPRESSIONS)
        return [*filter(_is_file, map(path.with_name, names))][:1]

    main = first([ending] if ending in _PARTS else _MAINS.get(ending, tuple(_PARTS)))
    if not main:
        return [path]
    parts = _PARTS[_split(main[0].name)[1]].values()
    return main + [found for endings in parts for found in first(endings)]


def main_name(names: Sequence[str]) -> str:
    """The name by which a set of files goes."""
    return next((name for name in names if _split(name)[1] in _PARTS), names[0])


def latest_set(names: Sequence[str], new: int) -> list[int]:
    """The places of the last file or PLINK set among files of which the last `new` have just come.

    Earlier files complete a set only if they have its prefix.
    """
    parts = {k: _split(name) for k, name in enumerate(names)}
    parts = {k: part for k, part in parts.items() if part[1] in (*_PARTS, *_MAINS)}
    fresh = [k for k in parts if k >= len(names) - new or not new]
    if not fresh:
        return list(range(len(names)))[-1:]
    stem = parts[fresh[-1]][0]
    latest = {end: k for k, (start, end) in parts.items() if start == stem or k >= len(names) - new}
    return sorted(latest.values())


def is_companion(name: str) -> bool:
    """Whether a file of this name only lists the variants or the samples of another."""
    return _split(name)[1] in _MAINS


def find_filesets(sources: Sequence[Source], name: str | None = None) -> list[Fileset]:
    """The sets of genotypes in these files. There is none in one file that holds something else."""
    given = [Member(source, name_of(source)) for source in sources]
    if len(given) == 1:
        members = _completed(given[0])
        if name and len(members) == 1:
            members = [replace(members[0], name=name)]
        return list(filter(None, [_fileset(members)]))
    mains = [member for member in given if member.ending not in _MAINS]
    if len(mains) < 2:
        return list(filter(None, [_fileset(given)]))
    sets: list[Fileset] = []
    for main in sorted(mains, key=lambda member: natural_order(member.name)):
        stem = _split(main.name)[0]
        lists = [m for m in given if m.ending in _MAINS and _split(m.name)[0] == stem]
        files = _fileset([main, *lists] if lists else _completed(main))
        if files is None or (sets and files.format != sets[0].format):
            raise _not_one_set(given)
        sets.append(files)
    return sets


def natural_order(label: str) -> list[str]:
    """A key by which chr2 comes before chr10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.findall(r"\d+|\D+", label)]


def _completed(member: Member) -> list[Member]:
    """With the files that lie beside it and go with it."""
    if member.path is None:
        return [member]
    return [Member(path, name_of(path)) for path in members_of(member.path)]


def _fileset(members: Sequence[Member]) -> Fileset | None:
    lists = [member for member in members if member.ending in _MAINS]
    mains = [member for member in members if member.ending not in _MAINS]
    if lists and not mains:
        lists[0].head()
        stem, ending = _split(lists[0].name)
        raise _lacks(lists[0], [stem + _MAINS[ending][0]], "the genotypes")
    if len(mains) != 1:
        raise _not_one_set(members)
    [main] = mains
    if (found := _format(main)) is None or found in ("raw", "vcf"):
        if lists:
            raise _not_one_set(members)
        return found and Fileset(found, main, {})

    parts, absent = {}, {}
    for part, endings in _PARTS[main.ending if main.ending in _PARTS else f".{found}"].items():
        given = [member for member in lists if member.ending in endings]
        if len(given) > 1:
            raise _not_one_set(members)
        if given:
            parts[part] = given[0]
        else:
            absent[f"the {part}"] = _split(main.name)[0] + endings[0]
    if absent:
        raise _lacks(main, list(absent.values()), listing(absent))
    return Fileset(found, main, parts)


def _format(main: Member) -> Format | None:
    head = main.head()
    if head.startswith(PLINK_MAGIC):
        return "bed" if head[2:3] in (b"", b"\0", b"\1") else "pgen"
    if head.startswith((b"##fileformat=VCF", b"#CHROM\tPOS\tID\tREF")) or main.ending == ".vcf":
        return "vcf"
    if _RAW_HEADER.match(head):
        return "raw"
    if main.ending in _PARTS:
        cause = "does not start as PLINK's binary genotypes do" if head else "is empty"
        raise DataError(f"{main.name} {cause}. Write it again with PLINK.")
    return None


def _split(name: str) -> tuple[str, str]:
    path = PurePath(re.sub(r"(?i)\.(gz|bgz|zst)$", "", name))
    return path.stem, path.suffix.lower()


def _lacks(given: Member, names: list[str], content: str) -> DataError:
    one = len(names) == 1
    advice = "Put the files of the set in one folder" if given.path else "Give all files of the set"
    return DataError(
        f"{listing(names)} {'is' if one else 'are'} missing: {given.name} needs "
        f"{'it' if one else 'them'} for {content}. {advice}."
    )


def _not_one_set(members: Sequence[Member]) -> DataError:
    return DataError(
        "Give one file, the three files of one PLINK set (.bed, .bim and .fam, or .pgen, .pvar "
        "and .psam), or several sets of genotypes in one format, not "
        f"{listing(member.name for member in members) or 'an empty list'}."
    )
