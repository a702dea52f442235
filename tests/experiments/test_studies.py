import json
import pickle

import numpy as np
import pandas as pd
import pytest

import hdexplore as hd
from hdexplore import processes
from hdexplore.data import Origin
from hdexplore.experiments.measures import mean_of
from hdexplore.experiments.registry import METHODS, Method
from hdexplore.experiments.settings import Scenario, StudySettings
from hdexplore.experiments.studies import run_study, study
from hdexplore.methods.groups import clustering
from hdexplore.methods.truth import false_findings, false_variables
from tests.local_cluster import local_cluster

SMALL = {"n": 50, "p": 40, "active": 2, "design": "blocks", "correlation": 0.8}


@pytest.fixture(autouse=True)
def one_core():
    with hd.threads(1):
        yield


def test_a_row_is_what_the_public_functions_give_on_that_repeat():
    result = study(**SMALL, repeats=4, alpha=0.4)
    rows = result.repeats.set_index(["method", "repeat"])
    for repeat in range(1, 5):
        data = result.data(repeat)
        active = data.truth != 0
        test, row = hd.hierarchical_test(data, 0.4), rows.loc["hierarchy", repeat]
        false = false_findings(test, data.truth)
        assert row["false_count"] == false.sum()
        assert row["resolution"] == pytest.approx((1 / test.findings["size"][~false]).sum() / 2)
        assert row["power"] == (test.findings["size"][~false] == 1).sum() / 2

        fit, row = hd.desparsified_lasso(data, level=0.6), rows.loc["intervals", repeat]
        table = fit.table
        covered = data.truth.between(table["ci_low"], table["ci_high"])
        assert row["false_count"] == false_variables(fit, data.truth, 0.4).sum()
        assert row["coverage"] == covered[active].mean()
        assert row["null_coverage"] == covered[~active].mean()
        width = (table["ci_high"] - table["ci_low"]) * fit.scale
        assert row["width"] == pytest.approx(width.median())

        row, x = rows.loc["lasso", repeat], data.values - data.values.mean(axis=0)
        assert row["screening"] == table["lasso"][active].ne(0).all()
        error = np.mean((x @ (table["lasso"] - data.truth).to_numpy()) ** 2)
        assert row["prediction_error"] == pytest.approx(error)


def test_one_x_is_kept_unless_asked_and_the_notes_say_which():
    kept, new = (study(**SMALL, repeats=2, methods="lasso", new_x=x) for x in (False, True))
    assert np.array_equal(kept.data(1).values, kept.data(2).values)
    assert not np.array_equal(kept.data(1).y, kept.data(2).y)
    assert not np.array_equal(new.data(1).values, new.data(2).values)
    assert "keeps one X" in repr(kept)
    assert "draws X" in repr(new)


def test_the_tree_of_a_kept_x_is_built_once(monkeypatch):
    built, link = [], clustering.average_linkage
    monkeypatch.setattr(clustering, "average_linkage", lambda *a: built.append(1) or link(*a))
    study(**SMALL, repeats=2, methods="hierarchy", vary={"snr": [1, 2]})
    assert len(built) == 1


def test_worker_processes_threads_and_a_cluster_give_the_same_digits(monkeypatch):
    alone = study(**SMALL, repeats=5).repeats
    with local_cluster(processes=False) as address:
        pd.testing.assert_frame_equal(
            study(**SMALL, repeats=5, scheduler=address).repeats, alone, check_exact=True
        )
    with hd.threads(2):
        monkeypatch.setattr(
            processes, "spread", lambda f, items: processes._on_workers(pickle.dumps(f), items, 0)
        )
        pd.testing.assert_frame_equal(study(**SMALL, repeats=5).repeats, alone, check_exact=True)
        monkeypatch.setattr("hdexplore.experiments.running._SMALL_CELLS", 0)
        pd.testing.assert_frame_equal(study(**SMALL, repeats=5).repeats, alone, check_exact=True)


def test_a_step_of_a_sweep_is_the_study_of_that_scenario():
    settings = SMALL | {"repeats": 3, "methods": "lasso"}
    sweep = study(**settings, vary={"n": np.array([30, 60]), "noise": ["gaussian", "t3"]})
    single = study(**settings | {"n": 60, "noise": "t3"})
    step = sweep.repeats.query("n == 60 and noise == 't3'")
    assert step["prediction_error"].tolist() == single.repeats["prediction_error"].tolist()
    assert sweep.summary["repeats"].eq(3).all()
    origin = Origin.from_json(json.loads(json.dumps(sweep.origin(2, n=60, noise="t3").to_json())))
    assert origin.load().digest == single.data(2).digest
    with pytest.raises(hd.DataError, match=r"data\(1, n=30, noise='gaussian'\)"):
        sweep.data(2)


def test_every_method_runs():
    result = study(40, 12, 1, design="toeplitz", repeats=1, new_x=True, methods=list(METHODS))
    assert "refused" not in result.repeats
    assert set(result.summary["method"]) == set(METHODS)


def test_with_no_effect_there_is_no_power_and_every_selection_is_false():
    result = study(**SMALL | {"active": 0}, repeats=6, methods=["hierarchy", "lasso:min"])
    assert not {"power", "resolution", "screening"} & set(result.summary["measure"])
    lasso = result.repeats.query("method == 'lasso:min'")
    assert lasso["false_count"].tolist() == lasso["selected"].tolist()


def test_a_refusal_is_reported_and_the_other_methods_go_on():
    binary = SMALL | {"family": "binomial", "repeats": 2}
    result = study(**binary, methods=["intervals:ridge-projection", "lasso"])
    assert set(result.summary["method"]) == {"lasso"}
    assert "2 of 2 repeats are left out" in result.notes[-1]
    with pytest.raises(hd.DataError, match="needs a numeric response"):
        study(**binary, methods="intervals:ridge-projection")


def test_a_draw_and_a_method_of_ones_own(monkeypatch):
    monkeypatch.setitem(METHODS, "size", Method("Size", lambda trial: {"rows": trial.data.n}))

    def draw(repeat):
        return [(f"times {k}", hd.simulate(10 * k * repeat, 5)) for k in (1, 2)]

    result = study(draw=draw, methods="size", repeats=3)
    assert result.summary.set_index("case")["mean"].to_dict() == {"times 1": 20, "times 2": 40}
    assert result.data(3, "times 2").n == 60
    with pytest.raises(hd.DataError, match="with a truth"):
        study(draw=lambda _: None, repeats=1)


def test_own_variables_at_fewer_and_more_samples():
    rng = np.random.default_rng(0)
    x, age = rng.normal(size=(40, 15)), pd.DataFrame({"age": rng.normal(size=40)})
    own = hd.Dataset.from_arrays(x, rng.normal(size=40), age, groups=np.arange(40) // 2)
    result = study(design=own, repeats=1, methods="lasso", vary={"n": [30, 40, 70]})
    fewer, same, more = (result.data(1, n=n) for n in (30, 40, 70))
    assert same.design is own.design
    assert np.isin(fewer.values.round(9), x.round(9)).all()
    assert np.bincount(fewer.groups).tolist() == [2] * 15
    assert np.allclose(more.values[:40], x)
    assert (more.n, list(more.covariates), more.groups.max()) == (70, ["age"], 49)
    assert "factor model" in result.notes[-1]


def test_genotypes_lend_their_variants():
    data = hd.load_sample("plink")
    result = study(design=data, active=1, snr=1, repeats=2)
    assert result.data(1).genotypes is data.genotypes
    means = result.summary.set_index(["method", "measure"])["mean"]
    assert means["hierarchy", "group_power"] == 1


def test_a_study_can_be_watched_and_cancelled():
    seen = []

    def watch(so_far):
        seen.append(so_far)
        raise hd.Cancelled

    with pytest.raises(hd.Cancelled):
        run_study(StudySettings(Scenario(**SMALL), ("lasso",)), watch=watch)
    assert (seen[0].done, seen[0].total, len(seen[0].repeats)) == (1, 200, 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n": 10**9}, "limit of 250,000,000 cells"),
        ({"repeats": 10**9}, "limit of 100,000 repeats"),
        ({"repeats": 60_000, "vary": {"n": [20, 30]}}, "120,000 repeats"),
        ({"vary": {"n": [20, 10**9]}}, "limit"),
        ({"vary": {"n": [500_000, 400_000]}}, "Keeping an X"),
        ({"vary": {"n": 50}}, "list of 1 to 25"),
        ({"vary": {"rng": [1]}}, "setting to vary"),
        ({"vary": {"correlation": [0.1]}, "design": "independent"}, "no correlation"),
        ({"n": True}, "whole number"),
        ({"active": 501}, "from 0 to 500"),
        ({"active": ["nobody"]}, "No variable is called"),
        ({"snr": "4"}, "snr must be"),
        ({"methods": ["magic"]}, "The choices are hierarchy"),
        ({"methods": "network"}, "new X"),
        ({"design": "own"}, "fix p"),
        ({"colour": 1}, "no setting called colour"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"family": "binomial", "cases": 0.01}, "each class needs"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(hd.DataError, match=message):
        study(**settings)


def test_settings_survive_json():
    settings = StudySettings(Scenario(active=("x1",)), vary={"snr": [1, 2.5]}, rng=7)
    assert StudySettings.from_json(json.loads(json.dumps(settings.to_json()))) == settings


def test_intervals_for_shares_cover_even_when_events_are_rare():
    assert mean_of(np.zeros(200), share=True)[2:] == pytest.approx((0, 0.01885), abs=1e-5)
    rng = np.random.default_rng(1)
    for share, parts in ((0.02, 1), (0.8, 3)):
        draws = rng.binomial(parts, share, (1000, 100)) / parts
        ends = np.array([mean_of(values, share=True)[2:] for values in draws])
        assert 0.93 <= np.mean((ends[:, 0] <= share) & (share <= ends[:, 1])) <= 0.98
