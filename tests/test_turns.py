"""How a hosted server shares its cores."""

import threading
from types import SimpleNamespace

import pytest

from hdexplore import turns, work
from hdexplore.cache import Cache
from hdexplore.jobs import Request, Runner, Visitor
from hdexplore.turns import TURN, Turns

PATIENCE = 60


class Owner:
    pass


@pytest.fixture
def clock(monkeypatch):
    """Time stands still. The test's own thread never sleeps, and others sleep to its end."""
    over, asleep = threading.Event(), threading.Event()

    def sleep(seconds):
        if seconds > 0 and threading.current_thread() is not threading.main_thread():
            asleep.set()
            over.wait()

    still = SimpleNamespace(monotonic=lambda: 0.0, sleep=sleep, asleep=asleep, used=0.0)
    still.thread_time = lambda: still.used
    monkeypatch.setattr(turns, "time", still)
    yield still
    over.set()


@pytest.mark.parametrize(("places", "rounds"), [(1, [1, 2, 3, 4]), (2, [1, 1, 2, 2])])
def test_only_so_many_run_at_a_time(clock, places, rounds):
    timetable = Turns(places)
    assert [timetable.wait(Owner()) / TURN for _ in rounds] == rounds


def test_many_jobs_of_one_visitor_take_one_turn_a_round(clock):
    timetable, greedy = Turns(1), Owner()
    assert timetable.wait(greedy) == TURN
    for _ in range(5):
        threading.Thread(target=timetable.wait, args=(greedy,), daemon=True).start()
    assert clock.asleep.wait(PATIENCE)
    assert timetable.wait(Owner()) == 2 * TURN


def test_a_short_job_takes_no_turn(clock):
    timetable, owner = Turns(1), Owner()
    ticket = timetable.ticket()
    ticket.pause(owner)
    assert timetable.wait(Owner()) == TURN
    clock.used = turns.HEAD_START
    ticket.pause(owner)
    ticket.pause(owner)  # Within the turn that it has.
    assert timetable.wait(Owner()) == 3 * TURN


def endless():
    while True:
        work.report(0.5)
        threading.Event().wait(0.001)


def test_endless_and_stalled_jobs_leave_others_their_turns(monkeypatch):
    monkeypatch.setenv("HDEXPLORE_MAX_JOBS", "1")
    monkeypatch.setattr(turns, "HEAD_START", 0)
    monkeypatch.setattr(turns, "TURN", 0.005)
    runner, release = Runner(Cache(10**6)), threading.Event()

    def stalled():
        work.report(0)
        release.wait()

    def modest():
        work.parallel_map(lambda _: release.wait(0.002), range(20))
        return work.thread_count()

    greedy, other = Visitor(runner), Visitor(runner)
    held = [
        greedy.ask(Request(str(k), 0, run)) for k, run in enumerate([stalled, endless, endless])
    ]
    job = other.ask(Request("Modest", 0, modest))
    assert job.finished.wait(PATIENCE)
    assert job.result == 1
    assert not any(each.finished.is_set() for each in held)
    release.set()
    greedy.abandon()
    assert all(each.finished.wait(PATIENCE) for each in held)


def test_a_job_ends_at_the_hosts_limit(monkeypatch):
    monkeypatch.setenv("HDEXPLORE_MAX_JOB_SECONDS", "1")
    visitor = Visitor(Runner(Cache(10**6)))
    job = visitor.ask(Request("Endless", 0, endless))
    assert job.finished.wait(PATIENCE)
    assert "limit of 1 second." in job.error
