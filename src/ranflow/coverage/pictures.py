"""Layers as PNG pictures, and as charts that add a legend, axes and the antennas."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import rasterio
from rasterio import Affine
from rasterio.io import MemoryFile

from ranflow.arrays import Floats, Ints
from ranflow.coverage.field import Cell
from ranflow.coverage.geotiffs import NO_VALUE
from ranflow.coverage.network import MOST_OVERLAP, Network
from ranflow.readers.grids import Bounds
from ranflow.report.charts import Chart
from ranflow.threads import threaded

BLANK, MARKED = "#c8ccd2", "#ff1f1f"
VIRIDIS = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725")
# Paul Tol's muted scheme, with two more. Neighbours rarely share one of 11.
SERVERS = (
    *("#cc6677", "#332288", "#ddcc77", "#117733", "#88ccee", "#882255"),
    *("#44aa99", "#999933", "#aa4499", "#ee7733", "#0077bb"),
)
LEAST_SIDE = 600
ARROW_SHARE = 0.022


@dataclass(frozen=True)
class Scale:
    title: str
    colours: Sequence[str]
    labels: Sequence[str] = ()
    cuts: Sequence[float] = ()

    @classmethod
    def banded(
        cls, title: str, unit: str, cuts: Sequence[float], colours: Sequence[str]
    ) -> "Scale":
        between = (f"{low:g} to {high:g}" for low, high in pairwise(cuts))
        labels = [f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} {unit} or more"]
        return cls(title, colours, labels, cuts)


SCALES = {
    "rsrp": Scale.banded("RSRP", "dBm", (-115, -105, -95, -85, -75), VIRIDIS),
    "best_server": Scale("Best server", SERVERS),
    "sinr": Scale.banded("SINR", "dB", (-5, 0, 5, 10, 20), VIRIDIS),
    "overlap": Scale(
        "Overlapping cells",
        ("#ffffff", "#c6dbef", "#56b4e9", "#e69f00", "#d55e00"),
        [*map(str, range(MOST_OVERLAP)), f"{MOST_OVERLAP} or more"],
    ),
    "holes": Scale("Holes", ("#eef4fa", "#d55e00"), ("covered", "hole")),
    "change": Scale.banded(
        "Change in RSRP",
        "dB",
        (-6, -1, 1, 6),
        ("#d55e00", "#f2c09a", "#f7f7f7", "#92c5de", "#0072b2"),
    ),
}


def pngs(layers: Iterable[tuple[str, Floats | Ints]], *, simulated: bool) -> Iterator[bytes]:
    """Of each layer, given by its name in `SCALES`."""
    return threaded(lambda layer: _png(*layer, simulated=simulated), layers)


def _png(name: str, values: Floats | Ints, *, simulated: bool) -> bytes:
    scale = SCALES[name]
    if scale.cuts:
        classes = np.where(np.isnan(values), NO_VALUE, np.digitize(values, scale.cuts))
    else:
        classes = values if scale.labels else np.where(values, values % len(SERVERS), NO_VALUE)
    grow = -(-LEAST_SIDE // max(classes.shape))
    classes = classes.astype(np.uint8).repeat(grow, 0).repeat(grow, 1)
    palette = dict(enumerate(scale.colours)) | {NO_VALUE: BLANK}
    size = classes.shape[1], classes.shape[0], 1
    with rasterio.Env(GDAL_PAM_ENABLED="NO"), MemoryFile() as file:
        with file.open(
            "PNG", *size, None, Affine.scale(2), "uint8", write_metadata_as_text="YES"
        ) as picture:
            picture.write(classes, 1)
            picture.write_colormap(
                1, {at: (*bytes.fromhex(one[1:]), 255) for at, one in palette.items()}
            )
            picture.update_tags(Title=scale.title + ", simulated" * simulated)
        return bytes(file.read())


def map_chart(
    name: str,
    picture: bytes,
    bounds: Bounds,
    network: Network,
    *,
    title: str = "",
    caption: str = "",
    marked: Sequence[str] = (),
    outline: Floats | None = None,
) -> Chart:
    """`marked` cells stand out. `outline` is rows of x and y, with NaN between rings."""
    (west, south, east, north), scale = bounds, SCALES[name]
    image = {
        "source": f"data:image/png;base64,{base64.b64encode(picture).decode()}",
        **{"xref": "x", "yref": "y", "x": west, "y": north, "layer": "below"},
        **{"sizex": east - west, "sizey": north - south, "sizing": "stretch"},
    }
    keys = [*zip(scale.labels, scale.colours, strict=False), ("no value", BLANK)]
    traces: list[dict[str, Any]] = [
        {"name": label, "x": [None], "y": [None], "mode": "markers"}
        | {"marker": {"color": colour, "symbol": "square", "size": 12, "line": {"width": 1}}}
        for label, colour in keys
    ]
    length_m = ARROW_SHARE * (east - west)
    traces.append(_antennas(network, network.cells, length_m, "#000000", 1.5))
    changed = [cell for cell in network.cells if cell.name in marked]
    traces += _cased(_antennas(network, changed, 2 * length_m, MARKED, 3.5))
    if outline is not None:
        line = {"mode": "lines", "line": {"color": MARKED, "width": 2}, "showlegend": False}
        traces += _cased({"x": outline[:, 0], "y": outline[:, 1], "hoverinfo": "skip", **line})
    axis = {"showgrid": False, "zeroline": False, "tickformat": "d", "constrain": "domain"}
    layout = {
        "images": [image],
        "height": 540,
        "legend": {"orientation": "h", "y": -0.16, "yanchor": "top"},
        "xaxis": axis | {"range": [west, east]},
        "yaxis": axis | {"range": [south, north], "scaleanchor": "x"},
    }
    return Chart(title or scale.title, "East (m)", "North (m)", traces, layout, caption)


def _cased(trace: dict[str, Any]) -> list[dict[str, Any]]:
    """On a white line, since not every reader can tell red from the green beneath it."""
    casing = {"color": "#ffffff", "width": trace["line"]["width"] + 3}
    return [trace | {"line": casing, "hoverinfo": "skip"}, trace]


def _antennas(
    network: Network, cells: Sequence[Cell], length_m: float, colour: str, width: float
) -> dict[str, Any]:
    """A stroke from each mast along its azimuth."""
    masts = np.array([(c.mast.row, c.mast.column, c.mast.north_deg + c.azimuth_deg) for c in cells])
    row, column, bearing_deg = masts.reshape(-1, 3).T
    x_m, y_m = network.heights.grid.centres(row, column)
    stroke, bearing = np.array([[0], [length_m], [np.nan]]), np.radians(bearing_deg)
    texts = [
        f"{cell.name}: azimuth {cell.azimuth_deg:g}°, tilt {cell.tilt_deg:g}°" for cell in cells
    ]
    return {
        "x": (x_m + stroke * np.sin(bearing)).T.ravel(),
        "y": (y_m + stroke * np.cos(bearing)).T.ravel(),
        "text": np.repeat(texts, 3),
        **{"mode": "lines", "hoverinfo": "text", "showlegend": False},
        "line": {"color": colour, "width": width},
    }
