"""Inference for data with more variables than samples."""

from hdexplore.data import Dataset, list_samples, load_sample, read_data, read_responses, simulate
from hdexplore.display import Displayable
from hdexplore.errors import Cancelled, DataError
from hdexplore.experiments.planner import SamplePlan, plan_samples
from hdexplore.experiments.studies import Study, study
from hdexplore.methods.checks.diagnostics import DesignDiagnostics, design_diagnostics
from hdexplore.methods.checks.missing import MissingSensitivity, missing_sensitivity
from hdexplore.methods.checks.residuals import ResidualTests, residual_tests
from hdexplore.methods.genome.marginal import MarginalScan, marginal_scan
from hdexplore.methods.genome.regions import to_bed
from hdexplore.methods.genome.responses import ManyResponses, many_responses
from hdexplore.methods.groups.hierarchy import HierarchicalTest, hierarchical_test
from hdexplore.methods.groups.named_group import GroupTestResult, group_test
from hdexplore.methods.lasso.cross_validation import CrossValidation, cross_validate
from hdexplore.methods.lasso.estimators import cross_validate_estimator, estimator_path
from hdexplore.methods.lasso.path import LassoPath, lasso_path
from hdexplore.methods.lasso.scaled_lasso import ScaledLasso, scaled_lasso, theory_lambda
from hdexplore.methods.networks.network import Network, gaussian_network, ising_network
from hdexplore.methods.selection.confidence_set import model_confidence_set
from hdexplore.methods.selection.model_set import ModelSet
from hdexplore.methods.selection.post_selection import PostSelection, post_selection
from hdexplore.methods.selection.stability import StabilitySelection, stability_selection
from hdexplore.methods.variables.comparison import Comparison, compare_methods
from hdexplore.methods.variables.desparsified import desparsified_lasso
from hdexplore.methods.variables.intervals import Intervals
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
    "DesignDiagnostics",
    "GroupTestResult",
    "HierarchicalTest",
    "Intervals",
    "LassoPath",
    "ManyResponses",
    "MarginalScan",
    "MissingSensitivity",
    "ModelSet",
    "Network",
    "PostSelection",
    "ResidualTests",
    "SamplePlan",
    "ScaledLasso",
    "StabilitySelection",
    "Study",
    "compare_methods",
    "cross_validate",
    "cross_validate_estimator",
    "design_diagnostics",
    "desparsified_lasso",
    "estimator_path",
    "gaussian_network",
    "group_test",
    "hierarchical_test",
    "ising_network",
    "lasso_path",
    "list_samples",
    "load_sample",
    "many_responses",
    "marginal_scan",
    "missing_sensitivity",
    "model_confidence_set",
    "plan_samples",
    "post_selection",
    "read_data",
    "read_responses",
    "residual_tests",
    "scaled_lasso",
    "simulate",
    "stability_selection",
    "study",
    "theory_lambda",
    "threads",
    "to_bed",
]
