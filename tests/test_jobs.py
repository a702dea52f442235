import threading
import time
from types import SimpleNamespace

import pytest

from hdexplore import DataError, jobs, work
from hdexplore.cache import Cache
from hdexplore.jobs import Request, Runner, Visitor

PATIENCE = 60


class Slow:
    """A computation that reports progress until it is released."""

    def __init__(self, kind="Slow", inputs=0):
        self.starts = 0
        self.started = threading.Event()
        self.release = threading.Event()
        self.request = Request(kind, inputs, self.run)

    def run(self):
        self.starts += 1
        with work.stage("Fitting"):
            work.report(0.5)
            work.report(0.4)
            self.started.set()
            while not self.release.wait(0.001):
                work.report(0.4)
            work.report(1.0)
        return "answer"


@pytest.fixture
def runner():
    return Runner(Cache(1_000_000))


def ended(job):
    assert job.finished.wait(PATIENCE)
    return job


def test_progress_is_the_running_maximum(runner):
    slow, visitor = Slow(), Visitor(runner)
    job = visitor.ask(slow.request)
    assert slow.started.wait(PATIENCE)
    assert (job.share, job.step) == (0.5, "Fitting")
    slow.release.set()
    assert ended(job).result == "answer"


def test_a_job_starts_once_for_all_who_ask_during_and_after(runner):
    slow, visitors = Slow(), [Visitor(runner) for _ in range(3)]
    job = visitors[0].ask(slow.request)
    assert visitors[0].ask(slow.request) is job
    assert visitors[1].ask(slow.request) is job
    slow.release.set()
    ended(job)
    late = visitors[2].ask(slow.request)
    assert late.finished.is_set()
    assert (late.result, slow.starts) == ("answer", 1)


def test_a_job_survives_requests_of_other_kinds(runner):
    slow, visitor = Slow(), Visitor(runner)
    job = visitor.ask(slow.request)
    ended(visitor.ask(Request("Other", 0, lambda: 1)))
    slow.release.set()
    assert ended(job).error is None


def test_cancel_stops_the_work_until_it_is_asked_for_again(runner):
    slow, visitor = Slow(), Visitor(runner)
    job = visitor.ask(slow.request)
    assert slow.started.wait(PATIENCE)
    visitor.cancel(slow.request)
    assert ended(job).error == "Cancelled."
    assert visitor.ask(slow.request) is None
    visitor.retry(slow.request)
    slow.release.set()
    assert ended(visitor.ask(slow.request)).result == "answer"


def test_one_visitors_cancel_leaves_anothers_job_running(runner):
    slow, one, other = Slow(), Visitor(runner), Visitor(runner)
    one.ask(slow.request)
    job = other.ask(slow.request)
    one.cancel(slow.request)
    slow.release.set()
    assert (ended(job).result, slow.starts) == ("answer", 1)
    assert one.ask(slow.request) is None


def test_nobody_joins_a_job_that_is_stopping(runner):
    stopping, proceed = threading.Event(), threading.Event()

    def linger():
        try:
            Slow().run()
        finally:
            stopping.set()
            proceed.wait(PATIENCE)

    one, other = Visitor(runner), Visitor(runner)
    dying = one.ask(Request("Slow", 0, linger))
    one.abandon()
    assert stopping.wait(PATIENCE)
    slow = Slow()
    fresh = other.ask(slow.request)
    proceed.set()
    ended(dying)
    assert one.ask(slow.request) is fresh
    slow.release.set()
    assert ended(fresh).result == "answer"


def test_new_settings_stop_the_work_on_the_old(runner):
    visitor = Visitor(runner)
    old = visitor.ask(Slow().request)
    assert ended(visitor.ask(Request("Slow", 1, lambda: "new"))).result == "new"
    assert ended(old).error == "Cancelled."


def test_the_work_of_a_visitor_who_is_gone_stops(runner):
    job = Visitor(runner).ask(Slow().request)
    assert ended(job).error == "Cancelled."


def test_a_server_that_stops_ends_its_jobs(runner):
    visitor = Visitor(runner)
    job = visitor.ask(Slow().request)
    runner.stop_all(PATIENCE)
    assert job.error == "Cancelled."


def test_a_result_reaches_its_visitor_even_if_the_cache_has_no_room():
    slow, visitor = Slow(), Visitor(Runner(Cache(0)))
    slow.release.set()
    ended(visitor.ask(slow.request))
    assert (visitor.ask(slow.request).result, slow.starts) == ("answer", 1)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (DataError("Too few rows."), "Too few rows."),
        (MemoryError(), "ran out of memory"),
        (KeyError("a secret"), "A fault in hdexplore"),
    ],
)
def test_an_error_comes_back_as_a_message_and_is_not_cached(runner, error, message):
    def fail():
        raise error

    one, other = Visitor(runner), Visitor(runner)
    job = ended(one.ask(Request("Job", 0, fail)))
    assert message in job.error
    assert "secret" not in job.error
    assert ended(other.ask(Request("Job", 0, lambda: 1))).result == 1


def test_running_out_of_memory_empties_the_cache(runner):
    def fail():
        raise MemoryError

    slow = Slow()
    slow.release.set()
    for request in (slow.request, Request("Large", 0, fail), slow.request):
        visitor = Visitor(runner)
        ended(visitor.ask(request))
    assert slow.starts == 2


@pytest.mark.parametrize("given_up", [False, True])
def test_a_job_takes_up_the_work_of_another_or_does_it_itself(runner, given_up):
    slow, visitor = Slow(), Visitor(runner)
    first = visitor.ask(slow.request)
    assert slow.started.wait(PATIENCE)
    second = visitor.ask(Request("Further", 0, lambda: runner.fetch(slow.request).upper()))
    if given_up:
        visitor.cancel(slow.request)
        ended(first)
    slow.release.set()
    assert ended(second).result == "ANSWER"
    assert runner.fetch(slow.request) == "answer"
    assert slow.starts == 1 + given_up


def test_the_work_of_a_closed_tab_stops_though_its_session_is_kept(runner):
    visitor = Visitor(runner)
    job = visitor.ask(Slow().request)
    visitor.depart(patience=0)
    assert ended(job).error == "Cancelled."


def test_a_tab_that_reconnects_in_time_keeps_its_work(runner):
    slow, visitor = Slow(), Visitor(runner)
    job = visitor.ask(slow.request)
    before = set(threading.enumerate())
    visitor.depart(PATIENCE)
    (timer,) = set(threading.enumerate()) - before
    visitor.arrive()
    timer.join()
    slow.release.set()
    assert ended(job).result == "answer"


def test_jobs_that_end_together_are_weighed_once(monkeypatch):
    cache, trims, release = Cache(0), [], threading.Event()
    monkeypatch.setattr(cache, "trim", lambda: trims.append(True))
    monkeypatch.setattr(
        jobs, "time", SimpleNamespace(monotonic=int, sleep=lambda _: release.wait())
    )
    visitor, before = Visitor(Runner(cache)), set(threading.enumerate())
    for inputs in range(5):
        ended(visitor.ask(Request("Quick", inputs, lambda: 1)))
    for _ in range(100 * PATIENCE):
        if len(left := set(threading.enumerate()) - before) <= 1:
            break
        time.sleep(0.01)
    release.set()
    for thread in left:
        thread.join()
    assert trims == [True]
