"""What a track must tell of itself to have challengers, and how two models are compared."""

from dataclasses import dataclass

import pandas as pd

STANDARD_ERRORS = 1


@dataclass(frozen=True)
class Record:
    """One model's, as a track's `retraining.record()` reads it from the stages' outputs."""

    model: str
    trained: list[str]
    usable: list[str]
    """The complete periods, in order."""
    errors: pd.DataFrame
    """`period`, `unit` and `error`, a row for each unit and period."""


@dataclass(frozen=True)
class Comparison:
    champion_error: float
    challenger_error: float
    standard_error: float
    """Of the difference."""

    @property
    def challenger_wins(self) -> bool:
        return self.champion_error - self.challenger_error > STANDARD_ERRORS * self.standard_error


def compare(champion: Record, challenger: Record, periods: list[str]) -> Comparison:
    """On the rows that both predicted. A unit's rows resemble each other, so each counts once."""
    both = champion.errors.merge(challenger.errors, on=["period", "unit"]).dropna()
    by_unit = both[both["period"].isin(periods)].groupby("unit")[["error_x", "error_y"]].mean()
    gains = by_unit["error_x"] - by_unit["error_y"]
    return Comparison(
        float(by_unit["error_x"].mean()), float(by_unit["error_y"].mean()), float(gains.sem())
    )
