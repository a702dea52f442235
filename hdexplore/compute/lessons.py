"""The lessons' results.

An experiment takes a few hundredths of a second, so it needs no job. Its results have a small store
of their own, as a class moving its controls would otherwise push everyone's analyses out.
"""

from functools import lru_cache
from typing import Any, NamedTuple

from hdexplore.charts.lessons.marks import Pictures
from hdexplore.lessons import LESSONS


class Slide(NamedTuple):
    answer: str
    table: str
    pictures: Pictures


@lru_cache(maxsize=256)
def slide(name: str, **settings: Any) -> Slide:
    """What a lesson shows with a value for each of its controls, and a seed."""
    lesson = LESSONS[name]
    outcome = lesson.run(**settings)
    return Slide(
        lesson.text.answer(outcome, settings),
        lesson.text.table(outcome, settings),
        lesson.pictures(outcome, settings),
    )
