"""Keeps genetic searches on disk as they go, so that an interrupted stage resumes them."""

import time
from dataclasses import replace

from ranflow.learn.genetic import Search
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.store import pack, unpack

EVERY_S = 10.0


class Checkpoint:
    """Call it with each search's number and state. `inputs` is all that the searches depend on."""

    def __init__(self, stage: Stage, inputs: object) -> None:
        self._stage, self._saved_at = stage, time.monotonic()
        self._entry = stage.cache.scratch_entry(inputs, lambda: {"searches": pack({})})
        saved = unpack(self._entry.read("searches"))
        self.searches = {int(key): Search.from_arrays(arrays) for key, arrays in saved.items()}

    def __call__(self, number: int, search: Search) -> None:
        self.searches[number] = search
        if time.monotonic() - self._saved_at >= EVERY_S:
            data = pack({str(key): state.to_arrays() for key, state in self.searches.items()})
            replace(self._entry, build=lambda: {"searches": data}).fill()
            self._saved_at = time.monotonic()
            self._stage.say(f"generation {search.generation}, error {search.history[-1, 0]:.5g}")
