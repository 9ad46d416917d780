import numpy as np
import pandas as pd
import pytest
import shapely

from ranflow.errors import InputError
from ranflow.readers.coordinates import to_wgs84
from tests.poi.small import CELLS, day, drop


def in_gcj02(frame):
    at = frame[["lon", "lat"]].to_numpy().T
    lon, lat = 2 * at - to_wgs84(*at, "gcj02")
    return frame.assign(lon=lon, lat=lat)


@pytest.fixture
def town(empty):
    """Twelve sites in Shanghai, 2 km apart, each with a crowded POI beside it."""
    sites = pd.DataFrame({"cell": CELLS, "lon": 121.3 + 0.02 * np.arange(12), "lat": 31.2})
    samples = sites.loc[sites.index.repeat(60)].assign(time="2026-03-02")
    samples[["lon", "lat"]] += np.random.default_rng(0).normal(0.001, 0.0005, (len(samples), 2))
    drop(empty, "a", day(2))

    def write(shifted):
        frames = {"mdt": samples, "cells": sites, "places": sites}
        frames = {name: in_gcj02(one) if name == shifted else one for name, one in frames.items()}
        lon, lat = frames["places"][["lon", "lat"]].to_numpy().T
        frames["places"] = pd.DataFrame(
            {"poi": CELLS, "wkt": shapely.box(lon, lat, lon + 0.002, lat + 0.002)}
        )
        for name, frame in frames.items():
            frame.to_csv(empty / f"data/raw/{name}/a.csv", index=False)
        return empty

    return write


@pytest.mark.parametrize(
    ("shifted", "message"),
    [
        ("mdt", "cells: .* if the samples were gcj02 and these wgs84"),
        ("cells", "cells: .* if the samples were wgs84 and these gcj02"),
        ("places", "places: .* if the samples were wgs84 and these gcj02"),
    ],
)
def test_mixed_coordinate_systems_stop_the_run_until_declared(town, shifted, message):
    workspace = town(shifted)
    with pytest.raises(InputError, match=message):
        workspace.repro("poi-features")
    workspace.set({"input.crs": {shifted: "gcj02"}})
    workspace.repro("poi-features")
    rows = pd.read_parquet(workspace / "data/features/poi/periods")
    assert list(rows["membership"]) == ["mdt"] * 12


def test_cells_that_do_not_join_are_listed(town):
    workspace = town(None)
    drop(workspace, "a", day(2).replace({"cell": {"c00": "new", "c01": "C01"}}))
    workspace.repro("poi-features")
    listed = pd.read_csv(workspace / "reports/poi/unjoined.csv")
    assert listed[["source", "cell", "rows"]].to_numpy().tolist() == [
        ["cells", "c00", 1],
        ["kpi", "new", 1],
        ["mdt", "c00", 60],
    ]
