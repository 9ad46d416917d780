import json

import numpy as np
import pandas as pd
import pytest

from ranflow.channel.params import NoiseRule
from ranflow.channel.statistics import ALL_NOISE, EMPTY, MISSING, NOISY, WRAPPED
from tests.channel.small import noise, table_of, two_taps

SPREAD = "rms_delay_spread_ns"
INTEL_HZ = np.r_[-28:0:2, -1:28:2, 28] * 312.5e3


@pytest.fixture
def of(tmp_path):
    def of(rule=None, **variables):
        np.savez(tmp_path / "a.npz", **variables)
        return table_of(tmp_path / "a.npz", rule, delay_axis=-1)

    return of


@pytest.fixture(params=["EPA", "EVA", "ETU", "TDLA30", "TDLB100", "TDLC300"])
def taps(request, public):
    return json.loads(public("channel/known-answers/tap_tables.json").read_text())[request.param]


def test_tap_tables_as_lists(taps, of):
    row = of(delay_ns=taps["delay_ns"], power_db=taps["power_db"]).iloc[0]
    assert row[SPREAD] == pytest.approx(taps[SPREAD], abs=1e-5)
    assert row["mean_delay_ns"] == pytest.approx(taps["mean_delay_ns"], abs=1e-5)


def test_tap_tables_as_noisy_impulse_responses(taps, of):
    cir = noise((400, 1200), -40)
    cir[:, 20 + np.array(taps["delay_ns"]) // 5] += 10 ** (np.array(taps["power_db"]) / 20)
    table = of(cir=cir, bin_ns=5)
    errors = table[SPREAD] / taps[SPREAD] - 1
    assert abs(errors.median()) < 0.005
    # Noise moves a weak tap's power by several percent, and with it one snapshot's spread.
    assert errors.abs().median() < 0.02
    assert errors.abs().max() < 0.15  # a bin of noise far out would double TDLA30's
    assert table["noise_db"].median() == pytest.approx(-40, abs=0.3)


def test_tap_tables_as_noisy_frequency_responses(taps, of):
    frequency_hz = 3.5e9 + np.arange(4096) * 120e3
    delay_s, amplitude = np.array(taps["delay_ns"]) * 1e-9, 10 ** (np.array(taps["power_db"]) / 20)
    gains = amplitude * np.exp(2j * np.pi * np.random.default_rng(0).random((30, len(delay_s))))
    cfr = gains @ np.exp(-2j * np.pi * delay_s[:, None] * frequency_hz)
    # A Hann window gathers noise from 1.5 bins, and this puts each bin's 40 dB under the peak.
    cfr += noise(cfr.shape, -40 + 10 * np.log10(4096 / 1.5))
    assert of(cfr=cfr, frequency_hz=frequency_hz)[SPREAD].median() == pytest.approx(
        taps[SPREAD], rel=0.02
    )


@pytest.mark.parametrize(
    "frequency_hz", [INTEL_HZ, np.r_[-28:0, 1:29] * 312.5e3, INTEL_HZ + 3e4 * np.sin(INTEL_HZ)]
)
@pytest.mark.parametrize("offset_s", [0, -3e-7, 1e-6])
def test_uneven_subcarriers_with_any_timing_offset(of, frequency_hz, offset_s):
    cfr = np.exp(-2j * np.pi * frequency_hz * (offset_s + np.array([[0], [3e-7]]))).T @ [1, 0.5]
    row = of(cfr=cfr, frequency_hz=frequency_hz).iloc[0]
    window_ns = row["resolution_ns"] / np.sqrt(3)  # a Hann window's own spread
    assert row[SPREAD] == pytest.approx(np.hypot(300 * 0.5 / 1.25, window_ns), rel=0.03)
    assert row["k_factor_db"] == pytest.approx(20 * np.log10(2), abs=0.5)
    assert row["path_gain_db"] == pytest.approx(10 * np.log10(np.mean(np.abs(cfr) ** 2)))


@pytest.mark.parametrize("bins", [32, 300, 4096])
@pytest.mark.parametrize("part", [np.asarray, np.real, np.abs])
def test_noise_alone_has_no_value(of, bins, part):
    table = of(cir=part(noise((300, bins), -90)), bin_ns=1)
    assert (table["note"] == ALL_NOISE).mean() > 0.99
    assert table.loc[table["note"] == ALL_NOISE, [SPREAD, "path_gain_db"]].isna().all(axis=None)


def test_each_bad_snapshot_says_why_and_spoils_no_other(of):
    cir = two_taps()
    cir[1, 50], cir[2], cir[3] = np.nan, 0, cir[3] + noise((64,), -24, seed=1)
    table = of(cir=cir, bin_ns=2)
    assert list(table["note"]) == ["", MISSING, EMPTY, NOISY, ""]
    np.testing.assert_allclose(table[SPREAD], [20, np.nan, np.nan, 20, 20], rtol=0.02)


def test_a_response_that_wraps_round_the_window(of):
    cir = np.sinc(np.arange(256) - 100.4) + 0.5 * np.sinc(np.arange(256) - 130.4) + 0j
    table = of(cir=[cir, np.roll(cir, -100)], bin_ns=1)
    assert table[SPREAD][1] == pytest.approx(table[SPREAD][0])
    assert list(table["note"]) == ["", WRAPPED]


def test_the_rule_is_the_users_and_is_recorded(of):
    cir = two_taps() * np.where(np.arange(64) == 24, 0.1, 1)
    assert of(cir=cir, bin_ns=1)[SPREAD][0] == pytest.approx(20 * 0.1 / 1.01, rel=0.01)
    for rule, said in [
        (NoiseRule(range_db=15), "within 15 dB"),
        (NoiseRule(floor_db=-25), "floor of -25"),
    ]:
        row = of(rule, cir=cir, bin_ns=1).iloc[0]
        assert row[SPREAD] == pytest.approx(0)
        assert said in row["noise_rule"]


def test_wifi_follows_the_series_made_by_another_method(public):
    ours = table_of(public("channel/wifi-wsr/nlos_tx4_cfr.npz"))
    theirs = pd.read_csv(public("channel/wifi-wsr/nlos_tx4_series.csv"))
    np.testing.assert_allclose(ours["path_gain_db"], theirs["path_gain_db"], atol=1e-3)
    assert ours[SPREAD].corr(theirs[SPREAD]) > 0.98
    assert ours["mean_delay_ns"].corr(theirs["mean_delay_ns"]) > 0.9


def test_the_ray_traced_link_equals_a_sum_in_pandas(public):
    path = public("channel/qd-indoor1/indoor1_mpc.csv.gz")
    rows = pd.read_csv(path)
    power = 10 ** (rows["power_db"] / 10)
    phasors = (power * np.exp(1j * np.radians(rows["aoa_deg"]))).groupby(rows["snapshot"]).sum()
    expected = np.sqrt(-2 * np.log(phasors.abs() / power.groupby(rows["snapshot"]).sum()))
    np.testing.assert_allclose(table_of(path)["aoa_spread_deg"], np.degrees(expected))
