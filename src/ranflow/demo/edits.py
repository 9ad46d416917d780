"""The user's changes to the city's cell table, which its antennas follow from the next week."""

from pathlib import Path

import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.measurements import link_tables, read_antennas
from ranflow.readers.options import InputOptions

CELL_TABLE = "cells/simulated-cells.csv"
SETTINGS = ["azimuth_deg", "electrical_tilt_deg", "mechanical_tilt_deg", "power_dbm"]

Edits = dict[str, dict[str, float]]


def edits_in(raw: Path, simulated: pd.DataFrame) -> Edits:
    """By cell, the `SETTINGS` in which the file differs from how the simulation left them."""
    if not (path := raw / CELL_TABLE).exists():
        return {}
    table = read_antennas(link_tables(path, InputOptions())).drop_duplicates("cell", keep="last")
    table = table.set_index("cell").reindex(columns=SETTINGS).astype(float).round(3)
    if len(strangers := table.index.difference(simulated["cell"])):
        cause = f"the city has no cell {strangers[0]}"
        raise InputError(path, cause, "Change only the azimuths, tilts and powers of its cells.")
    if (bad := ~(table.abs() <= 360).all(axis=1)).any():
        raise InputError(path, f"a setting of {bad.idxmax()} is blank or no number", "Mend it.")
    differs = table != simulated.set_index("cell").loc[table.index, SETTINGS]
    return {cell: table.loc[cell, row].to_dict() for cell, row in differs.iterrows() if row.any()}


def edited(cells: pd.DataFrame, edits: Edits) -> pd.DataFrame:
    for cell, settings in edits.items():
        chosen = cells["cell"] == cell
        cells = cells.assign(
            **{name: cells[name].astype(float).mask(chosen, one) for name, one in settings.items()}
        )
    return cells
