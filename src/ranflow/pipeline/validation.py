"""Runs Great Expectations rules over every row, and turns their results into reasons."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from ranflow.errors import InputError
from ranflow.pipeline.params import Expectation

CHUNK_ROWS = 1_000_000
LARGEST = 1e30


@dataclass(frozen=True)
class Rule:
    expectation: Expectation
    reason: str
    """What is wrong with a row that fails."""


def present(column: str, reason: str) -> Rule:
    """Range rules pass a blank, so a column that must be filled needs this one too."""
    kind = "expect_column_values_to_not_be_null"
    return Rule(Expectation(type=kind, kwargs={"column": column}), reason)


def between(column: str, low: float, high: float, reason: str) -> Rule:
    kwargs = {"column": column, "min_value": low, "max_value": high}
    return Rule(Expectation(type="expect_column_values_to_be_between", kwargs=kwargs), reason)


def at_most(column: str, limit: str, reason: str) -> Rule:
    kind = "expect_column_pair_values_a_to_be_greater_than_b"
    kwargs = {
        "column_A": limit,
        "column_B": column,
        "or_equal": True,
        "ignore_row_if": "either_value_is_missing",
    }
    return Rule(Expectation(type=kind, kwargs=kwargs), reason)


def users_rule(expectation: Expectation) -> Rule:
    return Rule(
        expectation, f"fails {expectation.type} {json.dumps(expectation.kwargs, default=str)}"
    )


def columns_of(expectation: Expectation) -> list[str]:
    kwargs: dict[str, Any] = expectation.kwargs
    single = [kwargs[key] for key in ("column", "column_A", "column_B") if key in kwargs]
    return [str(name) for name in [*single, *kwargs.get("column_list", [])]]


def reasons(rows: pd.DataFrame, rules: Sequence[Rule], where: str) -> pd.Series:
    """For each row that fails, the first rule's reason. A rule on a whole table stops the run."""
    reason = pd.Series(pd.NA, rows.index, dtype="str")
    for start in range(0, len(rows), CHUNK_ROWS):
        failures = dict(_failures(rows.iloc[start : start + CHUNK_ROWS], rules, where))
        for number in sorted(failures, reverse=True):
            reason.loc[failures[number]] = rules[number].reason
    return reason.dropna()


def _failures(
    rows: pd.DataFrame, rules: Sequence[Rule], where: str
) -> Iterator[tuple[int, list[int]]]:
    # Great Expectations takes seconds to import, and most runs have no file to check.
    from great_expectations import ExpectationSuite
    from great_expectations.exceptions import GreatExpectationsError
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    batch = _batches().get_batch({"dataframe": rows})
    suite = ExpectationSuite("ranflow")
    for number, rule in enumerate(rules):
        try:
            configuration = ExpectationConfiguration(
                rule.expectation.type, dict(rule.expectation.kwargs), meta={"rule": number}
            )
            suite.expectations.append(configuration.to_domain_obj())
        except (GreatExpectationsError, ValueError, TypeError) as error:
            raise InputError(
                f"params.yaml, {rule.expectation.type}",
                f"Great Expectations refuses this rule ({' '.join(str(error).split())})",
                "Mend its type or kwargs.",
            ) from error

    for result in batch.validate(suite, result_format="COMPLETE").results:
        if result.success:
            continue
        number = result.expectation_config.meta["rule"]
        if "unexpected_index_list" not in result.result:
            # A rule that could not run, as on a missing column, says why only here.
            raised = [info for info in result.exception_info.values() if hasattr(info, "keys")]
            seen = raised[0]["exception_message"] if raised else result.result.get("observed_value")
            raise InputError(
                where, f"the table {rules[number].reason} ({seen})", "Mend the file or the rule."
            )
        yield number, result.result["unexpected_index_list"]


@cache
def _batches() -> Any:
    from great_expectations import get_context
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("ranflow").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("chunk")
