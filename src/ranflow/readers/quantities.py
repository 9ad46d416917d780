"""The quantities of a sounding file, under whichever name and unit it gives them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ranflow.arrays import Floats

Convert = Callable[[Floats], Floats]


def _times(factor: float) -> Convert:
    return partial(np.multiply, factor)


def _from_db(level_db: Floats) -> Floats:
    return 10 ** (level_db / 10)


@dataclass(frozen=True)
class Quantity:
    names: tuple[str, ...]
    units: Mapping[str, Convert]

    def spellings(self) -> Iterator[tuple[str, Convert]]:
        """`delay_ns`, `delay (ns)` and so on, with what turns each into ranflow's unit."""
        for name in self.names:
            for unit, convert in self.units.items():
                forms = ("{}_{}", "{} ({})", "{} [{}]") if unit else ("{}",)
                yield from ((form.format(name, unit), convert) for form in forms)


_SECONDS = {
    "s": _times(1),
    "ms": _times(1e-3),
    "us": _times(1e-6),
    "μs": _times(1e-6),
    "ns": _times(1e-9),
}
_HERTZ = {"hz": _times(1), "khz": _times(1e3), "mhz": _times(1e6), "ghz": _times(1e9)}
_DEGREES: dict[str, Convert] = {
    "deg": _times(1),
    "degrees": _times(1),
    "°": _times(1),
    "rad": np.degrees,
}
_POWER = {"db": _from_db, "dbm": _from_db, "linear": _times(1), "mw": _times(1), "w": _times(1)}
_PLAIN = {"": _times(1)}

ANGLES = {
    "aod_deg": Quantity(("aod", "azimuth of departure", "departure azimuth"), _DEGREES),
    "aoa_deg": Quantity(("aoa", "azimuth of arrival", "arrival azimuth"), _DEGREES),
    # Elevation is 90° less the zenith angle, and has the same spread.
    "zod_deg": Quantity(("zod", "zenith of departure", "eod", "elevation of departure"), _DEGREES),
    "zoa_deg": Quantity(("zoa", "zenith of arrival", "eoa", "elevation of arrival"), _DEGREES),
}
QUANTITIES = {
    "snapshot": Quantity(("snapshot", "snapshot id", "snapshot index", "packet", "frame"), _PLAIN),
    "time_s": Quantity(("time", "t", "timestamp"), _SECONDS),
    "delay_s": Quantity(("delay", "delays", "tau", "excess delay", "toa"), _SECONDS),
    "bin": Quantity(("bin", "delay bin", "tap"), _PLAIN),
    "bin_s": Quantity(("bin", "delay step", "delay resolution"), _SECONDS),
    "frequency_hz": Quantity(("frequency", "frequencies", "freq", "f"), _HERTZ),
    "subcarrier": Quantity(("subcarrier", "subcarriers", "subcarrier index"), _PLAIN),
    "power_w": Quantity(("power", "powers", "gain", "path gain", "path power", "pdp"), _POWER),
    "real": Quantity(("real", "re", "h real", "i"), _PLAIN),
    "imag": Quantity(("imag", "im", "h imag", "q"), _PLAIN),
    **ANGLES,
}

# Variables whose name says that even real values are amplitudes, as complex ones always are.
AMPLITUDE_NAMES = {"cir", "impulseresponse", "amplitude"}
