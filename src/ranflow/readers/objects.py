"""Packed keys and distinguished names, such as `eNodeB ID=1, Cell ID=2` and `LNBTS-1/LNCEL-2`."""

import re

import pandas as pd
import pyarrow as pa

from ranflow.readers.catalogue import catalogue, header_key
from ranflow.readers.table import text_headers

_PAIR = re.compile(r"([^=,;/:]+)=([^,;]*)")
_STEP = re.compile(r"(?:^|/|, )([A-Z]+)-(\w+)")
_PACKED = re.compile(r"[^=]*\w ?=.+|(?:PLMN|MRBTS|LNBTS)-\w+/.+", re.DOTALL)
_OBJECT_HEADERS = {"measObjLdn", "DN"}


def packed_headers(frame: pd.DataFrame) -> list[str]:
    def packed(top: pa.Array) -> bool:
        return any(text and _PACKED.fullmatch(text) for text in top.to_pylist())

    return [
        one
        for one in text_headers(frame)
        if one in _OBJECT_HEADERS or packed(pa.array(frame[one].array)[:20])
    ]


def unpack(text: pd.Series) -> pd.DataFrame:
    """`site`, `site_name`, `cell`, `cell_name` and `part`, where a row's text gives them.

    A part is something within a cell that has rows of its own, such as one neighbour relation.
    """
    codes, distinct = pd.factorize(text)
    objects = pd.DataFrame([_object(one) for one in [*distinct, ""]], dtype="str")
    return objects.take(codes).set_axis(text.index)


def _object(text: str) -> dict[str, str | None]:
    pairs = {
        header_key(key): value.strip() for key, value in _PAIR.findall(text) or _STEP.findall(text)
    }
    found = {
        name: [pairs[key] for key in map(header_key, keys) if pairs.get(key)]
        for name, keys in catalogue().packed_keys.items()
    }
    firsts = {name: next(iter(values), None) for name, values in found.items()}
    # Beside a cell's own id, a second one is its neighbour's.
    parts = found["part"] and [*found["part"], *found["cell"][1:]]
    return firsts | {"part": "/".join(parts) or None}
