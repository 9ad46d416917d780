"""Antenna patterns in the MSI (Planet) format."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ranflow.errors import InputError
from ranflow.readers.sources import location, read_text

ANTENNA_SUFFIXES = {".msi", ".pln", ".pla", ".prn", ".ant"}
DIPOLE_DBI = 2.15
MOST_BYTES = 2**20
WIDEST_GAP_DEG = 15
CUTS = ("HORIZONTAL", "VERTICAL")
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
_ROW = re.compile(rf"({_NUMBER})(?:,?\s+|\s*;\s*)({_NUMBER})", re.IGNORECASE)
_GAIN = re.compile(rf"GAIN\s*(?:\((dB[id])\))?\s*({_NUMBER})\s*(dB[id]?)?", re.IGNORECASE)
_AGAIN = "If the file was cut short, copy it again from the maker."


@dataclass(frozen=True)
class AntennaFile:
    gain_dbi: float
    horizontal: np.ndarray
    """Two rows: angles in degrees, and the loss below the gain at each."""
    vertical: np.ndarray


def is_antenna_file(path: Path) -> bool:
    """Makers also ship them as `.txt`, which is otherwise a table."""
    if path.suffix.lower() == ".txt" and path.is_file() and path.stat().st_size <= MOST_BYTES:
        return bool(re.search(rb"(?im)^\s*HORIZONTAL[ \t]*\d*\s*$", path.read_bytes()))
    return path.suffix.lower() in ANTENNA_SUFFIXES


def read_antenna(path: Path) -> AntennaFile:
    """A gain with no unit is in dBd, as the format has it."""
    if not path.is_file():
        raise InputError(path, "there is no such file", "Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(path, "at over 1 MiB this is no antenna pattern", "Give an MSI file.")
    gain_dbi, cut, text = None, "", read_text(path)
    promised: dict[str, int] = {}
    rows: dict[str, list[list[float]]] = {}
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        word, *rest = line.upper().split() or [""]
        if word in CUTS and (not rest or rest[0].isdecimal()):
            if word in rows:
                cause = f"a second {word} cut starts here"
                raise InputError(location(path, line=number), cause, "Keep one pattern a file.")
            cut, rows[word], promised[word] = word, [], int(rest[0]) if rest else 360
        elif gain := _GAIN.fullmatch(line):
            isotropic = (gain[1] or gain[3] or "").lower() == "dbi"
            gain_dbi = _number(gain[2]) + DIPOLE_DBI * (not isotropic)
        elif cut and (row := _ROW.fullmatch(line)):
            rows[cut].append([_number(row[1]), _number(row[2])])
        elif cut and line and len(rows[cut]) < promised[cut]:
            cause = f"'{line[:40]}' is not an angle and a loss"
            raise InputError(location(path, line=number), cause, _AGAIN)

    cuts = [_checked(path, name, rows.get(name), promised.get(name, 0)) for name in CUTS]
    if gain_dbi is None or not -20 <= gain_dbi <= 60:
        raise InputError(path, "it states no usable gain", "Add a line such as `GAIN 17 dBi`.")
    return AntennaFile(gain_dbi, *cuts)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _checked(path: Path, name: str, rows: list[list[float]] | None, promised: int) -> np.ndarray:
    if not rows:
        raise InputError(path, f"it has no {name} cut", _AGAIN)
    if len(rows) < promised:
        raise InputError(path, f"the {name} cut has {len(rows)} of its {promised} rows", _AGAIN)
    angles_deg, loss_db = np.array(rows).T
    around_deg = np.sort(angles_deg % 360)
    if not np.diff(around_deg, append=around_deg[0] + 360).max() <= WIDEST_GAP_DEG:
        raise InputError(path, f"the {name} cut does not go round the circle", _AGAIN)
    if loss_db.max() <= 0:  # some makers write gains relative to the peak
        loss_db = -loss_db
    if not -0.5 <= loss_db.min() <= loss_db.max() <= 1000:
        raise InputError(
            path,
            f"the {name} cut runs from {loss_db.min():g} to {loss_db.max():g} dB",
            "Give losses below the stated gain, not gains in dBi.",
        )
    return np.stack([angles_deg, loss_db])
