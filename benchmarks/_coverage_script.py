"""The peer of `coverage map` and `plan`: a script in NumPy, rasterio and a compiled walk.

`python -m benchmarks._coverage_script map|plan FOLDER` reads the folder's terrain, buildings and
cells. It has ranflow's default model and limits, and writes the same GeoTIFFs, but checks nothing
and draws no pictures. Its planner makes the best change of one cell, ten times over.
"""

import csv
import sys
from itertools import groupby, product
from pathlib import Path

import numpy as np
import rasterio

from benchmarks._walk import walk_from

PIXEL_M, REACH, COVERED_DBM, NOISE_MW, LOAD = 5.0, 300, -95, 10**-12.3, 0.25
MOST_CHANGES, LEAST_GAIN = 10, 0.02


def main(work, folder):
    """Returns the share that is covered, and for a plan the served share that it gains."""
    with rasterio.open(folder / "terrain.tif") as file:
        terrain_m, profile = file.read(1), file.profile
    with rasterio.open(folder / "buildings.tif") as file:
        buildings_m = file.read(1)
    with (folder / "cells.csv").open() as text:
        rows = [
            {k: float(v) for k, v in row.items() if k != "cell"} for row in csv.DictReader(text)
        ]
    links, aims = [], [(row["azimuth_deg"], row["tilt_deg"], row["power_dbm"]) for row in rows]
    for (x_m, y_m, height_m), cells in groupby(rows, lambda r: (r["x_m"], r["y_m"], r["height_m"])):
        mast = rasterio.transform.rowcol(profile["transform"], x_m, y_m)
        links += [_link(terrain_m, buildings_m, mast, height_m)] * len(list(cells))
    covered, served = _write_maps(links, aims, profile, folder / "script")
    if work == "map":
        return covered, 0
    aims = _planned(links, aims, terrain_m.shape)
    return covered, _write_maps(links, aims, profile, folder / "script-after")[1] - served


def _link(terrain_m, buildings_m, mast, height_m):
    """The slices that a mast reaches, and there the loss, bearing and depression."""
    near = tuple(slice(max(at - REACH, 0), at + REACH + 1) for at in mast)
    ground_m, built_m, antenna_m = terrain_m[near], buildings_m[near], terrain_m[mast] + height_m
    mast = tuple(int(at - one.start) for at, one in zip(mast, near, strict=True))
    edges = walk_from(ground_m + built_m, ground_m + 1.5, mast, float(antenna_m), PIXEL_M, False)
    south_m, east_m = PIXEL_M * (np.indices(edges.shape) - np.reshape(mast, (2, 1, 1))).astype("f4")
    distance_m, drop_m = np.hypot(east_m, south_m), antenna_m - ground_m - 1.5
    nu = edges * (2600 / 299.8) ** 0.5
    loss_db = (nu > -0.78) * (6.9 + 8.686 * np.arcsinh(nu - 0.1)) + np.float32(10) * (built_m > 0)
    loss_db += 20 * np.log10(np.hypot(distance_m.clip(10), drop_m) * 2600) - 27.55
    angles = np.arctan2(east_m, -south_m), np.arctan2(drop_m, distance_m)
    return near, np.array([loss_db, *np.degrees(angles)], np.float32)


def _level_dbm(link, azimuth_deg, tilt_deg, power_dbm):
    loss_db, bearing_deg, depression_deg = link
    off_deg = bearing_deg - azimuth_deg
    off_deg -= 360 * np.rint(off_deg / 360)
    off_db = 12 * ((off_deg / 65) ** 2 + ((depression_deg - tilt_deg) / 10) ** 2)
    return power_dbm + 15 - np.minimum(off_db, 30) - loss_db


def _mw(level_dbm):
    return np.exp(0.230259 * level_dbm)


def _served(best_mw, total_mw):
    level = (best_mw / 10 ** (COVERED_DBM / 10)) ** 2
    quality = (best_mw / (LOAD * (total_mw - best_mw).clip(0) + NOISE_MW)) ** 2
    return level / (level + 1) * (quality / (quality + 1))


def _write_maps(links, aims, profile, folder):
    shape = profile["height"], profile["width"]
    best, total_mw = np.full(shape, -np.inf, np.float32), np.zeros(shape)
    server, overlap = np.zeros(shape, np.int32), np.zeros(shape, np.uint8)
    levels = [(near, _level_dbm(link, *aim)) for (near, link), aim in zip(links, aims, strict=True)]
    for number, (near, level) in enumerate(levels, 1):
        np.copyto(server[near], number, where=level > best[near])
        best[near], total_mw[near] = np.maximum(best[near], level), total_mw[near] + _mw(level)
    rival_dbm = np.maximum(best - 6, COVERED_DBM)
    for near, level in levels:
        overlap[near] += level >= rival_dbm[near]
    sinr = best - 10 * np.log10(LOAD * (total_mw - _mw(best)).clip(0) + NOISE_MW).astype("f4")
    layers = {"rsrp": best, "best_server": server, "sinr": sinr, "overlap": overlap}
    folder.mkdir(exist_ok=True)
    for name, values in (layers | {"holes": (best < COVERED_DBM).astype(np.uint8)}).items():
        layout = profile | {"dtype": values.dtype, "compress": "deflate", "zlevel": 1}
        with rasterio.open(folder / f"{name}.tif", "w", **layout) as file:
            file.write(values, 1)
    reached = server > 0
    return np.mean(best[reached] >= COVERED_DBM), _served(_mw(best), total_mw)[reached].mean()


def _planned(links, aims, shape):
    """Gains shrink as others change, so a cell is tried again only when it heads the queue."""
    points = np.random.default_rng(0).random(shape) < max(8000, 200 * len(aims)) / np.prod(shape)
    number, count = np.cumsum(points).reshape(shape) - 1, points.sum()
    heard = [(number[near][points[near]], link[:, points[near]]) for near, link in links]
    levels_mw, aims = np.zeros((len(aims), count), np.float32), list(aims)
    for cell, (at, link) in enumerate(heard):
        levels_mw[cell, at] = _mw(_level_dbm(link, *aims[cell]))

    def best_change(cell):
        (at, link), (azimuth_deg, _, power_dbm) = heard[cell], aims[cell]
        others_mw = np.delete(levels_mw, cell, 0)[:, at]
        turns, powers = azimuth_deg + np.arange(-30, 31, 10), [power_dbm - 3, power_dbm]
        options = np.array([aims[cell], *product(turns, range(13), powers)], np.float32)
        own_mw = _mw(_level_dbm(link, *options.T[..., None]))
        served = _served(np.maximum(own_mw, others_mw.max(0)), own_mw + others_mw.sum(0)).sum(1)
        gains = served - served[0] - LEAST_GAIN * count / len(aims) * (options != options[0]).sum(1)
        return gains.max(), options[gains.argmax()].tolist(), own_mw[gains.argmax()]

    queue, changes = dict.fromkeys(range(len(aims)), np.inf), 0
    while queue and changes < MOST_CHANGES and max(queue.values()) > 0:
        cell = max(queue, key=queue.get)
        queue[cell], aim, own_mw = best_change(cell)
        if queue[cell] >= max(queue.values()) > 0:
            aims[cell], levels_mw[cell, heard[cell][0]], changes = aim, own_mw, changes + 1
            del queue[cell]
    return aims


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
