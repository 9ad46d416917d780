"""Checks every raw row, and leaves each period's sums by cell. No later stage reads raw files."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ranflow.errors import InputError
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes, keep_folder, read_json, write_bytes, write_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.partitions import (
    CheckedFile,
    by_period,
    check_files,
    spans_of,
    stop_if_too_many_set_aside,
    write_checks,
)
from ranflow.pipeline.periods import changes, period_file, spans
from ranflow.pipeline.pieces import interval_s
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.poi import paths
from ranflow.poi.agreement import POSITIONED, disagreement
from ranflow.poi.availability import availability
from ranflow.poi.checks import ruled_counters, ruled_samples
from ranflow.poi.completeness import Arrival, stop_if_column_gone, why_provisional
from ranflow.poi.formulas import columns_needed
from ranflow.poi.kpis import SAMPLED
from ranflow.poi.network_files import cells_entry, places_entry
from ranflow.poi.params import PoiParams
from ranflow.poi.sums import possible
from ranflow.poi.tallies import counter_tally, sample_tally
from ranflow.readers.coordinates import declared_crs


def run(stage: Stage, params: PoiParams) -> None:
    counters, samples = _checked_files(stage, params)
    places = places_entry(stage)
    outlines = places.read("outlines")
    cells = cells_entry(stage)
    simulated = all_simulated(
        {file.path: file.simulated for file in counters + samples}
        | places.json("simulated")
        | cells.json("simulated")
    )
    columns = {name for file in counters for name in file.columns}
    kpis = availability(params, columns.union(SAMPLED if samples else []))

    periods = _counter_periods(stage, params, counters)
    sampled = {period: files for period, files in by_period(samples).items() if period in periods}
    if sampled:
        _stop_if_positions_disagree(
            stage, max(sampled), sampled[max(sampled)], cells.read("cells"), outlines
        )
    tallies = {
        period: stage.cache.entry(
            ("samples", period, [file.digests[period] for file in files], outlines),
            partial(sample_tally, period, files, outlines),
        )
        for period, files in sampled.items()
    }
    for period, summary in _written(stage, paths.SAMPLE_COUNTS, tallies).items():
        periods[period] |= {"samples": summary["rows"], "samples_digest": summary["digest"]}
    write_bytes(paths.OUTLINES, outlines)
    write_bytes(paths.LINKS, places.read("links"))
    write_bytes(paths.CELLS, cells.read("cells"))

    set_aside = write_checks(stage, paths.REPORTS, counters + samples, [cells, places])
    _write_summaries(stage, {"simulated": simulated, "kpis": kpis, "periods": periods}, set_aside)


def _checked_files(stage: Stage, params: PoiParams) -> tuple[list[CheckedFile], list[CheckedFile]]:
    options, settings, formulas = stage.shared.input, params.validation, params.formulas()
    terms = sorted({term for formula in formulas.values() for term in formula.terms})
    rules = (options, terms, settings.model_dump(exclude={"max_set_aside_share"}))
    check = partial(ruled_counters, formulas=formulas, settings=settings, options=options)
    counters = check_files(stage, RAW / "kpi", check, rules, params.period)
    check = partial(ruled_samples, options=options)
    samples = check_files(stage, RAW / "mdt", check, options, params.period)
    if untimed := [file.path for file in samples if not file.columns]:
        stage.say(f"{len(untimed):,} files have no times and are passed over, such as {untimed[0]}")
    samples = [file for file in samples if file.path not in untimed]
    for files in (counters, samples):
        limit = "poi.validation.max_set_aside_share"
        stop_if_too_many_set_aside(files, settings.max_set_aside_share, limit)
    return counters, samples


def _stop_if_positions_disagree(
    stage: Stage, period: str, files: Sequence[CheckedFile], cells: bytes, outlines: bytes
) -> None:
    """Once the user has declared both systems, their word stands and a doubt is only said."""

    def build() -> Members:
        found = disagreement(
            spans_of(period, files, POSITIONED), read_frame(cells), read_frame(outlines)
        )
        return {"found": json_bytes(found)}

    inputs = ("agreement", [file.digests[period] for file in files], cells, outlines)
    if not (found := stage.cache.entry(inputs, build).json("found")):
        return
    folder = RAW / found["folder"]
    if not all(
        declared_crs(path, stage.shared.input) for path in [Path(files[0].path), *files_in(folder)]
    ):
        example = f"{{mdt: wgs84, {folder.name}: gcj02}}"
        fix = f"Declare the system of both in params.yaml, such as input.crs: {example}."
        raise InputError(folder, found["cause"], fix)
    stage.say(f"check input.crs for {folder}: {found['cause']}")


def _counter_periods(
    stage: Stage, params: PoiParams, counters: Sequence[CheckedFile]
) -> dict[str, dict[str, Any]]:
    files_of, formulas = by_period(counters), params.formulas()
    if not files_of:
        raise InputError(counters[0].path, "no row of any file can be used", "Export them again.")
    terms = {name: formula.terms for name, formula in formulas.items()}
    lone_interval_s = interval_s([file.first_time for file in counters])
    tallies, zone = {}, stage.shared.input.timezone
    for period, files in files_of.items():
        lone = None if any(file.interval_s for file in files) else lone_interval_s
        inputs = (
            period,
            [(file.digests[period], file.interval_s) for file in files],
            terms,
            lone,
            zone,
        )
        tallies[period] = stage.cache.entry(
            inputs, partial(counter_tally, period, files, formulas, lone, zone)
        )

    periods: dict[str, dict[str, Any]] = {}
    earlier: list[Arrival] = []
    for period, summary in _written(stage, paths.COUNTER_SUMS, tallies).items():
        now = Arrival(**summary.pop("arrival"))
        if earlier:
            needed = columns_needed(possible(formulas, earlier[-1].columns))
            stop_if_column_gone(period, now, earlier[-1], needed, files_of[period])
        periods[period] = summary | {
            "cells": now.cells,
            "provisional": why_provisional(now, earlier),
        }
        earlier.append(now)
    return periods


def _written(stage: Stage, folder: Path, tallies: Mapping[str, Entry]) -> dict[str, Any]:
    """Writes each period's table, and returns its summary."""
    stage.build(tallies.values(), f"summed {folder.name} of period")
    keep_folder(folder)
    for period, tally in tallies.items():
        write_bytes(period_file(folder, period), tally.read("table"))
    return {period: tally.json("summary") for period, tally in tallies.items()}


def _write_summaries(stage: Stage, index: Mapping[str, Any], set_aside: int) -> None:
    def contents(periods: Mapping[str, Any]) -> dict[str, object]:
        return {name: (one["digest"], one.get("samples_digest")) for name, one in periods.items()}

    # dvc.yaml has DVC leave this one output in place, so that a run can say what is new.
    before = read_json(paths.VALIDATED_INDEX) if paths.VALIDATED_INDEX.exists() else {}
    periods, kpis = index["periods"], index["kpis"]
    stage.say(changes(contents(before.get("periods", {})), contents(periods)))
    write_json(paths.VALIDATED_INDEX, index)

    provisional = [period for period, summary in periods.items() if summary["provisional"]]
    if provisional:
        why = "in the last, " * (len(provisional) > 1) + periods[provisional[-1]]["provisional"]
        stage.say(f"provisional: {spans(provisional)} ({why})")
    stage.say(f"the files allow {len(kpis['possible'])} KPIs: {', '.join(kpis['possible'])}")
    metrics = {
        "simulated": index["simulated"],
        "periods": len(periods),
        "provisional_periods": len(provisional),
        "counter_rows": sum(summary["rows"] for summary in periods.values()),
        "repeated_rows": sum(summary["repeated"] for summary in periods.values()),
        "samples": sum(summary.get("samples", 0) for summary in periods.values()),
        "set_aside_rows": set_aside,
        "kpis": len(kpis["possible"]),
    }
    write_json(paths.VALIDATION_METRICS, metrics)
