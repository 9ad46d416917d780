"""Stored models: a JSON manifest beside plain arrays. Loading one runs no code from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from ranflow.arrays import Arrays
from ranflow.errors import InputError
from ranflow.pipeline.files import read_json, write_bytes, write_json
from ranflow.pipeline.fingerprints import digest

FORMAT = 1
MANIFEST, ARRAYS = "manifest.json", "arrays.safetensors"


@dataclass(frozen=True)
class Stored:
    manifest: dict[str, Any]
    parts: Mapping[str, Arrays] = field(default_factory=dict)


def pack(parts: Mapping[str, Arrays]) -> bytes:
    return safetensors.numpy.save(
        {
            f"{part}/{name}": np.ascontiguousarray(array)
            for part, arrays in parts.items()
            for name, array in arrays.items()
        }
    )


def unpack(data: bytes) -> dict[str, Arrays]:
    parts: dict[str, Arrays] = {}
    for key, array in sorted(safetensors.numpy.load(data).items()):
        part, _, name = key.rpartition("/")
        parts.setdefault(part, {})[name] = array
    return parts


def id_of(arrays: bytes) -> str:
    """The checksum of a model's packed arrays, which names it."""
    return digest(arrays)[:12]


def save(folder: Path, stored: Stored) -> None:
    """The manifest gains `format`, and `id`."""
    arrays = pack(stored.parts)
    write_bytes(folder / ARRAYS, arrays)
    write_json(folder / MANIFEST, {**stored.manifest, "format": FORMAT, "id": id_of(arrays)})


def load(folder: Path) -> Stored:
    restore = "Restore it with `dvc checkout`, or train again."
    try:
        manifest, arrays = read_json(folder / MANIFEST), (folder / ARRAYS).read_bytes()
        newer, whole = manifest["format"] > FORMAT, manifest["id"] == id_of(arrays)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(folder, f"there is no readable model here ({error})", restore) from error
    if newer:
        raise InputError(folder, "a later ranflow stored this model", "Upgrade ranflow.")
    if not whole:
        raise InputError(folder, "the model's arrays do not match its manifest", restore)
    return Stored(manifest, unpack(arrays))
