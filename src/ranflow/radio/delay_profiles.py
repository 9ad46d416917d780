"""Power by delay, from impulse or frequency responses as [snapshot, antenna, bin or subcarrier]."""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ranflow.arrays import Complexes, Floats, Ints

OVERSAMPLING = 4
MAIN_LOBE = 2
"""Half the width of a Hann window's, in units of one over the bandwidth."""
LEAD_SHARE = 3 / 8
"""Of a frequency response's delay window, what lies before its strongest path."""
# For resampling: how many subcarriers make a new one, and where power is expected, as pairs of a
# share of the power and the share of the delay window about the strongest path that holds it.
NEIGHBOURS = 12
EXPECTED = ((0.9, 0.2), (0.1, 0.7), (1e-5, 1.0))
FINE_GRID = 8


@dataclass(frozen=True)
class Profiles:
    start_s: float
    """The delay of the first bin: in a frequency response, counted from the strongest path."""
    bin_s: float
    power_w: Floats
    """[snapshot, bin], averaged over the antennas. A snapshot's bins add up to its power."""
    resolution_s: float
    """One over the bandwidth."""
    lobe_s: float = 0.0
    """How far to either side one path is smeared."""
    freedom: int = 2
    """Of the noise in a bin: 1 if the response is real, with no quadrature part."""


def of_impulse_response(amplitude: Complexes, delay_s: Floats) -> Profiles:
    """`delay_s` rises evenly."""
    bin_s = float(np.ptp(delay_s) / (len(delay_s) - 1))
    signed = not amplitude.imag.any() and (amplitude.real < 0).any()  # so not magnitudes either
    return Profiles(delay_s[0], bin_s, _power(amplitude), bin_s, freedom=1 if signed else 2)


def of_frequency_response(response: Complexes, frequency_hz: Floats) -> Profiles:
    """Through a Hann window. `frequency_hz` rises, evenly or not.

    Delay is known only up to one over the subcarrier spacing, and receivers shift it from packet
    to packet, so each snapshot's window is laid around its strongest path.
    """
    spacing_hz = float(np.median(np.diff(frequency_hz)))
    places = (frequency_hz - frequency_hz[0]) / spacing_hz
    count = round(places[-1]) + 1
    is_even = (
        count == len(places) and np.abs(places - np.linspace(0, places[-1], count)).max() < 0.01
    )
    spacing_hz *= places[-1] / (count - 1)
    places *= (count - 1) / places[-1]
    even = response if is_even else _resampled(response, places)

    size = fft.next_fast_len(OVERSAMPLING * count)
    power = _power(fft.ifft(even * _hann(np.arange(count)), size))
    around = np.arange(size) - round(size * LEAD_SHARE)
    power = np.take_along_axis(power, (power.argmax(axis=1)[:, None] + around) % size, axis=1)
    total = power.sum(axis=1)
    power *= (_power(response).mean(axis=1) / np.where(total > 0, total, 1))[:, None]
    bin_s, resolution_s = 1 / (size * spacing_hz), 1 / (count * spacing_hz)
    return Profiles(around[0] * bin_s, bin_s, power, resolution_s, MAIN_LOBE * resolution_s)


def _resampled(response: Complexes, places: Floats) -> Complexes:
    """At the whole numbers up to the last of `places`, with the strongest path moved to delay 0.

    Transformed as they are, uneven subcarriers give each path ghosts. This is Wiener
    interpolation, which is near exact for paths that are within a third of the window of the peak.
    """
    count = round(places[-1]) + 1
    response = response * np.exp(2j * np.pi * _strongest(response, places)[:, None, None] * places)

    def correlation(apart: Floats) -> Floats:
        return np.sum([share * np.sinc(width * apart) for share, width in EXPECTED], axis=0)

    taken = min(NEIGHBOURS, len(places))
    first = (np.searchsorted(places, np.arange(count)) - taken // 2).clip(0, len(places) - taken)
    near = first[:, None] + np.arange(taken)
    apart = (places[near] - np.arange(count)[:, None])[..., None]
    among = correlation(apart - apart.mT) + 1e-9 * np.eye(taken)
    weights = np.linalg.solve(among, correlation(apart))[..., 0]
    return np.einsum("sapn,pn->sap", response[..., near], weights)


def _strongest(response: Complexes, places: Floats) -> Floats:
    """The delay of each snapshot's strongest path, in delay windows."""
    count = round(places[-1]) + 1
    fine = np.zeros((*response.shape[:-1], 2 * FINE_GRID * count), dtype=complex)
    np.add.at(fine.T, np.round(places * FINE_GRID).astype(int), (response * _hann(places)).T)
    power = _power(fft.ifft(fine))
    # In a fade a ghost can have the higher peak, but never the more power within half a window.
    centre = uniform_filter1d(power, count, mode="wrap").argmax(axis=1)
    near = (centre[:, None] + np.arange(count) - count // 2) % power.shape[1]
    peak = np.take_along_axis(power, near, axis=1).argmax(axis=1)
    return fft.fftfreq(power.shape[1], 1 / FINE_GRID)[near[np.arange(len(near)), peak]]


def _hann(places: Floats | Ints) -> Floats:
    return np.sin(np.pi * (places + 0.5) / (places[-1] + 1)) ** 2


def _power(amplitude: Complexes) -> Floats:
    return np.square(np.abs(amplitude), dtype=float).mean(axis=1)
