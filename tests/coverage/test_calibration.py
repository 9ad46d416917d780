from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ranflow.coverage import samples as sampling
from ranflow.coverage.calibration import calibrate
from ranflow.coverage.field_model import notes_on
from ranflow.coverage.samples import drawn
from tests.coverage.small import cell, heard, network, town

TRUTH = {"offset_db": 9, "slope_db": 6, "blocked_db": 3, "indoor_db": 14}
TRUTH |= {"diffraction_share": 0.4, "pattern_share": 0.8}
PLACES = np.random.default_rng(0).integers(200, size=(12, 2)).tolist()
CELLS = [cell(f"c{number}", *place, 60.0 * number) for number, place in enumerate(PLACES)]


@pytest.fixture(scope="module")
def samples():
    """The strongest third of each cell's, as its own users would report."""
    rows = heard(network(town(), *CELLS, **TRUTH), 1500, noise_db=0)
    rows = rows[rows.groupby("cell")["rsrp_dbm"].rank(pct=True) > 2 / 3]
    return rows.assign(rsrp_dbm=rows["rsrp_dbm"] + np.random.default_rng(1).normal(0, 4, len(rows)))


def test_it_finds_the_numbers_that_made_the_samples(samples):
    fit = calibrate(network(town(), *CELLS), samples)
    assert fit.numbers == pytest.approx(TRUTH)
    assert fit.record["calibrated"]["rmse_db"] == pytest.approx(4, abs=0.15)
    assert not fit.record["contradicted_cells"]
    assert not calibrate(network(town(), *CELLS[1:]), samples[samples["cell"] == "c0"]).numbers


def test_a_wrong_azimuth_in_the_table_does_not_flatten_the_pattern(samples):
    listed = [replace(CELLS[0], azimuth_deg=180), *CELLS[1:]]
    fit = calibrate(network(town(), *listed), samples)
    assert fit.numbers == pytest.approx(TRUTH)
    assert fit.record["contradicted_cells"] == ["c0"]


def test_a_sample_is_of_the_map_counts_copies_once_and_ignores_how_files_are_cut(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SAMPLES", 500)
    x_m, y_m = np.random.default_rng(0).uniform(0, (10_000, 1000), (20_000, 2)).T
    rows = pd.DataFrame({"cell": "a", "x_m": x_m, "y_m": y_m, "rsrp_dbm": -90.0})
    whole = drawn([rows], town(), 0)
    assert len(whole) == 500
    assert whole[["row", "column"]].mean().tolist() == pytest.approx([100, 100], abs=8)
    assert whole.equals(drawn([rows[9000:], rows[:12_000], rows[:50]], town(), 0))
    assert not whole.equals(drawn([rows], town(), 1))


def test_samples_of_unlisted_cells_are_named(samples):
    fit = calibrate(network(town(), *CELLS[3:]), samples)
    [note] = [one for one in notes_on(fit.numbers, fit.record) if "not used" in one]
    assert note.startswith("25% of the samples")
    assert note.endswith("c0, c1, c2")
