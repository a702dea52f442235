"""Write a set of files so that either all of them are there or nothing has changed."""

import io
import os
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from hdexplore.data.wording import listing
from hdexplore.errors import DataError
from hdexplore.report.leftovers import earlier_results


class Files:
    """Something that has been written up: `files` has the content of each, by its name."""

    files: dict[str, bytes]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self.files)})"

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write all the files into `folder`, or none.

        With `overwrite` they replace all files of an earlier report. Others are left alone.
        """
        outdated = earlier_results(Path(folder)) if overwrite else []
        save(self.files, Path(folder), overwrite=overwrite, outdated=outdated)

    def zipped(self) -> bytes:
        """All the files, as a ZIP archive."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(name, content)
        return buffer.getvalue()


def check_folder(folder: Path, names: Iterable[str], *, overwrite: bool) -> None:
    """Refuse a folder that cannot take these files, so that no work is done in vain."""
    nearest = _nearest(folder)
    if not nearest.is_dir():
        raise DataError(f"{nearest} is a file, so it cannot hold the results. Name a folder.")
    try:
        with TemporaryFile(dir=nearest) as trial:
            trial.write(b"0")
    except OSError as error:
        raise DataError(
            f"Nothing can be written in {nearest.absolute()} ({error.strerror}). "
            "Name another folder."
        ) from None
    taken = [name for name in names if os.path.lexists(folder / name)]
    if folders := [name for name in taken if (folder / name).is_dir()]:
        raise DataError(f"{folder / folders[0]} is a folder, and in the way. Name another folder.")
    if taken and not overwrite:
        raise DataError(
            f"{folder} already holds {listing(taken, 3)}. "
            "Name another folder, or add overwrite=True."
        )


def save(
    files: Mapping[str, bytes], folder: Path, *, overwrite: bool, outdated: Iterable[str] = ()
) -> None:
    """Put `files` in `folder`, which is made if need be. Of its others, only the `outdated` go."""
    check_folder(folder, files, overwrite=overwrite)
    try:
        # On the same disk as the folder, where a rename is all or nothing.
        with TemporaryDirectory(prefix=".hdexplore-", dir=_nearest(folder)) as workshop:
            _swap_in(files, folder, outdated, Path(workshop))
    except OSError as error:
        cause = f"{error.strerror}, so nothing was written"
        raise OSError(error.errno, cause, str(folder)) from error


def _swap_in(
    files: Mapping[str, bytes], folder: Path, outdated: Iterable[str], workshop: Path
) -> None:
    new, old = workshop / "new", workshop / "old"
    new.mkdir()
    old.mkdir()
    for name, content in files.items():
        (new / name).write_bytes(content)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        new.rename(folder)
        return
    with ExitStack() as undo:
        for name in dict.fromkeys([*files, *outdated]):
            target = folder / name
            if os.path.lexists(target):
                undo.callback(_put_back, old / name, target)
                target.rename(old / name)
            else:
                undo.callback(target.unlink, missing_ok=True)
            if name in files:
                (new / name).rename(target)
        undo.pop_all()


def _nearest(folder: Path) -> Path:
    """The folder itself if it exists, or else the nearest above it that does."""
    return next(path for path in (folder, *folder.parents) if os.path.lexists(path))


def _put_back(kept: Path, target: Path) -> None:
    if os.path.lexists(kept):
        kept.replace(target)
