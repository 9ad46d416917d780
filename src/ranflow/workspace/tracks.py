"""The tracks. Each is a package with a `stages` package and a `summary.report`."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import iter_modules

from ranflow.pipeline.raw import RAW, files_in


@dataclass(frozen=True)
class Track:
    title: str
    needs: tuple[str, ...]
    """The folders under `data/raw` without which it has nothing to do."""
    expects_drops: bool = False
    """Whether a period that does not arrive is an alert."""
    retrains: bool = False
    """Whether it has a `retraining` module, and with it challengers."""

    def has_data(self, root: Path = Path()) -> bool:
        return all(files_in(root / RAW / folder) for folder in self.needs)


TRACKS = {
    "poi": Track("POI quality", ("kpi",), expects_drops=True, retrains=True),
    "rsrp": Track("Received power", ("mdt",), retrains=True),
    "channel": Track("Channel forecasts", ("channel",)),
    "coverage": Track("Coverage", ("maps", "cells")),
}


def module_of(stage: str) -> str:
    """`poi-train` is `ranflow.poi.stages.train`, and `report` is this package's."""
    track, _, step = stage.rpartition("-")
    return f"ranflow.{track or 'workspace'}.stages.{step}"


def stage_names() -> list[str]:
    package = Path(__file__).parents[1]
    return [
        module.name if owner == "workspace" else f"{owner}-{module.name}"
        for owner in [*TRACKS, "workspace"]
        for module in iter_modules([str(package / owner / "stages")])
    ]
