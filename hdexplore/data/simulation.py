"""Data with a known truth."""

from collections.abc import Iterable, Sequence
from numbers import Real
from typing import get_args

import numpy as np

from hdexplore import limits
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.arguments import checked_count
from hdexplore.data.dataset import Dataset
from hdexplore.data.preparing.columns import numbered
from hdexplore.data.preparing.response import Family
from hdexplore.data.random_designs import DESIGNS
from hdexplore.data.wording import listing
from hdexplore.errors import DataError

NOISES = ("gaussian", "t3", "unequal")

_SIZE_RATIO = 1.3
_LARGEST_SNR = 1e6


def simulate(
    n: int = 100,
    p: int = 500,
    active: int | Sequence[str] = 3,
    *,
    design: str | Dataset = "toeplitz",
    correlation: float | None = None,
    block_size: int = 10,
    snr: float = 4.0,
    noise: str = "gaussian",
    family: Family = "gaussian",
    cases: float = 0.5,
    censored: float = 0.3,
    rng: Seed = 0,
) -> Dataset:
    """Draw a data set from a sparse linear, logistic or Cox model, with the effects in `truth`.

    Effects have random signs, and their sizes per standard deviation lie within 30% of each other.

    Args:
        n: The number of samples.
        p: The number of variables.
        active: How many variables have an effect, at random places, or else their names.
        design: "independent", "toeplitz", "equicorrelated", "blocks", "factors" or "genotypes".
            A `Dataset` lends its variables and covariates instead, and so sets `n` and `p`.
        correlation: The strength of the design's correlation, from 0 to below 1.
        block_size: The number of variables in a block, for "blocks" and "genotypes".
        snr: Var(Xβ)/σ² in the sample, with σ = 1. For a binary response, the variance of the
            log odds, and for survival that of the log hazard.
        noise: "gaussian", "t3" (heavy tails) or "unequal" (its spread follows one variable).
        family: "gaussian", "binomial" for a binary response, or "cox" for survival times.
        cases: The share of samples in which a binary response is 1.
        censored: The share of survival times that end before the event.
        rng: A seed or a generator.

    Example:
        >>> data = simulate(n=50, p=200, active=2, design="blocks", rng=1)
        >>> int((data.truth != 0).sum())
        2
    """
    _check_choice("family", family, get_args(Family))
    _check_choice("noise", noise, NOISES)
    _check_number("snr", snr, 0, _LARGEST_SNR)
    if not isinstance(rng, np.random.Generator):
        checked_count(rng, "The seed rng", 0)
    if isinstance(design, Dataset):
        n, p, names = design.n, design.p, design.names
    else:
        _check_choice("design", design, tuple(DESIGNS))
        checked_count(n, "The number of samples n", limits.MIN_SAMPLES)
        checked_count(p, "The number of variables p", 1)
        checked_count(block_size, "block_size", 1)
        limits.check_shape(int(n), int(p))
        correlation = DESIGNS[design].correlation if correlation is None else correlation
        _check_number("correlation", correlation, 0, 1)
        names = numbered(DESIGNS[design].prefix, p)
    if family == "binomial":
        _check_cases(cases, n, noise)
    elif family == "cox":
        _check_censoring(censored, n, noise)

    generator = np.random.default_rng(rng)
    places = _places(active, names, generator)
    if isinstance(design, Dataset):
        base = design
    else:
        x = DESIGNS[design].draw(generator, n, p, correlation or 0.0, block_size)
        base = Dataset.from_arrays(x, generator.standard_normal(n), names=names, groups=False)

    columns, scale = _standardised(base, places)
    effects = generator.choice([-1, 1], len(places)) * generator.uniform(
        1, _SIZE_RATIO, len(places)
    )
    if len(places):
        effects *= np.sqrt(snr) / np.std(effects @ columns)
    signal = effects @ columns
    truth = np.zeros(p)
    truth[places] = effects / scale
    if family == "cox":
        time, status = survival_times(signal, censored, generator)
        return base.with_response(time, truth=truth, status=status)
    if family == "binomial":
        y = _binary(signal, round(cases * n), generator)
    else:
        y = signal + _noise(noise, base, generator)
    return base.with_response(y, truth=truth, family=family)


def _places(active: int | Sequence[str], names: tuple[str, ...], rng: np.random.Generator) -> Ints:
    if not isinstance(active, Iterable):
        checked_count(active, "The number of active variables", 0)
        if active > len(names):
            raise DataError(f"There cannot be {active} active variables among {len(names):,}.")
        return np.sort(rng.choice(len(names), active, replace=False))
    wanted = dict.fromkeys([active] if isinstance(active, str) else active)
    position = {name: j for j, name in enumerate(names)}
    if unknown := [str(name) for name in wanted if name not in position]:
        raise DataError(f"No variable is called {listing(unknown)}. They are {listing(names, 3)}.")
    return np.array([position[name] for name in wanted], np.int64)


def _standardised(data: Dataset, places: Ints) -> tuple[Floats, Floats]:
    """Some columns as (k, n) with unit variance, and their standard deviations."""
    columns = data.values[:, places].T
    if np.isnan(columns).any():
        return data.design.columns(places), data.design.scale[places]
    scale = columns.std(axis=1)
    return (columns - columns.mean(axis=1, keepdims=True)) / scale[:, None], scale


def _noise(kind: str, data: Dataset, rng: np.random.Generator) -> Floats:
    """Errors whose variance is 1, on average over the samples."""
    if kind == "t3":
        return np.asarray(rng.standard_t(3, data.n) / np.sqrt(3))
    errors = rng.standard_normal(data.n)
    if kind == "unequal":
        driver, _ = _standardised(data, rng.integers(data.p, size=1))
        spread = 0.5 + np.abs(driver[0])
        errors *= spread / np.sqrt(np.mean(spread**2))
    return errors


def _binary(log_odds: Floats, cases: int, rng: np.random.Generator) -> Floats:
    """Cases are the samples with the highest log odds plus logistic noise.

    This is the logistic model with the intercept set so that there are exactly `cases`.
    """
    y = np.zeros(len(log_odds))
    y[np.argsort(log_odds + rng.logistic(size=len(y)))[-cases:]] = 1
    return y


def survival_times(
    log_hazard: Floats, censored: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Weibull times and their status, with follow-up just long enough for the share `censored`.

    People enter the study at an even rate, whatever their hazard.
    """
    n = len(log_hazard)
    # The shape grows with the signal, which keeps the times within a few orders of magnitude.
    log_time = (np.log(rng.exponential(size=n)) - log_hazard) / np.sqrt(2 + log_hazard.var())
    entry = np.log(1 - rng.random(n))
    length = np.sort(log_time - entry)[n - round(censored * n) - 1]
    status = log_time - entry <= length
    return np.exp(np.where(status, log_time, entry + length)), status.astype(np.float64)


def _check_censoring(censored: float, n: int, noise: str) -> None:
    if noise != "gaussian":
        raise DataError(f'A survival time has no error term, so noise cannot be "{noise}".')
    _check_number("The share that is censored", censored, 0, 1)
    if (events := n - round(censored * n)) < limits.MIN_PER_CLASS:
        raise DataError(
            f"Censoring a share of {censored:g} leaves {events} events among {n:,} samples, and at "
            f"least {limits.MIN_PER_CLASS} are needed. Change the share or add samples."
        )


def _check_cases(cases: float, n: int, noise: str) -> None:
    if noise != "gaussian":
        raise DataError(f'A binary response has no error term, so noise cannot be "{noise}".')
    _check_number("The share of cases", cases, 0, 1)
    if not limits.MIN_PER_CLASS <= round(cases * n) <= n - limits.MIN_PER_CLASS:
        raise DataError(
            f"A share of {cases:g} gives {round(cases * n):,} cases among {n:,} samples, and each "
            f"class needs at least {limits.MIN_PER_CLASS}. Change the share or add samples."
        )


def _check_choice(setting: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        given = f'"{value}"' if isinstance(value, str) else f"a {type(value).__name__}"
        raise DataError(f"The {setting} cannot be {given}. The choices are {listing(choices, 9)}.")


def _check_number(setting: str, value: object, low: float, high: float) -> None:
    if not isinstance(value, Real) or not low <= float(value) < high:
        raise DataError(f"{setting} must be at least {low:g} and below {high:,.0f}, not {value!r}.")
