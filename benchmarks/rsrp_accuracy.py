"""The error of received power on the public measurements. Each ratio is a peer's RMSE over ours."""

import ast
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Result, public
from ranflow import rsrp
from ranflow.readers.options import InputOptions
from ranflow.rsrp.comparison import Division, comparison, held_out_predictions
from ranflow.rsrp.feature_sets import elman_sequences
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.metrics import scores
from ranflow.rsrp.params import CALIBRATED, ELMAN, MODELS, RsrpParams
from ranflow.rsrp.points import local_crs, points_of
from ranflow.rsrp.published import elman_network
from ranflow.rsrp.sources import Source, read_measurements

# The RMSE in dB and the PCRR that were aimed for.
TARGETS = {"row": (4.25, 0.75), "block": (5.95, 0.64), "cell": (8.2, 0.5), "site": (8.7, 0.47)}
PARAMS = RsrpParams()
SEEDS = 5


def district() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows under their own headers, and each row's fold under each split."""
    return tuple(
        pd.read_parquet(public(f"huawei-rsrp/{name}.parquet")) for name in ("district", "folds")
    )


def points(*sources: Source) -> pd.DataFrame:
    rows = read_measurements(sources, InputOptions(), 0.2).rows
    return points_of(rows, local_crs(rows))


def district_division(split: str, most_rows: int) -> Division:
    """Fold 0 against the rest, on a random sample of the rows."""
    rows, folds = district()
    every = points(rows).assign(tested=folds[split] == 0)
    some = every.sample(most_rows, random_state=0).sort_index(ignore_index=True)
    return Division.of(some, Ground.of_pixels(some[:1]), some.pop("tested").to_numpy(), split)


def _on_district(*splits: str) -> Iterator[Result]:
    rows, folds = district()
    for split in splits:
        tested = folds[split] == 0
        made = rsrp.fit(rows[~tested]).predict(rows[tested])
        figures = scores(made["RSRP"].to_numpy(), made, PARAMS.weak_dbm)
        (rmse_db, pcrr), name = TARGETS[split], f"RSRP, {split} split"
        yield Result(f"{name}, RMSE", f"{rmse_db} dB", rmse_db / figures["rmse_db"], 1, figures)
        yield Result(f"{name}, PCRR", f"{pcrr}", figures["pcrr"] / pcrr, 1)


def bench_measured_cells() -> Iterator[Result]:
    yield from _on_district("row", "block")


def bench_new_cells() -> Iterator[Result]:
    yield from _on_district("cell", "site")


def bench_published_models() -> Iterator[Result]:
    """Every model on the same 25,000 rows of the district, with the default params."""
    for split in TARGETS:
        division = district_division(split, 25_000)
        made = [(name, division, division.predictions(name, PARAMS, 0)) for name in MODELS]
        errors = comparison(made, PARAMS).set_index("model")["rmse_db"]
        best = errors.drop("default").idxmin()
        ratio = errors[best] / errors["default"]
        yield Result(f"RSRP, {split} split, thinned", best, ratio, 1, errors.round(2).to_dict())


def bench_published_claims() -> Iterator[Result]:
    """The two methods whose authors report figures, on random rows as they split them."""
    division = district_division("row", 200_000)
    claims = {"forest": ("pcrr", 0.894), "improved_ga_elman": ("within_5_db", 0.9276)}
    made = [(name, division, division.predictions(name, PARAMS, 0)) for name in claims]
    table = comparison(made, PARAMS).set_index("model")[["rmse_db", "pcrr", "within_5_db"]]
    for name, (metric, claimed) in claims.items():
        ratio, details = table.loc[name, metric] / claimed, table.loc[name].round(3).to_dict()
        yield Result(f"RSRP, {name}, {metric}", f"the published {claimed}", ratio, None, details)


def drive_tests() -> dict[str, pd.DataFrame]:
    recife, powder = public("drive-tests/recife-gsm1800"), public("drive-tests/powder-462mhz")
    sites = pd.read_csv(recife / "BTSs_Data.csv", sep=";")
    sites["lon"] = sites["lon"].mask(sites["lon"] > -10, sites["lon"] * 10)  # a slipped point

    # The transmitter moves and the receivers stay, so each receiver is a cell.
    fixed = ast.literal_eval((powder / "location_coordinates.json").read_text())
    fixed = pd.DataFrame(
        [(name, *at) for name, at in fixed.items() if at], columns=["cell", "lat", "lon"]
    )
    wide = pd.read_csv(powder / "single_tx.csv").rename(
        columns={"tx_x_coord": "lat", "tx_y_coord": "lon"}
    )
    heard = wide.melt(["lat", "lon"], list(fixed["cell"]), "cell", "rsrp").query("rsrp != -101")
    return {
        "Recife": points(recife / "measurements.csv", sites),
        "South Bend": points(public("drive-tests/south-bend-lte")),
        "POWDER": points(heard, fixed.assign(frequency_mhz=462.7)),
    }


def bench_drive_tests() -> Iterator[Result]:
    """Five folds of 100 m blocks."""
    compare = {"models": ["default", *CALIBRATED], "splits": ["block"], "folds": 5}
    params = RsrpParams(compare=compare)
    for name, links in drive_tests().items():
        made: dict[str, list[pd.DataFrame]] = {}
        inputs = partial(tuple, (links, Ground.of_pixels(links)))
        for model, division, answers in held_out_predictions(inputs, params, 0):
            made.setdefault(model, []).append(answers.assign(rsrp_dbm=division.test["rsrp_dbm"]))
        pooled = {model: pd.concat(folds) for model, folds in made.items()}
        figures = {
            model: scores(one["rsrp_dbm"].to_numpy(), one, -103) for model, one in pooled.items()
        }
        best = min(CALIBRATED, key=lambda model: figures[model]["rmse_db"])
        ours, theirs = figures["default"], figures[best]["rmse_db"]
        details = {key: ours[key] for key in ("rmse_db", "in_interval")} | {"peer_rmse_db": theirs}
        yield Result(f"RSRP, {name}", best, theirs / ours["rmse_db"], 1, details)


def bench_elman_variants() -> Iterator[Result]:
    """The other two spend on gradient descent the CPU time that the improved one takes in all."""
    division = district_division("row", 25_000)
    params = RsrpParams(search={"population": 200, "generations": 200}, train={"epochs": 20})
    x, test_x = (
        elman_sequences(one, division.ground) for one in (division.training, division.test)
    )

    def trial(name: str, seed: int, **changes: int) -> tuple[float, float]:
        network, start = (
            elman_network(name, params, seed).set_params(**changes),
            time.process_time(),
        )
        network.fit(x, division.training["rsrp_dbm"])
        seconds = time.process_time() - start
        return seconds, np.sqrt(np.mean((network.predict(test_x) - division.test["rsrp_dbm"]) ** 2))

    trial(ELMAN[-1], 0, generations=1, epochs=1)  # loads the compiled kernel
    runs = {ELMAN[-1]: np.array([trial(ELMAN[-1], seed) for seed in range(SEEDS)])}
    budget_s, epoch_s = runs[ELMAN[-1]][:, 0].mean(), trial("elman", 0, epochs=40)[0] / 40
    for name in ELMAN[:-1]:
        epochs = round((budget_s - trial(name, 0, epochs=0)[0]) / epoch_s)
        runs[name] = np.array([trial(name, seed, epochs=epochs) for seed in range(SEEDS)])
    for name in ELMAN[:-1]:
        details = {
            one: {
                "seconds": runs[one][:, 0].mean(),
                "rmse_db": runs[one][:, 1].mean(),
                "sd": runs[one][:, 1].std(ddof=1),
            }
            for one in (ELMAN[-1], name)
        }
        ratio = runs[name][:, 1].mean() / runs[ELMAN[-1]][:, 1].mean()
        yield Result(f"Improved GA-Elman against {name}", name, ratio, None, details)
