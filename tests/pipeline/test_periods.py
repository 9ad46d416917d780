from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from ranflow.pipeline import periods
from ranflow.pipeline.params import Event, Window

WEEKS = [f"2026-W{week:02}" for week in range(1, 9)]


def test_the_week_that_spans_new_year():
    assert periods.period_of(date(2027, 1, 3), "week") == "2026-W53"
    assert periods.shifted("2026-W53", 1) == "2027-W01"


@given(st.dates(date(1990, 1, 1), date(2099, 1, 1)), st.sampled_from(["week", "day"]))
def test_a_day_lies_in_its_period_and_names_sort_by_time(day, length):
    period = periods.period_of(day, length)
    assert periods.first_day(period) <= day <= periods.last_day(period)
    assert period < periods.shifted(period, 1)


def test_windows_by_count_and_by_dates():
    def choose(**window):
        return periods.choose(Window(**window), WEEKS, "week")

    assert choose(periods=3) == periods.Chosen(WEEKS[:3], "")
    assert choose().missing == "has 8 of the 12 complete weeks that it needs"
    assert choose(start="2026-01-06", end="2026-02-03") == periods.Chosen(WEEKS[2:5], "")
    assert choose(end="2026-03-01").missing == "needs data up to 2026-03-01"


def test_an_event_touches_every_period_that_it_overlaps():
    calendar = [Event(name="fair", start="2026-01-11", end="2026-01-12")]
    assert [periods.event_in(week, calendar) for week in WEEKS[:4]] == ["", "fair", "fair", ""]


def test_changes_in_words():
    before, now = dict.fromkeys(WEEKS[:3], "a"), dict.fromkeys(WEEKS[1:6], "a") | {WEEKS[2]: "b"}
    said = "added 2026-W04 to 2026-W06; changed 2026-W03; removed 2026-W01"
    assert periods.changes(before, now) == said
