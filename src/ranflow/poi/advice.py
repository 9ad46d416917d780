"""What a file of counters allows, and what to put in `params.yaml` for the rest."""

import json
import re
from dataclasses import dataclass

from ranflow.poi.formulas import parse
from ranflow.poi.params import PoiParams
from ranflow.readers.catalogue import catalogue, header_key
from ranflow.readers.inspect import Inspection

MOST_EXAMPLES = 5
_LIKE_A_RATIO = re.compile(r"%|率|\bSR\b|Rate|Ratio|(?i:(?<![a-z])(?:rate|ratio))")


@dataclass(frozen=True)
class Advice:
    possible: list[str]
    lacking: dict[str, list[str]]
    """For each other KPI, the columns that its formula lacks."""
    params: str


def advice(found: Inspection, params: PoiParams) -> Advice:
    keys = {header_key(header) for header in found.columns}

    def absent(text: str) -> list[str]:
        names = parse(text).columns
        return [
            name for name in names if name not in found.recognised and header_key(name) not in keys
        ]

    lacking = {
        name: absent(kpi.formula)
        for name, kpi in params.kpis.items()
        if absent(kpi.formula) and (not kpi.otherwise or absent(kpi.otherwise))
    }
    used = {header for headers in found.recognised.values() for header in headers}
    spare = [header for header, numeric in found.columns.items() if numeric and header not in used]
    lines = []
    if lacking and spare:
        counters = dict.fromkeys(name for names in lacking.values() for name in names)
        lines += ["input:", "  columns:  # for each that the file has under another header"]
        lines += [f"    # {name}: HEADER" for name in counters]
    if ratios := list(filter(_LIKE_A_RATIO.search, spare))[:MOST_EXAMPLES]:
        lines += ["poi:", "  kpis:  # for each ratio to be graded, with better: high or low"]
        for header in ratios:
            name = re.sub(r"\W+", "_", header.lower()).strip("_").lstrip("0123456789")
            formula = f"rate({json.dumps(header, ensure_ascii=False)})".replace("'", "''")
            better = catalogue().better_of(header) or "HIGH_OR_LOW"
            lines.append(f"    # {name}: {{formula: '{formula}', better: {better}}}")
    return Advice([name for name in params.kpis if name not in lacking], lacking, "\n".join(lines))
