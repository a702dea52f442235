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


@dataclass(frozen=True)
class PeerTime:
    version: str
    seconds: float


def time_peer(peer: str, data: Arrays, python: str) -> PeerTime | None:
    """A peer's time, or None if it is not installed. `python` runs the Python peers."""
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
        done = subprocess.run(
            command, cwd=ROOT, env=os.environ | _ONE_THREAD, capture_output=True, text=True
        )
    if done.returncode:
        raise RuntimeError(f"{peer} failed:\n{done.stderr}")
    if not done.stdout.strip():
        return None
    *_, version, seconds = done.stdout.split()
    return PeerTime(version, float(seconds))
