"""A Python script that repeats an analysis. Users' text enters it only as literals."""

from collections.abc import Mapping, Sequence
from pprint import pformat
from textwrap import indent
from typing import Any

from hdexplore.data import Origin
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.report.further import Outcome
from hdexplore.report.settings import Settings
from hdexplore.version import VERSION

_FUNCTIONS = {"file": "read_data", "sample": "load_sample", "simulation": "simulate"}

_WIDTH = 100

_SCRIPT = '''\
"""Repeats an analysis made with hdexplore {version}, and prints its results.

{usage}
"""

import hdexplore as hd
from hdexplore.report import digest

{load}
if digest(data) != {digest!r}:
    raise SystemExit("These are not the data of the report. Remove this check to go on with them.")

{calls}

# The whole tables are test.findings and fit.table. For a chart, call fit.plot().show().
{printing}
'''


_RESPONSES = '''\
"""Repeats an analysis of several responses made with hdexplore {version}, and prints its results.

Run it in the folder that holds the data, or give it their paths below.
"""

import hdexplore as hd

{load}
{call}
if result.digest != {digest!r}:
    raise SystemExit("These are not the data of the report. Remove this check to go on with them.")

# The tables are result.findings and result.overview. For a chart, call result.plot().show().
print(result)
'''


def script(settings: Settings, further: Sequence[Outcome] = (), *, genotypes: bool = False) -> str:
    """The text of analysis.py."""
    if settings.responses:
        return _responses_script(settings)
    origin = settings.origin
    if origin is None:
        usage, load = "Give it the data first.", "data = hd.Dataset.from_arrays(x=..., y=...)"
    else:
        usage, load = "It needs no data file.", _load(origin)
        if origin.files:
            usage = "Run it in the folder that holds the data, or give it their paths below."
    methods = settings.methods
    calls = {
        "test": ("hierarchical_test", {"alpha": settings.alpha, **methods["hierarchy"]}),
        "fit": ("desparsified_lasso", methods["intervals"]),
    }
    if genotypes:
        calls["scan"] = ("marginal_scan", {})
    else:
        calls["path"] = ("estimator_path", methods["path"])
        calls["cv"] = ("cross_validate_estimator", methods["path"])
    if methods["group"]["variables"]:
        calls["group"] = ("group_test", methods["group"])
    calls |= {each.key: (each.call.function, each.call.keywords) for each in further if each.call}
    lines = [_call(result, *call, "data") for result, call in calls.items()]
    lines += [
        f"# {each.method.title}: not run, see report.html." for each in further if each.reason
    ]
    return _SCRIPT.format(
        version=VERSION,
        usage=usage,
        load=load,
        digest=settings.digest,
        calls="\n".join(lines),
        printing=_wrapped("print", ["data", *calls, r'sep="\n\n"']),
    )


def _responses_script(settings: Settings) -> str:
    origin, names = settings.origin, list(settings.responses)
    if origin is None:
        load = "responses = {name: hd.Dataset.from_arrays(x=..., y=...) for name in ...}"
    elif origin.kind == "sample":
        load = f"{_load(origin)}\nresponses = data.traits.only({names!r})"
    else:
        keywords = {key: value for key, value in origin.settings.items() if key != "response"}
        load = _call("responses", "read_responses", keywords | {"responses": names})
    rate = {"alpha": settings.alpha, "overall": settings.overall}
    call = _call("result", "many_responses", {**rate, **settings.methods["hierarchy"]}, "responses")
    return _RESPONSES.format(version=VERSION, load=load, call=call, digest=settings.digest)


def _load(origin: Origin) -> str:
    if origin.base is None:
        return _call("data", _FUNCTIONS[origin.kind], origin.settings)
    keywords = {key: value for key, value in origin.settings.items() if key != "design"}
    return f"{_load(origin.base)}\n{_call('data', 'simulate', keywords, 'design=data')}"


def _literal(value: object) -> str:
    if isinstance(value, HierarchicalTest):
        return "test"
    return pformat(value, sort_dicts=False)


def _call(result: str, function: str, keywords: Mapping[str, Any], *first: str) -> str:
    arguments = [*first, *(f"{k}={_literal(v)}" for k, v in keywords.items())]
    return _wrapped(f"{result} = hd.{function}", arguments)


def _wrapped(start: str, arguments: Sequence[str]) -> str:
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    lines = indent("".join(f"{argument},\n" for argument in arguments), "    ")
    return f"{start}(\n{lines})"
