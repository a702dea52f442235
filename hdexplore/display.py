"""How results reach their pictures without importing them.

Results lie below the charts, and must load without Plotly. So they know only that some module draws
them; the package names it at the top, and it is imported on first use.
"""

from importlib import import_module
from typing import Any, ClassVar


class Displayable:
    """Shows itself in a notebook, and has a picture."""

    backend: ClassVar[str]
    """The name of the module with `plot(result, **options)` and `to_html(result)`."""

    def plot(self, **options: Any) -> Any:
        """Its picture, which a notebook displays, and which has `show()` and `write_html(path)`."""
        return import_module(self.backend).plot(self, **options)

    def _repr_html_(self) -> str:
        return str(import_module(self.backend).to_html(self))
