"""Every named method keeps the same promises: progress, cancelling, threads and refusals."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hdexplore as hd
from hdexplore.methods import catalogue

GROUP = ["x1", "x2", "x3"]


def intervals(data, key, **settings):
    settings["adjustment"] = catalogue.INTERVAL_METHODS[key].adjustments[-1]
    settings["draws"] = 20 if key == "multi-split" else None
    return hd.desparsified_lasso(data, method=key, **settings).table.iloc[:, :7]


def hierarchy(data, key, **settings):
    return hd.hierarchical_test(data, method=key, **settings).p_adjusted


def tree(data, key, **settings):
    return hd.hierarchical_test(data, tree=key, **settings).p_adjusted


def group(data, key, **settings):
    return hd.group_test(data, GROUP, statistic=key, **settings).p_value


def estimator(data, key, **settings):
    return hd.cross_validate_estimator(data, key, **settings).mean


every_method = pytest.mark.parametrize(
    ("run", "choice"),
    [
        pytest.param(partial(run, key=key), choice, id=f"{run.__name__}-{key}")
        for run, choices in (
            (intervals, catalogue.INTERVAL_METHODS),
            (hierarchy, catalogue.HIERARCHY_METHODS),
            (tree, catalogue.TREES),
            (group, catalogue.GROUP_STATISTICS),
            (estimator, catalogue.ESTIMATORS),
        )
        for key, choice in choices.items()
    ],
)


def fresh(**settings):
    return hd.simulate(n=60, p=150, active=2, **settings)


@every_method
def test_progress_is_reported_and_threads_change_nothing(run, choice):
    shares = []
    with hd.threads(1):
        alone = run(fresh(), progress=lambda share, _: shares.append(share))
    assert_array_equal(run(fresh()), alone)
    assert min(shares) >= 0
    assert 0.8 <= max(shares) <= 1 + 1e-9
    assert len(set(shares)) >= 5


@every_method
def test_cancelling_leaves_nothing_behind(run, choice):
    def cancel(share, _):
        if share > 0.6:
            raise hd.Cancelled

    data = fresh()
    with pytest.raises(hd.Cancelled):
        run(data, progress=cancel)
    assert_array_equal(run(data), run(fresh()))


@every_method
@pytest.mark.parametrize("kind", ["binary", "survival", "groups"])
def test_data_are_served_or_refused_with_the_reason(run, choice, kind):
    data = fresh(family={"binary": "binomial", "survival": "cox"}.get(kind, "gaussian"))
    if kind == "groups":
        data = hd.Dataset.from_arrays(data.values, data.y, groups=np.arange(60) // 2)
    if choice.grouped if kind == "groups" else data.family in choice.families:
        assert choice.refusal(data) is None
        assert np.isfinite(run(data)).any(axis=None)
    else:
        with pytest.raises(hd.DataError, match=kind) as error:
            run(data)
        assert str(error.value) == choice.refusal(data)


def test_a_table_beyond_a_methods_limit_is_refused():
    data = hd.simulate(n=10, p=catalogue.WIDE + 1, design="independent")
    for run, key in ((intervals, "wild-bootstrap"), (hierarchy, "max"), (tree, "canonical")):
        with pytest.raises(hd.DataError, match=r"serves at most \S+ variables"):
            run(data, key)
