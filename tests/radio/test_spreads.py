import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import circstd

from ranflow.radio import spreads

RNG = np.random.default_rng(0)


def test_two_paths_in_closed_form():
    delay_s, power_w = np.array([[3e-7, 1e-7, 0]]), np.array([[1.0, 1.0, 0]])
    assert spreads.first_arrival_s(delay_s, power_w) == pytest.approx(1e-7)
    assert spreads.mean_delay_s(delay_s, power_w) == pytest.approx(2e-7)
    assert spreads.rms_delay_spread_s(delay_s, power_w) == pytest.approx(1e-7)
    # The correlation is cos(π Δf Δτ).
    assert spreads.coherence_bandwidth_hz(delay_s, power_w) == pytest.approx(1 / 3 / 2e-7)
    assert spreads.k_factor_db(delay_s, power_w * [10, 1, 1]) == pytest.approx(10)


def test_an_exponential_profile_in_closed_form():
    delay_s = np.arange(0, 2e-6, 1e-10)[None]
    found = spreads.coherence_bandwidth_hz(delay_s, np.exp(-delay_s / 1e-7))
    assert found == pytest.approx(np.sqrt(3) / (2 * np.pi * 1e-7), rel=1e-4)


def test_the_coherence_bandwidth_is_the_first_crossing():
    delay_s, power_w = RNG.uniform(0, 1e-6, (40, 6)), RNG.exponential(size=(40, 6))
    offsets_hz = np.arange(0, 4e6, 1e3)
    phases = np.exp(2j * np.pi * offsets_hz[:, None, None] * delay_s)
    under = np.abs((phases * power_w).sum(axis=2)) <= power_w.sum(axis=1) / 2
    crossed = under.any(axis=0)
    found = spreads.coherence_bandwidth_hz(delay_s, power_w)
    assert crossed.sum() > 30
    np.testing.assert_allclose(found[crossed], offsets_hz[under.argmax(axis=0)][crossed], atol=1e3)
    assert not (found[~crossed] < offsets_hz[-1]).any()


@given(st.floats(-720, 720))
def test_angle_spread_is_scipys_under_any_rotation(turn_deg):
    angles, counts = np.array([170.0, 179, -175, -150]), np.array([1, 5, 3, 1])
    turned = (angles + turn_deg + 180) % 360 - 180
    expected = circstd(angles.repeat(counts), high=360)
    assert spreads.angle_spread_deg(turned, counts * 1e-12) == pytest.approx(expected, rel=1e-9)


@pytest.mark.filterwarnings("error")
def test_what_is_unknown_is_nan():
    delay_s, power_w = np.array([[0, 1e-7]] * 2), np.array([[0, 0], [1.0, 0]])
    np.testing.assert_equal(spreads.rms_delay_spread_s(delay_s, power_w), [np.nan, 0])
    np.testing.assert_equal(spreads.angle_spread_deg(delay_s, power_w), [np.nan, 0])
    assert np.isnan(spreads.k_factor_db(delay_s, power_w)).all()
    assert np.isnan(spreads.coherence_bandwidth_hz(delay_s, power_w)).all()
    assert np.isnan(spreads.angle_spread_deg(np.array([0, 180.0]), np.ones(2)))
