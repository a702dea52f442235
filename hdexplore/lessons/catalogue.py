"""The lessons, in the order of a course: the main story first."""

from hdexplore.charts.lessons import likelihood, meaning, story, uncertainty
from hdexplore.experiments.classroom import (
    causal,
    clusters,
    descent,
    desparsifying,
    factorial,
    fieller,
    hodges,
    logistic_bias,
    marginal,
    misspecification,
    naive_bootstrap,
    neyman_scott,
    orthogonality,
    overfitting,
    selection,
    shrinkage,
    supersaturated,
    twins,
)
from hdexplore.lessons.lesson import Control, Lesson


def _steps(first: float, last: float, step: float) -> tuple[float, ...]:
    count = round((last - first) / step)
    return tuple(round(first + k * step, 9) + 0.0 for k in range(count + 1))


_STORY = (
    Lesson("least-squares", "Least squares fails", overfitting.run, story.least_squares, (
        Control("p", "Variables p", overfitting.SIZES, 30),
        Control("signal", "Signal to noise", (0, 0.5, 1, 2, 4), 1),
    )),
    Lesson("lasso", "The Lasso", shrinkage.run, story.lasso, (
        Control("lam", "Penalty λ", _steps(0, 4, 0.25), 1.5),
        Control("effect", "Size of the effects", _steps(1, 6, 0.5), 4.0),
        Control("active", "True effects", (1, 2, 3, 5, 10, 20, 30), 3),
    )),
    Lesson("selection", "Selection is no test", selection.run, story.selection, (
        Control("p", "Variables p", selection.SIZES, 50),
        Control("kept", "Variables selected", (1, 2, 3, 4, 5), 3),
    )),
    Lesson("desparsifying", "De-sparsifying", desparsifying.run, story.desparsifying, (
        Control("lam", "Penalty λ", _steps(0.2, 0.5, 0.05), 0.3),
        Control("correlation", "Correlation of neighbours", _steps(0, 0.8, 0.2), 0.2),
        Control("active", "True effects", (1, 2, 3, 5, 10, 15), 2),
    )),
    Lesson("groups", "Correlated variables", twins.run, story.groups, (
        Control("correlation", "Correlation", twins.CORRELATIONS, 0.95),
        Control("effect", "Effect of the first", _steps(1, 8, 0.5), 4.0),
    )),
    Lesson("tree", "The tree", descent.run, story.tree, (
        Control("effect", "Size of the effects", _steps(0, 5, 0.25), 2.0),
        Control("active", "True effects, side by side", (1, 2, 4, 8, 16), 8),
        Control("level", "Share of α", ("By size", "All for each"), "By size"),
    )),
)  # fmt: skip

_EXPERIMENTS = (
    Lesson("hodges", "Hodges' estimator", hodges.run, uncertainty.hodges, (
        Control("theta", "True mean θ", _steps(0, 0.6, 0.01), 0.25),
        Control("n", "Samples n", hodges.SIZES, 100),
    )),
    Lesson("bootstrap", "Bootstrapping the Lasso", naive_bootstrap.run, uncertainty.bootstrap, (
        Control("theta", "True effect θ", _steps(0, 5, 0.25), 3.0),
        Control("lam", "Penalty λ", _steps(0, 2, 0.25), 1.0),
    )),
    Lesson("neyman-scott", "Neyman and Scott", neyman_scott.run, likelihood.neyman_scott, (
        Control("groups", "Groups m", (5, 10, 20, 50, 100, 200), 100),
        Control("size", "Values in a group k", (2, 3, 4, 5, 8), 2),
    )),
    Lesson("fieller", "Fieller's ratio", fieller.run, uncertainty.fieller, (
        Control("y1", "Denominator y₁", _steps(0.5, 6, 0.5), 1.0),
        Control("y2", "Numerator y₂", _steps(0, 6, 0.5), 3.0),
    )),
    Lesson("logistic", "Logistic bias", logistic_bias.run, likelihood.logistic, (
        Control("kappa", "Variables per sample p / n", (0.02, 0.05, 0.1, 0.15, 0.2, 0.4), 0.2),
        Control("signal", "Variance of the log odds", (1, 2, 5, 10), 5),
    )),
    Lesson("supersaturated", "Supersaturated designs", supersaturated.run, meaning.supersaturated, (
        Control("partner", "Second active factor", tuple(supersaturated.FACTORS[1:]), "B"),
        Control("effect", "Its effect", _steps(-1.5, 1.5, 0.25), 1.0),
        Control("sigma", "Noise σ", (0.1, 0.25, 0.5, 1), 0.5),
    )),
    Lesson("factorial", "Means or contrasts", factorial.run, likelihood.factorial, (
        Control("factors", "Factors k", (2, 3, 4, 5, 6, 7, 8), 6),
        Control("sigma", "Noise σ", (0.5, 1, 2), 1),
    )),
    Lesson("clusters", "Clustered samples", clusters.run, uncertainty.clusters, (
        Control("size", "Samples in a cluster m", (1, 2, 5, 10, 20, 50), 10),
        Control("correlation", "Correlation ρ", _steps(0, 0.8, 0.05), 0.2),
    )),
    Lesson("misspecification", "Wrong model", misspecification.run, uncertainty.misspecification, (
        Control("bend", "Cubic share of the mean", (0, 0.1, 0.25, 0.5, 0.75, 1), 1),
        Control("n", "Samples of the random design", (20, 50, 100, 200, 500, 1000), 1000),
    )),
    Lesson("marginal", "Marginal and joint", marginal.run, meaning.marginal, (
        Control("correlation", "Correlation of x₁ and x₂", _steps(-0.9, 0.9, 0.1), 0.8),
        Control("effect", "True effect of x₂", _steps(-1, 1, 0.1), 0.0),
    )),
    Lesson("causal", "Causes", causal.run, meaning.causal, (
        Control("world", "The truth", tuple(causal.MODELS), "Caused by y"),
        Control("strength", "Strength of each arrow", _steps(0.25, 2, 0.25), 1.0),
        Control("n", "Samples n", (20, 50, 100, 200, 500), 100),
    )),
    Lesson("orthogonal", "Orthogonal parameters", orthogonality.run, likelihood.orthogonal, (
        Control("nuisance", "Nuisance parameter", tuple(orthogonality.POWERS), "Mean"),
        Control("groups", "Groups m", (20, 50, 100, 200), 100),
        Control("size", "Values in a group k", (2, 3, 4, 5), 2),
    )),
)  # fmt: skip

LESSONS = {lesson.name: lesson for lesson in _STORY + _EXPERIMENTS}
