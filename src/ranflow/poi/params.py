"""The `poi` section of `params.yaml`, which says what each key means."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ranflow.pipeline.params import Expectation, GeneticSearch, Section, Window
from ranflow.pipeline.periods import Length
from ranflow.poi.formulas import Formula, parse

# The other columns of the tables that hold KPIs.
RESERVED = {
    *("period", "poi", "name", "unit", "score", "grade", "provisional", "usable", "simulated"),
    *("membership", "completeness", "turnover", "cell", "contribution", "weight"),
    *("causes", "cells", "missed_targets", "missing_kpis", "silent_cells"),
    *("level", "median", "volatility", "next_period", "next_score", "next_grade"),
    *("p_low", "p_mid", "p_high", "forecast_error", "model", "in_training", "rows"),
}
ROW_FIELDS = {
    *("time", "cell", "cell_name", "site", "part", "lap", "suspect", "interval_s", "hours"),
    *("file", "sheet", "line", "simulated"),
}


def _checked_formula(text: str) -> str:
    if taken := ROW_FIELDS.intersection(parse(text).columns):
        raise ValueError(f"'{taken.pop()}' cannot be used in a formula")
    return text


def _checked_ratio(text: str) -> str:
    if parse(text).grows_with_rows():
        raise ValueError(
            f"`{text}` is a sum, which would grade a POI by its size. Divide it by another, or "
            "write rate(COLUMN) or mean(COLUMN) for a column that is already a ratio"
        )
    return text


def _checked_name(name: str) -> str:
    if name in RESERVED or not name.isidentifier():
        raise ValueError(f"a KPI cannot be called '{name}'; use another word, with _ for spaces")
    return name


FormulaText = Annotated[str, AfterValidator(_checked_formula)]


class Kpi(Section):
    formula: Annotated[FormulaText, AfterValidator(_checked_ratio)]
    otherwise: Annotated[FormulaText, AfterValidator(_checked_ratio)] | None = None
    better: Literal["high", "low"]
    weight: float = Field(1, ge=0)
    target: float | None = None
    failures: FormulaText | None = None
    unit: str = ""
    group: str = ""

    @property
    def sign(self) -> int:
        return 1 if self.better == "high" else -1


class Validation(Section):
    tolerance_share: float = Field(0.02, ge=0)
    tolerance_count: float = Field(2, ge=0)
    max_set_aside_share: float = Field(0.05, ge=0, le=1)
    expectations: list[Expectation] = []


class Membership(Section):
    weighting: Literal["share", "whole"] = "share"
    min_samples: int = Field(20, ge=1)
    without_places: Literal["cell", "site"] = "cell"


class Grading(Section):
    cut_sigma: float = Field(1, gt=0)
    silent_periods: int = Field(4, ge=1)
    window: Window = Window()


class Reduce(Section):
    variance: float = Field(0.9, gt=0, le=1)
    gamma: Literal["auto"] | Annotated[float, Field(gt=0)] = "auto"


class Network(Section):
    hidden: Literal["auto"] | Annotated[int, Field(ge=1, le=1000)] = "auto"


class Train(Section):
    model: Literal["auto", "trend", "ga_bp"] = "auto"
    epochs: int = Field(200, ge=1)
    target_mse: float = Field(1e-4, ge=0)
    loss: Literal["log", "squared"] = "log"
    alpha: float = Field(4, ge=0)


class PoiParams(Section):
    period: Length = "week"
    preset: Literal["default", "published"] = "default"
    kpis: dict[Annotated[str, AfterValidator(_checked_name)], Kpi] = {}
    validation: Validation = Validation()
    membership: Membership = Membership()
    grading: Grading = Grading()
    training_window: Window = Window()
    reduce: Reduce = Reduce()
    search: GeneticSearch = GeneticSearch()
    network: Network = Network()
    train: Train = Train()

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if self.kpis and not any(kpi.weight for kpi in self.kpis.values()):
            raise ValueError("every KPI has weight 0, so nothing can be scored")
        return self

    def with_preset(self) -> Self:
        """The published method counts cells whole, and trains the network alone, on MSE."""
        if self.preset == "default":
            return self
        membership = self.membership.model_copy(update={"weighting": "whole"})
        train = self.train.model_copy(update={"model": "ga_bp", "loss": "squared"})
        return self.model_copy(update={"membership": membership, "train": train})

    def formulas(self) -> dict[str, Formula]:
        """Each KPI's, and its other two under `otherwise_of(name)` and `failures_of(name)`."""
        texts = {
            key: text
            for name, kpi in self.kpis.items()
            for key, text in [
                (name, kpi.formula),
                (otherwise_of(name), kpi.otherwise),
                (failures_of(name), kpi.failures),
            ]
        }
        return {key: parse(text) for key, text in texts.items() if text}


def otherwise_of(kpi: str) -> str:
    return f"{kpi}.otherwise"


def failures_of(kpi: str) -> str:
    return f"{kpi}.failures"
