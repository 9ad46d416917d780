"""The streams of bytes in a file: its own, or those packed in it, within stated limits."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import fsspec
from charset_normalizer import from_bytes

from ranflow.errors import InputError
from ranflow.readers.litter import is_litter

MAX_BYTES = 64 * 2**30
MAX_WHOLE_BYTES = 2**30
"""For the formats that cannot be read a piece at a time."""
# Real exports unpack to at most about a hundred times their size.
MAX_PACKING, PACKING_GRACE_BYTES = 400, 64 * 2**20
MAX_NESTING = 3
HEAD_BYTES = 2**22
PACKED_SUFFIXES = {".gz", ".xz", ".bz2"}
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]


@dataclass(frozen=True)
class Source:
    path: Path
    member: str
    """Its name in a zip file, if it is in one."""
    suffix: str
    """In lower case, without `.gz` and the like."""
    file: io.BufferedReader

    @property
    def where(self) -> str:
        return location(self.path, self.member)

    def whole(self) -> bytes:
        data = self.file.read(MAX_WHOLE_BYTES + 1)
        if len(data) > MAX_WHOLE_BYTES:
            raise too_large(self.where, f"{MAX_WHOLE_BYTES >> 30} GiB")
        return data

    def text(self) -> io.TextIOWrapper:
        """In the encoding that its first 4 MiB show, with every kind of line end as `\\n`."""
        head = self.file.peek()
        if len(head) == HEAD_BYTES:  # cut between characters
            head = head[: max(head.rfind(b"\n"), head.rfind(b"\r"))]
            head = head.removesuffix(b"\0" * (len(head) % 2))
        readings = from_bytes(head, cp_isolation=ENCODINGS, threshold=1)  # likeliest first
        # Bytes are not valid UTF-8 by accident, however odd the text looks.
        best = min(
            readings, key=lambda one: one.encoding != "utf_8" or "\0" in str(one), default=None
        )
        if best is None:
            raise InputError(
                self.where, "this is not text in a known encoding", "Save it as UTF-8."
            )
        return io.TextIOWrapper(
            self.file, "utf_8_sig" if best.encoding == "utf_8" else best.encoding
        )


def location(path: Path | str, sheet: str = "", line: int | None = None) -> str:
    return f"{path}{f', in {sheet}' if sheet else ''}{f', line {line}' if line else ''}"


def too_large(where: str | Path, limit: str) -> InputError:
    return InputError(where, f"it is over the limit of {limit}", "Export less at a time.")


def damaged(where: str | Path, sign: object) -> InputError:
    return InputError(
        where, f"the file is damaged or cut short ({sign})", "Copy or export it again."
    )


@contextmanager
def reading(path: Path, *others: type[Exception]) -> Iterator[None]:
    """Turns what a bad file makes the standard library raise, and `others`, into messages."""
    if not path.is_file():
        raise InputError(path, "there is no such file", "Check the path.")
    faults: tuple[type[Exception], ...] = (
        OSError,
        EOFError,
        lzma.LZMAError,
        zlib.error,
        BadZipFile,
        *others,
    )
    try:
        yield
    except UnicodeError as error:
        cause = "its text is cut short, or changes encoding part of the way through"
        raise InputError(path, cause, "Copy it again, or save it as UTF-8.") from error
    except faults as error:
        raise damaged(path, error) from error


def sources(path: Path) -> Iterator[Source]:
    """Each is open only until the next is asked for."""
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path, f"{MAX_BYTES >> 30} GiB")
    with path.open("rb") as file:
        yield from _unpacked(_Meter(path, file), file, PurePath(path.name), "", 0)


def read_text(path: Path) -> str:
    """All the text of a small file, plain or compressed."""
    with reading(path):
        for source in sources(path):
            text = source.text().read(MAX_WHOLE_BYTES + 1)
            if len(text) > MAX_WHOLE_BYTES:
                raise too_large(path, f"{MAX_WHOLE_BYTES >> 30} GiB")
            return text
    return ""


def check_unpacked_size(where: str | Path, unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_BYTES, PACKING_GRACE_BYTES + MAX_PACKING * packed):
        raise too_large(where, f"{MAX_PACKING} times its packed size, or {MAX_BYTES >> 30} GiB")


@dataclass
class _Meter:
    """Counts all that is unpacked from one file against how much of the file has been read."""

    path: Path
    file: IO[bytes]
    unpacked: int = 0

    def count(self, size: int) -> None:
        self.unpacked += size
        check_unpacked_size(self.path, self.unpacked, self.file.tell())


class _Metered(io.RawIOBase):
    def __init__(self, file: IO[bytes], meter: _Meter) -> None:
        self._file, self._meter = file, meter

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._file.readinto(memoryview(buffer)[:HEAD_BYTES])  # type: ignore[attr-defined]
        self._meter.count(size)
        return size


def _unpacked(
    meter: _Meter, file: IO[bytes], name: PurePath, member: str, depth: int
) -> Iterator[Source]:
    suffix = name.suffix.lower()
    if depth > MAX_NESTING:
        raise too_large(meter.path, f"{MAX_NESTING} layers of packing")
    if suffix in PACKED_SUFFIXES:
        packing = fsspec.compression.compr[fsspec.utils.infer_compression(name.name.lower())]
        with packing(file, mode="rb") as inner:
            yield from _unpacked(meter, inner, name.with_suffix(""), member, depth + 1)
    elif suffix == ".zip":
        with ZipFile(file) as archive:
            for info in sorted(archive.infolist(), key=lambda info: info.filename):
                if info.flag_bits & 1:
                    raise InputError(meter.path, "it needs a password", "Unpack it first.")
                if not info.is_dir() and not is_litter(inside := PurePath(info.filename)):
                    with archive.open(info) as inner:
                        yield from _unpacked(meter, inner, inside, info.filename, depth + 1)
    else:
        yield Source(
            meter.path, member, suffix, io.BufferedReader(_Metered(file, meter), HEAD_BYTES)
        )
