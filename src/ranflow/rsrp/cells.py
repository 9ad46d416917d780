"""The cell table: a row for each cell, indexed by its id.

Beside `OF_CELL` it has `place`, which says where the row came from, and `reason` if it is
impossible. Such a row stays, so that the cell's measurements are set aside with that reason.
"""

from collections.abc import Sequence

import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.columns import Columns
from ranflow.readers.measurements import ANTENNA, DEGREES, METRES, PIXEL, at_site, read_antennas
from ranflow.readers.tables import location
from ranflow.rsrp.checks import impossible, with_offsets

OF_CELL = [*at_site([*DEGREES, *METRES, *PIXEL]), *ANTENNA]


def cell_table(tables: Sequence[Columns]) -> pd.DataFrame | None:
    """A sector's number follows its site's id here, and may stand alone in the measurements."""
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
    bare = rows[~rows.duplicated("id", keep=False) & ~rows["id"].isin(rows["cell"])]
    named = pd.concat([rows, bare.assign(cell=bare["id"])]).set_index("cell")
    return named[[*columns, "place", "reason"]].astype({"place": "str", "reason": "str"})


def cells_in(rows: pd.DataFrame) -> pd.DataFrame:
    """The table that joined rows imply."""
    cells = rows.drop_duplicates("cell", keep="last").set_index("cell").filter(OF_CELL)
    return cells.assign(place="the model", reason=None).astype({"place": "str", "reason": "str"})


def updated(cells: pd.DataFrame, newer: pd.DataFrame | None) -> pd.DataFrame:
    return cells if newer is None else pd.concat([cells[~cells.index.isin(newer.index)], newer])


def _placed(columns: Columns) -> pd.DataFrame:
    rows, table = read_antennas([columns]), columns.table
    return rows.assign(place=[location(table.path, table.sheet, line) for line in rows["line"]])
