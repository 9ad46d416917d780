"""Tests the surrogate on the user's own map, and gathers the track's metrics."""

from ranflow.coverage import paths
from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.params import TILE_PIXEL_M, CoverageParams
from ranflow.coverage.surrogate import Examples, Surrogate, errors
from ranflow.coverage.tiles import tiles_of_map
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes, read_json, write_json
from ranflow.pipeline.raw import RAW, files_in
from ranflow.pipeline.stage import Stage

TOWNS = 5
NO_METRICS = ("simulated", "model", "notes", "changes")


def run(stage: Stage, params: CoverageParams) -> None:
    stored, index = store.load(paths.SURROGATE), read_json(paths.NETWORK_INDEX)
    manifest = stored.manifest

    def test() -> Members:
        if params.maps.pixel_m != TILE_PIXEL_M:
            return {"errors": json_bytes({"tiles": 0})}
        heights = open_map(
            MapFiles.by_name(files_in(RAW / "maps")), params.maps, stage.shared.input
        )
        examples = Examples.of(tiles_of_map(heights, TOWNS, params, stage.shared.seed))
        surrogate = Surrogate(manifest["model"], stored.parts["weights"])
        found = errors(surrogate, examples, manifest["means"]) if examples.tiles else {"tiles": 0}
        return {"errors": json_bytes(found)}

    tested = stage.cache.entry((manifest, index["map"]), test).json("errors")
    if tested["tiles"]:
        stage.say(
            f"on this map the surrogate's RMSE is {tested['rmse']:.3f}, against "
            f"{tested['rmse_of_mean_gain']:.3f} for the mean gain"
        )
    maps, plan = (read_json(folder / paths.SUMMARY) for folder in (paths.MAPS, paths.PLAN))
    metrics = {
        "simulated": index["simulated"],
        "model": maps["model"],
        "calibration": store.load(paths.FIELD_MODEL).manifest["record"],
        "maps": {key: one for key, one in maps.items() if key not in NO_METRICS},
        "plan": {key: one for key, one in plan.items() if key not in NO_METRICS},
        "surrogate": {key: manifest[key] for key in ("model", "id", "simulated_towns")}
        | {"this_map": tested},
    }
    write_json(paths.METRICS, metrics)
