"""A folder of finished pieces of work, from which a run that was killed goes on."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from hdexplore.version import VERSION


@dataclass(frozen=True)
class Checkpoints:
    """A JSON file for each piece, named by a hash of its name, the `settings` and the release."""

    folder: Path
    settings: str

    def load(self, name: str) -> dict[str, Any] | None:
        """What was saved, or None if nothing was or the file has changed since."""
        try:
            check, _, content = self._path(name).read_bytes().partition(b"\n")
        except FileNotFoundError:
            return None
        return dict(json.loads(content)) if check == self._check(name, content) else None

    def save(self, name: str, record: dict[str, Any]) -> None:
        """Write the whole file, or leave things as they were."""
        content = json.dumps(record).encode()
        with NamedTemporaryFile(dir=self.folder, suffix=".response-part", delete=False) as file:
            file.write(self._check(name, content) + b"\n" + content)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(self._path(name))

    def _path(self, name: str) -> Path:
        key = hashlib.sha256(json.dumps([VERSION, self.settings, name]).encode())
        return self.folder / f"{key.hexdigest()[:32]}.response"

    def _check(self, name: str, content: bytes) -> bytes:
        return hashlib.sha256(self._path(name).name.encode() + content).hexdigest().encode()


def discard(folder: Path) -> None:
    """Remove what `Checkpoints` wrote, and the folder too unless it holds anything else."""
    for path in [*folder.glob("*.response"), *folder.glob("*.response-part")]:
        path.unlink()
    with suppress(OSError):
        folder.rmdir()
