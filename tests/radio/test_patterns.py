import numpy as np
import pytest

from ranflow.coverage.siting import read_pattern
from ranflow.radio.patterns import AZIMUTHS_DEG, Pattern, steps

ANGLES = np.arange(360.0)


def test_the_sector_is_3_db_down_at_half_its_widths_and_30_behind():
    found = Pattern.sector().attenuation_db(
        steps([350, 22.5, 350, 170]), steps([4, 4, 9, 4]), azimuth_deg=350, tilt_deg=4
    )
    assert found == pytest.approx([0, 3, 3, 30], abs=1e-4)


def test_every_aim_at_once_equals_a_map_for_each():
    rng = np.random.default_rng(0)
    lobes = Pattern.measured(
        15, (ANGLES, rng.uniform(0, 25, 360)), (ANGLES, rng.uniform(0, 25, 360))
    )
    bearing, depression = steps(rng.uniform(-360, 360, 3000)), steps(rng.uniform(-90, 90, 3000))
    margin_db, weights = np.float32([rng.uniform(-10, 40, 3000), rng.random(3000)])
    margin_db[:5], tilts_deg = np.nan, np.array([-2, 0, 7.5])
    for pattern in (lobes, Pattern.sector()):
        wanted = [
            [
                weights @ (pattern.attenuation_db(bearing, depression, a, t) <= margin_db)
                for a in AZIMUTHS_DEG
            ]
            for t in tilts_deg
        ]
        found = pattern.covered_at_every_aim(bearing, depression, margin_db, weights, tilts_deg)
        assert found == pytest.approx(np.array(wanted), rel=1e-5)


@pytest.mark.parametrize(
    ("name", "gain_dbi", "tilt_deg", "peak_deg"),
    [
        ("AMB4520R8v06_05T.msi", 19.1, 5, 32),
        ("B800A065-18-4E.pln", 15.75, 4, 1),
        ("anonymous.msi", 9.84, 0, 334),
    ],
)
def test_makers_files_peak_where_they_say(public, name, gain_dbi, tilt_deg, peak_deg):
    pattern = read_pattern(public(f"coverage/antennas/{name}"))
    assert (pattern.gain_dbi, pattern.tilt_deg) == pytest.approx((gain_dbi, tilt_deg))
    peak = steps([100 + peak_deg]), steps([tilt_deg])
    assert pattern.attenuation_db(*peak, 100, pattern.tilt_deg) == pytest.approx(0, abs=0.1)


def test_a_sector_made_omnidirectional_radiates_the_same_power():
    # A Gaussian beam's mean over the circle is its half-power width times sqrt(pi / (4 ln 2)).
    spread_db = 10 * np.log10(65 * np.sqrt(np.pi / (4 * np.log(2))) / 360)
    omni = Pattern.sector(15).omnidirectional()
    assert omni.gain_dbi == pytest.approx(15 + spread_db, abs=0.05)
    assert omni.omnidirectional().gain_dbi == omni.gain_dbi
