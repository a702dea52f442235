"""Takes a simulated 200 x 20,000 table through path, intervals and hierarchy, on all cores.

It runs as a process of its own, so that the peak memory is that of this work alone.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import hdexplore as hd

SECONDS = 120
PEAK_BYTES = 2 << 30


def peak_bytes() -> int:
    """The most memory that this process has held."""
    if sys.platform == "linux":
        # Here ru_maxrss would start from the size of the parent process.
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    data = hd.simulate(n=200, p=20_000, active=5, rng=1)
    steps: dict[str, Callable[[hd.Dataset], object]] = {
        "path": hd.lasso_path,
        "intervals": hd.desparsified_lasso,
        "hierarchy": hd.hierarchical_test,
    }
    seconds, results = {}, []
    for name, step in steps.items():
        start = time.perf_counter()
        results.append(step(data))
        seconds[name] = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "peak_bytes": peak_bytes()}))


if __name__ == "__main__":
    main()
