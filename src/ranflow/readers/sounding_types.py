"""What a sounding file turns out to hold."""

from dataclasses import dataclass

import pandas as pd

from ranflow.arrays import Complexes, Floats


@dataclass(frozen=True)
class Sounding:
    snapshots: pd.DataFrame
    """A row each: `snapshot`, and `time_s`, or `time` if the file does not give its unit."""
    simulated: bool


@dataclass(frozen=True)
class Responses(Sounding):
    values: Complexes
    """Amplitudes, as [snapshot, antenna, place]."""
    along: Floats


class ImpulseResponses(Responses):
    """`along` is each bin's delay in seconds, and rises evenly."""


class FrequencyResponses(Responses):
    """`along` is each subcarrier's frequency in hertz, and rises."""


@dataclass(frozen=True)
class PathLists(Sounding):
    """Arrays of [snapshot, path], padded with paths of no power. NaN is a value that is missing."""

    delay_s: Floats
    power_w: Floats
    angles_deg: dict[str, Floats]


@dataclass(frozen=True)
class Series(Sounding):
    values: pd.DataFrame
    """Under the file's own headers."""


KINDS: dict[type[Sounding], str] = {
    ImpulseResponses: "impulse responses",
    FrequencyResponses: "frequency responses",
    PathLists: "multipath lists",
    Series: "series",
}
