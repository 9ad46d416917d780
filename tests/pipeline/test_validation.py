import numpy as np
import pandas as pd
import pytest

from ranflow.errors import InputError
from ranflow.pipeline import validation
from ranflow.pipeline.params import Expectation
from ranflow.pipeline.rules import at_most, between, present, users_rules
from ranflow.pipeline.validation import Ruled, checked, reasons


def test_every_failing_row_is_found_in_every_chunk(monkeypatch):
    """Great Expectations cuts some of its lists at 200 rows."""
    monkeypatch.setattr(validation, "TOGETHER_VALUES", 1500)
    rows = pd.DataFrame({"a": np.tile([-1, 9, np.nan, 1], 500), "b": 5.0})
    rules = [between("a", 0, 99, "negative"), at_most("a", "b", "above"), present("a", "blank")]
    found = reasons(rows, rules, "file").reindex(rows.index, fill_value="")
    assert list(found) == ["negative", "above", "blank", ""] * 500


@pytest.mark.parametrize(
    ("kind", "kwargs", "message"),
    [
        ("expect_column_mean_to_be_between", {"column": "a", "min_value": 5}, r"file: .*\(1\.5\)"),
        ("expect_column_values_to_be_unique", {"column": "z"}, '"z" .* does not exist'),
        ("expect_miracles", {}, "params.yaml, expect_miracles"),
        ("expect_column_values_to_be_unique", {"colum": "a"}, "params.yaml, expect_column"),
    ],
)
def test_a_rule_that_names_no_rows_stops_the_run(kind, kwargs, message):
    rules = users_rules([Expectation(type=kind, kwargs=kwargs)], ["a", "z"])
    with pytest.raises(InputError, match=message):
        reasons(pd.DataFrame({"a": [1.0, 2.0]}), rules, "file")


def test_tables_that_are_checked_together_keep_their_own_failures():
    rng = np.random.default_rng(0)
    rules = [between("a", 0, 9, "a"), between("b", 0, 9, "b"), at_most("a", "b", "above")]
    frames = [
        pd.DataFrame(rng.integers(-1, 11, (size, 2)), rng.permutation(size), ["a", "b"], float)
        for size in (40, 0, 1, 25)
    ]
    for rows, found in zip(frames, checked(Ruled("", one, rules) for one in frames), strict=True):
        failing = [~rows["a"].between(0, 9), ~rows["b"].between(0, 9), rows["a"] > rows["b"]]
        expected = pd.Series(np.select(failing, ["a", "b", "above"], ""), rows.index)
        assert found.reasons.to_dict() == expected[expected != ""].to_dict()
        counts = [result[-1] for result in found.results(["all"], np.zeros(len(rows), int))]
        assert counts == [one.sum() for one in failing if len(rows)]
