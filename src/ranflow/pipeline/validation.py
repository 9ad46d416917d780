"""Runs Great Expectations rules over every row, and turns their results into reasons.

Great Expectations takes 12 ms over a rule however few its rows. So the rules of one kind, over all
columns and over many small tables, are run once, on their columns laid end to end.
"""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Ints
from ranflow.batches import batches, slices
from ranflow.errors import InputError
from ranflow.pipeline.params import Expectation
from ranflow.pipeline.rules import COLUMN_KEYS, Rule
from ranflow.threads import ahead

CHUNK_ROWS = 1_000_000
# Tables are checked together, and columns laid end to end, until they have this many values.
TOGETHER_VALUES = 2**22
EXPECTATIONS, SET_ASIDE = "expectations.csv", "set_aside.csv"
"""In a track's folder of reports."""
RESULT_COLUMNS = ["folder", "partition", "expectation", "columns", "meaning", "rows", "failed"]


@dataclass(frozen=True)
class Ruled:
    """A table, or a stretch of one, with the rules that it must meet."""

    where: str
    rows: pd.DataFrame
    rules: Sequence[Rule]
    derived: Mapping[str, pd.Series] = field(default_factory=dict)
    """Columns that only the rules see."""

    def column(self, name: str) -> pd.Series:
        return self.derived[name] if name in self.derived else self.rows[name]


@dataclass(frozen=True)
class Checked:
    table: Ruled
    failures: list[Ints]
    """For each rule, the positions of the rows that fail it."""

    @cached_property
    def reasons(self) -> pd.Series:
        """For each row that fails, the first rule's reason."""
        rules = np.repeat(np.arange(len(self.failures)), [len(one) for one in self.failures])
        positions, first = np.unique(np.concatenate([rules[:0], *self.failures]), return_index=True)
        texts = pd.array([rule.reason for rule in self.table.rules], dtype="str")
        return pd.Series(texts[rules[first]], self.table.rows.index[positions])

    def results(self, partitions: Sequence[str], of_row: Ints) -> list[list[Any]]:
        """`RESULT_COLUMNS` but for the first, by rule and by the partition that each row is in."""
        rows = np.bincount(of_row, minlength=len(partitions))
        return [
            [partition, *rule.labels, int(count), int(failed)]
            for rule, failures in zip(self.table.rules, self.failures, strict=True)
            for partition, count, failed in zip(
                partitions, rows, np.bincount(of_row[failures], minlength=len(rows)), strict=True
            )
            if count
        ]


def checked(tables: Iterable[Ruled]) -> Iterator[Checked]:
    """In the order given. A user's rule that a table fails as a whole stops the run."""
    for together in ahead(batches(tables, lambda table: table.rows.size, TOGETHER_VALUES)):
        yield from _checked_together(together)


def reasons(rows: pd.DataFrame, rules: Sequence[Rule], where: str) -> pd.Series:
    return next(checked([Ruled(where, rows, rules)])).reasons


def results_table(results: Iterable[Sequence[Any]], *, simulated: bool) -> pd.DataFrame:
    """Rows of `RESULT_COLUMNS`, added up over the files and stretches of each partition."""
    table = pd.DataFrame(list(results), columns=RESULT_COLUMNS)
    return table.groupby(RESULT_COLUMNS[:-2], as_index=False).sum().assign(simulated=simulated)


def _checked_together(tables: Sequence[Ruled]) -> list[Checked]:
    failures: list[list[Ints]] = [[np.empty(0, int)] * len(table.rules) for table in tables]
    alike = defaultdict(list)
    for table, found in zip(tables, failures, strict=True):
        for number, rule in enumerate(table.rules):
            if not rule.by_row:
                found[number] = _failures_alone(table, rule)
            elif len(table.rows):
                kwargs = rule.expectation.kwargs
                columns = {
                    key: table.column(str(kwargs[key])) for key in COLUMN_KEYS if key in kwargs
                }
                general = Expectation(
                    type=rule.expectation.type, kwargs=kwargs | {key: key for key in columns}
                )
                kind = general.model_dump_json(), *(one.dtype for one in columns.values())
                alike[kind].append(_Segment(general, columns, found, number))
    for segments in alike.values():
        for chunk in batches(segments, lambda one: one.rows, TOGETHER_VALUES):
            _check_end_to_end(chunk)
    return list(map(Checked, tables, failures))


@dataclass(frozen=True)
class _Segment:
    """One rule on one table. Its failures go in `found[number]`."""

    expectation: Expectation
    columns: dict[str, pd.Series]
    found: list[Ints]
    number: int

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())))


def _check_end_to_end(segments: Sequence[_Segment]) -> None:
    long = {
        key: _end_to_end([segment.columns[key] for segment in segments])
        for key in segments[0].columns
    }
    failed = _failures(pd.DataFrame(long, copy=False), Rule(segments[0].expectation, ""), "")
    starts = np.cumsum([0, *(segment.rows for segment in segments[:-1])])
    pieces = np.split(failed, failed.searchsorted(starts[1:]))
    for segment, start, piece in zip(segments, starts, pieces, strict=True):
        segment.found[segment.number] = piece - start


def _end_to_end(columns: Sequence[pd.Series]) -> pd.Series:
    if isinstance(columns[0].dtype, np.dtype):  # pandas takes longer over each than NumPy over all
        return pd.Series(np.concatenate([one.to_numpy() for one in columns]), copy=False)
    return pd.concat(columns, ignore_index=True)


def _failures_alone(table: Ruled, rule: Rule) -> Ints:
    rows = table.rows.reset_index(drop=True)
    chunks = (rows[part] for part in slices(len(rows), CHUNK_ROWS))
    return np.concatenate(
        [np.empty(0, int), *(_failures(one, rule, table.where) for one in chunks)]
    )


def _failures(rows: pd.DataFrame, rule: Rule, where: str) -> Ints:
    # Great Expectations takes seconds to import, and most runs have no file to check.
    from great_expectations.exceptions import GreatExpectationsError
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    try:
        configuration = ExpectationConfiguration(
            rule.expectation.type, dict(rule.expectation.kwargs)
        )
        configuration.to_domain_obj()
    except (GreatExpectationsError, ValueError, TypeError) as error:
        raise InputError(
            f"params.yaml, {rule.expectation.type}",
            f"Great Expectations refuses this rule ({' '.join(str(error).split())})",
            "Mend its type or kwargs.",
        ) from error
    [result] = _validator(rows).graph_validate([configuration], {"result_format": "COMPLETE"})
    gc.collect(1)  # its objects hold one another, and with them copies of the rows
    if result.success:
        return np.empty(0, int)
    if "unexpected_index_list" not in result.result:
        # A rule that could not run, as on a missing column, says why only here.
        raised = [info for info in result.exception_info.values() if hasattr(info, "keys")]
        seen = raised[0]["exception_message"] if raised else result.result.get("observed_value")
        raise InputError(where, f"the table {rule.reason} ({seen})", "Mend the file or the rule.")
    return np.array(result.result["unexpected_index_list"], int)


def _validator(rows: pd.DataFrame) -> Any:
    """A data source would hash the frame twice over, which takes longer than the rule does."""
    from great_expectations.core.batch import Batch
    from great_expectations.execution_engine import PandasExecutionEngine
    from great_expectations.validator.validator import Validator

    engine = PandasExecutionEngine(caching=False)
    return Validator(engine, data_context=_context(), batches=[Batch(rows)])


@cache
def _context() -> Any:
    from great_expectations import get_context
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return context
