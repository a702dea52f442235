"""Run every kernel once, so that the first real analysis does not wait for the compiler."""

from hdexplore.data.samples import load_sample
from hdexplore.data.simulation import simulate
from hdexplore.methods.genome.marginal import marginal_scan
from hdexplore.methods.groups.hierarchy import hierarchical_test
from hdexplore.methods.selection.confidence_set import model_confidence_set
from hdexplore.methods.variables.desparsified import desparsified_lasso


def warm_up() -> None:
    """The kernels of the path, the intervals and the tree."""
    hierarchical_test(simulate(n=30, p=200, active=2))  # Only a wide Lasso is screened.
    hierarchical_test(simulate(n=40, p=200, active=2, family="binomial"))
    data = simulate(n=30, p=20, active=2)
    desparsified_lasso(data, method="classic", adjustment="westfall-young")


def warm_up_further() -> None:
    """The kernels of genotypes, survival and sets of models, which load quickly once compiled."""
    genotypes = load_sample("plink")
    marginal_scan(genotypes)
    hierarchical_test(genotypes)
    hierarchical_test(simulate(n=30, p=20, active=2, family="cox"))
    model_confidence_set(simulate(n=30, p=20, active=2))
    model_confidence_set(simulate(n=40, p=8, active=1, family="binomial"))
