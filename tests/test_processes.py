import multiprocessing
import os
import pickle
import subprocess
import sys

import pytest

import hdexplore as hd
from hdexplore import processes, work

pytestmark = pytest.mark.skipif(work.thread_count() < 2, reason="There is only one core")

SCRIPT = """
import os, time
from hdexplore import processes

print("started", flush=True)
here = os.getpid()
slow_here = lambda item: (time.sleep(0.2 * (os.getpid() == here)), item, os.getpid() == here)[1:]
items, places = zip(*processes.spread(slow_here, range(1000)))
print(items == tuple(range(1000)), places[0], places[-1], flush=True)
os._exit(0)
"""


def test_a_script_needs_no_main_guard_and_its_workers_end_with_it(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    # This returns only when the workers have closed the output too.
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py"],
        capture_output=True,
        text=True,
        env=env,
        timeout=100,
    )
    assert done.stdout.split() == ["started", "True", "True", "False"]


def test_a_worker_that_dies_gives_a_message_and_the_next_job_new_workers(monkeypatch):
    monkeypatch.setattr(processes, "_ALONE_SECONDS", -1)
    here = os.getpid()

    def die_elsewhere(_):
        if os.getpid() != here:
            os._exit(1)
        processes._pool().submit(int).result()

    with pytest.raises(hd.DataError, match="worker process died"):
        list(processes.spread(die_elsewhere, range(10_000)))
    assert list(processes._on_workers(pickle.dumps(abs), [-1, -2], 0)) == [1, 2]
    workers = multiprocessing.active_children()
    processes.stop()
    assert workers
    assert not any(worker.is_alive() for worker in workers)
