"""The statistics of each snapshot of a sounding, with the noise rule and limits behind them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.batches import slices
from ranflow.channel.params import NoiseRule
from ranflow.radio import spreads
from ranflow.radio.delay_profiles import Profiles, of_frequency_response, of_impulse_response
from ranflow.radio.noise import detect
from ranflow.readers.sounding_types import (
    FrequencyResponses,
    ImpulseResponses,
    PathLists,
    Responses,
    Series,
    Sounding,
)
from ranflow.threads import threaded

RANGE_DB = 30.0
LOW_RANGE_DB = 20.0
# In a frequency response, weaker bins ahead of the peak are the window's skirts or spurs.
ARRIVAL_DB = 20.0
CHUNK_VALUES = 250_000
MISSING, EMPTY, ALL_NOISE = "some values are missing", "no power", "all noise"
NOISY = f"noise hides paths within {LOW_RANGE_DB:g} dB of the peak, so spreads may be too small"
ALIASED = "the paths fill over half the delay window, so some may be aliased"
WRAPPED = "the end of the delay window is taken to precede its start"


@dataclass(frozen=True)
class Statistics:
    snapshots: pd.DataFrame
    values: pd.DataFrame
    """The series that can be forecast."""
    record: pd.DataFrame
    """How each row came about."""
    notes: list[str]
    """What a reader must know before relying on the values."""

    def table(self) -> pd.DataFrame:
        return pd.concat([self.snapshots, self.values, self.record], axis=1)


def statistics_of(sounding: Sounding, rule: NoiseRule | None = None) -> Statistics:
    """Ready-made series stay as they are."""
    rule = rule or NoiseRule()
    if isinstance(sounding, PathLists):
        values, record, notes = _of_path_lists(sounding, rule)
    elif isinstance(sounding, Responses):
        values, record, notes = _of_responses(sounding, rule)
    else:
        assert isinstance(sounding, Series)
        values, record, notes = sounding.values, sounding.values[[]], []
    for note, count in record.get("note", pd.Series()).value_counts().items():
        notes += [f"{count:,} of {len(record):,} snapshots: {note}"] if note else []
    record = record.assign(simulated=True) if sounding.simulated else record
    return Statistics(sounding.snapshots, values, record, notes)


def profiles_of(responses: Responses, rows: slice) -> Profiles:
    """A snapshot with a missing value has no power."""
    impulse = isinstance(responses, ImpulseResponses)
    values = responses.values[rows]
    values = np.where(np.isfinite(values).all(axis=(1, 2), keepdims=True), values, 0)
    return (of_impulse_response if impulse else of_frequency_response)(values, responses.along)


def _of_path_lists(
    lists: PathLists, rule: NoiseRule
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    missing = np.isnan((lists.power_w * lists.delay_s).sum(axis=1))
    power_w = np.where(missing[:, None], 0, lists.power_w)
    said = "every listed path"  # whoever made the list has told its paths from the noise
    if rule.range_db != "auto":
        power_w *= power_w >= power_w.max(axis=1, keepdims=True) * 10 ** (-rule.range_db / 10)
        said = f"paths within {rule.range_db:g} dB of the strongest"
    values = _of_paths(lists.delay_s, power_w)
    for name, angle_deg in lists.angles_deg.items():
        values[name.replace("_deg", "_spread_deg")] = spreads.angle_spread_deg(angle_deg, power_w)
    count = (power_w > 0).sum(axis=1)
    note = np.select([missing, count == 0], [MISSING, EMPTY], "")
    record = pd.DataFrame({"paths": count, "noise_rule": said, "note": note})
    return values, record, [f"Counted: {said}"]


def _of_responses(
    responses: Responses, rule: NoiseRule
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    parts = threaded(
        lambda rows: _of_profiles(profiles_of(responses, rows), rule), _chunks(responses)
    )
    values, record = (pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True))
    record.loc[~np.isfinite(responses.values).all(axis=(1, 2)), "note"] = MISSING
    notes = [f"Counted: {record['noise_rule'].iloc[0]}", _resolution(responses, values, record)]
    if isinstance(responses, FrequencyResponses):
        values = values.drop(columns="first_arrival_ns")  # its phase does not fix this
        mean_w = np.square(np.abs(responses.values), dtype=float).mean(axis=(1, 2))
        values["path_gain_db"] = np.where(record["bins"] > 0, spreads.decibels(mean_w), np.nan)
    return values, record, notes


def _chunks(responses: Responses) -> Iterator[slice]:
    size = max(1, CHUNK_VALUES // responses.values[0].size)
    return slices(len(responses.values), size)


def _of_profiles(profiles: Profiles, rule: NoiseRule) -> tuple[pd.DataFrame, pd.DataFrame]:
    range_db = RANGE_DB if rule.range_db == "auto" else rule.range_db
    floor_w = None if rule.floor_db is None else 10 ** (rule.floor_db / 10)
    found = detect(profiles, rule.margin_db, range_db, floor_w)
    said = f"bins within {range_db:g} dB of the peak"
    if np.isnan(found.noise_w).all():
        said += ", with too few bins to estimate the noise"
    else:
        floor = "the estimated noise" if floor_w is None else f"a floor of {rule.floor_db:g} dB"
        said += f" and {rule.margin_db:g} dB over {floor}"
    count, peak_w = (found.power_w > 0).sum(axis=1), profiles.power_w.max(axis=1)
    clear_db = spreads.decibels(peak_w) - spreads.decibels(found.noise_w)
    extent_s = np.ptp(np.where(found.power_w > 0, found.delay_s, found.delay_s[:, :1]), axis=1)
    notes = {
        EMPTY: peak_w == 0,
        ALL_NOISE: count == 0,
        NOISY: clear_db - rule.margin_db < LOW_RANGE_DB,
        ALIASED: (profiles.lobe_s > 0)
        & (extent_s > profiles.bin_s * profiles.power_w.shape[1] / 2),
        WRAPPED: found.wrapped,
    }
    record = {
        "bins": count,
        "noise_db": spreads.decibels(found.noise_w),
        "peak_to_noise_db": clear_db,
        "resolution_ns": profiles.resolution_s * 1e9,
        "noise_rule": said,
        "note": np.select(list(notes.values()), list(notes), ""),
    }
    return _of_paths(found.delay_s, found.power_w, profiles.lobe_s), pd.DataFrame(record)


def _of_paths(delay_s: Floats, power_w: Floats, lobe_s: float = 0) -> pd.DataFrame:
    least_w = power_w.max(axis=1, keepdims=True) * 10 ** (-ARRIVAL_DB / 10) if lobe_s else 0
    first_s = spreads.first_arrival_s(delay_s, power_w * (power_w >= least_w))
    return pd.DataFrame(
        {
            "path_gain_db": spreads.decibels(power_w.sum(axis=1)),
            "first_arrival_ns": first_s * 1e9,
            "mean_delay_ns": (spreads.mean_delay_s(delay_s, power_w) - first_s) * 1e9,
            "rms_delay_spread_ns": spreads.rms_delay_spread_s(delay_s, power_w) * 1e9,
            "k_factor_db": spreads.k_factor_db(delay_s, power_w, lobe_s),
            "coherence_bandwidth_mhz": spreads.coherence_bandwidth_hz(delay_s, power_w) / 1e6,
        }
    )


def _resolution(responses: Responses, values: pd.DataFrame, record: pd.DataFrame) -> str:
    resolution_ns = record["resolution_ns"].iloc[0]
    said = f"Paths less than {resolution_ns:.3g} ns apart are not told apart"
    if isinstance(responses, FrequencyResponses):
        flat = np.ones((1, 1, len(responses.along)), dtype=complex)
        ideal = _of_profiles(of_frequency_response(flat, responses.along), NoiseRule())[0].iloc[0]
        said += (
            f", and one ideal path shows a spread of {ideal['rms_delay_spread_ns']:.3g} ns and a "
            f"coherence bandwidth of {ideal['coherence_bandwidth_mhz']:.3g} MHz"
        )
    if under := (values["rms_delay_spread_ns"] < resolution_ns).sum():
        said += f". The spread of {under:,} snapshots is under that resolution"
    return said
