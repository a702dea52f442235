"""settings.json: all that it takes to repeat an analysis, given the data."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from hdexplore.data import Dataset, Origin, list_samples
from hdexplore.data.fingerprint import digest
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError
from hdexplore.methods.genome.responses import ManyResponses, responses_digest
from hdexplore.methods.model import checked_share
from hdexplore.report.keywords import DATA, DEFAULTS, FILE, KEYWORDS, Kinds, completed
from hdexplore.version import VERSION

FORMAT = 1
MOST_BYTES = 32 << 20

_DAMAGED = "The settings file is damaged: "


def source_title(origin: Origin | None) -> str:
    """What to call the data."""
    if origin is None:
        return ""
    if origin.kind == "simulation":
        return f"Simulation on {source_title(origin.base)}" if origin.base else "Simulation"
    titles = {sample.key: sample.title for sample in list_samples()}
    files = (name if isinstance(name, str) else listing(name, 2) for name in origin.files.values())
    return titles.get(origin.settings.get("key", ""), ", ".join(dict.fromkeys(files)))


@dataclass(frozen=True)
class Settings:
    """An analysis, and what tells its data from any other.

    Attributes:
        origin: How the data were read or simulated, if that is known.
        methods: The keywords of `desparsified_lasso` under "intervals", of `hierarchical_test`
            under "hierarchy", of `estimator_path` under "path" and of `group_test` under "group".
            A key of `further.FURTHER` adds that method, with its keywords.
        version: The release that ran it.
        responses: The names, if it is an analysis of many, and `overall` whether α holds over all.
    """

    digest: str
    samples: int
    variables: int
    origin: Origin | None
    alpha: float
    methods: Mapping[str, Mapping[str, Any]]
    version: str = VERSION
    responses: tuple[str, ...] = ()
    overall: bool = False

    @classmethod
    def of(
        cls,
        data: Dataset,
        origin: Origin | None = None,
        alpha: float = 0.05,
        **methods: Mapping[str, Any],
    ) -> "Settings":
        """The settings for an analysis of `data`, exactly as a file would give them back."""
        alpha = checked_share(alpha, "α")
        return cls(digest(data), data.n, data.p, origin, alpha, methods)._as_read()

    @classmethod
    def of_responses(
        cls, result: ManyResponses, origin: Origin | None, hierarchy: Mapping[str, Any]
    ) -> "Settings":
        """The settings that gave `result`, with these keywords of the hierarchical test."""
        size = int(result.responses["samples"].max()), result.variables
        many = tuple(result.responses.index), result.overall
        methods = {"hierarchy": hierarchy}
        return cls(result.digest, *size, origin, result.alpha, methods, VERSION, *many)._as_read()

    def _as_read(self) -> "Settings":
        try:
            return self.from_json(self.to_json())
        except (TypeError, ValueError) as error:
            fault = str(error).removeprefix(_DAMAGED).rstrip(".")
            raise DataError(f"These settings cannot be saved: {fault}.") from None

    @classmethod
    def from_json(cls, content: str | bytes) -> "Settings":
        """Read a settings file. Nothing that it names is opened.

        Raises:
            DataError: It is damaged, no settings file, or from a later release.
        """
        file = _parsed(content)
        check = _Check(file.get("hdexplore"))
        check.section(file, "the file", FILE, ("hdexplore", "data", "alpha"))
        data = check.section(file["data"], "data", DATA, ("digest", "samples", "variables"))
        if not 0 < file["alpha"] < 1:
            _damaged(f"alpha is {short(str(file['alpha']))}, and must lie between 0 and 1")
        if any(type(name) is not str for name in file.get("responses", ())):
            _damaged("“responses” must be a list of names")
        return cls(
            data["digest"],
            data["samples"],
            data["variables"],
            check.origin(data.get("origin")),
            file["alpha"],
            {
                key: completed(key, check.keywords(file.get(key, {}), key))
                for key in KEYWORDS
                if key in DEFAULTS or key in file
            },
            file["hdexplore"],
            tuple(file.get("responses", ())),
            file.get("overall", False),
        )

    @classmethod
    def from_file(cls, path: Path) -> "Settings":
        """As `from_json`, without holding a file that is too large to be settings."""
        with path.open("rb") as file:
            return cls.from_json(file.read(MOST_BYTES + 1))

    def to_json(self) -> str:
        """The text of settings.json."""
        file = {
            "format": FORMAT,
            "hdexplore": self.version,
            "data": {
                "digest": self.digest,
                "samples": self.samples,
                "variables": self.variables,
                "origin": self.origin and self.origin.to_json(),
            },
            "alpha": self.alpha,
            **{key: dict(keywords) for key, keywords in self.methods.items()},
        }
        if self.responses:
            file |= {"responses": self.responses, "overall": self.overall}
        return json.dumps(file, indent=2, allow_nan=False) + "\n"

    def mismatch(self, data: Dataset | Mapping[str, Dataset]) -> str | None:
        """How `data` differ from those that the settings were saved for, or None if they do not."""
        if not isinstance(data, Dataset):
            if responses_digest(data) == self.digest:
                return None
            return "The settings were saved for other data: a value, a name or a response differs."
        if self.responses:
            return "The settings were saved for several responses, which hdexplore analyse repeats."
        if digest(data) == self.digest:
            return None
        size = f"{counted(self.samples, 'sample')} and {counted(self.variables, 'variable')}"
        if (data.n, data.p) == (self.samples, self.variables):
            how = f"both have {size}, but a value, a name or the response differs"
        else:
            how = f"those had {size}, and these have {data.n:,} and {data.p:,}"
        return f"The settings were saved for other data: {how}."

    def release_note(self) -> str | None:
        """A warning if another release saved them."""
        if self.version == VERSION:
            return None
        return (
            f"The settings were saved by hdexplore {short(self.version)}, and this is {VERSION}. "
            "The numbers differ wherever a method has been changed."
        )


def _parsed(content: str | bytes) -> dict[str, Any]:
    """The contents of a file, once it is known to be of a format that this release reads."""
    if len(content) > MOST_BYTES:
        raise DataError(f"This is no settings file: it is larger than {MOST_BYTES >> 20} MB.")
    try:
        file = json.loads(content, parse_int=_whole, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        _damaged(f"it stops being JSON at line {error.lineno}, column {error.colno}")
    except (ValueError, OverflowError, RecursionError):
        _damaged("it is not JSON, or holds a number out of range")
    if not isinstance(file, dict) or type(file.get("format")) is not int or file["format"] < 1:
        raise DataError("This is no settings file of hdexplore: it has no format number.")
    if file["format"] > FORMAT:
        raise DataError(
            f"The settings are of format {short(str(file['format']))}, and hdexplore {VERSION} "
            f"reads up to format {FORMAT}. Update hdexplore to open them."
        )
    return file


def _whole(text: str) -> int:
    return int(np.int64(text))


def _finite(text: str) -> float:
    if not np.isfinite(number := float(text)):
        raise ValueError(text)
    return number


@dataclass(frozen=True)
class _Check:
    """Holds a file against the tables. `writer` is the release that it says it is from."""

    writer: object

    def section(
        self,
        values: dict[str, Any],
        name: str,
        kinds: Mapping[str, Kinds],
        required: tuple[str, ...] = (),
    ) -> dict[str, Any]:
        for key, value in values.items():
            if key not in kinds:  # To pass over it would be to run another analysis unseen.
                self._unknown(f"“{short(key)}” in {name}")
            if type(value) not in kinds[key]:
                _damaged(f"“{key}” in {name} cannot be {short(json.dumps(value))}")
        for key in required:
            if key not in values:
                _damaged(f"“{key}” is missing from {name}")
        return values

    def keywords(self, values: dict[str, Any], name: str) -> dict[str, Any]:
        self.section(values, name, KEYWORDS[name])
        for key, value in values.items():
            if key != "tree" and type(value) is list and any(type(v) is not str for v in value):
                _damaged(f"“{key}” in {name} must be a list of names")
        if values.get("rng", 0) < 0:
            _damaged(f"“rng” in {name} cannot be negative")
        return values

    def origin(self, values: dict[str, Any] | None) -> Origin | None:
        try:
            return None if values is None else Origin.from_json(values)
        except (DataError, RecursionError) as error:
            self._unknown(f"this origin of the data ({str(error).rstrip('.')})")

    def _unknown(self, what: str) -> NoReturn:
        if isinstance(self.writer, str) and self.writer != VERSION:
            raise DataError(
                f"The settings are from hdexplore {short(self.writer)}, and {VERSION} does not "
                f"know {what}. Update hdexplore to open them."
            )
        _damaged(f"hdexplore does not know {what}")


def _damaged(fault: str) -> NoReturn:
    raise DataError(f"{_DAMAGED}{fault}.")
