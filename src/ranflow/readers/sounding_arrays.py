"""Impulse and frequency responses among a file's variables. What is not stated is asked for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ranflow.arrays import Arrays, Complexes, Floats
from ranflow.errors import InputError
from ranflow.readers.catalogue import header_key
from ranflow.readers.quantities import AMPLITUDE_NAMES, QUANTITIES
from ranflow.readers.sounding_layout import Layout, declare
from ranflow.readers.sounding_types import (
    FrequencyResponses,
    ImpulseResponses,
    PathLists,
    Sounding,
)

LEAST_SUBCARRIERS = 8
# Subcarriers may be uneven, but not so sparse that their grid is mostly holes.
MOST_GRID_PER_SUBCARRIER = 4
ONLY_UNSAID = "Declare only what the file does not say."


def quantities_among(variables: Arrays) -> tuple[dict[str, Floats], Arrays]:
    """Those that `QUANTITIES` names, in ranflow's units, and the other variables."""
    names = {_key(name): name for name, array in variables.items() if array.dtype.kind != "c"}
    found, others = {}, dict(variables)
    for quantity, about in QUANTITIES.items():
        for spelling, convert in about.spellings():
            if quantity not in found and names.get(header_key(spelling)) in others:
                found[quantity] = convert(others.pop(names[header_key(spelling)]).astype(float))
    return found, others


def is_simulated(variables: Arrays) -> bool:
    return any(_key(name) == "simulated" and array.any() for name, array in variables.items())


def response_among(path: Path, variables: Arrays, layout: Layout) -> Sounding | None:
    """None if the variables are only columns, such as those of a series or a list of paths."""
    known, others = quantities_among(variables)
    if "real" in known and "imag" in known and known["real"].ndim > 1:
        others["real + imag"] = known["real"] + 1j * known["imag"]
    elif np.ndim(known.get("power_w", 0)) > max(1, np.ndim(known.get("delay_s", 0))):
        others["amplitude"] = np.sqrt(known["power_w"])
    if (name := _chosen(path, others, known, layout)) is None:
        return None
    where = f"{path}, variable {name}"
    values = _amplitude(where, name, others[name], layout)

    quantity, along = stated_axis(where, known, layout, arrays=True)
    values = _arranged(where, values, along, known.get("time_s"), layout)
    snapshots = pd.DataFrame({"snapshot": np.arange(len(values))})
    for clock in sorted({"snapshot", "time_s"} & known.keys()):
        if (size := known[clock].size) != len(values):
            cause = f"it has {len(values):,} snapshots, but {clock} has {size:,} values"
            raise InputError(where, cause, declare("delay_axis"))
        snapshots[clock] = known[clock].ravel()
    along = along if along.ndim else along * np.arange(values.shape[-1])
    return response(where, Sounding(snapshots, is_simulated(variables)), values, quantity, along)


def stated_axis(
    where: str, known: Mapping[str, Floats], layout: Layout, *, arrays: bool = False
) -> tuple[str, Floats]:
    """`delay_s` or `frequency_hz`: its values, or else only their step."""
    steps = {
        "delay_s": layout.bin_ns * 1e-9 if layout.bin_ns else known.get("bin_s"),
        "frequency_hz": layout.subcarrier_khz and layout.subcarrier_khz * 1e3,
    }
    listed = [quantity for quantity in steps if np.ndim(known.get(quantity, 0)) == 1]
    stepped = [quantity for quantity, step in steps.items() if step is not None]
    if not (named := {*listed, *stepped}):
        cause = "nothing says how long a delay bin is, or how far apart the subcarriers are"
        axis = " Give --delay-axis (delay_axis) too." * (arrays and layout.delay_axis is None)
        raise InputError(where, cause, declare("bin_ns", "subcarrier_khz") + axis)
    if len(named) > 1:
        raise InputError(where, "it is said to run along both delay and frequency", ONLY_UNSAID)
    quantity = named.pop()
    step = np.asarray(steps[quantity], dtype=float)
    if not listed:
        return quantity, step * known.get("bin" if quantity == "delay_s" else "subcarrier", 1)
    own = np.median(np.diff(np.unique(known[quantity])))
    if stepped and not np.isclose(own, step, rtol=0.01, atol=0):
        cause = f"its {quantity} rises by {own:.6g}, but {step:.6g} is declared"
        raise InputError(where, cause, ONLY_UNSAID)
    return quantity, known[quantity]


def response(
    where: str, about: Sounding, values: Complexes, quantity: str, along: Floats
) -> Sounding:
    """`values` is [snapshot, antenna, place], with a place for each of `along`, in any order."""
    if (np.diff(along) <= 0).any():
        order = np.argsort(along)
        values, along = values[..., order], along[order]
    steps = np.diff(along)
    if not len(steps) or not (steps > 0).all():
        cause = f"{quantity} must have two or more values, none of them missing or repeated"
        raise InputError(where, cause, "Mend it.")
    if quantity == "delay_s":
        if is_even(along):
            return ImpulseResponses(about.snapshots, about.simulated, values, along)
        power_w = np.square(np.abs(values), dtype=float).mean(axis=1)  # of a tapped delay line
        delay_s = np.broadcast_to(along, power_w.shape)
        return PathLists(about.snapshots, about.simulated, delay_s, power_w, {})
    used = np.nan_to_num(values).any(axis=(0, 1))  # guard bands and the carrier itself are empty
    values, along = values[..., used], along[used]
    if len(along) < LEAST_SUBCARRIERS:
        cause = f"{len(along)} subcarriers are too few to show a delay profile"
        raise InputError(where, cause, f"It takes {LEAST_SUBCARRIERS}.")
    if np.ptp(along) > MOST_GRID_PER_SUBCARRIER * len(along) * np.median(steps):
        cause = "its subcarriers lie in bands with wide gaps between them"
        raise InputError(where, cause, "Save each band as a file of its own.")
    if not np.iscomplexobj(values):
        cause = "this frequency response has no phase, so it shows no delays"
        raise InputError(where, cause, "Save the complex values.")
    return FrequencyResponses(about.snapshots, about.simulated, values, along)


def is_even(rising: Floats) -> bool:
    """Up to the rounding of a text file."""
    even = np.linspace(rising[0], rising[-1], len(rising))
    return bool(np.abs(rising - even).max() <= 0.05 * (even[1] - even[0]))


def listing(variables: Arrays) -> str:
    shown = [f"{name} {array.shape}" for name, array in variables.items()]
    return ", ".join(shown[:8]) + (", …" if len(shown) > 8 else "") or "no numbers"


def _key(name: str) -> str:
    return header_key(name.rpartition("/")[2])


def _chosen(path: Path, others: Arrays, known: Mapping[str, Floats], layout: Layout) -> str | None:
    if layout.variable:
        named = [name for name in others if layout.variable in {name, name.rpartition("/")[2]}]
        if len(named) != 1:
            cause = f"'{layout.variable}' is not one of its variables: {listing(others)}"
            raise InputError(path, cause, declare("variable"))
        others = {named[0]: others[named[0]]}
    elif "power_w" in known and known["power_w"].shape == np.shape(known.get("delay_s", 0)):
        return None
    arrays = {name: array for name, array in others.items() if array.ndim}
    # Complex values are surely a response. Real ones in a single row are more likely a series.
    candidates = {name: array for name, array in arrays.items() if array.dtype.kind == "c"} or {
        name: array
        for name, array in arrays.items()
        if array.ndim > 1 or layout.values or _key(name) in AMPLITUDE_NAMES
    }
    if len(candidates) > 1:
        cause = f"several variables could be the response: {listing(candidates)}"
        raise InputError(path, cause, declare("variable"))
    return next(iter(candidates), None)


def _amplitude(where: str, name: str, array: NDArray[Any], layout: Layout) -> Complexes:
    if array.dtype.kind == "c":
        return array
    meaning = layout.values or ("amplitude" if _key(name) in AMPLITUDE_NAMES else None)
    if meaning is None:
        cause = "its values are real, and nothing says whether they are amplitude, power or db"
        raise InputError(where, cause, declare("values"))
    if meaning == "power" and (array < 0).any():
        raise InputError(where, "a power cannot be negative, unless it is in dB", declare("values"))
    array = array.astype(float)
    return (
        np.sqrt(array) if meaning == "power" else 10 ** (array / 20) if meaning == "db" else array
    )


def _arranged(
    where: str, values: Complexes, along: Floats, time_s: Floats | None, layout: Layout
) -> Complexes:
    """As [snapshot, antenna, place]."""
    last = _delay_axis(where, values.shape, along, time_s, layout)
    if values.ndim <= 2:
        return np.atleast_2d(np.moveaxis(values, last, -1))[:, None]
    if layout.snapshot_axis is None:
        cause = f"its shape is {values.shape}, and nothing says which axis counts the snapshots"
        raise InputError(where, cause, declare("snapshot_axis"))
    if (first := _axis(where, "snapshot", layout.snapshot_axis, values.shape)) == last:
        raise InputError(where, "delay and snapshots are given one axis", declare("snapshot_axis"))
    values = np.moveaxis(values, (first, last), (0, -1))
    return values.reshape(len(values), -1, values.shape[-1])


def _delay_axis(
    where: str, shape: tuple[int, ...], along: Floats, time_s: Floats | None, layout: Layout
) -> int:
    axes = list(range(len(shape)))
    if layout.delay_axis is not None and len(shape) > 1:
        axes = [_axis(where, "delay", layout.delay_axis, shape)]
    if along.ndim:
        axes = [axis for axis in axes if shape[axis] == len(along)]
    elif time_s is not None and len(axes) == len(shape) == 2:
        axes = [axis for axis in axes if shape[1 - axis] == time_s.size] or axes
    if len(axes) != 1:
        lack = (
            "nothing says which axis is delay or frequency"
            if axes
            else f"the axis of delay or frequency must have {len(along):,} values"
        )
        raise InputError(where, f"its shape is {shape}, and {lack}", declare("delay_axis"))
    return axes[0]


def _axis(where: str, what: str, axis: int, shape: tuple[int, ...]) -> int:
    if not -len(shape) <= axis < len(shape):
        cause = f"its shape is {shape}, so counting from 0 there is no axis {axis}"
        raise InputError(where, cause, declare(f"{what}_axis"))
    return axis % len(shape)
