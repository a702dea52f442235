"""Pairing the samples of two tables by their IDs, whatever a program has done to the spelling."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hdexplore.data.preparing.cells import folded

_SUFFIX = re.compile(
    r"(?i)([._]?aligned|[._]sorted\w*|\.out|\.(bam|sam|cram|cel|fastq|fq|txt|gz|raw|mzml))+$"
)
_HABITS: dict[str, Callable[[str], str]] = {
    "the folder and the ending of a file name": lambda label: (
        re.split(r"[/\\]", _SUFFIX.sub("", label))[-1] if _SUFFIX.search(label) else label
    ),
    "the X that R puts before a digit": lambda label: re.sub(r"^X(?=\d)", "", label),
    "a decimal zero": lambda label: re.sub(r"^(\d+)\.0$", r"\1", label),
    "the difference between dots, dashes and spaces": lambda label: re.sub(r"[\W_]", "-", label),
    "leading zeros": lambda label: re.sub(r"(?<!\d)0+(?=\d)", "", label),
    "capitals": folded,
}


@dataclass(frozen=True)
class Match:
    """For each of our IDs that the other table has, its spelling there."""

    theirs: dict[str, str]
    ambiguous: list[str]
    """IDs that would match, if one of the tables did not have them in two spellings."""

    def describe(self) -> list[str]:
        """A note on the IDs that are not spelled alike, if there are any."""
        examples: dict[str, str] = {}
        for ours, theirs in self.theirs.items():
            for habit in _HABITS if ours != theirs else ():
                if habit not in examples and _plain(ours, habit) != _plain(theirs, habit):
                    examples[habit] = f"{ours} and {theirs}"
        reasons = " and ".join(f"{habit} ({pair})" for habit, pair in examples.items())
        return [f"IDs matched only after ignoring {reasons}."] if examples else []


def match_ids(ours: Iterable[str], theirs: Iterable[str]) -> Match:
    """Pair equal IDs, then those that are equal but for spelling, where that leaves no doubt."""
    mine, others = dict.fromkeys(filter(None, ours)), dict.fromkeys(filter(None, theirs))
    pairs = {label: label for label in mine if label in others}
    if len(pairs) in (len(mine), len(others)):
        return Match(pairs, [])
    plain = {label: _plain(label) for label in mine | others}
    spellings = Counter(map(plain.get, mine)) | Counter(map(plain.get, others))
    free = {plain[label]: label for label in others if label not in pairs}
    ambiguous: list[str] = []
    for label in mine:
        if label not in pairs and (key := plain[label]) in free:
            if spellings[key] == 1:
                pairs[label] = free[key]
            else:
                ambiguous += [found for found in plain if plain[found] == key and not ambiguous]
    return Match(pairs, ambiguous)


def _plain(label: str, but: str = "") -> str:
    for habit, undo in _HABITS.items():
        label = label if habit == but else undo(label)
    return label
