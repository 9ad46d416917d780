"""The `channel` section of `params.yaml`. `docs/channel.md` says what each key means."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field

from ranflow.pipeline.params import Expectation, GeneticSearch, Section
from ranflow.readers.sounding_layout import Layout

ModelName = Literal["auto", "ga_lssvm", "grid_lssvm", "bp", "ar", "smoothing", "last_value"]
# The publication trains on 1,472.
FULL_WINDOW = 1500


class NoiseRule(Section):
    margin_db: float = Field(10, ge=0, le=100)
    range_db: Literal["auto"] | Annotated[float, Field(gt=0, le=300)] = "auto"
    floor_db: float | None = Field(None, ge=-400, le=400)


class Validation(Section):
    max_set_aside_share: float = Field(0.05, ge=0, le=1)
    expectations: list[Expectation] = []


class TrainingWindow(Section):
    share: float = Field(0.7, gt=0, lt=1)
    snapshots: int | None = Field(None, ge=1)
    starts: dict[str, Annotated[int, Field(ge=0)]] = {}

    def of(self, snapshots: int) -> int:
        """Its length in a series that is forecast once."""
        return self.snapshots or int(snapshots * self.share + 1e-9)

    def of_link(self, link: str, snapshots: int) -> tuple[int, int]:
        """Its first row and the row after its last, which stay the same while the file grows."""
        start = self.starts.get(link, 0)
        return start, start + (self.snapshots or min(self.of(snapshots), FULL_WINDOW))


class Search(GeneticSearch):
    population: int = Field(20, ge=2, le=100_000)
    generations: int = Field(200, ge=0, le=1_000_000)
    crossover: float = Field(0.25, ge=0, le=1)
    mutation: float = Field(0.005, ge=0, le=1)
    adaptive: bool = False
    fitness: Literal["validation", "training"] = "validation"


class Forecast(Section):
    model: ModelName = "auto"
    horizon: int = Field(10, ge=1, le=100)
    coverage: float = Field(0.9, ge=0.5, le=0.99)


class ChannelParams(Section):
    preset: Literal["default", "published"] = "default"
    files: dict[Annotated[str, Field(pattern=r"[^./]")], Layout] = {}
    noise: NoiseRule = NoiseRule()
    validation: Validation = Validation()
    series: Literal["auto"] | list[str] = "auto"
    training_window: TrainingWindow = TrainingWindow()
    lags: int = Field(5, ge=1, le=100)
    search: Search = Search()
    compare: list[Literal["grid_lssvm", "bp"]] = ["grid_lssvm", "bp"]
    forecast: Forecast = Forecast()

    def with_preset(self) -> Self:
        """The published method is the LS-SVM alone, tuned on its training error."""
        if self.preset == "default":
            return self
        search = self.search.model_copy(update={"fitness": "training"})
        forecast = self.forecast.model_copy(update={"model": "ga_lssvm"})
        return self.model_copy(update={"search": search, "forecast": forecast})

    def layout_of(self, path: Path) -> Layout:
        """What is declared under the first pattern that the end of the path matches."""
        matching = (one for pattern, one in self.files.items() if path.match(pattern))
        return next(matching, Layout())
