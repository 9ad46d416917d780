"""The numeric variables of MAT, NumPy and HDF5 files, and of text that is nothing but numbers."""

import re
import warnings
import zlib
from collections.abc import Iterable, Iterator, Mapping
from math import prod
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

import numpy as np

from ranflow.arrays import Arrays
from ranflow.errors import InputError
from ranflow.readers.sources import PACKED_SUFFIXES, read_text, too_large
from ranflow.readers.tables import TEXT_SUFFIXES

HDF5_SUFFIXES = {".h5", ".hdf5", ".hdf"}
ARRAY_SUFFIXES = {".mat", ".npz", ".npy", *HDF5_SUFFIXES}
UNNAMED = "values"
MAX_BYTES = 4 * 2**30

_COMPLEX_BYTES = 16
_NUMBER = r"(?>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf)"
_COMPLEX = rf"\(?[-+]?{_NUMBER}[-+]{_NUMBER}[ij]\)?"
_CELL = rf"(?:{_COMPLEX}|[-+]?{_NUMBER}[ij]?)"
_DAMAGED = (OSError, EOFError, ValueError, TypeError, IndexError, KeyError, BadZipFile, zlib.error)


def read_variables(path: Path) -> Arrays | None:
    """By name, as `struct/field`, without axes of length 1. None if the file is a table."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(path, "there is no such file", "Check the path.")
    if suffix not in ARRAY_SUFFIXES:
        return _read_matrix(path) if suffix in TEXT_SUFFIXES | PACKED_SUFFIXES else None
    read = _read_mat if suffix == ".mat" else _read_hdf5 if suffix in HDF5_SUFFIXES else _read_numpy
    try:
        return dict(sorted(_numeric(read(path))))
    except InputError:
        raise
    except _DAMAGED as error:
        raise InputError(
            path,
            f"the file is damaged, cut short or not of the kind that '{suffix}' says ({error})",
            "Copy or save it again, with plain numeric arrays.",
        ) from error


def _numeric(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, Mapping):
            yield from _numeric(value, f"{prefix}{name}/")
        elif isinstance(value, np.ndarray | np.generic | int | float | complex):
            array = np.squeeze(value)
            if array.dtype.names in {("real", "imag"), ("re", "im")}:
                real, imaginary = (array[part] for part in array.dtype.names)
                array = real + 1j * imaginary
            if array.dtype.kind in "biufc" and array.size:
                yield prefix + name, array


def _refuse_if_large(path: Path, sizes_bytes: Iterable[int]) -> None:
    if sum(sizes_bytes) > MAX_BYTES:
        raise too_large(path, f"{MAX_BYTES >> 30} GiB of numbers")


def _read_mat(path: Path) -> Mapping[str, Any]:
    from pymatreader import read_mat, whosmat
    from scipy.io.matlab import MatReadError

    try:
        _refuse_if_large(path, (_COMPLEX_BYTES * prod(shape) for _, shape, _ in whosmat(path)))
        with warnings.catch_warnings(action="ignore"):  # of strings and objects, which go unused
            return _with_cells_stacked(path, read_mat(path))
    except MatReadError as error:
        raise ValueError(error) from error


def _with_cells_stacked(path: Path, value: Any) -> Any:
    """A cell array or struct array of numbers becomes one array, whose first axis counts them.

    Shorter cells are padded with NaN, as the snapshots of a list of paths need.
    """
    if isinstance(value, Mapping):
        return {name: _with_cells_stacked(path, one) for name, one in value.items()}
    if not isinstance(value, list) or not value:
        return value
    cells = [_with_cells_stacked(path, one) for one in value]
    if all(isinstance(one, Mapping) and one.keys() == cells[0].keys() for one in cells):
        return _with_cells_stacked(path, {key: [one[key] for one in cells] for key in cells[0]})
    arrays = [np.atleast_1d(one) for one in cells]
    if any(one.dtype.kind not in "biufc" or one.ndim != arrays[0].ndim for one in arrays):
        return None
    shape = (len(arrays), *map(int, np.max([one.shape for one in arrays], axis=0)))
    _refuse_if_large(path, [_COMPLEX_BYTES * prod(shape)])
    stacked = np.full(shape, np.nan, complex if any(map(np.iscomplexobj, arrays)) else float)
    for target, array in zip(stacked, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return stacked


def _read_numpy(path: Path) -> Mapping[str, Any]:
    if path.suffix.lower() == ".npy":
        _refuse_if_large(path, [path.stat().st_size])
        return {UNNAMED: np.load(path, allow_pickle=False)}
    variables = {}
    with ZipFile(path) as archive:
        _refuse_if_large(path, (member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as file:
                # Python objects, such as a dictionary of settings, are pickles: never load them.
                if name.endswith(".npy") and b"'|O'" not in file.read(128):
                    file.seek(0)
                    variables[name.removesuffix(".npy")] = np.lib.format.read_array(file)
    return variables


def _read_hdf5(path: Path) -> Mapping[str, Any]:
    import h5py

    with h5py.File(path) as file:
        nodes = {"": file}
        file.visititems(nodes.__setitem__)
        datasets = {name: one for name, one in nodes.items() if isinstance(one, h5py.Dataset)}
        _refuse_if_large(path, (one.nbytes for one in datasets.values()))
        attributes = {
            f"{name}/{key}".lstrip("/"): value
            for name, node in nodes.items()
            for key, value in node.attrs.items()
            if np.size(value) == 1
        }
        return attributes | {name: one[()] for name, one in datasets.items()}


def _read_matrix(path: Path) -> Arrays | None:
    """Text with no header, as `savetxt` and `writematrix` leave it. MATLAB writes i for j."""
    text = read_text(path).strip()
    first, second = (_plain(line) for line in [*text.split("\n", 2), ""][:2])
    if re.fullmatch(rf"(?:{_COMPLEX}[,;\s]*)+", second) and not re.search(_COMPLEX, first):
        text, first = text.partition("\n")[2], second  # a header over complex values says nothing
    if not re.fullmatch(rf"(?:{_CELL}(?:[,;\s]+|$))+", first):
        return None
    separator = next((mark for mark in ";\t," if mark in first), None)
    text = re.sub(r"i\b", "j", _plain(text if separator == "," else text.replace(",", ".")))
    lines = filter(None, (line.rstrip(",; \t") for line in text.splitlines()))
    try:
        matrix = np.loadtxt(lines, dtype=complex, delimiter=separator, ndmin=2)
    except ValueError as error:
        raise InputError(
            path,
            f"it has no header, and is not a grid of numbers either ({error})",
            "Mend that place, with nan for a missing value, or add a header.",
        ) from error
    if len(matrix) > 1 and re.split(r"[,;\s]+", first) == list(map(str, range(matrix.shape[1]))):
        matrix = matrix[1:]  # the column numbers that pandas writes
    return {UNNAMED: np.squeeze(matrix if matrix.imag.any() else matrix.real)}


def _plain(text: str) -> str:
    return normalize("NFKC", text).lower().replace('"', "").replace("\u2212", "-").strip()
