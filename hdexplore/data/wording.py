"""Pieces of the sentences in notes and error messages."""

import re
from collections.abc import Iterable

_LONGEST = 60
_KEYWORD = re.compile(r' \((\w+=|family="gaussian"|groups=False|log_cpm=True)\)')


def short(text: str) -> str:
    """A name or a cell, cut to a length that fits in a sentence."""
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def listing(items: Iterable[str], most: int = 5, *, total: int = 0) -> str:
    """Such as "a, b and c", or "a, b and 7 more". `items` may be the first of a `total`."""
    every = list(items)
    shown = [short(item) for item in every[:most]]
    if (rest := max(len(every), total) - most) > 0:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def without_keywords(sentence: str) -> str:
    """A note or a message for someone who has controls in the place of keywords."""
    return _KEYWORD.sub("", sentence)


def counted(count: int, noun: str) -> str:
    """Such as "1 sample" or "1,200 samples"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def left_out(items: Iterable[str], noun: str, reason: str) -> list[str]:
    """The note that says which `items` were left out and why, or no note if there are none."""
    names = list(items)
    return [f"Left out {counted(len(names), noun)} {reason}: {listing(names)}."] if names else []


def percent(share: float) -> str:
    """As in "5%" and "0.1%"."""
    return f"{100 * share:.3g}%"
