"""What one period's grades remember of earlier ones: silent cells, and the recent scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.pipeline.frames import among

RECENT_PERIODS = 8
DECAY = 0.7
MEDIAN_OF = 3
CLIP_STEPS = 3
RECENT = ["score", "level", "median", "volatility"]


@dataclass(frozen=True)
class Memory:
    """`age` counts periods back from the one being graded."""

    served: pd.DataFrame
    """`poi`, `cell`, `age` and the POI's `score`, when each cell was last in service."""
    scores: pd.DataFrame
    """`poi`, `age` and `score`, of typical periods only."""

    @classmethod
    def blank(cls) -> "Memory":
        served = pd.DataFrame(columns=["poi", "cell", "age", "score"])
        served = served.astype({"poi": "str", "cell": "str", "age": int, "score": float})
        return cls(served, served.drop(columns="cell"))

    def aged(self, periods: int, silent_periods: int) -> "Memory":
        """A cell that has been silent for longer than `silent_periods` counts as retired."""
        served = self.served.assign(age=self.served["age"] + periods)
        scores = self.scores.assign(age=self.scores["age"] + periods)
        return Memory(
            served[served["age"] <= silent_periods], scores[scores["age"] < RECENT_PERIODS]
        )

    def silent(self, active: pd.Index) -> pd.DataFrame:
        return self.served[~among(self.served["cell"], active)]

    def turnover(self, serving: pd.DataFrame) -> pd.Series:
        """By POI, the share of it that is served by cells that lately did not."""
        known = serving.merge(self.served[["poi", "cell"]], how="left", indicator=True)
        new = known["contribution"].where(known["_merge"] == "left_only", 0)
        shares = new.groupby(known["poi"]).sum()
        return shares[among(shares.index, self.served["poi"])]

    def with_period(
        self, serving: pd.DataFrame, active: pd.Index, scores: pd.Series, typical: pd.Series
    ) -> "Memory":
        serving = serving.loc[among(serving["cell"], active), ["poi", "cell"]]
        serving = serving.assign(age=0, score=serving["poi"].map(scores).astype(float))
        latest = scores[typical].dropna().rename("score").reset_index().assign(age=0)
        return Memory(pd.concat([self.silent(active), serving]), pd.concat([self.scores, latest]))

    def recent(self, scores: pd.Series) -> pd.DataFrame:
        """`RECENT` by POI: this score, and the last few's weighted mean, median and jumpiness."""
        past = self.scores.pivot(index="poi", columns="age", values="score")
        past = past.reindex(index=scores.index, columns=range(RECENT_PERIODS))
        past[0] = scores

        def weighted_mean(frame: pd.DataFrame) -> pd.Series:
            weights = DECAY ** np.arange(frame.shape[1])
            return (frame * weights).sum(axis=1, min_count=1) / (frame.notna() * weights).sum(
                axis=1
            )

        # An outage, or the time before a new site opened, should not drag on for weeks.
        median, steps = past.iloc[:, :MEDIAN_OF].median(axis=1), past.diff(axis=1).abs()
        usual_step = steps.median(axis=1)
        reach = (CLIP_STEPS * (usual_step + usual_step.median()) / 2).fillna(np.inf)
        near = past.clip(median - reach, median + reach, axis=0)
        columns = {
            "score": scores,
            "level": weighted_mean(near),
            "median": median,
            "volatility": weighted_mean(steps.clip(upper=reach, axis=0)),
        }
        return pd.DataFrame(columns)


def capped(scores: pd.Series, silent: pd.DataFrame) -> pd.Series:
    """A silent cell takes its failures with it, so its POIs score no higher than before it fell."""
    caps = silent.groupby("poi")["score"].min().reindex(scores.index)
    return scores.mask(caps < scores, caps)
