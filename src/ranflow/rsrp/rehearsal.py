"""What the default learns from: measurements that are hidden, with their inputs from the rest.

Each region is rehearsed by itself, from no more of the survey than can affect it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Bools, Floats, Ints
from ranflow.pipeline.fingerprints import digest
from ranflow.rsrp.hiding import rehearsals
from ranflow.rsrp.nearby import EXPERTS, LINK_COLUMNS, by_expert
from ranflow.rsrp.regions import frame_digest
from ranflow.rsrp.sampling import stepped
from ranflow.rsrp.survey import Survey

# Of the rows, for each case. The limits are numbers of rows.
SHARE, LEAST_ROWS, MOST_ROWS = 0.25, 20_000, 400_000
# A larger network has lessons enough in a part of its cells, and so plays fewer rounds.
ENOUGH_CELLS = 5000
FIELDS = ("rows", "case", "guess", "x")

Lessons = Mapping[str, Arrays]
"""`FIELDS` by expert: each row's position, its case, the first guess and [row, input]."""


@dataclass(frozen=True)
class Rehearsal:
    """A job, of one region."""

    links: pd.DataFrame
    """With `LINK_COLUMNS`, `residual`, `trend`, and `own` for the rows of the region's cells."""
    mapped: bool
    share: float
    effort: float
    seed: int

    def __call__(self) -> Lessons:
        links, rng = self.links, np.random.default_rng(self.seed)
        residual, trend, own = (links[name].to_numpy() for name in ("residual", "trend", "own"))
        survey = Survey.of(links, residual, trend)
        at_m, site = survey.measured[:, :2], survey.site_of[survey.cell]
        found: dict[str, list[tuple[Ints, Ints, Floats, Floats]]] = {name: [] for name in EXPERTS}
        for hidden, drawn in rehearsals(at_m, survey.cell, site, self.share, self.effort, rng):
            rows = drawn[own[drawn]]
            for name, chunk, case, guess, x in by_expert(
                survey.hiding(hidden), links.take(rows), trend[rows], mapped=self.mapped
            ):
                found[name].append((rows[chunk], case, guess, x))
        return {
            name: dict(zip(FIELDS, map(np.concatenate, zip(*chunks, strict=True)), strict=True))
            for name, chunks in found.items()
            if chunks
        }

    def digest(self) -> str:
        return digest(frame_digest(self.links), self.mapped, self.share, self.effort, self.seed)


Rehearser = Callable[[Sequence[Rehearsal]], Iterator[Lessons]]
"""Gives each job's result, in order. A stage's has a cache and perhaps a cluster."""


def lessons(
    links: pd.DataFrame, survey: Survey, rehearse: Rehearser, *, mapped: bool, seed: int
) -> dict[str, Arrays]:
    """Of all regions. The survey is of these links."""
    share = stepped(float(np.clip(SHARE * len(links), LEAST_ROWS, MOST_ROWS)) / len(links))
    effort = stepped(ENOUGH_CELLS / len(survey.names))
    positions, jobs = [], []
    for rows, own in _by_region(survey):
        _, _, residual, trend, _ = survey.measured[rows].T
        some = links[LINK_COLUMNS].take(rows).assign(residual=residual, trend=trend, own=own)
        positions.append(rows)
        jobs.append(Rehearsal(some, mapped, share, effort, seed))
    parts: dict[str, list[Arrays]] = {name: [] for name in EXPERTS}
    for rows, learned in zip(positions, rehearse(jobs), strict=True):
        for name, fields in learned.items():
            parts[name].append(fields | {"rows": rows[fields["rows"]]})
    del jobs, some
    return {
        name: {field: np.concatenate([one.pop(field) for one in found]) for field in FIELDS}
        for name, found in parts.items()
    }


def _by_region(survey: Survey) -> Iterator[tuple[Ints, Bools]]:
    """The measurements that can affect a region's, and which of those are its own."""
    region = survey.region_of[survey.cell]
    for number in range(region.max() + 1):
        own = region == number
        rows = survey.affecting(survey.measured[own], survey.site_of[survey.cell[own]])
        yield rows, own[rows]
