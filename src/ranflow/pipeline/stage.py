"""What a stage is handed, besides its track's params."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ranflow.pipeline.cache import Entry, PartitionCache, unbuilt
from ranflow.pipeline.params import SharedParams

T = TypeVar("T")
PROGRESS_LINES = 5


@dataclass(frozen=True)
class Stage:
    name: str
    shared: SharedParams
    cache: PartitionCache

    def say(self, message: str) -> None:
        print(f"{self.name}: {message}", flush=True)  # noqa: T201

    def progress(self, items: Sequence[T], doing: str) -> Iterator[T]:
        """A few plain lines, which read the same in a terminal and in Prefect's log."""
        every = -(-len(items) // PROGRESS_LINES)
        for done, item in enumerate(items, 1):
            yield item
            if done % every == 0 or done == len(items):
                self.say(f"{doing} {done} of {len(items)}")

    def build(self, entries: Iterable[Entry], doing: str) -> None:
        """Work out the entries that the cache lacks."""
        for entry in self.progress(unbuilt(entries), doing):
            entry.fill()
