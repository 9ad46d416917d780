from datetime import date, timedelta

from ranflow.pipeline.files import write_json
from ranflow.workspace import alerts
from tests.poi.small import day, drop


def test_a_finding_is_told_once_and_a_late_drop_until_it_comes(trained):
    def told(today):
        news = alerts.news(trained.root, date(2026, 3, today))
        alerts.mark_told(trained.root, news)
        return news.alerts

    assert told(8) == []
    late = "poi: the drop for 2026-03-08 has not arrived. The latest period is 2026-03-07."
    assert told(9) == told(9) == [late]

    drop(trained, 8, day(8).eval("rrc_succ = rrc_att // 2"), day(9)[::2])
    trained.repro()
    lines = told(10)
    assert lines[0].startswith("poi, 2026-03-08: network worse. ")
    assert lines[-1].startswith("poi: the drop for 2026-03-09 is incomplete")
    assert told(10) == lines[-1:]


def weekly_runs(root, track, indexes):
    """What the flow tells on each Monday from 2 March 2026, with these indexes in turn."""
    for week, index in enumerate(indexes):
        write_json(root / f"data/validated/{track}/index.json", index)
        news = alerts.news(root, date(2026, 3, 2) + timedelta(weeks=week))
        alerts.mark_told(root, news)
        yield news.alerts


def weeks(first, last):
    return {
        "periods": {f"2026-W{week:02}": {} for week in range(first, last + 1)} | {"untimed": {}}
    }


def test_a_feed_of_measurements_is_missed_and_a_drive_test_is_not(tmp_path):
    assert list(weekly_runs(tmp_path / "feed", "rsrp", [weeks(2, 9)] * 2)) == [
        [],
        ["rsrp: the drop for 2026-W10 has not arrived. The latest period is 2026-W09."],
    ]
    assert not any(weekly_runs(tmp_path / "once", "rsrp", [weeks(7, 9)] * 6))
    *on_time, late = weekly_runs(tmp_path / "new", "rsrp", [weeks(9, n) for n in (9, 10, 11, 11)])
    assert not any(on_time)
    assert late == ["rsrp: nothing new has arrived since 2026-03-16, though it is due."]


def test_a_link_that_stops_growing_is_missed_for_a_while(tmp_path):
    indexes = [
        {"links": {"once": {"snapshots": 50}, "live": {"snapshots": min(week, 2) * 100}}}
        for week in range(8)
    ]
    late = ["channel, live: nothing new has arrived since 2026-03-16, though it is due."]
    assert list(weekly_runs(tmp_path, "channel", indexes)) == [[]] * 3 + [late] * 4 + [[]]


def test_a_dead_cell_alerts_once(trained):
    drop(trained, 8, *(day(number).query("cell != 'c03'") for number in (8, 9)))
    trained.repro()
    first, second = (trained.json(f"reports/poi/drift/2026-03-0{day}.json") for day in (8, 9))
    assert (first["alert"], second["alert"]) == (True, False)
    assert [one["findings"][0]["where"] for one in (first, second)] == [["c03"]] * 2
