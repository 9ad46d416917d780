"""Spreads calls that let go of Python's lock over a few threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
THREADS = min(os.cpu_count() or 1, 4)


def threaded(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """As `map`. Unlike an executor's, it runs only a few items ahead, which bounds the memory."""
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        yield from (one.result() for one in running)


def ahead(items: Iterable[T]) -> Iterator[T]:
    """Each is made in a thread, while the caller works on the one before."""
    rest = iter(items)

    def following() -> list[T]:
        return list(islice(rest, 1))

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(following)
        while made := coming.result():
            coming = pool.submit(following)
            yield made.pop()
