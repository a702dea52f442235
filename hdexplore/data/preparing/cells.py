"""What the text of a cell means: a number, a missing value, or a label."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hdexplore.arrays import Flags, Floats

Labels = NDArray[np.object_]
"""The cells of a text column, with "" for a missing one."""

_MISSING = frozenset({"", ".", "?", "na", "n/a", "n.a.", "<na>", "#n/a", "#na", "nan", "null"})
# These can be levels of a category, so they mean "missing" only among numbers.
_MISSING_NUMBER = _MISSING | {"-", "--", "\N{EN DASH}", "\N{EM DASH}", "none", "missing", "-nan"}
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
# A number with a unit, a currency, a bound or grouped digits: 5 mg, 12%, $3, <0.1, (2.5), 1,200.
_DRESSED_NUMBER = re.compile(
    r"[<>~≤≥(']?\s?[-+]?[$€£]?\s?-?\d[\d.,' ]*(\)|\*+|-|\s?[%€]|\s[^\W\d][\w/]{0,7})?"
)
_FULL_WIDTH = "^[＋－．０-９]+$"
_ALLELE_PAIR = re.compile(r"([a-z])\1")
_STARTS_NUMBER = np.isin(np.arange(256), list(b"0123456789-"))
_SWAP_MARKS = bytes.maketrans(b".,", b",.")


def parse_numbers(cells: pa.LargeStringArray, *, decimal: str = ".") -> tuple[Floats, Flags]:
    """Each cell's value, correctly rounded or else NaN, and which of the cells are words."""
    _, offsets, content = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64)[cells.offset : cells.offset + len(cells) + 1]
    values, words = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    if bounds[0] == bounds[-1]:
        return values, words
    pointed = cells
    if decimal == ",":
        swapped = pa.py_buffer(content.to_pybytes().translate(_SWAP_MARKS))
        pointed = pa.LargeStringArray.from_buffers(
            len(cells), offsets, swapped, offset=cells.offset
        )

    # Matching a pattern costs more than the cast, so cells that start like a number skip it.
    first = np.frombuffer(content, np.uint8).take(bounds[:-1], mode="clip")
    plain = _STARTS_NUMBER[first] & (bounds[1:] > bounds[:-1])
    try:
        values[plain] = pointed.filter(plain).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        plain[:] = False

    rest = np.flatnonzero(~plain)
    tidy = pc.replace_substring(pc.utf8_trim_whitespace(pointed.take(rest)), "\N{MINUS SIGN}", "-")
    tidy = pc.if_else(
        pc.match_substring_regex(tidy, _FULL_WIDTH), pc.utf8_normalize(tidy, "NFKC"), tidy
    )
    numeric = pc.match_substring_regex(tidy, _NUMBER).to_numpy(zero_copy_only=False)
    values[rest[numeric]] = tidy.filter(numeric).cast(pa.float64()).to_numpy()
    rest = rest[~numeric]
    spelled = pc.utf8_lower(pc.utf8_trim_whitespace(cells.take(rest)))
    missing = pc.is_in(spelled, pa.array(_MISSING_NUMBER, pa.large_string()))
    words[rest] = ~missing.to_numpy(zero_copy_only=False)
    return values, words


def is_dressed_number(label: str) -> bool:
    """Whether a word is a number but for a unit or the like."""
    return bool(_DRESSED_NUMBER.fullmatch(label))


def parse_labels(cells: Iterable[str]) -> Labels:
    """Cells without stray spaces, with one spelling for missing."""
    tidy = (" ".join(cell.split()) for cell in cells)
    return np.array(["" if cell.lower() in _MISSING else cell for cell in tidy], object)


def merge_spellings(labels: Labels) -> Labels:
    """Give labels that differ only in case, Unicode form or a full stop their commonest spelling.

    Genotypes written AA, Aa and aa are left as they are.
    """
    spellings = [label for label, _ in Counter(labels).most_common() if label]
    if all(_ALLELE_PAIR.fullmatch(label.lower()) for label in spellings):
        return labels
    usual = {folded(label): label for label in reversed(spellings)}
    merged = {label: usual[folded(label)] for label in spellings}
    return np.array([merged.get(label, "") for label in labels], object)


def folded(label: str) -> str:
    """What two spellings of one name or label have in common."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def spell(number: float) -> str:
    """A number as a label: 2, not 2.0."""
    return "" if math.isnan(number) else repr(float(number) + 0.0).removesuffix(".0")
