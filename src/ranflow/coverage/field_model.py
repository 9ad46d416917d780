"""The field model as it is stored and named, and what to say of how far it can be trusted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ranflow.arrays import Arrays
from ranflow.coverage.params import Propagation
from ranflow.coverage.tables import some_of
from ranflow.pipeline import store

UNCALIBRATED = (
    "The field model is not calibrated to measurements. Expect errors of about 20 dB, and use it "
    "to compare options rather than to read levels"
)
FAINT_PATTERN = 0.4
# Cells just off the map are heard on it.
FEW_UNLISTED = 0.02


def parts_of(model: Propagation) -> dict[str, Arrays]:
    """Its numbers, under the names of its formulas."""
    numbers = model.model_dump()
    formulas = f"{numbers.pop('path_loss')}, {numbers.pop('diffraction')}"
    # Adding 0 makes one number of -0 and 0.
    return {formulas: {name: np.array([number + 0.0]) for name, number in numbers.items()}}


def model_id(model: Propagation) -> str:
    """The `id` that it has when stored, by which every map and plan names it."""
    return store.id_of(store.pack(parts_of(model)))


def notes_on(numbers: Mapping[str, float], record: Mapping[str, Any]) -> list[str]:
    """Of a calibration. The first says how large the errors are."""
    unused = []
    if (share := record.get("unlisted_share", 0)) > FEW_UNLISTED:
        unused.append(
            f"{share:.0%} of the samples are not used, since the table does not put their cells on "
            f"the map, or on their band: {record['unlisted_cells']}"
        )
    if not numbers:
        return [UNCALIBRATED, f"No calibration: {record['status']}", *unused]
    notes = [
        f"Calibrated to {record['samples']:,} samples. On held-out {record['held_out']} its RMSE "
        f"is {record['calibrated']['rmse_db']:.1f} dB, against {record['mean']['rmse_db']:.1f} dB "
        "for their mean",
        *unused,
    ]
    if cells := record["contradicted_cells"]:
        notes.append(
            f"The samples of {len(cells):,} cells contradict the table, and were not fitted: "
            f"{some_of(cells)}. Check their rows, unless they changed after those samples"
        )
    if (share := numbers["pattern_share"]) < FAINT_PATTERN:
        notes.append(
            f"The samples show only {share:.0%} of the antenna patterns, so aiming seems to matter "
            "little. Check the table's azimuths and tilts"
        )
    return notes
