"""A page for each link: its delay profile, its series, their forecasts and the search."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ranflow.channel import charts, paths
from ranflow.channel.metrics import verdict
from ranflow.channel.params import ChannelParams
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import read_json, write_bytes
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage
from ranflow.report.charts import chart_page


def run(stage: Stage, _: ChannelParams) -> None:
    metrics, entries = read_json(paths.METRICS), {}
    for link, about in read_json(paths.FEATURES_INDEX)["links"].items():
        folders = (paths.PREDICTED / "backtests", paths.PREDICTED / "forecasts")
        files = [paths.of_link(paths.PROFILES, link, ".safetensors")]
        if about["series"]:
            files += [
                paths.SEARCHES / link / store.MANIFEST,
                *(paths.of_link(one, link) for one in folders),
            ]
        inputs = (
            link,
            about,
            metrics["interval"],
            [stage.cache.file_digest(file) for file in files],
        )
        entries[link] = stage.cache.entry(inputs, partial(_page, link, about, metrics))
    stage.build(entries.values(), "drew link")
    for link, entry in entries.items():
        write_bytes(paths.of_link(paths.PAGES, link, ".html"), entry.read("html"))


def _page(link: str, about: Mapping[str, Any], metrics: Mapping[str, Any]) -> Members:
    table = read_frame(paths.of_link(paths.LINK_STATISTICS, link))
    image = store.unpack(paths.of_link(paths.PROFILES, link, ".safetensors").read_bytes())
    drawn = []
    if about["series"]:
        tested, coming = (
            read_frame(paths.of_link(paths.PREDICTED / kind, link))
            for kind in ("backtests", "forecasts")
        )
        searches = store.load(paths.SEARCHES / link).parts
        histories = {name: searches[str(i)]["history"] for i, name in enumerate(about["series"])}
        for name in about["series"]:
            drawn += charts.forecast_charts(
                name,
                tested[(tested["series"] == name) & ~tested["in_training"]],
                coming[coming["series"] == name],
                verdict(metrics["links"][link][name], metrics["interval"]),
            )
        drawn.append(charts.search_chart(histories))
    drawn += charts.profile_charts(image.get("profile", {}), about["notes"])
    drawn += charts.series_charts(table[about["clocks"]], table[about["statistics"]])
    path = paths.of_link(paths.PAGES, link, ".html")
    page = chart_page(f"Channel: {link}", drawn, simulated=about["simulated"], path=path)
    return {"html": page.encode()}
