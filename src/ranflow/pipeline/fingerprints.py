"""Short hashes of values, files and code. Standard library only: every run computes some."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[2]
LENGTH = 32


def digest(*parts: object) -> str:
    """Of bytes, pydantic models, and anything else that JSON or `str` can write out in full."""
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:LENGTH]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:LENGTH]


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def package_digest() -> str:
    """Of all of ranflow's files, which is far quicker than finding what each module uses."""
    files = (SOURCE_ROOT / "ranflow").rglob("*.*")
    return _of_files(
        path
        for path in files
        if not {"__pycache__", "template"} & {*path.parts[len(SOURCE_ROOT.parts) :]}
    )


def code_digest(module: str) -> str:
    """Of a ranflow module, all of ranflow that it imports at any depth, and their data files."""
    files: set[Path] = set()
    waiting = list(_module_file(module))
    while waiting:
        if (path := waiting.pop()) not in files:
            files.add(path)
            waiting += _uses(path) if path.suffix == ".py" else []
    return _of_files(files)


def _of_files(files: Iterable[Path]) -> str:
    named = sorted((path.relative_to(SOURCE_ROOT).as_posix(), path) for path in files)
    # Line ends are left out, so that checkouts on different systems agree.
    return digest([(name, path.read_bytes().replace(b"\r\n", b"\n")) for name, path in named])


@cache
def _uses(path: Path) -> list[Path]:
    """The modules that a module imports, and the data beside it that a string in it names."""
    beside = {other.name: other for other in path.parent.iterdir()}
    used: list[Path] = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Import(names=names):
                used += [file for alias in names for file in _module_file(alias.name)]
            case ast.ImportFrom(module=str(module), names=names):
                modules = [module, *(f"{module}.{alias.name}" for alias in names)]
                used += [file for name in modules for file in _module_file(name)]
            case ast.Constant(value=str(name)) if name in beside:
                files = [beside[name], *beside[name].glob("*")]
                used += [file for file in files if file.is_file() and file.suffix != ".py"]
    return used


def _module_file(module: str) -> Iterator[Path]:
    if module.partition(".")[0] == "ranflow":
        path = SOURCE_ROOT.joinpath(*module.split("."))
        yield from filter(Path.is_file, [path.with_suffix(".py"), path / "__init__.py"])
