"""The work behind `ranflow coverage map` and `plan`: arguments laid over a workspace's params."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from ranflow.coverage import paths
from ranflow.coverage.inputs import Inputs, with_calibration
from ranflow.coverage.network import Network
from ranflow.coverage.outputs import write_maps, write_plan
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.planning import plan, planned_window
from ranflow.coverage.samples import no_samples, read_measured
from ranflow.coverage.surrogate import Surrogate
from ranflow.errors import InputError
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.raw import all_simulated
from ranflow.readers.records import RSRP_RANGE_DBM


def overridden(params: CoverageParams, values: Mapping[str, object]) -> CoverageParams:
    """`values` are by dotted key, such as `maps.flat`. None leaves a key as it is."""
    sections = params.model_dump()
    for key, value in values.items():
        section, _, name = key.partition(".")
        sections[section] |= {} if value is None else {name: value}
    try:
        return CoverageParams.model_validate(sections)
    except ValidationError as failure:
        error = failure.errors()[0]
        where = ".".join(["coverage", *map(str, error["loc"][:2])])
        cause = error["msg"].removeprefix("Value error, ").replace("Input", "the value")
        raise InputError(where, cause, "See docs/coverage.md.") from failure


@dataclass(frozen=True)
class Request:
    inputs: Inputs
    measurements: Sequence[Path] = ()
    in_workspace: bool = False
    """Then, with no measurements given, the samples that `dvc repro` gathered serve."""

    def map(self, folder: Path, only: Sequence[str] = ()) -> dict[str, Any]:
        """`only` names the cells or sites to draw."""
        network, _ = self._calibrated()
        names = {name for cell in network.cells for name in (cell.name, cell.site)}
        if missing := [name for name in only if name not in names]:
            cause = "no cell or site of this name is on the map"
            raise InputError(missing[0], cause, "Check its spelling and its position.")
        cells = [cell for cell in network.cells if not only or {cell.name, cell.site} & set(only)]
        return write_maps(replace(network, cells=cells), folder)

    def plan(
        self, folder: Path, surrogate: Path | None, seed: int, say: Callable[[str], None]
    ) -> dict[str, Any]:
        (network, samples), params = self._calibrated(), self.inputs.params
        network, sites = self.inputs.with_candidates(network)
        if params.plan.screen == "surrogate":
            surrogate = surrogate or paths.SURROGATE
        window = planned_window(network, sites)
        demand, screen = (
            self.inputs.demand(window, samples),
            Surrogate.load(surrogate) if surrogate else None,
        )
        found = plan(network, sites, demand, params, seed=seed, surrogate=screen, say=say)
        return write_plan(network, found, window, folder)

    def _calibrated(self) -> tuple[Network, pd.DataFrame]:
        network, samples = self.inputs.network(), no_samples()
        if self.measurements:
            read = {
                str(path): read_measured(path, self.inputs.options) for path in self.measurements
            }
            simulated = {name: bool(rows["simulated"].any()) for name, rows in read.items()}
            all_simulated(simulated | {"the map": network.heights.simulated})
            samples = pd.concat(read.values(), ignore_index=True)
            samples["rsrp_dbm"] = samples["rsrp_dbm"].where(
                samples["rsrp_dbm"].between(*RSRP_RANGE_DBM)
            )
        elif self.in_workspace and _validated():
            samples = read_frame(paths.SAMPLES)
        if len(samples) and self.inputs.params.calibration.use:
            from ranflow.coverage.calibration import (
                calibrate,
            )  # SciPy's optimiser is slow to import

            network = with_calibration(network, **vars(calibrate(network, samples)))
        return network, samples


def _validated() -> bool:
    """A track with no data leaves only placeholders."""
    return paths.SAMPLES.exists() and "files" in read_json(paths.NETWORK_INDEX)
