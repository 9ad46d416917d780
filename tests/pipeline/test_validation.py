import numpy as np
import pandas as pd
import pytest

from ranflow.errors import InputError
from ranflow.pipeline import validation
from ranflow.pipeline.params import Expectation
from ranflow.pipeline.validation import at_most, between, present, reasons, users_rule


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
    rule = users_rule(Expectation(type=kind, kwargs=kwargs))
    with pytest.raises(InputError, match=message):
        reasons(pd.DataFrame({"a": [1.0, 2.0]}), [rule], "file")
