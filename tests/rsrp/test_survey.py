"""The compiled searches against their plain definitions."""

import numpy as np
import pandas as pd
import pytest

from ranflow.rsrp.ground import Ground
from ranflow.rsrp.hiding import rehearsals
from ranflow.rsrp.links import described
from ranflow.rsrp.nearby import nearby_inputs
from ranflow.rsrp.surroundings import DISCS_M, GROUPS, PRIOR, SUMS, disc_sums
from ranflow.rsrp.survey import Survey
from ranflow.rsrp.tiles import REACH, RESIDUAL, WEIGHT, X, Y
from tests.rsrp.town import points, town

RNG = np.random.default_rng(0)
NO_MAP = Ground(0, 0, 5, {})
LINKS = described(points(town(600, 2)), NO_MAP)
LINKS["building_m"] = RNG.integers(2, size=len(LINKS)).astype(np.float32)
HIDDEN = RNG.random(len(LINKS)) < 0.2
SURVEY = Survey.of(LINKS, *RNG.normal(size=(2, len(LINKS)))).hiding(HIDDEN)
# Among the measurements, at their edge, and outside the survey on every side.
AWAY = [(0, 0)] * 30 + [(90, 0)] * 10 + [(-3000, 0), (0, -3000), (9e6, 9e7)]
ASKED = LINKS.sample(len(AWAY), random_state=0)
ASKED[["x_m", "y_m"]] += np.array(AWAY)
AT = SURVEY.locate(described(ASKED, NO_MAP))


def entries(side_m):
    rows = pd.DataFrame(SURVEY.measured, columns=["x", "y", "residual", "trend", "indoors"])
    rows = rows.assign(cell=SURVEY.cell)[~HIDDEN]
    tiles = rows.groupby([rows["x"] // side_m, rows["y"] // side_m, rows["cell"].to_numpy()])
    return tiles.mean().assign(weight=tiles.size() ** 0.5).reset_index(drop=True)


@pytest.mark.parametrize(("side_m", "count"), [(5, 16), (30, 40)])
def test_the_nearest_tiles(side_m, count):
    tiles, pooled = SURVEY.tiles(side_m, by_cell=True)
    found, every = tiles.nearest(pooled, AT.cell, AT.places, count), entries(side_m)
    for i, (cell, (x, y, *_)) in enumerate(zip(AT.cell, AT.places, strict=True)):
        own = every[every["cell"] == cell]
        own = own.assign(distance=np.hypot(own["x"] - x, own["y"] - y))
        own = own[own["distance"] < REACH * side_m].nsmallest(count, "distance")
        near = found[:, i, found[WEIGHT, i] > 0]
        np.testing.assert_allclose(np.hypot(near[X], near[Y]), own["distance"], atol=0.01)
        np.testing.assert_allclose(near[RESIDUAL], own["residual"], atol=1e-5)


def test_the_sums_over_discs():
    offsets = RNG.normal(size=len(SURVEY.site_of)).astype(np.float32)
    levels = [SURVEY.tiles(side_m, by_cell=False) for side_m, _ in DISCS_M]
    found = disc_sums(levels, SURVEY.site_of, offsets, AT.cell, AT.site, AT.places)
    every = {side_m: entries(side_m) for side_m, _ in DISCS_M}
    for i, (x, y, away_x, away_y, indoors) in enumerate(AT.places):
        outer = offsets.astype(float)
        for disc, (side_m, radius_m) in enumerate(DISCS_M):
            east, north, residual, trend, inside, cell, weight = every[side_m].to_numpy().T
            cell, level = cell.astype(int), residual + trend
            dx, dy = (east - x) / radius_m, (north - y) / radius_m
            weight = weight * (1 - dx**2 - dy**2).clip(0) ** 2
            alike, ahead = 1 - abs(indoors - inside), dx * away_x + dy * away_y
            terms = [1, residual, level, inside, alike, alike * level, ahead, ahead * level]
            terms.append(residual - outer[cell])
            group = np.select([cell == AT.cell[i], SURVEY.site_of[cell] == AT.site[i]], [0, 1], 2)
            plain = [np.bincount(group, weight * term, len(GROUPS)) for term in terms]
            assert len(plain) == len(SUMS)
            np.testing.assert_allclose(found[i, :, disc].T, plain, atol=2e-3)
            total, summed = (np.bincount(cell, weight * one, len(outer)) for one in (1, residual))
            outer = (summed + PRIOR * outer) / (total + PRIOR)


def test_no_input_depends_on_a_hidden_measurement():
    residual, trend = SURVEY.measured[:, 2:4].T
    other = Survey.of(LINKS, residual + 100 * HIDDEN, trend).hiding(HIDDEN)
    at = SURVEY.locate(LINKS[HIDDEN])
    ours, theirs = (
        nearby_inputs(one, at, trend[HIDDEN], measured=True)[1] for one in (SURVEY, other)
    )
    pd.testing.assert_frame_equal(pd.DataFrame(ours), pd.DataFrame(theirs), check_exact=True)


def test_rehearsals_predict_only_what_they_hide_and_reach_every_case():
    site, cases = SURVEY.site_of[SURVEY.cell], []
    for hidden, rows in rehearsals(SURVEY.measured[:, :2], SURVEY.cell, site, 0.14, 1, RNG):
        assert hidden[rows].all()
        cases += list(SURVEY.hiding(hidden).cases(SURVEY.locate(LINKS.iloc[rows])))
    assert np.bincount(cases).min() > 400
