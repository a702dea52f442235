"""Inference for data with more variables than samples."""

import lazy_loader

from hdexplore.display import Displayable
from hdexplore.version import VERSION

__version__ = VERSION

# The public names are those of __init__.pyi. Each is imported on first use, as in SPEC 1 of
# Scientific Python, so that the command and the server start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("data")  # A star import would otherwise overwrite a user's `data`.

Displayable.backend = "hdexplore.report.notebook"
