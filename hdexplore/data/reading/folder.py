"""A folder whose files a visitor may read by name. No name and no link leads out of it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hdexplore.data.reading.genotypes.fileset import members_of
from hdexplore.data.wording import short
from hdexplore.errors import DataError

MOST_FILES = 5000


@dataclass(frozen=True)
class DataFolder:
    """The plain files in and below `root`, except hidden ones."""

    root: Path

    def names(self) -> list[str]:
        """The first `MOST_FILES` of them, as paths from `root`."""
        return list(islice(filter(self._offers, self._walk()), MOST_FILES))

    def paths(self, name: str, *, as_set: bool) -> list[Path]:
        """The path of a file, `as_set` with those of the PLINK files that go with it."""
        if not self._offers(name):
            raise DataError(f"The data folder has no file {short(name)}.")
        paths = members_of(self.root / name) if as_set else [self.root / name]
        for path in paths:
            if not self._offers(str(path.relative_to(self.root))):
                raise DataError(f"{path.name} is a link that leads out of the data folder.")
        return paths

    def _walk(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.root):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            place = Path(folder).relative_to(self.root)
            yield from ((place / name).as_posix() for name in sorted(files))

    def _offers(self, name: str) -> bool:
        given = Path(name)
        if given.anchor or any(part.startswith(".") for part in given.parts):
            return False
        try:
            target = (self.root / given).resolve(strict=True)
            return target.is_relative_to(self.root.resolve()) and target.is_file()
        except (OSError, RuntimeError, ValueError):  # Python 3.11 has the second for a loop.
            return False
