"""The work behind `ranflow coverage map` and `plan`: arguments laid over a workspace's params."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.coverage import paths
from ranflow.coverage.calibration import calibrate
from ranflow.coverage.field_model import FEW_UNLISTED
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.inputs import Inputs, with_calibration
from ranflow.coverage.network import Network
from ranflow.coverage.outputs import write_maps, write_plan
from ranflow.coverage.planning import plan, with_sites
from ranflow.coverage.samples import MOST_SAMPLES, drawn, no_samples, stream_measured
from ranflow.coverage.surrogate import Surrogate
from ranflow.errors import InputError
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.raw import all_simulated
from ranflow.pipeline.rules import OF_SAMPLES, out_of_range
from ranflow.readers.grids import Grid


@dataclass(frozen=True)
class Request:
    inputs: Inputs
    measurements: Sequence[Path] = ()
    seed: int = 0
    in_workspace: bool = False
    """Then, with no measurements given, the samples that `dvc repro` gathered serve."""

    def map(self, folder: Path, only: Sequence[str] = ()) -> dict[str, Any]:
        """`only` names the cells or sites to draw."""
        network, _ = self._calibrated()
        if missing := network.lacking(only):
            cause = "no cell or site of this name is on the map"
            raise InputError(missing[0], cause, "Check its spelling and its position.")
        cells = [cell for cell in network.cells if not only or {cell.name, cell.site} & set(only)]
        return write_maps(replace(network, cells=cells), folder)

    def plan(
        self, folder: Path, surrogate: Path | None, say: Callable[[str], None]
    ) -> dict[str, Any]:
        (network, samples), params = self._calibrated(), self.inputs.params
        network, sites = self.inputs.with_candidates(network)
        if params.plan.screen == "surrogate":
            surrogate = surrogate or paths.SURROGATE
        screen, area = Surrogate.load(surrogate) if surrogate else None, with_sites(network, sites)
        demand = self.inputs.demand(area, samples)
        found = plan(network, sites, demand, params, seed=self.seed, surrogate=screen, say=say)
        return write_plan(network, found, area.window, folder)

    def _calibrated(self) -> tuple[Network, pd.DataFrame]:
        network, samples = self.inputs.network(), no_samples()
        if self.measurements:
            samples, notes = self._measured(network)
            network = replace(network, notes=[*network.notes, *notes])
        elif self.in_workspace and paths.TRAINING_SAMPLES.exists():
            samples = _training_samples(network.heights)
        if (self.measurements or len(samples)) and self.inputs.params.calibration.use:
            network = with_calibration(network, **vars(calibrate(network, samples)))
        return network, samples

    def _measured(self, network: Network) -> tuple[pd.DataFrame, list[str]]:
        """The samples, and a note if many rows gave none."""
        counts: list[int] = []
        rows = (one for path in self.measurements for one in self._possible(path, network, counts))
        samples = drawn(rows, network.heights, self.seed)
        lost = sum(counts) - len(samples)
        note = f"{lost:,} of {sum(counts):,} samples are off the map, impossible or repeated"
        return samples, [note] * (len(samples) < MOST_SAMPLES and lost > FEW_UNLISTED * sum(counts))

    def _possible(self, path: Path, network: Network, counts: list[int]) -> Iterator[pd.DataFrame]:
        """By the stage's rules, without the seconds that Great Expectations takes to import."""
        reasons: Counter[str] = Counter()
        counts.append(0)
        for rows in stream_measured(path, self.inputs.options):
            if len(rows):
                simulated = {str(path): bool(rows["simulated"].any())}
                all_simulated(simulated | {"the map": network.heights.simulated})
            why = out_of_range(OF_SAMPLES, rows)
            reasons.update(why.value_counts().to_dict())
            counts[-1] += len(rows)
            yield rows.drop(index=why.index)
        if reasons.total() > self.inputs.params.validation.max_set_aside_share * counts[-1]:
            raise InputError(
                path,
                f"{reasons.most_common()[0][0]}. In all, {reasons.total():,} of its {counts[-1]:,} "
                "samples are impossible",
                "Mend them, or raise coverage.validation.max_set_aside_share.",
            )


def _training_samples(heights: HeightMap) -> pd.DataFrame:
    """The workspace's, moved from its grid to this one, whose pixels an option may have changed."""
    samples, grid = (
        read_frame(paths.TRAINING_SAMPLES),
        Grid(**read_json(paths.NETWORK_INDEX)["grid"]),
    )
    row, column = heights.grid.pixels(*grid.centres(*samples[["row", "column"]].to_numpy().T))
    return samples.assign(row=row, column=column)[heights.has(row, column)]
