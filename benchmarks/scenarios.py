"""Data with a known truth for the calibration study.

A scenario draws one X and yields a case for each signal, which share what depends on X alone.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

import hdexplore as hd
from benchmarks import datasets
from hdexplore.arrays import Floats
from hdexplore.data.simulation import survival_times

DESIGNS = ("independent", "toeplitz", "equicorrelated", "blocks", "factors", "riboflavin", "mice")
SIGNALS = ((0, 0), (3, 2), (3, 8), (6, 8), (10, 16))
"""The number of variables with an effect, and Var(Xβ)/σ²."""
FAINT = ((0, 0), (3, 0.3), (6, 1), (10, 8), (40, 4))
"""The same where samples are many."""
HAZARDS = ((0, 0), (3, 0.5), (3, 2), (3, 8), (8, 8))
"""The same for survival, with the variance of the log hazard."""
P = 400


@dataclass(frozen=True)
class Draw:
    """Where one X comes from."""

    design: str
    folder: Path
    rng: np.random.Generator

    def x(self, n: int | None = None, p: int = P) -> Floats:
        """By default 100 simulated samples, all 71 of riboflavin, or 200 mice."""
        rng = self.rng
        if self.design == "riboflavin":
            genes = datasets.load("riboflavin", self.folder).x
            return genes[:, rng.choice(np.argsort(-genes.var(axis=0))[:800], p, replace=False)]
        if self.design == "mice":
            snps = _mice(self.folder)
            first = rng.integers(snps.shape[1] - 2 * p)
            x = snps[rng.choice(len(snps), n or 200, replace=False), first : first + 2 * p]
            return x[:, x.std(axis=0) > 0][:, :p]
        return hd.simulate(n or 100, p, 0, design=self.design, rng=rng).values

    def base(self, x: Floats, **settings: object) -> hd.Dataset:
        settings = {"groups": False} | settings
        return hd.Dataset.from_arrays(x, self.rng.standard_normal(len(x)), **settings)

    def responses(self, base: hd.Dataset, signals=SIGNALS, **settings: object) -> "Cases":
        for active, snr in signals:
            data = hd.simulate(design=base, active=active, snr=snr, rng=self.rng, **settings)
            yield f"{active} at {snr:g}" if active else "none", data


Cases = Iterator[tuple[str, hd.Dataset]]


@cache
def _mice(folder: Path) -> Floats:
    return datasets.mice_genotypes(folder).to_numpy()


def plain(draw: Draw, n: int | None = None, p: int = P, **settings: object) -> Cases:
    return draw.responses(draw.base(draw.x(n, p)), **settings)


def _moved(cases: Cases, base: hd.Dataset, extra: Callable[[], Floats] = lambda: 0) -> Cases:
    """The same responses and truth on other variables of the same names."""
    for label, data in cases:
        truth = data.truth[data.truth != 0]
        yield label, base.with_response(data.y + extra(), truth=truth, family=data.family)


def rare_variants(draw: Draw, **settings: object) -> Cases:
    """Carriers are the most extreme 0.5% to 5% of each variable of the design."""
    x = draw.x(200)
    x = x + 1e-3 * draw.rng.standard_normal(x.shape)
    carriers = np.maximum(np.round(len(x) * draw.rng.uniform(0.005, 0.05, P)), 1)
    rare = (-x).argsort(axis=0).argsort(axis=0) < carriers
    return draw.responses(draw.base(rare.astype(float)), **settings)


def covariates(draw: Draw, count: int) -> Cases:
    """Covariates, each correlated with some variables, with strong effects on y."""
    x = draw.x()
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    c = standard[:, draw.rng.integers(P, size=(count, 2))].sum(axis=2)
    c += draw.rng.standard_normal(c.shape)
    base = draw.base(x, covariates=c)
    return _moved(draw.responses(base), base, lambda: c @ draw.rng.normal(0, 1.5, count))


def uneven_scales(draw: Draw) -> Cases:
    """Each sample has its own scale, which multiplies both its variables and its error."""
    x = draw.x()
    scales = draw.rng.lognormal(0, 0.4, len(x))
    base = draw.base((x - x.mean(axis=0)) * scales[:, None])
    for label, data in draw.responses(base):
        signal = (base.values - base.values.mean(axis=0)) @ data.truth.to_numpy()
        yield label, base.with_response(signal + (data.y - signal) * scales, truth=data.truth)


def duplicates(draw: Draw) -> Cases:
    """A quarter of the columns are rescaled copies of others."""
    x = draw.x(p=300)
    copies = x[:, draw.rng.integers(300, size=100)] * draw.rng.choice([-2, 1, 0.5], 100) + 1
    return draw.responses(draw.base(np.hstack([x, copies])))


def missing(draw: Draw, share: float, n: int | None = None) -> Cases:
    """The response follows the complete values, and the analysis sees them with gaps."""
    x = draw.x(n)
    gappy = np.where(draw.rng.random(x.shape) < share, np.nan, x)
    varies = np.nanstd(gappy, axis=0) > 0
    return _moved(draw.responses(draw.base(x[:, varies])), draw.base(gappy[:, varies]))


def grouped(draw: Draw, size: int, change: float, units: int) -> Cases:
    """Subjects with `size` samples each, which share three quarters of the error variance.

    `change` is how far a subject's samples differ, against the spread between subjects.
    """
    subjects = draw.x(units)[:units]
    subjects = subjects[:, subjects.std(axis=0) > 0]
    labels = np.repeat(np.arange(len(subjects)), size)
    x = subjects[labels]
    x = x + change * x.std(axis=0) * draw.rng.standard_normal(x.shape)
    base = draw.base(x, groups=labels)
    for label, data in draw.responses(base):
        signal = (x - x.mean(axis=0)) @ data.truth.to_numpy()
        shared = np.sqrt(0.75) * draw.rng.standard_normal(len(subjects))[labels]
        yield label, base.with_response(signal + (data.y - signal) / 2 + shared, truth=data.truth)


def weak_block(draw: Draw) -> Cases:
    """40 weak effects in one of four blocks of 100 variables, which correlate at 0.3."""
    x = hd.simulate(
        100, P, 0, design="blocks", correlation=0.3, block_size=100, rng=draw.rng
    ).values
    base = draw.base(x)
    for label, signs, snr in (("one sign", [1], 0.2), ("both signs", [-1, 1], 1.0)):
        beta = np.zeros(P)
        places = 100 * draw.rng.integers(4) + draw.rng.choice(100, 40, replace=False)
        beta[places] = draw.rng.choice(signs, 40)
        beta *= np.sqrt(snr) / np.std(x @ beta)
        yield label, base.with_response(x @ beta + draw.rng.standard_normal(100), truth=beta)


def proxies(draw: Draw, n: int, p: int) -> Cases:
    """A variable with no effect follows the difference of two near copies, or the total of many.

    In a module, thirty such variables follow a total of four.
    """
    rng, kinds = draw.rng, {"difference": 0, "total of 4": 4, "total of 12": 12, "module": 4}
    for label, parts in kinds.items():
        x, beta = rng.standard_normal((n, p)), np.zeros(p)
        if parts:
            beta[1 : 1 + parts] = 1
        else:
            x[:, 2], beta[1:3] = 0.95 * x[:, 1] + np.sqrt(1 - 0.95**2) * x[:, 2], (1, -1)
        beta /= np.std(x @ beta)
        followers = slice(-30 if label == "module" else -1, None)
        x[:, followers] = 0.8 * (x @ beta)[:, None] + 0.6 * x[:, followers]
        yield label, draw.base(x).with_response(x @ beta + rng.standard_normal(n), truth=beta)


def shuffled(draw: Draw) -> Cases:
    """A real data set with its response in random order."""
    base = _real(draw.design, draw.folder)
    yield "none", base.with_response(draw.rng.permutation(base.y), truth=np.zeros(base.p))


@cache
def _real(name: str, folder: Path) -> hd.Dataset:
    return datasets.load(name, folder).dataset()


def _binary(n: int, cases: float, *log_odds: float) -> Callable[[Draw], Cases]:
    """Three variables with effects of about the given log odds ratios per standard deviation."""
    signals = [(3 if size else 0, 3 * size**2) for size in log_odds]
    return partial(plain, n=n, signals=signals, family="binomial", cases=cases)


def survival(
    draw: Draw, n: int, censored: float, *, visits: int = 0, adjusters: int = 0, size: int = 1
) -> Cases:
    """Times that are known only to a few `visits`, follow covariates, or share a frailty.

    Groups of `size` have similar variables, and a common log hazard of variance 1.
    """
    rng, x = draw.rng, draw.x(n // size)
    labels = np.repeat(np.arange(len(x)), size)
    x = x[labels] + 0.5 * (size > 1) * x.std(axis=0) * rng.standard_normal(x[labels].shape)
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    c = standard[:, rng.integers(x.shape[1], size=(adjusters, 2))].sum(axis=2)
    c += rng.standard_normal(c.shape)
    base = draw.base(x, covariates=c, groups=labels if size > 1 else False)
    for label, data in draw.responses(base, HAZARDS):
        log_hazard = x @ data.truth.to_numpy() + c @ rng.normal(0, 0.5, adjusters)
        log_hazard += (size > 1) * rng.standard_normal(len(x))[labels]
        time, status = survival_times(log_hazard - log_hazard.mean(), censored, rng)
        if visits:
            time = np.searchsorted(np.quantile(time, np.arange(1, visits) / visits), time) + 1
        yield label, base.with_response(time, status=status, truth=data.truth)


@dataclass(frozen=True)
class Scenario:
    cases: Callable[[Draw], Cases]
    designs: tuple[str, ...] = DESIGNS


_ANY_SIZE = tuple(name for name in DESIGNS if name != "riboflavin")
_WITH_GENOTYPES = (*DESIGNS, "genotypes")
SCENARIOS = {
    "core": Scenario(plain),
    "t3": Scenario(partial(plain, noise="t3")),
    "unequal": Scenario(partial(plain, noise="unequal")),
    "rare": Scenario(partial(rare_variants, noise="t3"), _ANY_SIZE),
    "scales": Scenario(uneven_scales),
    "covariates-3": Scenario(partial(covariates, count=3)),
    "covariates-20": Scenario(partial(covariates, count=20)),
    "duplicates": Scenario(duplicates),
    "missing-2": Scenario(partial(missing, share=0.02)),
    "missing-10": Scenario(partial(missing, share=0.1)),
    "missing-2-mice": Scenario(partial(missing, share=0.02, n=1000), ("mice",)),
    "missing-10-mice": Scenario(partial(missing, share=0.1, n=1000), ("mice",)),
    "replicates": Scenario(partial(grouped, size=4, change=0.2, units=30)),
    "pairs": Scenario(partial(grouped, size=2, change=1.0, units=50)),
    "tall": Scenario(partial(plain, n=500, p=60), _ANY_SIZE),
    "large": Scenario(partial(plain, n=400, p=2000, signals=FAINT), _ANY_SIZE),
    "dense": Scenario(partial(plain, signals=((25, 16), (100, 8)))),
    "binary-50": Scenario(_binary(200, 0.5, 0, 0.7, 1.5, 3)),
    "binary-10": Scenario(_binary(200, 0.1, 0, 0.7, 1.5, 3)),
    "binary-mice": Scenario(_binary(1800, 0.5, 1.1, 3), ("mice",)),
    "binary-mice-10": Scenario(_binary(1800, 0.1, 2), ("mice",)),
    "cox-30": Scenario(partial(survival, n=100, censored=0.3), _WITH_GENOTYPES),
    "cox-70": Scenario(partial(survival, n=200, censored=0.7), _WITH_GENOTYPES),
    "cox-ties": Scenario(partial(survival, n=200, censored=0.3, visits=6), _WITH_GENOTYPES),
    "cox-covariates": Scenario(
        partial(survival, n=150, censored=0.5, adjusters=5), _WITH_GENOTYPES
    ),
    "cox-pairs": Scenario(partial(survival, n=140, censored=0.3, size=2), _WITH_GENOTYPES),
    "cox-rare": Scenario(
        partial(rare_variants, signals=HAZARDS, family="cox", censored=0.5), _ANY_SIZE
    ),
    "cox-mice": Scenario(partial(survival, n=1000, censored=0.5), ("mice",)),
    "weak": Scenario(weak_block, ("blocks of 100",)),
    "proxies-100": Scenario(partial(proxies, n=100, p=P), ("independent",)),
    "proxies-300": Scenario(partial(proxies, n=300, p=1000), ("independent",)),
    "shuffled": Scenario(shuffled, ("riboflavin", "eyedata", "simgwas")),
}


def cases(scenario: str, design: str, folder: Path, seed: int, repeat: int) -> Cases:
    """With all but `repeat` given, the `draw` of a study."""
    rng = np.random.default_rng([seed, zlib.crc32(f"{scenario} {design}".encode()), repeat - 1])
    return SCENARIOS[scenario].cases(Draw(design, folder, rng))
