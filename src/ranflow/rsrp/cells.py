"""The cell table: a row for each id and name that a cell goes by, indexed by `id_keys`.

Beside `cell` and `OF_CELL` it has `place`, which says where the row came from, and `reason` if it
is impossible. Such a row stays, so that the cell's measurements are set aside with that reason.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ranflow.arrays import Ints
from ranflow.errors import InputError
from ranflow.pipeline.frames import among
from ranflow.readers.columns import Columns
from ranflow.readers.identity import id_keys
from ranflow.readers.measurements import ANTENNA, DEGREES, METRES, PIXEL, at_site, read_antennas
from ranflow.readers.sources import location
from ranflow.rsrp.checks import impossible, with_offsets

KEY = "key"
OF_CELL = [*at_site([*DEGREES, *METRES, *PIXEL]), *ANTENNA]


def cell_table(tables: Sequence[Columns]) -> pd.DataFrame | None:
    if not tables:
        return None
    rows = pd.concat(map(_placed, tables), ignore_index=True).dropna(subset="cell")
    columns = [name for name in OF_CELL if name in rows]
    rows = rows.drop_duplicates(["cell", *columns])
    if len(twins := rows[rows.duplicated("cell", keep=False)].sort_values("cell", kind="stable")):
        one, other = twins.iloc[0], twins.iloc[1]
        raise InputError(
            one["place"],
            f"cell {one['cell']} is listed again, with other values, in {other['place']}",
            "Keep the current row only.",
        )
    rows = rows.assign(reason=impossible(with_offsets(rows, measured=False)))
    # A small id follows its site's here, but may stand alone in the measurements, as a PCI does.
    named = [rows.set_index(rows["cell"])]
    for alias in ("id", "cell_name"):
        named.append(rows.dropna(subset=alias).drop_duplicates(alias, keep=False).set_index(alias))
    return _keyed(pd.concat(named)[["cell", *columns, "place", "reason"]])


def cells_in(rows: pd.DataFrame) -> pd.DataFrame:
    """The table that joined rows imply."""
    cells = rows.drop_duplicates("cell", keep="last").filter(["cell", *OF_CELL])
    return _keyed(cells.set_index(cells["cell"]).assign(place="the model", reason=None))


def positions_of(ids: pd.Series, cells: pd.DataFrame) -> Ints:
    """Of each id's row in the table, or -1."""
    codes, distinct = pd.factorize(ids)
    distinct = pd.Series(distinct, dtype="str")
    at = cells.index.get_indexer(distinct.str.lower())  # most ids are their own keys
    if (missed := at < 0).any():
        at[missed] = cells.index.get_indexer(id_keys(distinct[missed]))
    return np.append(at, -1)[codes]


def updated(cells: pd.DataFrame, newer: pd.DataFrame | None) -> pd.DataFrame:
    return cells if newer is None else pd.concat([cells[~among(cells.index, newer.index)], newer])


def _keyed(cells: pd.DataFrame) -> pd.DataFrame:
    keys = pd.Index(id_keys(pd.Series(cells.index, dtype="str")), name=KEY)
    return cells.set_axis(keys)[~keys.duplicated()].astype({"place": "str", "reason": "str"})


def _placed(columns: Columns) -> pd.DataFrame:
    rows, table = read_antennas([columns]), columns.table
    return rows.assign(place=[location(table.path, table.sheet, line) for line in rows["line"]])
