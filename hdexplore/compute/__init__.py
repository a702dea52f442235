"""The pages' only way to a result: a request for each computation, and who runs them.

A request is keyed on the whole data set and on every setting, so visitors share a result only when
they would each have computed the very same one. A request for something that follows from an
earlier result takes the request for that, its `source`, into its key.

What the first four pages and the report need is gathered here. The other pages have a module each.
"""

from hdexplore.compute.datasets import (
    correlation_overview,
    correlations,
    files_dataset,
    folder_file,
    local_file,
    sample,
    simulation,
    table,
    table_dataset,
    uploaded_file,
    without_files,
)
from hdexplore.compute.inference import (
    closest,
    comparison,
    detectable,
    effective_tests,
    group_test,
    hierarchy,
    hierarchy_at,
    intervals,
    r_squared,
    restated,
)
from hdexplore.compute.paths import (
    coefficients,
    cross_validation,
    path,
    path_picture,
    theory_lambda,
)
from hdexplore.compute.reports import report
from hdexplore.compute.runner import new_visitor, stop_all

__all__ = [
    "closest",
    "coefficients",
    "comparison",
    "correlation_overview",
    "correlations",
    "cross_validation",
    "detectable",
    "effective_tests",
    "files_dataset",
    "folder_file",
    "group_test",
    "hierarchy",
    "hierarchy_at",
    "intervals",
    "local_file",
    "new_visitor",
    "path",
    "path_picture",
    "r_squared",
    "report",
    "restated",
    "sample",
    "simulation",
    "stop_all",
    "table",
    "table_dataset",
    "theory_lambda",
    "uploaded_file",
    "without_files",
]
