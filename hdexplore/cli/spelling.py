"""The library's messages, with its keywords spelt as the command's options."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature

from hdexplore.data import read_data
from hdexplore.errors import DataError

_KEYWORDS = "|".join([*signature(read_data).parameters, "overwrite"])
# An indicator such as status=dead is a name, and no keyword.
_KEYWORD = re.compile(rf'\b({_KEYWORDS})=(?:"([^"]+)"|(True|False)\b|(?!\w))')


def in_options(message: str) -> str:
    def option(found: re.Match[str]) -> str:
        keyword, value, flag = found.groups()
        name = f"--{'no-' * (flag == 'False')}{keyword.replace('_', '-')}"
        if value is None:
            return name
        return f"{name} {value}" if re.fullmatch(r"[\w.-]+", value) else f'{name} "{value}"'

    return _KEYWORD.sub(option, message)


@contextmanager
def as_options() -> Iterator[None]:
    """Respell any refusal from within."""
    try:
        yield
    except DataError as error:
        raise DataError(in_options(str(error))) from None
