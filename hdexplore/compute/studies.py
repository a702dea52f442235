"""Requests for studies and plans, which can be watched while they run."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from hdexplore.compute.keys import derived, digest, identity
from hdexplore.data import Dataset
from hdexplore.experiments.planner import PlanSettings, SamplePlan, run_plan
from hdexplore.experiments.settings import StudySettings
from hdexplore.experiments.studies import Study, run_study
from hdexplore.jobs import Request

_Result = TypeVar("_Result")


class Feed(Generic[_Result]):
    """The result so far. It lasts as long as a job writes to it or a visitor holds its request."""

    def __init__(self) -> None:
        self.latest: _Result | None = None
        self.begun = threading.Event()

    def show(self, result: _Result) -> None:
        self.latest = result
        self.begun.set()


@dataclass(frozen=True)
class Stream(Generic[_Result]):
    """A request, and the feed of whichever visitor's job serves it."""

    request: Request[_Result]
    feed: Feed[_Result]


_feeds: WeakValueDictionary[Hashable, Feed[Any]] = WeakValueDictionary()
_lock = threading.Lock()


def study(settings: StudySettings, design: Dataset | None, kind: str = "Study") -> Stream[Study]:
    return _stream(kind, run_study, settings, design)


def plan(settings: PlanSettings, design: Dataset | None) -> Stream[SamplePlan]:
    return _stream("Plan", run_plan, settings, design)


def check(source: Request[SamplePlan], plan: SamplePlan) -> Request[Study]:
    return derived("Check of the plan", source, plan.check, repeats=plan.settings.repeats)


def repeat(source: Request[Study], study: Study, number: int, **varied: Any) -> Request[Dataset]:
    """The data of one repeat."""
    inputs = (source.key, number, digest(varied))
    return Request("Loading the data", inputs, partial(study.data, number, **varied))


def _stream(
    kind: str,
    run: Callable[..., _Result],
    settings: StudySettings | PlanSettings,
    design: Dataset | None,
) -> Stream[_Result]:
    inputs = (design and identity(design), digest(settings.to_json()))
    with _lock:
        feed = _feeds.setdefault((kind, inputs), Feed())
    return Stream(Request(kind, inputs, partial(run, settings, design, watch=feed.show)), feed)
