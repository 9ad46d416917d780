"""The paths from each cell to the demand, as far as no setting of the antenna changes them."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ranflow.arrays import Floats, Ints
from ranflow.coverage.demand import Demand
from ranflow.coverage.field import Mast, Paths, loss_db, trace_square
from ranflow.coverage.network import Network, by_mast, linear
from ranflow.readers.grids import within
from ranflow.threads import threaded

# A link this far under the noise even in the beam's centre is dropped.
FAINT_DB = 6.0


@dataclass(frozen=True)
class Links:
    """From one cell to the points that it can reach."""

    point: Ints
    gain: Floats
    """RSRP in the beam's centre at 0 dBm, as a multiple of the covered level."""
    bearing: Ints
    depression: Ints


def links_of(network: Network, demand: Demand) -> tuple[list[Links], Floats]:
    """Each cell's links, and the demand's weights, which are 0 where a path is unknown."""
    model, service, links = network.model, network.service, {}
    weights = demand.weights.astype(np.float32)
    by_row = np.argsort(demand.row, kind="stable")
    rows = demand.row[by_row]

    def traced(mast: Mast) -> tuple[Ints, Paths]:
        square = mast.window(network.reach)
        band = np.sort(by_row[slice(*rows.searchsorted(square.toranges()[0]))])
        near = band[within(square, demand.row[band], demand.column[band])]
        where = demand.row[near] - square.row_off, demand.column[near] - square.col_off
        return near, trace_square(model, network.heights, mast, where)

    masts = dict(by_mast(network.cells))
    for numbers, (near, paths) in zip(masts.values(), threaded(traced, masts), strict=True):
        weights[near[np.isnan(paths.edges)]] = 0
        loss_at = cache(partial(loss_db, model, paths))
        for number in numbers:
            cell = network.cells[number]
            gain_db = cell.pattern.gain_dbi - loss_at(cell.frequency_mhz)
            heard = (
                gain_db + cell.power_dbm > min(service.noise_dbm, service.covered_dbm) - FAINT_DB
            )
            gain = linear(gain_db[heard] - service.covered_dbm)
            angles = paths.bearing[heard], paths.depression[heard]
            links[number] = Links(near[heard].astype(np.int32), gain, *angles)
    return [links[number] for number in sorted(links)], weights
