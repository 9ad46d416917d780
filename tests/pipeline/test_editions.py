from datetime import date
from pathlib import Path

import pytest

from ranflow.pipeline.editions import in_force

NAMES = ["a-2026-03-02.csv", "a-2026-03-09.csv", "20260305/b.csv", "20260306/b.csv", "20269999.csv"]


@pytest.mark.parametrize(
    ("day", "chosen"),
    [(date(2026, 1, 1), [0, 2, 4]), (date(2026, 3, 6), [0, 3, 4]), (date.max, [1, 3, 4])],
)
def test_each_series_has_one_edition_in_force(day, chosen):
    assert in_force(map(Path, NAMES), day) == sorted(Path(NAMES[at]) for at in chosen)
