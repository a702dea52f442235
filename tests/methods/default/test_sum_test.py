"""The sum test, against its definition."""

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.methods.default import diffuse
from hdexplore.methods.default.scores import Controls
from hdexplore.methods.default.start import Start
from hdexplore.methods.tails import chance_positive


def by_definition(selector, group):
    screened = selector.screened([group])[0]
    leads = selector.whole.columns[np.isin(selector.whole.columns, group)][:2]
    rivals = np.concatenate([leads[:0], *selector.rivals(leads, list(leads[:, None]))[0]])
    columns = selector.search(screened)
    if len(rivals := rivals[~np.isin(rivals, group)]):
        columns = selector.challenged(columns, rivals, screened, leads[:0])
    controls = Controls(selector.background.without(group), columns)
    members = selector.model.design.subset(group)
    controls = controls.given(diffuse.SumTest(selector)._sources(controls, members, group))
    w = controls.apart(controls.ridge_directions(selector.model.design.columns(group)))
    terms, n = w * controls.residual, selector.model.n
    bundle = np.random.default_rng(0).permutation(n) % 200
    bundles = terms / np.sqrt(1 - controls.leverage()) @ (bundle[:, None] == np.arange(min(n, 200)))
    pairs = bundles.T @ bundles
    observed = np.square(terms.sum(axis=1)).sum() - np.trace(pairs)
    np.fill_diagonal(pairs, 0)
    return chance_positive(np.linalg.eigvalsh(pairs) - observed / len(pairs))


@pytest.mark.parametrize(
    ("n", "p", "family"),
    [(60, 400, "gaussian"), (90, 400, "binomial"), (530, 600, "gaussian"), (600, 530, "gaussian")],
)
def test_every_route_gives_the_defined_p_value(n, p, family):
    selector = Start.of(hd.simulate(n, p, family=family, snr=0.3, rng=3), None, 0).selector
    test = diffuse.SumTest(selector)
    for groups in [[np.arange(p)], [np.arange(350), np.arange(350, 380)], [np.arange(20, 330)]]:
        expected = [by_definition(selector, group) for group in groups]
        assert test.p_values(groups) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("effects", [1, 4])
def test_a_module_that_follows_effects_outside_it_is_no_finding(effects):
    named = found = 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(320, 600))
        total = x[:, :effects].sum(axis=1)
        x[:, 100:130] = 0.8 * total[:, None] / np.sqrt(effects) + 0.6 * x[:, 100:130]
        data = hd.Dataset.from_arrays(x, 0.27 * total + rng.normal(size=320))
        named += hd.group_test(data, data.names[100:140]).p_value < 0.05
        groups = hd.hierarchical_test(data).findings["variables"]
        found += any(set(data.names[:effects]).isdisjoint(group) for group in groups)
    assert max(named, found) <= 1
