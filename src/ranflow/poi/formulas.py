"""KPI formulas: arithmetic on sums of columns, parsed and never evaluated as Python.

`a / b` is Σa / Σb over a place's cells and times. For columns that are already ratios, `rate(x)`
is the mean of `x` weighted by traffic and `mean(x)` its mean over time. A header that is no plain
name goes in quotes.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

MAX_LENGTH = 1000
TRAFFIC = "traffic"

Lookup = Callable[[str, str], Any]
"""From a kind (`sum`, `rate` or `mean`) and a column to its value."""


def divide(above: Any, below: Any) -> Any:
    """A zero denominator leaves a KPI undefined: no attempts is not a perfect record."""
    if hasattr(below, "copy"):  # an array, and not one of the numbers that `parse` tries
        below = below.copy()
        below[below == 0] = math.nan
    return above / below


_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: divide,
}


@dataclass(frozen=True)
class Formula:
    tree: ast.expr
    terms: tuple[tuple[str, str], ...]
    """Each kind and column."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for _, column in self.terms))

    def of_kind(self, *kinds: str) -> list[str]:
        return [column for kind, column in self.terms if kind in kinds]

    def evaluate(self, lookup: Lookup) -> Any:
        return _evaluate(self.tree, lookup)

    def grows_with_rows(self) -> bool:
        """Whether twice the rows, all alike, would give another value."""

        def value(rows: int) -> float:
            def lookup(kind: str, column: str) -> float:
                return _stand_in(self.terms.index((kind, column))) * (rows if kind == "sum" else 1)

            return _evaluate(self.tree, lookup)

        return not math.isclose(value(1), value(2))


def _stand_in(number: int) -> float:
    """Irrational and distinct, so that only a difference that is always zero comes out as zero."""
    return (number + 2.1) ** 0.37


@cache
def parse(text: str) -> Formula:
    """Raises ValueError, saying why, for anything but a formula."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"a formula may have at most {MAX_LENGTH} characters")
    terms: dict[tuple[str, str], float] = {}
    try:
        tree = ast.parse(text.strip(), mode="eval").body
        _evaluate(tree, lambda *term: terms.setdefault(term, _stand_in(len(terms))))
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"cannot read the formula {text!r}; put odd headers in quotes") from error
    except ZeroDivisionError as error:
        raise ValueError(f"the formula {text!r} divides by zero") from error
    if not terms:
        raise ValueError(f"the formula {text!r} names no column")
    return Formula(tree, tuple(terms))


def _evaluate(node: ast.expr, lookup: Lookup) -> Any:
    match node:
        case ast.Name(id=column) | ast.Constant(value=str(column)):
            return lookup("sum", column)
        case ast.Constant(value=int(number) | float(number)):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_evaluate(operand, lookup)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left, lookup), _evaluate(right, lookup))
        case ast.Call(
            func=ast.Name(id="rate" | "mean" as kind),
            args=[ast.Name(id=column) | ast.Constant(value=str(column))],
            keywords=[],
        ):
            return lookup(kind, column)
    raise ValueError(
        f"`{ast.unparse(node)}` is not allowed; use columns, numbers, + - * /, rate() and mean()"
    )


def columns_needed(formulas: Mapping[str, Formula]) -> list[str]:
    names = [column for formula in formulas.values() for column in formula.columns]
    averaged = any(formula.of_kind("rate", "mean") for formula in formulas.values())
    return sorted({*names, *([TRAFFIC] if averaged else [])})
