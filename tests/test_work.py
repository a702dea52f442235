import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

import hdexplore as hd
from hdexplore import work


@pytest.fixture(params=[1, 2])
def threads(request):
    with hd.threads(request.param):
        yield


def test_stages_nest_within_the_bar():
    seen = []
    with work.running(lambda *news: seen.append(news)), work.stage("outer", 0.5, 1.0):
        with work.running(), work.stage(None, 0.0, 0.5):
            work.report(0.5)
        with work.stage("inner", 0.5, 1.0):
            work.report(1.0)
    work.report(0.3)
    outer = [(0.5, "outer"), (0.5, "outer"), (0.625, "outer")]
    assert seen == [*outer, (0.75, "inner"), (1.0, "inner")]


def test_results_keep_their_order_and_calls_can_nest(threads):
    def multiples(k):
        return work.parallel_map(lambda j: j * k, range(3))

    assert work.parallel_map(multiples, range(50)) == [[0, k, 2 * k] for k in range(50)]
    assert work.parallel_map(multiples, []) == []


@pytest.mark.skipif(work.thread_count() < 2, reason="needs two cores")
@pytest.mark.parametrize("long_piece", [0, 1])
def test_a_long_piece_shares_its_own_pieces_with_an_idle_thread(long_piece):
    outer, inner = threading.Barrier(2, timeout=30), threading.Barrier(2, timeout=30)

    def piece(k):
        outer.wait()
        return work.parallel_map(lambda _: inner.wait(), range(2 * (k == long_piece)))

    with hd.threads(2):
        assert sorted(work.parallel_map(piece, range(2))[long_piece]) == [0, 1]


def test_nested_pieces_keep_to_the_allowed_threads(monkeypatch):
    monkeypatch.setattr(work, "cores", lambda: 8)
    busy, lock, most = set(), threading.Lock(), []

    def piece(_):
        with lock:
            busy.add(threading.get_ident())
            most.append(len(busy))
        time.sleep(0.001)
        busy.discard(threading.get_ident())

    with hd.threads(2):
        work.parallel_map(lambda _: work.parallel_map(piece, range(8)), range(8))
    assert len(most) == 64
    assert max(most) <= 2


def test_finished_items_fill_the_stage(threads):
    seen = []
    with work.running(lambda share, _: seen.append(share)), work.stage("items", 0.2, 0.6):
        work.parallel_map(abs, range(100))
    assert min(seen) == 0.2
    assert 0.55 < max(seen) <= 0.6


def test_cancelling_leaves_later_items_alone(threads):
    started = []

    def cancel(share, label):
        raise hd.Cancelled

    with pytest.raises(hd.Cancelled), work.running(cancel):
        work.parallel_map(started.append, range(1000))
    assert 1 <= len(started) <= 4


def test_an_error_in_an_item_reaches_the_caller(threads):
    with pytest.raises(ZeroDivisionError):
        work.parallel_map(lambda k: 1 / k, [2, 1, 0, 3])


def test_one_thread_means_the_calling_one():
    with hd.threads(1):
        assert set(work.parallel_map(lambda _: threading.get_ident(), range(9))) == {
            threading.get_ident()
        }
    with pytest.raises(ValueError, match="at least 1"), hd.threads(0):
        pass


def test_blas_is_serial_until_the_last_method_ends():
    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before = counts()
    with work.running():
        with work.running():
            pass
        assert counts() == [1] * len(before)
    assert counts() == before


@pytest.mark.parametrize(
    ("count", "size", "lengths"), [(0, 5, []), (10, 4, [3, 3, 4]), (8, 4, [4, 4]), (2, 0, [1, 1])]
)
def test_slices_cover_the_range_evenly(count, size, lengths):
    parts = [range(count)[part] for part in work.slices(count, size)]
    assert [len(part) for part in parts] == lengths
    assert [k for part in parts for k in part] == list(range(count))


def test_blas_is_serial_in_whichever_thread_a_method_runs():
    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    def begin():
        call = work.running()
        call.__enter__()
        return call, counts()

    before = counts()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        for first, last in (one, other), (other, one):
            (early, seen), (late, _) = first.submit(begin).result(), last.submit(begin).result()
            first.submit(early.__exit__, None, None, None).result()
            assert seen == counts() == [1] * len(before)
            last.submit(late.__exit__, None, None, None).result()
            assert counts() == before
