"""The site that joins every track's results, from `reports/index.html` on."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from shutil import rmtree
from typing import Any

from ranflow.channel import summary as channel
from ranflow.coverage import summary as coverage
from ranflow.errors import NoDataError
from ranflow.pipeline.check_summary import check_sections
from ranflow.pipeline.drift_summary import drift_sections, latest_page, read_reports, with_drift
from ranflow.pipeline.files import write_bytes
from ranflow.pipeline.periods import first_day, last_day, length_of, shifted
from ranflow.pipeline.raw import RAW
from ranflow.pipeline.stage import Stage
from ranflow.poi import summary as poi
from ranflow.poi.explorer.places import GEOJSON, feature_collection
from ranflow.report.assets import REPORTS
from ranflow.report.pages import INDEX, SITE
from ranflow.report.sections import TrackReport
from ranflow.report.site import TrackSite, site_files
from ranflow.rsrp import summary as rsrp
from ranflow.workspace.params import PIPELINE, read_yaml
from ranflow.workspace.tracks import TRACKS

SUMMARIES: dict[str, Callable[[Stage, Any], TrackReport]] = {
    "poi": poi.report,
    "rsrp": rsrp.report,
    "channel": channel.report,
    "coverage": coverage.report,
}


def run(stage: Stage) -> None:
    rmtree(SITE, ignore_errors=True)
    write_bytes(GEOJSON, feature_collection([]))  # DVC expects it, with POIs or without
    tracks, absent, stages = [], {}, read_yaml(PIPELINE)["stages"]
    for name, track in TRACKS.items():
        if f"{name}-validate" in stages:  # or the user has taken the track out
            try:
                tracks.append(_track_site(stage, name))
            except NoDataError as lack:
                absent[track.title] = f"{str(lack)[0].upper()}{str(lack)[1:]}."
    period = next(filter(None, (track.report.period for track in tracks)), "")
    for path, data in site_files(_title(period), tracks, absent, _due(tracks)):
        write_bytes(path, data)
    stage.say(f"open {INDEX}")


def _track_site(stage: Stage, name: str) -> TrackSite:
    track, folder = TRACKS[name], REPORTS / name / "drift"
    if not track.has_data():
        needed = " and ".join((RAW / one).as_posix() for one in track.needs)
        raise NoDataError(f"it needs files in {needed}")
    report, drift = SUMMARIES[name](stage, getattr(stage.shared, name)), read_reports(folder)
    return TrackSite(
        name,
        track.title,
        replace(report, answers=with_drift(report.answers, folder, drift)),
        check_sections(REPORTS / name),
        drift_sections(folder, drift),
        latest_page(folder, drift),
    )


def _title(period: str) -> str:
    if not period:
        return "Report"
    first, last = first_day(period), last_day(period)
    if length_of(period) == "day":
        return f"Report for {first:%A} {period}"
    return f"Report for {period}, {first.day} {first:%B} to {last.day} {last:%B}"


def _due(tracks: list[TrackSite]) -> date | None:
    """The first day on which a real track that expects drops should have another period."""
    return min(
        (
            first_day(shifted(track.report.period, 2))
            for track in tracks
            if TRACKS[track.name].expects_drops and not track.report.simulated
        ),
        default=None,
    )
