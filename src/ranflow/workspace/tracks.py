"""The tracks. Each is a package with a `stages` package and a `summary.report`."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import iter_modules

from ranflow.pipeline.raw import RAW, files_in

PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Track:
    title: str
    needs: tuple[str, ...]
    """The folders under `data/raw` without which it has nothing to do."""
    expects_drops: bool = False
    """Whether every period is expected, however few have come so far."""

    def has_data(self, root: Path = Path()) -> bool:
        return all(files_in(root / RAW / folder) for folder in self.needs)


TRACKS = {
    "poi": Track("POI quality", ("kpi",), expects_drops=True),
    "rsrp": Track("Received power", ("mdt",)),
    "channel": Track("Channel forecasts", ("channel",)),
    "coverage": Track("Coverage", ("maps", "cells")),
}


def module_of(stage: str) -> str:
    """`poi-train` is `ranflow.poi.stages.train`, and `report` is this package's."""
    track, _, step = stage.rpartition("-")
    return f"ranflow.{track or 'workspace'}.stages.{step}"


def with_challengers() -> list[str]:
    return [track for track in TRACKS if (PACKAGE / track / "retraining.py").exists()]


def stage_names() -> list[str]:
    return [
        module.name if owner == "workspace" else f"{owner}-{module.name}"
        for owner in [*TRACKS, "workspace"]
        for module in iter_modules([str(PACKAGE / owner / "stages")])
    ]
