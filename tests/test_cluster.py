"""The executor gives the same on threads and on a Dask cluster, and says why it cannot."""

import socket
from functools import partial

import numpy as np
import pytest

import hdexplore as hd
from hdexplore import cluster, work
from tests.local_cluster import local_cluster


@pytest.fixture(scope="module")
def dask_scheduler():
    with local_cluster(processes=False) as address:
        yield address


@pytest.fixture(params=["threads", "dask"])
def scheduler(request):
    return request.getfixturevalue("dask_scheduler") if request.param == "dask" else None


def test_results_come_in_order_and_move_the_bar(scheduler):
    shares = []
    with work.running(lambda share, _: shares.append(share)):
        results = list(cluster.spread(partial(np.multiply, 3), range(7), scheduler=scheduler))
    assert results == [0, 3, 6, 9, 12, 15, 18]
    assert 0 < max(shares) <= 1


def test_a_refusal_in_a_task_reaches_the_caller(scheduler):
    with pytest.raises(hd.DataError, match="no-such-sample"):
        list(cluster.spread(hd.load_sample, ["no-such-sample"] * 2, scheduler=scheduler))


def test_it_can_be_cancelled(scheduler):
    def cancel(share, step):
        raise hd.Cancelled

    with pytest.raises(hd.Cancelled), work.running(cancel):
        list(cluster.spread(abs, range(50), scheduler=scheduler))


def test_a_worker_receives_the_function_once(dask_scheduler):
    # Each copy of the function has a dictionary of its own, and answers with its first item.
    first_items = partial({}.setdefault, "first")
    assert len(set(cluster.spread(first_items, range(20), scheduler=dask_scheduler))) <= 2


def test_a_cluster_without_workers_is_given_up(monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.3)
    with (
        local_cluster(processes=False, workers=0) as address,
        pytest.raises(hd.DataError, match="no workers"),
    ):
        list(cluster.spread(abs, [1], scheduler=address))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # Bound and not listening, so the port is ours and refuses.
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(hd.DataError, match=f"No Dask scheduler answers at {address}"):
            cluster.check_scheduler(address)


@pytest.mark.parametrize("address", ["", "no port", "pigeon://127.0.0.1:1"])
def test_what_is_no_address_is_refused(address):
    pytest.importorskip("distributed")
    with pytest.raises(hd.DataError, match="not the address of a Dask scheduler"):
        cluster.check_scheduler(address)


def test_a_missing_dask_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    with pytest.raises(hd.DataError, match=r"dask\[distributed\]"):
        cluster.check_scheduler("unused")
