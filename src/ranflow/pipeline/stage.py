"""What a stage is handed, besides its track's params."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ranflow.pipeline.cache import Entry, PartitionCache, unbuilt
from ranflow.pipeline.cores import on_cores
from ranflow.pipeline.params import SharedParams
from ranflow.pipeline.workers import Runner, in_turn, on_cluster

T = TypeVar("T")

PROGRESS_LINES = 5


@dataclass(frozen=True)
class Stage:
    name: str
    shared: SharedParams
    cache: PartitionCache

    def say(self, message: str) -> None:
        print(f"{self.name}: {message}", flush=True)  # noqa: T201

    def run(
        self, jobs: Sequence[Callable[[], T]], doing: str, *, here: bool = False
    ) -> Iterator[T]:
        """Each job's result, in order. Unless `here`, they go to the cluster or to spare cores.

        Progress is a few plain lines, which read the same in a terminal and in Prefect's log.
        """
        cluster, every = self.shared.cluster, -(-len(jobs) // PROGRESS_LINES)
        spread: Runner = partial(on_cluster, cluster) if cluster else on_cores
        for done, result in enumerate(in_turn(jobs) if here else spread(jobs), 1):
            if done % every == 0 or done == len(jobs):
                self.say(f"{doing} {done} of {len(jobs)}")
            yield result

    def build(self, entries: Iterable[Entry], doing: str, *, here: bool = False) -> None:
        """Work out the entries that the cache lacks."""
        list(self.run([entry.fill for entry in unbuilt(entries)], doing, here=here))
