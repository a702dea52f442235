"""Runs a peer in a process of its own, on one thread and on the same arrays."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks import python_peers, timing
from benchmarks.datasets import Arrays

ROOT = Path(__file__).resolve().parents[1]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
LEAST_LIMIT = 2 * timing.LONG_SECONDS + 5
_STARTING = 5.0  # seconds allowed for a peer to start and read the arrays


@dataclass(frozen=True)
class PeerTime:
    """If the peer was `stopped`, it would take at least `seconds`.

    glmnet also tells how many λ it solved, and its worst breach of the optimality conditions as a
    share of λ.
    """

    version: str
    seconds: float
    levels: float | None = None
    breach: float | None = None
    stopped: bool = False


def time_peer(peer: str, data: Arrays, python: str, limit: float | None = None) -> PeerTime | None:
    """A peer's time, or None if it is not installed or does not fit this kind of response.

    `python` runs the Python peers. A `limit` in seconds must be at least `LEAST_LIMIT`, so that
    only a single long call can reach it.
    """
    with tempfile.TemporaryDirectory() as folder:
        for name, values in (("x", data.x), ("y", data.y), ("covariates", data.covariates)):
            values.tofile(Path(folder, name))
        if data.status is not None:
            data.status.tofile(Path(folder, "status"))
        if peer in python_peers.PEERS:
            command = [python, "-m", python_peers.__name__, peer, folder]
        elif rscript := shutil.which("Rscript"):
            rule = len(data.y), timing.BUDGET_SECONDS, timing.MOST_REPEATS, timing.LONG_SECONDS
            command = [rscript, "benchmarks/peers.R", peer, folder, *map(str, rule)]
        else:
            return None
        settings = os.environ | _ONE_THREAD
        try:
            done = subprocess.run(
                command, cwd=ROOT, env=settings, capture_output=True, text=True, timeout=limit
            )
        except subprocess.TimeoutExpired as expired:
            return PeerTime("", expired.timeout - _STARTING, stopped=True)
    if done.returncode:
        raise RuntimeError(f"{peer} failed:\n{done.stderr}")
    if not done.stdout.strip():
        return None
    version, *numbers = done.stdout.splitlines()[-1].split()
    return PeerTime(version, *map(float, numbers))
