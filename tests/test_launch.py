import threading

import numba
import pytest

import hdexplore as hd
from hdexplore import launch


@pytest.mark.parametrize("compiles", [True, False])
def test_only_a_real_compilation_is_announced_and_only_while_it_lasts(monkeypatch, compiles):
    launch.correlation_overview(launch.load_sample())
    seen = []

    def warm_up():
        if compiles:
            numba.njit(lambda: 1)()
        seen.append(launch.compiling())

    monkeypatch.setattr(launch, "warm_up", warm_up)
    monkeypatch.setattr(launch, "_started", threading.Event())
    monkeypatch.setattr(launch, "_done", threading.Event())
    launch.prepare()
    assert seen == [compiles]
    assert not launch.compiling()


def test_a_stop_ends_the_preparation_early_and_quietly(monkeypatch):
    finished = []

    def warm_up():
        launch.stop(patience=0)
        finished.append(hd.lasso_path(hd.load_sample()))

    monkeypatch.setattr(launch, "warm_up", warm_up)
    monkeypatch.setattr(launch, "_stopping", threading.Event())
    launch.prepare()
    assert not finished
