"""Membership, KPIs, scores, grades and causes for each period, and the training window's file.

While the training window's periods stay the same so do its bytes, and DVC does not retrain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from ranflow.errors import InputError
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import read_json, write_bytes, write_json
from ranflow.pipeline.fingerprints import digest, file_digest
from ranflow.pipeline.frames import csv_bytes, parquet_bytes, read_frame, write_csv, write_frame
from ranflow.pipeline.periods import Chosen, choose, event_in, period_file, periods_between, spans
from ranflow.pipeline.raw import RAW
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.poi import causes, paths
from ranflow.poi.features import Measured, grade, measure, whole
from ranflow.poi.grading import Scale
from ranflow.poi.history import Memory
from ranflow.poi.joins import NAMES
from ranflow.poi.membership import Network, no_samples
from ranflow.poi.params import PoiParams
from ranflow.poi.windows import too_few, training_rows

Frames = TypeVar("Frames", Measured, Memory)


def run(stage: Stage, params: PoiParams) -> None:
    params, validated = params.with_preset(), read_json(paths.VALIDATED_INDEX)
    simulated = validated["simulated"]
    periods = {
        period: {
            "provisional": one["provisional"],
            "event": event_in(period, stage.shared.calendar),
        }
        for period, one in validated["periods"].items()
    }
    typical = [period for period, about in periods.items() if not any(about.values())]
    training = choose(params.training_window, typical, params.period)
    reference = choose(params.grading.window, typical, params.period)

    measured = _measured(stage, params, validated["periods"])
    scale = _scale(params, measured, reference)
    graded = _graded(stage, params, measured, scale, periods, simulated=simulated)
    for period, entry in graded.items():
        rows = entry.read("rows")
        write_bytes(period_file(paths.PERIOD_FEATURES, period), rows)
        write_bytes(period_file(paths.PERIOD_MEMBERS, period), measured[period].read("members"))
        periods[period]["digest"] = digest(rows)
    header = csv_bytes(pd.DataFrame(columns=["period", *causes.COLUMNS, "simulated"]))
    write_bytes(paths.CAUSES, header + b"".join(one.read("causes") for one in graded.values()))

    unjoined = read_frame(measured[max(measured)].read("unjoined"))
    write_csv(paths.UNJOINED, unjoined.assign(period=max(measured), simulated=simulated))
    if strangers := unjoined["cell"].nunique():
        stage.say(f"{strangers:,} cells do not join across the files: see {paths.UNJOINED}")

    if reference.missing:
        stage.say(f"the grading reference {reference.missing}: grades will move until it is full")
    _say_if_moved(stage, {"training": training, "reference": reference})
    _write_training(stage, params, training, graded, scale, simulated=simulated)
    kpis = {name: params.kpis[name].better for name in validated["kpis"]["possible"]}
    index = {
        "simulated": simulated,
        "reference": asdict(reference),
        "training": asdict(training),
        "scale": asdict(scale),
    }
    write_json(
        paths.FEATURES_INDEX, index | {"kpis": kpis, "unjoined": strangers, "periods": periods}
    )


def _say_if_moved(stage: Stage, windows: Mapping[str, Chosen]) -> None:
    # dvc.yaml has DVC leave the index in place.
    before = read_json(paths.FEATURES_INDEX) if paths.FEATURES_INDEX.exists() else {}
    effects = {"training": "the model retrains", "reference": "all grades change"}
    for name, window in windows.items():
        if (old := before.get(name)) and not old["missing"] and old["periods"] != window.periods:
            stage.say(
                f"the {name} window has moved from {spans(old['periods'])}, so {effects[name]}"
            )


def _measured(stage: Stage, params: PoiParams, periods: Mapping[str, Any]) -> dict[str, Entry]:
    files = (paths.OUTLINES, paths.LINKS, paths.CELLS)
    network = Once(lambda: Network(*map(read_frame, files)))

    def build(period: str, before: Sequence[str]) -> Members:
        cells = read_frame(period_file(paths.COUNTER_SUMS, period)).set_index("cell")
        lately = [read_frame(period_file(paths.COUNTER_SUMS, one), NAMES) for one in before]
        sampled = period_file(paths.SAMPLE_COUNTS, period)
        counts = read_frame(sampled) if sampled.exists() else no_samples()
        return _packed(measure(period, cells, counts, network(), params, lately))

    formulas = {
        name: (kpi.formula, kpi.otherwise, kpi.failures) for name, kpi in params.kpis.items()
    }
    shared = ([file_digest(path) for path in files], formulas, params.membership)
    # Only a cell-to-POI table can name a cell that is not in service.
    looks_back = params.grading.silent_periods * bool(len(read_frame(paths.LINKS)))
    entries, names = {}, list(periods)
    for at, (period, one) in enumerate(periods.items()):
        before = names[max(at - looks_back, 0) : at]
        digests = [periods[name]["digest"] for name in [*before, period]]
        inputs = (period, digests, one.get("samples_digest"), shared)
        entries[period] = stage.cache.entry(inputs, partial(build, period, before))
    stage.build(entries.values(), "measured period")
    return entries


def _scale(params: PoiParams, measured: Mapping[str, Entry], reference: Chosen) -> Scale:
    window = params.grading.window
    if not reference.periods and (window.start or window.end):
        raise InputError(
            "params.yaml, poi.grading.window",
            f"the window holds no complete period; the data covers {spans(measured)}",
            "Move its dates.",
        )
    # Until one period is complete, the provisional ones are all there is to go by.
    periods = reference.periods or list(measured)
    rows = pd.concat([read_frame(measured[period].read("pois")) for period in periods])
    if rows[list(params.kpis)].isna().all(axis=None):
        raise InputError(
            RAW,
            f"no POI has a KPI in the grading reference ({spans(periods)})",
            "Check that the counters are not all zero, that they use the same cell ids as the "
            "samples or the cell table, and that those lie among the places.",
        )
    return Scale.fit(
        rows[whole(rows)] if reference.periods and whole(rows).any() else rows, params.kpis
    )


def _graded(
    stage: Stage,
    params: PoiParams,
    measured: Mapping[str, Entry],
    scale: Scale,
    periods: Mapping[str, Mapping[str, str]],
    *,
    simulated: bool,
) -> dict[str, Entry]:
    """Each period's entry is keyed on the one before it, whose memory it takes."""
    entries: dict[str, Entry] = {}

    def build(period: str, before: str | None, flags: dict[str, bool]) -> Members:
        memory = Memory.blank()
        if before:
            memory = _unpacked(Memory, entries[before])
            memory = memory.aged(periods_between(before, period), params.grading.silent_periods)
        graded = grade(_unpacked(Measured, measured[period]), memory, scale, params, **flags)
        table = graded.causes.assign(period=period, simulated=simulated)
        return {
            "rows": parquet_bytes(graded.rows.assign(period=period)),
            "causes": csv_bytes(table[["period", *causes.COLUMNS, "simulated"]], header=False),
            **_packed(graded.memory),
        }

    chain, before = digest(asdict(scale), params.kpis, params.grading, simulated), None
    for period, about in periods.items():
        flags = {name: bool(reason) for name, reason in about.items()}
        inputs = (chain, measured[period].key, flags)
        entries[period] = stage.cache.entry(inputs, partial(build, period, before, flags))
        chain, before = entries[period].key, period
    stage.build(entries.values(), "graded period", here=True)
    return entries


def _write_training(
    stage: Stage,
    params: PoiParams,
    window: Chosen,
    graded: Mapping[str, Entry],
    scale: Scale,
    *,
    simulated: bool,
) -> None:
    rows, missing = pd.DataFrame(), window.missing
    if not missing:
        rows = training_rows({one: read_frame(graded[one].read("rows")) for one in window.periods})
        missing = too_few(rows)
    write_frame(paths.TRAINING_ROWS, rows)
    index = {
        "simulated": simulated,
        "periods": window.periods,
        "missing": missing and f"the training window {missing}",
        "features": {name: params.kpis[name].unit for name in scale.means},
    }
    write_json(paths.TRAINING_INDEX, index)
    stage.say(str(index["missing"] or f"the training window is {spans(window.periods)}"))


def _packed(frames: Measured | Memory) -> Members:
    return {name: parquet_bytes(frame) for name, frame in vars(frames).items()}


def _unpacked(kind: type[Frames], entry: Entry) -> Frames:
    return kind(*(read_frame(entry.read(field.name)) for field in fields(kind)))
