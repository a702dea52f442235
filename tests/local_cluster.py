"""A Dask cluster on this computer, for the tests of whatever takes a scheduler."""

from contextlib import contextmanager

import pytest


@contextmanager
def local_cluster(*, processes, workers=2):
    """Yield the address of its scheduler. Without `processes` it starts much sooner."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        memory_limit=None,
    ) as cluster:
        yield cluster.scheduler_address
