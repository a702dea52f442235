"""Declare an inline component from a folder of ES modules, with no build step.

Streamlit loads inline JavaScript from a blob URL, against which a relative import cannot resolve.
The modules are therefore joined into one, so top-level names must differ between them.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

_WEB = Path(__file__).parent / "web"
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)


def declare(name: str) -> ComponentRenderer:
    """The component whose `main.js`, `markup.html` and `style.css` are in `web/<name>/`."""
    folder = _WEB / name
    return st.components.v2.component(
        f"hdexplore_{name}",
        html=_read(folder / "markup.html"),
        css=_read(_WEB / "shared" / "style.css") + _read(folder / "style.css"),
        js=_join_modules(folder / "main.js"),
    )


def _join_modules(entry: Path) -> str:
    """`entry` and all that it imports, each once and after its own imports."""
    imports: dict[Path, list[Path]] = {}
    pending = [entry.resolve()]
    while pending:
        module = pending.pop()
        imports[module] = [(module.parent / to).resolve() for to in _IMPORT.findall(_read(module))]
        pending += [other for other in imports[module] if other not in imports]
    ordered = TopologicalSorter(imports).static_order()
    return "\n".join(_IMPORT.sub("", _read(module)) for module in ordered)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
