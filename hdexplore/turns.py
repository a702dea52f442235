"""Share a few cores among the visitors who have long jobs.

Turns are booked on the clock and end by it, and nothing is handed back. So a job that stalls, or
waits for a lock that a paused job holds, cannot keep the others from their turns.
"""

import heapq
import threading
import time
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

HEAD_START = 0.5
"""The seconds of computing that a job gets at once. Most need no more."""
TURN = 0.25


@dataclass
class _Account:
    """A visitor's jobs queue at `gate`, so that together they get one turn a round."""

    gate: threading.Lock = field(default_factory=threading.Lock)
    booked_until: float = 0.0


class Turns:
    """A timetable on which `places` jobs run at a time."""

    def __init__(self, places: int) -> None:
        self._free_from = [0.0] * places
        self._accounts: WeakKeyDictionary[object, _Account] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def ticket(self) -> "Ticket":
        """Call this in a job's thread as it starts."""
        return Ticket(self)

    def wait(self, owner: object) -> float:
        """Sleep until the next turn of `owner`, and return the time at which it ends."""
        with self._lock:
            account = self._accounts.setdefault(owner, _Account())
        with account.gate:
            _sleep_until(account.booked_until)
            with self._lock:
                start = max(time.monotonic(), self._free_from[0])
                heapq.heapreplace(self._free_from, start + TURN)
            account.booked_until = start + TURN
            _sleep_until(start)
        return start + TURN


class Ticket:
    """One job's part in the turns. `waited` is how long it has been paused, in seconds."""

    def __init__(self, turns: Turns) -> None:
        self.waited = 0.0
        self._turns = turns
        self._free_until = time.thread_time() + HEAD_START
        self._turn_ends = 0.0

    def pause(self, owner: object) -> None:
        """Return at once if the job may go on, and otherwise when its next turn begins."""
        now = time.monotonic()
        if now >= self._turn_ends and time.thread_time() >= self._free_until:
            self._turn_ends = self._turns.wait(owner)
            self.waited += time.monotonic() - now


def _sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))
