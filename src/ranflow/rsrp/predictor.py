"""Training and prediction from users' own tables, in Python and for the commands."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self
from warnings import warn

import numpy as np
import pandas as pd

from ranflow import __version__
from ranflow.errors import InputError
from ranflow.pipeline import store
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.readers.measurements import DEGREES, MEASURED, METRES, at_site, of_receiver, read_links
from ranflow.readers.options import InputOptions
from ranflow.rsrp.cells import KEY, cell_table, cells_in, updated
from ranflow.rsrp.links import described
from ranflow.rsrp.maps import ground_of, what_the_map_lacks
from ranflow.rsrp.model import Model, uses_obstacles
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import LEAST_ROWS, local_crs, points_of, what_is_missing
from ranflow.rsrp.set_aside import in_words, listed, refusal
from ranflow.rsrp.sources import Measurements, Source, checked, read_measurements, tables_of

ANSWERS = ("predicted_dbm", "low_dbm", "high_dbm", "weak_probability", "weak", "case", "outside")


class DataWarning(UserWarning):
    """Rows were set aside, or an input is missing."""


@dataclass(frozen=True)
class Predictor:
    model: Model
    cells: pd.DataFrame
    """So that a point needs only a cell's id and a position."""

    @classmethod
    def of(
        cls, measured: Measurements, params: RsrpParams, seed: int, options: InputOptions
    ) -> Self:
        if len(measured.rows) < LEAST_ROWS:
            raise InputError(
                "the measurements",
                f"{len(measured.rows)} usable rows are too few to learn from",
                f"Give at least {LEAST_ROWS}.",
            )
        crs = local_crs(measured.rows)
        points = points_of(measured.rows, crs)
        ground = ground_of(points, measured.rasters, crs)
        notes = what_is_missing(points) + what_the_map_lacks(points, ground)
        links = described(points, ground, traced=uses_obstacles(params.model, ground))
        model = Model.fit(links, ground, params.with_preset(), seed)
        facts = {"crs": crs, "simulated": measured.simulated, "notes": notes}
        predictor = cls(model, updated(cells_in(measured.rows), measured.cells))
        return predictor.recording(**facts, input=options.model_dump(), seed=seed)

    def recording(self, **facts: object) -> Self:
        manifest = self.model.manifest | {"ranflow": __version__} | facts
        return replace(self, model=replace(self.model, manifest=manifest))

    @property
    def manifest(self) -> dict[str, Any]:
        return self.model.manifest

    def predict(
        self, points: Source, cells: Source | None = None, options: InputOptions | None = None
    ) -> pd.DataFrame:
        """The table as given, with `ANSWERS` and `model_id`. `cells` adds or changes cells.

        A row that cannot be predicted keeps its place, with blanks and the reason in `outside`.
        """
        options = options or InputOptions(**self.manifest["input"])
        tables = list(tables_of(points, options))
        given = points if isinstance(points, pd.DataFrame) else None
        if given is None:
            given = pd.concat([one.table.frame for one in tables], ignore_index=True)
        where, crs = tables[0].table.where(), self.manifest["crs"]
        rows = read_links(tables).assign(file=str(tables[0].table.path))
        for name in of_receiver(tables[0]):
            said = f"'{tables[0].headers(name)[0]}' is taken for the receiver's. For the antenna's"
            warn(f"{said}, call it {name}", DataWarning, stacklevel=2)
        axes, others = (DEGREES, METRES) if crs else (METRES, DEGREES)
        if not set(axes) <= set(rows):
            raise InputError(
                where,
                f"the model was trained on positions in {'degrees' if crs else 'metres'}",
                f"Give the points as {' and '.join(axes)}.",
            )
        unused = [*others, *at_site(others), *MEASURED]
        table = updated(
            self.cells, None if cells is None else cell_table(list(tables_of(cells, options)))
        )
        rows, reasons = checked(
            rows.drop(columns=unused, errors="ignore"),
            table.drop(columns=unused, errors="ignore"),
            measured=False,
        )
        if len(reasons):
            set_aside = listed(rows, reasons)
            if len(reasons) == len(rows):
                raise refusal(set_aside, "No row can be predicted: mend them, or give --cells.")
            for sentence in in_words(set_aside):
                warn(f"not predicted: {sentence}", DataWarning, stacklevel=2)
            rows = rows.drop(index=reasons.index)
        answers = self.model.predict(self.model.described(points_of(rows, crs)))
        answers = answers.astype({"weak": "boolean"})
        if len(rows) < len(given):
            answers = answers.set_axis(rows.index).reindex(range(len(given)))
            answers.loc[reasons.index, "outside"] = reasons
        kept = given.drop(columns=list(ANSWERS), errors="ignore")
        return pd.concat([kept, answers.set_axis(given.index)], axis=1).assign(model_id=self.id)

    @cached_property
    def id(self) -> str:
        """As it is stored, or will be."""
        return self.manifest.get("id") or store.id_of(store.pack(self._stored().parts))

    def save(self, folder: str | PathLike[str]) -> None:
        store.save(Path(folder), self._stored())

    def _stored(self) -> store.Stored:
        stored = self.model.to_stored()
        table = np.frombuffer(parquet_bytes(self.cells.reset_index()), np.uint8)
        return replace(stored, parts={**stored.parts, "cells": {"table": table}})

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        stored = store.load(Path(folder))
        if "survey" not in stored.parts:
            raise InputError(
                folder, "this is no model of received power", "Give the --out of a fit."
            )
        cells = read_frame(stored.parts["cells"]["table"].tobytes()).set_index(KEY)
        return cls(Model.from_stored(stored), cells)


def fit(
    *sources: Source,
    model: str | None = None,
    params: RsrpParams | None = None,
    options: InputOptions | None = None,
    seed: int = 0,
) -> Predictor:
    """Trains on measurements, with any cell tables and GeoTIFF maps among the sources.

    Rows that are set aside, and inputs that are missing, are each a `DataWarning`.
    """
    params, options = params or RsrpParams(), options or InputOptions()
    params = RsrpParams(**params.model_dump() | {"model": model or params.model})
    measured = read_measurements(sources, options, params.validation.max_set_aside_share)
    for sentence in in_words(measured.set_aside):
        warn(f"set aside: {sentence}", DataWarning, stacklevel=2)
    predictor = Predictor.of(measured, params, seed, options)
    for note in predictor.manifest["notes"]:
        warn(note, DataWarning, stacklevel=2)
    return predictor
