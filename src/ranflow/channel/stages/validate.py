"""Works out and checks every snapshot's statistics. No later stage reads raw files."""

import re
from functools import partial
from pathlib import Path

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.checks import check_sounding
from ranflow.channel.params import ChannelParams
from ranflow.errors import InputError
from ranflow.pipeline.files import write_bytes, write_json
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.validation import results_table

FOLDER = RAW / "channel"


def run(stage: Stage, params: ChannelParams) -> None:
    files, options, entries = _files_by_link(), stage.shared.input, {}
    for link, path in files.items():
        layout = params.layout_of(path)
        settings = (layout, params.noise, params.validation, options)
        inputs = (path.suffix.lower(), stage.cache.file_digest(path), settings)
        entries[link] = stage.cache.entry(
            inputs, partial(check_sounding, path, layout, params, options)
        )
    stage.build(entries.values(), "checked new files in channel:")

    links, set_aside = {}, []
    for link, entry in entries.items():
        statistics, file = entry.read("statistics"), files[link].as_posix()
        write_bytes(paths.of_link(paths.LINK_STATISTICS, link), statistics)
        write_bytes(paths.of_link(paths.PROFILES, link, ".safetensors"), entry.read("profile"))
        write_bytes(paths.of_link(paths.STATISTICS, link, ".csv"), entry.read("csv"))
        links[link] = entry.json("summary") | {"file": file, "digest": digest(statistics)}
        set_aside.append(read_frame(entry.read("set_aside")).assign(file=file))
    simulated = all_simulated({one["file"]: one["simulated"] for one in links.values()})
    write_json(paths.VALIDATED_INDEX, {"simulated": simulated, "links": links})
    write_csv(paths.SET_ASIDE, pd.concat(set_aside)[["file", "snapshot", "reason"]])
    results = (
        [FOLDER.name, link, *one[1:]]
        for link, entry in entries.items()
        for one in entry.json("results")
    )
    write_csv(paths.EXPECTATIONS, results_table(results, simulated=simulated))

    metrics = {
        name: sum(one[name] for one in links.values()) for name in ("snapshots", "without_values")
    }
    metrics["set_aside"] = sum(map(len, set_aside))
    write_json(paths.VALIDATION_METRICS, {"simulated": simulated, "links": len(links), **metrics})
    stage.say(
        f"{metrics['snapshots']:,} snapshots, of which {metrics['without_values']:,} have "
        f"no values: see {paths.STATISTICS}"
    )


def _files_by_link() -> dict[str, Path]:
    """A link is named after its file, in a way that is safe in any path or address."""
    files: dict[str, Path] = {}
    caseless: dict[str, Path] = {}
    for path in files_in(FOLDER):
        stem = re.sub(r"(?i)(\.(csv|tsv|txt))?\.\w+$", "", path.relative_to(FOLDER).as_posix())
        link = re.sub(r"[^\w.-]", "-", stem)
        if (twin := caseless.setdefault(link.lower(), path)) != path:
            raise InputError(
                path, f"this and {twin} would both be the link '{link}'", "Rename one."
            )
        files[link] = path
    return files
