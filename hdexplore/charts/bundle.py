"""An inline component from a folder of ES modules, with no build step.

Streamlit loads inline JavaScript from a blob URL, against which a relative import cannot resolve.
The modules are therefore joined into one, so top-level names must differ between them.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path

_WEB = Path(__file__).parent / "web"
_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)


def sources(name: str) -> tuple[str, str, str]:
    """The HTML, CSS and JavaScript of the component in `web/<name>/`."""
    folder = _WEB / name
    css = _read(_WEB / "shared" / "style.css") + _read(folder / "style.css")
    return _read(folder / "markup.html"), css, _join_modules(folder / "main.js")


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
