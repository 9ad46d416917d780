"""The `rsrp` section of `params.yaml`, which says what each key means."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field

from ranflow.pipeline.params import Expectation, GeneticSearch, Section, Window
from ranflow.pipeline.periods import Length

FORMULAS = ("free_space", "okumura_hata", "cost231", "spm", "uma", "umi", "rma")
TABULAR = ("cart", "forest", "bp")
ELMAN = ("elman", "ga_elman", "improved_ga_elman")
CALIBRATED = tuple(f"{name}_calibrated" for name in FORMULAS)
MODELS = ("default", *ELMAN, *TABULAR, *CALIBRATED, *FORMULAS, "mean")

Split = Literal["row", "block", "cell", "site", "400_a_cell"]


def checked_model(name: str) -> str:
    if name not in MODELS:
        raise ValueError(f"there is no model '{name}'; the models are {', '.join(MODELS)}")
    return name


ModelName = Annotated[str, AfterValidator(checked_model)]


class Validation(Section):
    max_set_aside_share: float = Field(0.2, ge=0, le=1)
    expectations: list[Expectation] = []


class MaxRows(Section):
    period: int | None = Field(1_000_000, ge=100)
    window: int | None = Field(13_000_000, ge=100)


class Audit(Section):
    periods: int = Field(4, ge=1)


class Reduce(Section):
    method: Literal["pearson", "kpca"] = "pearson"
    min_variance: float = Field(0.01, ge=0)
    keep: int = Field(10, ge=1)
    variance: float = Field(0.9, gt=0, le=1)
    gamma: float | None = Field(None, gt=0)


class Search(GeneticSearch):
    generations: int = Field(60, ge=0, le=1_000_000)
    crossover: float = Field(0.35, ge=0, le=1)
    mutation: float = Field(0.09, ge=0, le=1)
    rows: int = Field(8192, ge=1)
    neuron_penalty: float = Field(0, ge=0)


class Train(Section):
    epochs: int = Field(10, ge=1)
    batch: int = Field(256, ge=1)
    trees: int = Field(30, ge=1)
    min_leaf_rows: int = Field(5, ge=1)


class Compare(Section):
    models: Literal["all"] | list[ModelName] = "all"
    splits: list[Split] = Field(["row", "block", "cell", "site"], min_length=1)
    folds: int = Field(1, ge=1, le=5)
    max_rows: int | None = Field(5000, ge=100)


class RsrpParams(Section):
    period: Length = "week"
    model: ModelName = "default"
    preset: Literal["default", "published"] = "default"
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    weak_dbm: float = Field(-103, ge=-156, le=-31)
    interval: float = Field(0.9, ge=0.5, le=0.99)
    validation: Validation = Validation()
    training_window: Window = Window()
    max_rows: MaxRows = MaxRows()
    audit: Audit = Audit()
    reduce: Reduce = Reduce()
    search: Search = Search()
    train: Train = Train()
    compare: Compare = Compare()

    def with_preset(self) -> Self:
        """The published search, forest, network and five folds."""
        if self.preset == "default":
            return self
        search = {"rows": self.search.rows, "neuron_penalty": self.search.neuron_penalty}
        published = {
            "search": Search(population=600, generations=1000, **search),
            "train": Train(epochs=100, batch=4000, trees=100, min_leaf_rows=1),
            "compare": self.compare.model_copy(update={"folds": 5}),
        }
        return self.model_copy(update=published)
