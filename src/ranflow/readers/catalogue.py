"""The columns that ranflow knows, from `columns.yaml`."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bracex import expand
from ruamel.yaml import YAML


@dataclass(frozen=True)
class Catalogue:
    fields: dict[str, list[str | list[str]]]
    counters: dict[str, list[str | list[str]]]
    parts: dict[str, str]
    gauges: list[str]

    def spellings(self, name: str) -> list[list[str]]:
        """Each way to find the column, as the headers to add up. Its own name comes first."""
        listed = self.fields.get(name) or self.counters.get(name, [])
        return [[name], *(expand(one) if isinstance(one, str) else one for one in listed)]


@cache
def catalogue() -> Catalogue:
    return Catalogue(**YAML(typ="safe").load(Path(__file__).with_name("columns.yaml")))


@cache
def header_key(header: str) -> str:
    """What is left of a header without case, separators, and the unit of a plain count."""
    plain = unicodedata.normalize("NFKC", header).casefold()
    return re.sub(r"\((?:无|次|none|times|number|#)\)$|[\s._-]", "", plain)
