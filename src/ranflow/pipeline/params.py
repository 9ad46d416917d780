"""The sections of `params.yaml` that are no one track's, and the base of those that are."""

from datetime import date
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ranflow.readers.options import InputOptions


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Dates(Section):
    """Both ends count."""

    start: date | None = None
    end: date | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start and self.end and self.end < self.start:
            raise ValueError(f"end {self.end} is before start {self.start}")
        return self


class Event(Dates):
    """Days that are not typical. With no end, one day."""

    name: str
    start: date


class Window(Dates):
    """The complete periods from `start`: up to `end`, or else the first `periods` of them."""

    periods: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _one_limit(self) -> Self:
        if self.end and self.periods:
            raise ValueError("give end or periods, not both")
        return self


class Expectation(Section):
    """A Great Expectations rule, as in its JSON form."""

    type: str = Field(pattern=r"^expect_\w+$")
    kwargs: dict[str, object] = {}


class GeneticSearch(Section):
    population: int = Field(50, ge=2, le=100_000)
    generations: int = Field(100, ge=0, le=1_000_000)
    crossover: float = Field(0.8, ge=0, le=1)
    mutation: float = Field(0.1, ge=0, le=1)
    adaptive: bool = True


class Drift(Section):
    false_alarm_rate: float = Field(0.02, gt=0, lt=1)


class Retrain(Section):
    test_periods: int = Field(3, ge=1)
    when_stale: bool = True


class Privacy(Section):
    push_identifiers: bool = False


class SharedParams(Section):
    seed: int = Field(0, ge=0, lt=2**32)
    cluster: str | None = Field(None, pattern=r"^((tcp|tls)://)?[\w.\[\]:-]+:\d+$")
    input: InputOptions = InputOptions()
    calendar: list[Event] = []
    drift: Drift = Drift()
    retrain: Retrain = Retrain()
    privacy: Privacy = Privacy()
