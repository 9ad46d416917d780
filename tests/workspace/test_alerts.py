from datetime import date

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
