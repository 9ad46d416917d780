"""The partition cache: what a stage worked out for one file or one period, kept for its next run.

DVC re-runs a whole stage when any input changes. The stage then finds most of its work here. An
entry is a zip file named by a hash of the stage's code and the inputs given; zip supplies the
checksums. Deleting the cache, or damaging it, only costs time.
"""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from ranflow.pipeline.files import replacing
from ranflow.pipeline.fingerprints import digest, file_digest

KEEP_UNUSED_S = 14 * 86_400
# A file changed twice within one tick of the file system's clock keeps its times.
SETTLED_NS = 2 * 10**9

Members = Mapping[str, bytes]


@dataclass(frozen=True)
class Entry:
    """Built when first read."""

    path: Path
    build: Callable[[], Members]

    @property
    def key(self) -> str:
        return self.path.stem

    def fill(self) -> Members:
        members = self.build()
        with replacing(self.path) as draft, ZipFile(draft, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return members

    def read(self, name: str) -> bytes:
        try:
            with ZipFile(self.path) as archive:
                data = archive.read(name)
        except (OSError, BadZipFile, KeyError, EOFError, ValueError, RuntimeError):
            return self.fill()[name]
        self.path.touch()
        return data

    def json(self, name: str) -> Any:
        return json.loads(self.read(name))


@dataclass(frozen=True)
class PartitionCache:
    folder: Path
    code: str

    def entry(self, inputs: object, build: Callable[[], Members]) -> Entry:
        """`inputs` must hold everything but code that `build` depends on."""
        return Entry(self.folder / f"{digest(self.code, inputs)}.zip", build)

    def file_digest(self, path: Path) -> str:
        """Reads the file only if the file system says that it has been touched."""
        status = path.stat()
        if time.time_ns() - status.st_ctime_ns < SETTLED_NS:
            return file_digest(path)
        stamp = (path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        entry = self.entry(stamp, lambda: {"digest": file_digest(path).encode()})
        return entry.read("digest").decode()

    def prune(self) -> None:
        """Unused entries stay a while, for an experiment that is undone."""
        for path in self.folder.glob("*"):
            if time.time() - path.stat().st_mtime > KEEP_UNUSED_S:
                path.unlink()


def unbuilt(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.path.exists()]
