"""RDS and RData files. Nothing in them is evaluated.

Every matrix and data frame is a table, wherever it lies in lists, environments or the slots of an
object such as an ExpressionSet. Vectors that lie side by side and have one length are one too.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hdexplore import limits
from hdexplore.data.reading.source import decoding

_VECTORS = ("LGL", "INT", "REAL", "STR")
_DEEPEST = 6


def read_r(content: bytes, name: str) -> dict[str, pd.DataFrame]:
    """The tables by their paths in R, such as study$x. Row names are a first, unnamed column."""
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def bounded(kind: bytes) -> Any:
        def expand(state: Any) -> Any:
            limits.CELLS.check(int(state.value[0]), name)
            return DEFAULT_ALTREP_MAP[kind](state)

        return expand

    # A sequence is stored as its length and its ends, however long it is.
    sequences = {kind: bounded(kind) for kind in (b"compact_intseq", b"compact_realseq")}
    with decoding(name, "R file"):
        root = parse_data(
            content,
            altrep_constructor_dict={**DEFAULT_ALTREP_MAP, **sequences},
            extension=".rda" if content.startswith(b"RD") else ".rds",
        ).object
        return {path or "data": frame for path, frame in _tables(root, "", set())}


def _tables(node: Any, path: str, seen: set[int]) -> Iterator[tuple[str, pd.DataFrame]]:
    node = _resolved(node)
    if id(node) in seen or path.count("$") > _DEEPEST:
        return
    seen.add(id(node))
    if (frame := _table(node)) is not None:
        yield path, frame
        return
    vectors: dict[tuple[int, tuple[str, ...]], dict[str, Any]] = defaultdict(dict)
    for key, member in _members(node):
        if key.startswith("."):
            continue
        if _kind(member) in _VECTORS and len(_shape(member)) < 2:
            if len(member.value) >= limits.MIN_SAMPLES:
                labels = tuple(_strings(_attributes(member).get("names")))
                vectors[len(member.value), labels][key] = _vector(member)
        else:
            yield from _tables(member, f"{path}${key}" if path else key, seen)
    for (_, labels), columns in vectors.items():
        title = ", ".join(columns)
        yield f"{path}${title}" if path else title, _labelled(pd.DataFrame(columns), list(labels))


def _table(node: Any) -> pd.DataFrame | None:
    attributes = _attributes(node)
    classes = _strings(attributes.get("class"))
    if "data.frame" in classes:
        rows = _strings(attributes.get("row.names"))
        parts: list[pd.DataFrame | pd.Series] = []
        for key, member in _members(node):
            if len(_shape(member)) == 2 and _kind(member) in _VECTORS:
                part, labels = _matrix(member)
                parts.append(part.set_axis([key], axis=1) if part.shape[1] == 1 else part)
                rows = rows or labels
            elif _kind(member) in _VECTORS:
                parts.append(pd.Series(_vector(member), name=key))
        return _labelled(pd.concat(parts, axis=1), rows) if parts else None
    if "dgCMatrix" in classes or (_kind(node) in _VECTORS and len(_shape(node)) == 2):
        return _labelled(*_matrix(node))
    return None


def _matrix(node: Any) -> tuple[pd.DataFrame, list[str]]:
    """A dense or sparse matrix, and its row names."""
    attributes = _attributes(node)
    if _kind(node) == "S4":
        from scipy.sparse import csc_array

        shape = attributes["Dim"].value.tolist()
        limits.check_shape(*shape)
        sparse = csc_array(tuple(attributes[slot].value for slot in "xip"), shape)
        # SciPy checks the order of the offsets only if the last is above 0, and then trusts them.
        if (np.diff(sparse.indptr.astype(np.int64)) < 0).any():
            raise ValueError("the offsets of a sparse matrix are out of order")
        sparse.check_format()
        values = sparse.toarray()
    else:
        values = np.asarray(_vector(node)).reshape(_shape(node), order="F")
        limits.check_shape(*values.shape)
    labels = attributes.get("dimnames") or attributes.get("Dimnames")
    rows, columns = map(_strings, labels.value if labels else (None, None))
    names = columns or [f"V{j}" for j in range(1, values.shape[1] + 1)]
    return pd.DataFrame(values, columns=names, copy=False), rows


def _labelled(frame: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    return pd.concat([pd.Series(rows, name=""), frame], axis=1) if rows else frame


def _vector(node: Any) -> Any:
    if _kind(node) == "STR":
        return np.array(_strings(node), object)
    attributes = _attributes(node)
    numbers = np.ma.filled(np.ma.asarray(node.value).astype(np.float64), np.nan)
    if levels := _strings(attributes.get("levels")):
        return pd.Categorical(np.array(["", *levels], object)[np.nan_to_num(numbers).astype(int)])
    if "Date" in _strings(attributes.get("class")):
        return pd.to_datetime(numbers, unit="D").strftime("%Y-%m-%d")
    return numbers


def _members(node: Any) -> Iterator[tuple[str, Any]]:
    """What a list, an environment or an S4 object holds, by name."""
    kind = _kind(node)
    if kind == "VEC":
        names = _strings(_attributes(node).get("names")) or [""] * len(node.value)
        for k, (name, member) in enumerate(zip(names, node.value, strict=True), 1):
            yield name or f"V{k}", _resolved(member)
    elif kind == "S4":
        yield from _attributes(node).items()
    elif kind == "ENV":
        buckets = _resolved(node.value.hash_table).value or ()
        for pairs in (node.value.frame, *buckets):
            yield from _pairs(pairs).items()
    else:
        yield from _pairs(node).items()


def _pairs(node: Any) -> dict[str, Any]:
    found = {}
    while node is not None and _kind(node := _resolved(node)) == "LIST":
        member, rest = node.value
        if node.tag is not None:
            found[_text(_resolved(node.tag).value)] = _resolved(member)
        node = rest
    return found


def _attributes(node: Any) -> dict[str, Any]:
    return _pairs(node.attributes)


def _shape(node: Any) -> list[int]:
    attributes = _attributes(node)
    return attributes["dim"].value.tolist() if "dim" in attributes else []


def _strings(node: Any) -> list[str]:
    return [_text(item) for item in node.value] if node and _kind(node) == "STR" else []


def _text(node: Any) -> str:
    from rdata.parser import CharFlags

    encoding = "latin-1" if node.info.gp & CharFlags.LATIN1 else "utf-8"
    return bytes(node.value or b"").decode(encoding, "replace")


def _kind(node: Any) -> str:
    return str(node.info.type.name)


def _resolved(node: Any) -> Any:
    return node.referenced_object or node
