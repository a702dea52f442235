"""Short experiments for a class.

>>> outcome = LESSONS["hodges"].run(theta=0.25, n=100)
>>> round(outcome.checks["hodges"].exact, 2)
5.13
"""

from hdexplore.lessons.catalogue import LESSONS
from hdexplore.lessons.lesson import Control, Lesson

__all__ = ["LESSONS", "Control", "Lesson"]
