"""Names the raw files that hold subscriber identifiers, and keeps DVC from pushing them.

DVC pushes a tracked folder whole or not at all, so one such file holds back all of `data/raw`.
"""

from functools import partial
from pathlib import Path

from pathspec import GitIgnoreSpec
from ruamel.yaml import YAML

from ranflow.errors import InputError
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes, read_json, replacing, write_json
from ranflow.pipeline.raw import RAW, RAW_TRACKER
from ranflow.pipeline.stage import Stage
from ranflow.readers.options import InputOptions

RECORD = Path("reports/privacy.json")
IGNORED = Path(".dvcignore")
MOST_NAMED = 10


def run(stage: Stage) -> None:
    options = stage.shared.input
    entries = {
        path.as_posix(): stage.cache.entry(
            (path.name, contents, options.private_columns), partial(_scan, path, options)
        )
        for path, contents in stage.cache.file_digests(_tracked()).items()
    }
    found = {name: what for name, entry in entries.items() if (what := entry.json("found"))}
    hold = bool(found) and not stage.shared.privacy.push_identifiers
    write_json(RECORD, {"files": found, "holding": _set_hold(hold=hold)})

    for name, what in list(found.items())[:MOST_NAMED]:
        stage.say(f"{name} {what}")
    if hold:
        stage.say(
            f"`dvc push` leaves out {RAW} until the {len(found)} files in {RECORD} are mended, "
            f"replaced by copies from `ranflow scrub` or listed in {IGNORED}, or "
            "privacy.push_identifiers is true. Until then a clone gets no raw file"
        )


def hold_unchecked() -> None:
    """For a run that stops first, when DVC may have recorded new files. The next run lifts it."""
    if RAW_TRACKER.exists():
        write_json(RECORD, {"status": "not checked", "holding": _set_hold(hold=True)})


def _tracked() -> list[Path]:
    """Hidden files and notes too: no stage reads them, but DVC pushes them."""
    ignored = GitIgnoreSpec.from_lines(IGNORED.read_text().splitlines() if IGNORED.exists() else [])
    return sorted(one for one in RAW.rglob("*") if one.is_file() and not ignored.match_file(one))


def _scan(path: Path, options: InputOptions) -> Members:
    from ranflow.pipeline.scrub import identifiers_in  # most runs have no file to read

    try:
        headers = identifiers_in(path, options)
        found = f"holds subscriber identifiers ({', '.join(headers)})" if headers else ""
    except InputError as error:
        found = f"could not be checked for subscriber identifiers: {error.cause}"
    return {"found": json_bytes(found)}


def _set_hold(*, hold: bool) -> bool:
    """Whether the tracker now has a hold that this stage made."""
    # dvc.yaml has DVC leave the record in place, so a hold that the user made is never lifted.
    ours = RECORD.exists() and read_json(RECORD)["holding"]
    yaml = YAML()
    tracker = yaml.load(RAW_TRACKER)
    output = tracker["outs"][0]
    if output.get("push") is False and not ours:
        return False
    if hold != ("push" in output and not output["push"]):
        output.pop("push", None)
        output.update({"push": False} if hold else {})
        with replacing(RAW_TRACKER) as draft:
            yaml.dump(tracker, draft)
    return hold
