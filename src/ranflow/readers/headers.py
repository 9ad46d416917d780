"""Matches a table's headers to ranflow's names. Nothing is matched on a guess."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ranflow.errors import InputError
from ranflow.readers.catalogue import Spelling, catalogue, header_key, spellings, split_unit
from ranflow.readers.options import InputOptions
from ranflow.readers.table import Table

_NOKIA_ID = re.compile(r"M\d+C\d+", re.IGNORECASE)
_WORD, _HUMP = re.compile(r"[^\W_]{2,}"), re.compile("(?<=[a-z]{2})(?=[A-Z])")
_ITEM = re.compile(r"(.+)\[(\d+)\]")


@dataclass(frozen=True)
class Term:
    header: str
    factor: float | None = 1.0
    """None for a share that may run from 0 to 1 or to 100."""
    item: int | None = None
    """Its position, in a column of lists."""
    needed: bool = True


class Headers:
    def __init__(self, table: Table, options: InputOptions, ignored: Iterable[str]) -> None:
        self._table, self._options = table, options
        self.consulted: set[str] = set()
        """The headers that the terms given so far rest on."""
        self._found: dict[str, list[Term]] = {}
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._before_unit: dict[str, list[str]] = defaultdict(list)
        for header in table.frame.columns.difference(list(ignored), sort=False):
            written = header.removesuffix(" [2]")
            name, unit = split_unit(written)
            for alias in [written, name, unit] if _NOKIA_ID.fullmatch(unit) else [written]:
                self._exact[header_key(alias)].append(header)
            self._before_unit[header_key(name)].append(header)

    def terms(self, name: str) -> list[Term]:
        """What to add up for this column. Empty if the table lacks it."""
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def _find(self, name: str) -> list[Term]:
        for spelling in spellings(name, self._options.columns):
            signed = [(one, 1) for one in spelling.add] + [(one, -1) for one in spelling.subtract]
            if all(self._candidates(name, written) for written, _ in signed):
                extra = [one for one in spelling.also if self._candidates(name, one)]
                return [
                    *(self._term(name, spelling, one, sign, needed=True) for one, sign in signed),
                    *(self._term(name, spelling, one, 1, needed=False) for one in extra),
                ]
        return []

    def _candidates(self, name: str, written: str) -> list[str]:
        if exact := self._exact.get(header_key(written)):
            return exact
        if item := _ITEM.fullmatch(written):
            return self._exact.get(header_key(item[1]), [])
        units = [*catalogue().units_of(name), *catalogue().other_units_of(name)]
        found = self._before_unit.get(header_key(written), [])
        return [header for header in found if _unit(header, units)]

    def _term(
        self, name: str, spelling: Spelling, written: str, sign: int, *, needed: bool
    ) -> Term:
        header, *others = self._candidates(name, written)
        self.consulted.update([header, *others])
        frame = self._table.frame
        if written in [header, *others] and f"{written} [2]" not in others:
            header = written
        elif differing := [other for other in others if not frame[header].equals(frame[other])]:
            raise InputError(
                self._table.where(),
                f"the columns '{header}' and '{differing[0]}' share a name but differ",
                "Rename or delete one.",
            )
        units = catalogue().units_of(name)
        if other := _unit_anywhere(header, catalogue().other_units_of(name)):
            raise InputError(
                self._table.where(),
                f"the column '{header}' is given as {other}",
                f"Give it in {next(iter(units))}.",
            )
        stated = _unit_anywhere(header, units)
        unit = spelling.unit if stated in {"", "%"} else stated
        size = units.get(unit, None if is_share(name, header) else 1.0)
        listed = None if header_key(written) in self._exact else _ITEM.fullmatch(written)
        return Term(header, size and sign * size, int(listed[2]) if listed else None, needed)


def is_share(name: str, header: str) -> bool:
    """Whether the column is read as a fraction."""
    return "%" in (catalogue().units_of(name) or header)


def _unit(header: str, units: Iterable[str]) -> str:
    return _among(split_unit(header)[1].replace(" ", ""), units)


def _unit_anywhere(header: str, units: Collection[str]) -> str:
    """Of a header that is matched already, such as a user's `HeightFt` or `Height (ft AGL)`."""
    words = _WORD.findall(_HUMP.sub(" ", header)) if units else []
    return _unit(header, units) or next(filter(None, (_among(one, units) for one in words)), "")


def _among(unit: str, units: Iterable[str]) -> str:
    """Letter case counts only where it tells bytes from bits."""
    alike = (one for one in units if unit.lower() == one.lower())
    return next((one for one in alike if unit == one or not one.endswith("B")), "")
