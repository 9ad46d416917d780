"""The front page, with a section for each track."""

from pathlib import Path

from ranflow.channel import summary as channel
from ranflow.coverage import summary as coverage
from ranflow.pipeline.files import write_bytes
from ranflow.pipeline.raw import RAW
from ranflow.pipeline.stage import Stage
from ranflow.poi import summary as poi
from ranflow.report.pages import render
from ranflow.report.sections import Answer, TrackSection
from ranflow.rsrp import summary as rsrp
from ranflow.workspace.params import PIPELINE, read_yaml
from ranflow.workspace.tracks import TRACKS

INDEX = Path("reports/index.html")
SECTIONS = {
    "poi": poi.section,
    "rsrp": rsrp.section,
    "channel": channel.section,
    "coverage": coverage.section,
}


def run(stage: Stage) -> None:
    sections, stages = [], read_yaml(PIPELINE)["stages"]
    for name, track in TRACKS.items():
        if f"{name}-validate" not in stages:  # the user has taken the track out
            continue
        folders = " and ".join((RAW / folder).as_posix() for folder in track.needs)
        empty = TrackSection(
            track.title, answers=[Answer(f"It needs files in {folders}", "No data")]
        )
        sections.append(SECTIONS[name]() if track.has_data() else empty)
    write_bytes(INDEX, render("index.html", sections=sections).encode())
    stage.say(f"open {INDEX}")
