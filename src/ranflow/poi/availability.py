"""Which KPIs the files allow."""

from collections.abc import Collection
from typing import Any

from ranflow.errors import InputError
from ranflow.pipeline.raw import RAW
from ranflow.pipeline.rules import columns_of
from ranflow.poi.formulas import TRAFFIC
from ranflow.poi.params import PoiParams, otherwise_of
from ranflow.poi.sums import possible
from ranflow.readers.catalogue import catalogue


def availability(params: PoiParams, columns: Collection[str]) -> dict[str, Any]:
    """Stops at a column that is neither ranflow's nor any file's, which must be a misspelling."""
    named = {f"poi.kpis.{name}": formula.columns for name, formula in params.formulas().items()} | {
        f"poi.validation.expectations.{number}": columns_of(rule)
        for number, rule in enumerate(params.validation.expectations)
    }
    for key, names in named.items():
        for name in names:
            if name not in columns and name not in catalogue().measures:
                raise InputError(
                    f"params.yaml, {key}",
                    f"no file in {RAW / 'kpi'} has a column '{name}'",
                    "`ranflow inspect FILE` lists a file's headers.",
                )

    usable = possible(params.formulas(), columns)
    formulas = {name: usable.get(name) or usable.get(otherwise_of(name)) for name in params.kpis}
    allowed = {name: formula for name, formula in formulas.items() if formula}
    if not any(params.kpis[name].weight for name in allowed):
        raise InputError(
            RAW / "kpi",
            "these files have the columns for none of the KPIs in params.yaml",
            "Name their counters under input.columns, or declare their KPIs under poi.kpis "
            "(see docs/your-data.md). `ranflow inspect FILE` shows what is recognised.",
        )
    weighting = {"rate": "traffic" if TRAFFIC in columns else "time", "mean": "time"}
    return {
        "possible": list(allowed),
        "averaged_over": {
            name: weighting[kind]
            for name, formula in allowed.items()
            for kind in weighting
            if formula.of_kind(kind)
        },
    }
