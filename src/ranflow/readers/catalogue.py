"""The columns that ranflow knows, from `columns.yaml`."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from bracex import expand
from ruamel.yaml import YAML


@dataclass(frozen=True)
class Spelling:
    add: list[str]
    also: list[str] = field(default_factory=list)
    subtract: list[str] = field(default_factory=list)
    unit: str = ""

    @classmethod
    def of(cls, written: str | list[str] | dict[str, Any]) -> "Spelling":
        keys = dict(written) if isinstance(written, dict) else {"add": written}
        unit = str(keys.pop("unit", ""))
        lists = {key: expand(one) if isinstance(one, str) else one for key, one in keys.items()}
        return cls(**lists, unit=unit)


@dataclass(frozen=True)
class Catalogue:
    labels: dict[str, list[Any]]
    fields: dict[str, list[Any]]
    counters: dict[str, list[Any]]
    ratios: dict[str, list[Any]]
    derived: dict[str, list[str]]
    units: dict[str, dict[str, float | None]]
    other_units: dict[str, list[str]]
    packed_keys: dict[str, list[str]]
    parts: dict[str, str]
    gauges: list[str]
    better: dict[str, list[str]]

    @property
    def measures(self) -> list[str]:
        """What a KPI's formula can name."""
        return [*self.counters, *self.ratios]

    def units_of(self, name: str) -> dict[str, float | None]:
        """Each unit's size in the column's own."""
        known = name in self.fields or name in self.counters or name in self.ratios
        return next((one for end, one in self.units.items() if known and name.endswith(end)), {})

    def other_units_of(self, name: str) -> list[str]:
        others = self.other_units.items() if self.units_of(name) else []
        return [unit for end, units in others if name.endswith(end) for unit in units]

    def better_of(self, header: str) -> str | None:
        """`low` or `high`, if the header's words say which is the better."""
        key = header_key(header)
        saying = (one for one, words in self.better.items() if re.search("|".join(words), key))
        return next(saying, None)

    def label_keys(self, declared: Mapping[str, str | list[str]]) -> set[str]:
        found = (one for name in self.labels for one in spellings(name, declared))
        return {header_key(header) for spelling in found for header in spelling.add}


@cache
def catalogue() -> Catalogue:
    return Catalogue(**YAML(typ="safe").load(Path(__file__).with_name("columns.yaml")))


def spellings(name: str, declared: Mapping[str, str | list[str]]) -> list[Spelling]:
    """The user's, then the column's own name, then those that ranflow knows."""
    users = declared.get(name, [])
    return [Spelling([users] if isinstance(users, str) else users)] * bool(users) + _known(name)


@cache
def _known(name: str) -> list[Spelling]:
    known = catalogue()
    listed = (known.labels | known.fields | known.counters | known.ratios).get(name, [])
    return [Spelling([name]), *map(Spelling.of, listed)]


@cache
def header_key(header: str) -> str:
    """What is left of a header without case, separators, and the unit of a plain count."""
    plain = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"\((?:无|次|个|none|times|number|#)\)$|[\s._-]", "", plain)


@cache
def split_unit(header: str) -> tuple[str, str]:
    """A header's name, and what may be its unit: the brackets at its end, or its last word."""
    plain = unicodedata.normalize("NFKC", header)
    parts = re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]", plain)
    parts = parts or re.fullmatch(r"(.+)[\s_]([^\s_]+)", plain)
    return (parts[1], parts[2].strip()) if parts else (header, "")
