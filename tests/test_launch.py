import os
import subprocess
import sys
import threading

import numba
import pytest

import hdexplore as hd
from hdexplore import launch


def test_a_compilation_is_announced_whoever_starts_it_and_only_while_it_lasts():
    seen = []
    with launch.on_compiling(lambda: seen.append(launch.compiling())):
        numba.njit(lambda: 1)()
    assert seen == [True]
    assert not launch.compiling()


@pytest.mark.parametrize("compiles", [True, False])
def test_the_further_kernels_are_run_only_on_a_first_launch(monkeypatch, compiles):
    launch.correlation_overview(launch.load_sample())
    further = []
    monkeypatch.setattr(launch, "warm_up", numba.njit(lambda: 1) if compiles else lambda: 1)
    monkeypatch.setattr(launch, "warm_up_further", lambda: further.append(True))
    launch.prepare()
    assert bool(further) == compiles


def test_kernels_run_where_numba_has_nowhere_to_keep_them(tmp_path):
    (tmp_path / "file").touch()  # Not even root can make a folder in a file.
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    script = tmp_path / "script.py"
    script.write_text("from hdexplore.arrays import kernel\nprint(kernel(lambda: 6 * 7)())")
    env = os.environ | nowhere | {"PYTHONPATH": os.pathsep.join(sys.path)}
    run = subprocess.run([sys.executable, script], env=env, capture_output=True, text=True)
    assert run.stdout == "42\n"
    assert "Set NUMBA_CACHE_DIR" in run.stderr


def test_a_stop_ends_the_preparation_early_and_quietly(monkeypatch):
    finished = []

    def warm_up():
        launch.stop(patience=0)
        finished.append(hd.lasso_path(hd.load_sample()))

    monkeypatch.setattr(launch, "warm_up", warm_up)
    monkeypatch.setattr(launch, "_stopping", threading.Event())
    launch.prepare()
    assert not finished
