"""Inference for data with more variables than samples."""

from hdexplore.data import Dataset, list_samples, load_sample, read_data, simulate
from hdexplore.display import Displayable
from hdexplore.errors import Cancelled, DataError
from hdexplore.methods.comparison import Comparison, compare_methods
from hdexplore.methods.cross_validation import CrossValidation, cross_validate
from hdexplore.methods.desparsified import desparsified_lasso
from hdexplore.methods.estimators import cross_validate_estimator, estimator_path
from hdexplore.methods.hierarchy import HierarchicalTest, hierarchical_test
from hdexplore.methods.intervals import Intervals
from hdexplore.methods.named_group import GroupTestResult, group_test
from hdexplore.methods.path import LassoPath, lasso_path
from hdexplore.methods.scaled_lasso import ScaledLasso, scaled_lasso, theory_lambda
from hdexplore.version import VERSION
from hdexplore.work import threads

__version__ = VERSION

Displayable.backend = "hdexplore.report.notebook"

__all__ = [
    "Cancelled",
    "Comparison",
    "CrossValidation",
    "DataError",
    "Dataset",
    "GroupTestResult",
    "HierarchicalTest",
    "Intervals",
    "LassoPath",
    "ScaledLasso",
    "compare_methods",
    "cross_validate",
    "cross_validate_estimator",
    "desparsified_lasso",
    "estimator_path",
    "group_test",
    "hierarchical_test",
    "lasso_path",
    "list_samples",
    "load_sample",
    "read_data",
    "scaled_lasso",
    "simulate",
    "theory_lambda",
    "threads",
]
