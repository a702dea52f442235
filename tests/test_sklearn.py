import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

import hdexplore as hd
from hdexplore.sklearn import DesparsifiedLasso, HierarchicalSelector


@pytest.mark.parametrize("estimator", [DesparsifiedLasso(), HierarchicalSelector()], ids=repr)
@pytest.mark.filterwarnings("ignore:No features were selected")
def test_scikit_learns_checks(estimator, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # Without it, one check skips itself.
    checks = list(estimator_checks_generator(estimator))
    assert len(checks) > 40
    for instance, check in checks:
        check(instance)


def test_the_lasso_is_scikit_learns_and_the_inference_the_librarys():
    data = hd.simulate(n=80, p=100, active=2, design="independent")
    x = data.to_frame()
    model = DesparsifiedLasso(level=0.9).fit(x.assign(constant=1.0), data.y)
    table = hd.desparsified_lasso(data, level=0.9).table
    assert model.conf_int_[:-1] == pytest.approx(table[["ci_low", "ci_high"]].to_numpy())
    assert model.pvalues_adjusted_[:-1] == pytest.approx(table["p_adjusted"].to_numpy())
    assert model.coef_[-1] == 0
    assert np.isnan(model.pvalues_[-1])
    scaled = x / x.std(ddof=0)
    expected = Lasso(model.lam_, tol=1e-12).fit(scaled, data.y).predict(scaled)
    assert model.predict(x.assign(constant=1.0)) == pytest.approx(expected, abs=1e-5)


def test_the_selector_keeps_the_findings_up_to_a_size():
    data = hd.simulate(n=100, p=100, active=2, design="blocks", correlation=0.99, snr=2)
    findings, x = hd.hierarchical_test(data).findings, data.to_frame()
    kept = HierarchicalSelector().fit(x, data.y).get_feature_names_out()
    assert set(kept) == set(findings["variables"].explode())
    smaller = HierarchicalSelector(max_size=findings["size"].max() - 1).fit(x, data.y)
    assert set(smaller.get_feature_names_out()) < set(kept)


def test_the_selector_takes_class_labels_in_a_pipeline():
    data = hd.simulate(n=200, p=50, active=1, design="independent", family="binomial", snr=9)
    pipeline = make_pipeline(HierarchicalSelector(), LogisticRegression())
    labels = np.where(data.y, "ill", "well")
    assert cross_val_score(pipeline, data.values, labels, cv=2).min() > 0.7
