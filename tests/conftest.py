"""Fixtures for every test, and the rule that CI skips nothing."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import hdexplore as hd

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def fail_if_skipped(report):
    if report.skipped and os.environ.get("HDEXPLORE_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure under HDEXPLORE_NO_SKIPS: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped((yield))


@pytest.fixture(autouse=True)
def _main_module():
    """`AppTest` leaves its script as `__main__`, which a spawned process would then run."""
    main = sys.modules["__main__"]
    yield
    sys.modules["__main__"] = main


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and R's answers, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("needs the real data and reference values in ../shared")
    return folder


@pytest.fixture(scope="session")
def reference(shared):
    return lambda name: json.loads((shared / "reference" / f"{name}.json").read_text())


@pytest.fixture(scope="session")
def real(shared):
    """The real data sets, by name."""
    folder = shared / "data"
    return {
        "riboflavin": hd.read_data(folder / "riboflavin.csv.gz", response="y"),
        "eyedata": hd.read_data(folder / "eyedata.csv", response="y"),
        "simgwas": hd.read_data(
            folder / "simgwas.csv.gz", response="case", covariates=["sex", "age"]
        ),
    }


@pytest.fixture(scope="session")
def toy():
    """Small data with no random numbers, on which published formulas have known values."""

    def make(n, p, *, binary=False):
        i, j = np.arange(1, n + 1)[:, None], np.arange(1, p + 1)
        x = np.sin(i * j * (i + j)) + np.cos(i) / 2
        x = (x - x.mean(axis=0)) / x.std(axis=0)
        y = x[:, 0] - x[:, 1] / 2 + np.cos(i[:, 0] ** 2)
        y -= y.mean()
        return hd.Dataset.from_arrays(x, (y > 0).astype(float) if binary else y)

    return make
