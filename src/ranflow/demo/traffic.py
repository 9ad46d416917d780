"""One week of the city: who is served by which cell, and the counters and samples that follow."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from scipy.special import expit

from ranflow.arrays import Floats, Ints
from ranflow.demo.city import City, to_degrees
from ranflow.demo.edits import Edits, edited
from ranflow.demo.faults import Fault, cells_in_week, demand_factors
from ranflow.demo.radio_links import OUTSIDE, Links

FIRST_MONDAY = datetime(2026, 1, 5)
HOURS = 168
PRBS = 100
NOISE_DBM = -123.0  # in one 15 kHz subcarrier, with a 9 dB noise figure
NEIGHBOUR_LOAD = 0.25
USERS_AT_SPOT = 0.12
USER_MBIT_PER_S = 0.55
SAMPLES_PER_SPOT = 1.0
MDT_SHARE = 0.7


@dataclass(frozen=True)
class Week:
    cells: pd.DataFrame
    counters: pd.DataFrame
    samples: pd.DataFrame


@dataclass(frozen=True)
class Service:
    """What each spot gets."""

    cell: Ints
    users: Floats
    rsrp_dbm: Floats
    sinr_db: Floats

    def cell_mean(self, values: Floats, cells: int) -> Floats:
        """Over each cell's users, as a column."""
        users = np.bincount(self.cell, self.users, cells)
        return (np.bincount(self.cell, self.users * values, cells) / users.clip(1e-9))[:, None]


def monday_of(week: int) -> datetime:
    return FIRST_MONDAY + timedelta(weeks=week)


def simulate_week(
    city: City, links: Links, faults: list[Fault], week: int, edits: Edits | None = None
) -> Week:
    """The same whichever other weeks are simulated."""
    cells, rng = edited(cells_in_week(city, faults, week), edits or {}), city.rng(2, week)
    crowds = city.places["popularity"] * demand_factors(city, faults, week)
    crowds = crowds.to_numpy() * np.exp(0.2 * _wandering(city, 3, len(crowds), week))
    users = USERS_AT_SPOT * np.where(links.place == OUTSIDE, 0.6, crowds[links.place])

    heard_mw = 10 ** (links.rsrp_dbm(cells) / 10) * cells["on_air"].to_numpy()[links.cell]
    best_mw = heard_mw.max(axis=1)
    others_mw = NEIGHBOUR_LOAD * (heard_mw.sum(axis=1) - best_mw) + 10 ** (NOISE_DBM / 10)
    serving = links.cell[np.arange(len(users)), heard_mw.argmax(axis=1)]
    service = Service(serving, users, 10 * np.log10(best_mw), 10 * np.log10(best_mw / others_mw))

    wear = np.exp(0.25 * _wandering(city, 4, len(cells), week))[:, None]
    counters = _counters(service, wear, rng)
    rows = pd.DataFrame({name: values.ravel() for name, values in counters.items()})
    hours = pd.date_range(monday_of(week), periods=HOURS, freq="h")
    keys = cells[["site", "cell", "built"]].merge(hours.to_frame(name="time"), how="cross")
    rows = pd.concat([keys[["time", "site", "cell"]], rows], axis=1)[keys["built"]]
    return Week(cells[cells["built"]], rows, _samples(service, links, cells, week, rng))


def _wandering(city: City, purpose: int, count: int, week: int) -> Floats:
    """Unit noise that keeps 0.8 of last week's value."""
    rng = city.rng(purpose)
    value = rng.standard_normal(count)
    for _ in range(week):
        value = 0.8 * value + 0.6 * rng.standard_normal(count)
    return value


def _rhythm() -> Floats:
    day, hour = np.divmod(np.arange(HOURS), 24)
    return (1 - 0.75 * np.cos(2 * np.pi * (hour - 4) / 24)) * np.where(day >= 5, 0.85, 1.06)


def _counters(service: Service, wear: Floats, rng: np.random.Generator) -> dict[str, Floats | Ints]:
    """[cell, hour] for each counter. Failures grow with weak signal, overload and worn hardware."""
    cells = len(wear)
    users = np.bincount(service.cell, service.users, cells)[:, None] * _rhythm()
    users = users * rng.lognormal(0, 0.15, users.shape)
    bits_per_hz = (0.6 * np.log2(1 + 10 ** (service.sinr_db / 10))).clip(0.15, 4.4)
    capacity_mbit = 18 / service.cell_mean(1 / bits_per_hz, cells).clip(0.1)
    load = users * USER_MBIT_PER_S / capacity_mbit
    weak = service.cell_mean(expit((-108 - service.rsrp_dbm) / 3), cells)
    noisy = service.cell_mean(expit((2 - service.sinr_db) / 2), cells)
    overload = (load - 0.8).clip(0, 3)

    def failing(base: float, by_radio: Floats, by_load: float) -> Floats:
        return (base * wear + by_radio + by_load * overload).clip(0, 0.5)

    counters: dict[str, Floats | Ints] = {}
    procedures: list[tuple[str, Floats | float, Floats]] = [
        ("rrc", 110, failing(0.001, 0.015 * weak, 0.02)),
        ("erab", 150, failing(0.0008, 0.006 * weak, 0.015)),
        ("volte", 4, failing(0.001, 0.01 * weak, 0.01)),
        ("intra_ho", 12, failing(0.003, 0.02 * noisy, 0.005)),
        ("inter_ho", 30, failing(0.006, 0.04 * noisy + 0.02 * weak, 0.01)),
        ("srvcc", 0.1 + 2 * weak, failing(0.02, 0.1 * weak, 0)),
    ]
    for name, per_user, failure in procedures:
        attempts = counters[f"{name}_att"] = rng.poisson(per_user * users)
        counters[f"{name}_succ"] = rng.binomial(attempts, 1 - failure)
    counters["context_succ"] = counters["rrc_succ"]
    for name, of, chance in [
        ("erab_drops", "erab_succ", failing(0.0005, 0.012 * weak + 0.003 * noisy, 0.002)),
        ("volte_drops", "volte_succ", failing(0.001, 0.02 * weak, 0.002)),
        ("context_drops", "context_succ", failing(0.0006, 0.012 * weak, 0.002)),
        ("rrc_reest_att", "rrc_att", failing(0.002, 0.03 * weak + 0.01 * noisy, 0.003)),
    ]:
        counters[name] = rng.binomial(counters[of].astype(int), chance)

    for link, volume, speed in [("dl", 1.0, 1.0), ("ul", 0.12, 0.3 * (1 - 0.7 * weak))]:
        used = (load * volume / speed).clip(0, 0.98)
        bits = (used * capacity_mbit * speed * 3.6e9).astype(np.int64)
        user_kbit_per_s = 1000 * capacity_mbit * speed * (1 - 0.9 * used)
        counters[f"{link}_bits"], counters[f"{link}_last_tti_bits"] = bits, bits // 5
        counters[f"{link}_ms"] = (0.8 * bits / user_kbit_per_s).astype(np.int64)
        counters[f"{link}_prb_used"] = (PRBS * used).round(2)
        counters[f"{link}_prb_avail"] = np.full(used.shape, PRBS)
    reports = counters["cqi_reports"] = rng.poisson(2000 * users)
    counters["cqi_good"] = rng.binomial(reports, (1 - noisy).clip(0, 1))
    return counters


def _samples(
    service: Service, links: Links, cells: pd.DataFrame, week: int, rng: np.random.Generator
) -> pd.DataFrame:
    counts = rng.poisson(SAMPLES_PER_SPOT * service.users / USERS_AT_SPOT)
    spots = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    mdt = rng.random(len(spots)) < MDT_SHARE
    error_m = rng.standard_normal((2, len(spots))) * np.where(mdt, 3, 30)
    longitude, latitude = to_degrees(links.x_m[spots] + error_m[0], links.y_m[spots] + error_m[1])
    hours = rng.choice(HOURS, len(spots), p=_rhythm() / _rhythm().sum())
    seconds = np.sort(3600 * hours + rng.integers(3600, size=len(spots)))
    rsrp_dbm = service.rsrp_dbm[spots] + rng.normal(0, 2.5, len(spots))
    samples = {
        "time": monday_of(week) + pd.to_timedelta(seconds, unit="s"),
        "cell": cells["cell"].to_numpy()[service.cell[spots]],
        "longitude": longitude,
        "latitude": latitude,
        "rsrp_dbm": rsrp_dbm.round().clip(-140, -44),
        "source": np.where(mdt, "mdt", "mr"),
    }
    return pd.DataFrame(samples)
