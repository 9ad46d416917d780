"""The partition cache: what a stage worked out for one file or one period, kept for its next run.

DVC re-runs a whole stage when any input changes. The stage then finds most of its work here. An
entry is a zip file named by a hash of the stage's code and the inputs given; zip supplies the
checksums. Deleting the cache, or damaging it, only costs time.
"""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from ranflow.pipeline.files import keep_folder, replacing
from ranflow.pipeline.fingerprints import digest, file_digest
from ranflow.threads import threaded

CACHE = Path(".ranflow/cache")
KEEP_UNUSED_S = 14 * 86_400
# A file changed twice within one tick of the file system's clock keeps its times.
SETTLED_NS = 2 * 10**9

Members = Mapping[str, bytes]
Build = Callable[[], Members | Iterable[tuple[str, bytes]]]
"""Members that would not fit in memory together can be yielded one at a time."""


@dataclass(frozen=True)
class Entry:
    """Built when first read."""

    path: Path
    build: Build

    @property
    def key(self) -> str:
        return self.path.stem

    def fill(self) -> None:
        members = self.build()
        with replacing(self.path) as draft, ZipFile(draft, "w") as archive:
            for name, data in members.items() if isinstance(members, Mapping) else members:
                archive.writestr(ZipInfo(name), data)  # undated, so equal entries are equal bytes

    def read(self, name: str) -> bytes:
        return self.read_all([name])[0]

    def read_all(self, names: Sequence[str]) -> list[bytes]:
        try:
            return self._stored(names)
        except (OSError, BadZipFile, KeyError, EOFError, ValueError, RuntimeError):
            self.fill()
            return self._stored(names)

    def _stored(self, names: Sequence[str]) -> list[bytes]:
        with ZipFile(self.path) as archive:
            return [archive.read(name) for name in names]

    def json(self, name: str) -> Any:
        return json.loads(self.read(name))


@dataclass(frozen=True)
class PartitionCache:
    folder: Path
    code: str
    named: set[Path] = field(default_factory=set)
    """The entries that this run has asked for."""

    def entry(self, inputs: object, build: Build) -> Entry:
        """`inputs` must hold everything but code that `build` depends on."""
        return self._entry(self.folder / f"{digest(self.code, inputs)}.zip", build)

    def scratch_entry(self, inputs: object, build: Build) -> Entry:
        """For what is bulky and seldom read twice: never versioned, and dropped once it is old."""
        return Entry(self._scratch / f"{digest(self.code, inputs)}.zip", build)

    def file_digests(self, paths: Sequence[Path]) -> dict[Path, str]:
        return dict(zip(paths, threaded(self.file_digest, paths), strict=True))

    def file_digest(self, path: Path) -> str:
        """Reads the file only if the file system says that it has been touched."""
        status = path.stat()
        if time.time_ns() - status.st_ctime_ns < SETTLED_NS:
            return file_digest(path)
        stamp = digest(
            status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        )
        entry = self._entry(
            self._digests / f"{stamp}.zip", lambda: {"digest": file_digest(path).encode()}
        )
        return entry.read("digest").decode()

    def prune(self, *, versioned: bool) -> None:
        """Unused entries stay a while, for an experiment that is undone.

        A folder that DVC versions keeps only this run's, so that its hash has no history in it.
        """
        if versioned:
            for path in set(self.folder.glob("*")) - self.named:
                path.unlink()
            keep_folder(self.folder)
        others = [*self._digests.glob("*.zip"), *self._scratch.glob("*")]
        for path in [*others, *([] if versioned else self.folder.glob("*"))]:
            if path in self.named:
                path.touch()
            elif time.time() - path.stat().st_mtime > KEEP_UNUSED_S:
                path.unlink()

    @property
    def _digests(self) -> Path:
        return self.folder.with_name("file-digests")

    @property
    def _scratch(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}-scratch")

    def _entry(self, path: Path, build: Build) -> Entry:
        self.named.add(path)
        return Entry(path, build)


def unbuilt(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.path.exists()]
