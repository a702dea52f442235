"""Data with a known graph, for the calibration of networks."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit

import hdexplore as hd
from benchmarks.scenarios import Draw
from hdexplore.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Graph:
    """Columns in independent blocks. Within a block every pair is linked, or only neighbours."""

    x: Floats
    block: Ints
    chain: bool = False
    linked: Flags | None = None
    """The true edges, where they follow neither rule."""
    settings: dict[str, object] = field(default_factory=dict)

    def dataset(self, rng: np.random.Generator) -> hd.Dataset:
        y = rng.standard_normal(len(self.x))
        return hd.Dataset.from_arrays(self.x, y, **{"groups": False} | self.settings)

    def truth(self, network: hd.Network) -> Flags:
        """For each row of `network.pairs`. A chain closes up over the nodes that were left out."""
        pairs, rank = network.pairs, {name: k for k, name in enumerate(network.nodes)}
        ends = pairs["source"], pairs["target"]
        one, other = (end.str[1:].astype(int).to_numpy() - 1 for end in ends)
        if self.linked is not None:
            return self.linked[one, other]
        adjacent = (ends[1].map(rank) - ends[0].map(rank)).to_numpy() == 1
        return (self.block[one] == self.block[other]) & (adjacent | (not self.chain))


def from_precision(precision: Floats, n: int, rng: np.random.Generator) -> Graph:
    p = len(precision)
    x = rng.multivariate_normal(np.zeros(p), np.linalg.inv(precision), n, method="cholesky")
    return Graph(x, np.zeros(p, int), linked=precision != 0)


def tridiagonal(rng: np.random.Generator, n: int = 200, p: int = 50) -> Graph:
    return from_precision(np.eye(p) + 0.4 * (np.eye(p, k=1) + np.eye(p, k=-1)), n, rng)


def hubs(rng: np.random.Generator, n: int = 100) -> Graph:
    """Ten stars, each with nine leaves that correlate with its centre at 0.8."""
    slopes = np.kron(np.eye(10), np.outer(np.arange(10) > 0, np.arange(10) == 0)) * 4 / 3
    return from_precision((np.eye(100) - slopes).T @ (np.eye(100) - slopes), n, rng)


def _two_effects(causes: int, p: int) -> Flags:
    """The first two nodes, each linked to the next `causes` and not to the other."""
    linked = np.zeros((p, p), np.bool_)
    linked[:2, 2 : 2 + causes] = linked[2 : 2 + causes, 2 : 2 + causes] = True
    return linked


def weak_causes(rng: np.random.Generator, n: int = 200, causes: int = 40, p: int = 50) -> Graph:
    """Two unlinked nodes that correlate at 0.55 through many causes, too weak to find singly."""
    x = rng.standard_normal((n, p))
    x[:, :2] += x[:, 2 : 2 + causes].sum(axis=1, keepdims=True) * np.sqrt(1.2 / causes)
    return Graph(x, np.zeros(p, int), linked=_two_effects(causes, p))


def lattice(rng: np.random.Generator) -> Graph:
    """A 10 x 10 grid with weak links, so that neighbours are often missed."""
    line = np.eye(10, k=1) + np.eye(10, k=-1)
    adjacent = np.kron(line, np.eye(10)) + np.kron(np.eye(10), line)
    return from_precision(np.eye(100) - 0.255 * adjacent, 200, rng)


def chain(rng: np.random.Generator, rho: float = 0.9, n: int = 100, p: int = 100) -> Graph:
    x = hd.simulate(n, p, 0, design="toeplitz", correlation=rho, rng=rng).values
    return Graph(x, np.zeros(p, int), chain=True)


def heavy_chain(rng: np.random.Generator, n: int = 100, p: int = 100) -> Graph:
    """Each sample has a scale of its own, which leaves the partial correlations as they are."""
    graph = chain(rng, n=n, p=p)
    return replace(graph, x=graph.x * rng.lognormal(0, 0.4, (len(graph.x), 1)))


def blocks(rng: np.random.Generator, n: int = 100, p: int = 100) -> Graph:
    x = hd.simulate(n, p, 0, design="blocks", correlation=0.9, rng=rng).values
    return Graph(x, np.arange(p) // 10)


def haplotypes(rng: np.random.Generator, n: int = 200, p: int = 100, copies: int = 2) -> Graph:
    """Sums of binary Markov chains in blocks of ten, whose inverse covariance is tridiagonal."""
    frequency = np.repeat(rng.uniform(0.05, 0.5, p // 10), 10) * rng.uniform(0.7, 1.3, p)
    kept = rng.choice([0.6, 0.8, 0.9, 0.97], p) * (np.arange(p) % 10 > 0)
    alleles = rng.random((copies, n, p)) < frequency
    for j in range(1, p):
        copied = rng.random((copies, n)) < kept[j]
        alleles[..., j] = np.where(copied, alleles[..., j - 1], alleles[..., j])
    return Graph(alleles.sum(axis=0).astype(float), np.arange(p) // 10, chain=True)


def real_runs(
    rng: np.random.Generator, design: str, folder: Path, binary: bool = False, n: int | None = None
) -> Graph:
    """Five runs of 20 real columns, each with its samples in an order of its own."""
    x = Draw(design, folder, rng).x(n, p=100)
    x = np.hstack([rng.permutation(run) for run in np.split(x, 5, axis=1)])
    return Graph((x > x.mean(axis=0)) * 1.0 if binary else x, np.arange(100) // 20)


def spin_chain(rng: np.random.Generator, theta: float = 0.5, n: int = 400, p: int = 15) -> Graph:
    flips = np.where(rng.random((n, p)) < expit(2 * theta), 1.0, -1.0)
    flips[:, 0] = rng.choice([-1, 1], n)
    return Graph(flips.cumprod(axis=1), np.zeros(p, int), chain=True)


def spin_lattice(rng: np.random.Generator) -> Graph:
    """A 5 x 5 grid in a field, by Gibbs sampling."""
    line = np.eye(5, k=1) + np.eye(5, k=-1)
    coupling = 0.35 * (np.kron(line, np.eye(5)) + np.kron(np.eye(5), line))
    x = rng.choice([-1.0, 1.0], (600, 25))
    for j in np.tile(np.arange(25), 60):
        x[:, j] = np.where(rng.random(len(x)) < expit(2 * (x @ coupling[j] + 0.1)), 1, -1)
    return Graph(x, np.zeros(25, int), linked=coupling != 0)


def weak_spins(rng: np.random.Generator, n: int = 1000, causes: int = 60, p: int = 64) -> Graph:
    x = rng.choice([-1.0, 1.0], (n, p))
    field = x[:, 2 : 2 + causes].sum(axis=1, keepdims=True) * 2 / np.sqrt(causes)
    x[:, :2] = np.where(rng.random((n, 2)) < expit(field), 1, -1)
    return Graph(x, np.zeros(p, int), linked=_two_effects(causes, p))


Maker = Callable[[np.random.Generator], Graph]


def with_gaps(rng: np.random.Generator, make: Maker) -> Graph:
    graph = make(rng)
    return replace(graph, x=np.where(rng.random(graph.x.shape) < 0.1, np.nan, graph.x))


def with_covariates(rng: np.random.Generator) -> Graph:
    graph = chain(rng)
    c = rng.standard_normal((len(graph.x), 5))
    x = graph.x + c @ rng.standard_normal((5, graph.x.shape[1]))
    return replace(graph, x=x, settings={"covariates": c})


def in_families(rng: np.random.Generator, make: Maker) -> Graph:
    """Groups of four, in which a sample repeats the first one seven times in ten."""
    graph = make(rng)
    n = len(graph.x)
    source = np.where(rng.random(n) < 0.7, np.arange(n) // 4 * 4, np.arange(n))
    return replace(graph, x=graph.x[source], settings={"groups": np.arange(n) // 4})


def gaussian_graphs(folder: Path) -> dict[str, Maker]:
    return {
        "tridiagonal": tridiagonal,
        "chain-0.9": chain,
        "chain-0.99": partial(chain, rho=0.99),
        "wide-chain": partial(chain, n=70, p=200),
        "blocks": blocks,
        "hubs": hubs,
        "lattice": lattice,
        "uneven-scales": heavy_chain,
        "genotypes": haplotypes,
        "mice": partial(real_runs, design="mice", folder=folder),
        "riboflavin": partial(real_runs, design="riboflavin", folder=folder),
        "missing-chain": partial(with_gaps, make=partial(chain, n=300, p=50)),
        "missing-genotypes": partial(with_gaps, make=partial(haplotypes, n=500, p=50)),
        "tall-chain": partial(chain, n=200, p=50),
        "tall-hubs": partial(hubs, n=400),
        "tall-blocks": partial(blocks, n=1000, p=50),
        "tall-uneven": partial(heavy_chain, n=200, p=50),
        "tall-genotypes": partial(haplotypes, n=500),
        "tall-mice": partial(real_runs, design="mice", folder=folder, n=600),
        "causes": weak_causes,
        "causes-tall": partial(weak_causes, n=500, causes=60, p=70),
        "causes-crowded": partial(weak_causes, p=120),
        "causes-wide": partial(weak_causes, n=100, causes=20, p=100),
        "causes-missing": partial(with_gaps, make=partial(weak_causes, n=500, causes=60, p=70)),
        "causes-crowded-missing": partial(with_gaps, make=partial(weak_causes, n=250)),
        "covariates": with_covariates,
        "families": partial(in_families, make=partial(chain, n=240, p=50)),
    }


def ising_graphs(folder: Path) -> dict[str, Maker]:
    return {
        "chain": spin_chain,
        "strong-chain": partial(spin_chain, theta=1.3, p=30),
        "lattice": spin_lattice,
        "genotypes": partial(haplotypes, n=400, p=30, copies=1),
        "mice": partial(real_runs, design="mice", folder=folder, binary=True),
        "missing": partial(with_gaps, make=partial(spin_chain, theta=1.0)),
        "families": partial(in_families, make=spin_chain),
        "causes": weak_spins,
    }
