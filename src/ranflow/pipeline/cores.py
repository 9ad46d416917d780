"""Shares a stage's jobs with helper processes, once the first jobs show that it will pay.

This process takes jobs from the front, and helpers take them from the back. So a weekly drop starts
no helper, and the first job to fail is the one that would have failed without them.
"""

import gc
import resource
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack, chdir, contextmanager, suppress
from multiprocessing import active_children
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
# The most that a process spends on its imports, and what is worth sending to one that has.
START_S, LEAST_S = 3.0, 0.2
# For all the processes together, and the least that each is allowed: later jobs may be larger.
MEMORY_BYTES, LEAST_BYTES = 8e9, 1e9
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
# Also how long helpers outlive a stage that is killed.
IDLE_S = 10


def on_cores(jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    """Each job's result, in order."""
    offers: dict[int, Future[T]] = {}
    with ExitStack() as stack:
        for number, job in enumerate(jobs):
            if number in offers and not offers[number].cancel():
                with suppress(BrokenExecutor):  # a helper that has died costs only time
                    yield offers.pop(number).result()
                    continue
            wall_s, cpu_s = time.perf_counter(), time.process_time()
            result = job()
            wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
            left = range(number + 1, len(jobs))
            start_s = LEAST_S if active_children() else START_S
            left_s = (wall_s - start_s * (number == 0)) * len(left)
            if not offers and left_s > start_s and (count := _room(cpu_s / wall_s, len(left))):
                offer = stack.enter_context(_helpers(count))
                offers = {one: offer(jobs[one]) for one in reversed(left)}
            yield result


def _room(busy_cores: float, jobs: int) -> int:
    """For how many helpers, if each is as busy and as large as this process has been."""
    from joblib import cpu_count  # which heeds a container's quota, and LOKY_MAX_CPU_COUNT

    peak_bytes = max(1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, LEAST_BYTES)
    processes = min(
        cpu_count() // max(int(busy_cores + 0.25), 1), _memory_bytes() // peak_bytes, jobs
    )
    return max(int(processes) - 1, 0)


def _memory_bytes() -> float:
    from psutil import virtual_memory

    limit = CONTAINER_LIMIT.read_text() if CONTAINER_LIMIT.exists() else "max"
    return min(MEMORY_BYTES, virtual_memory().available, float(limit.replace("max", "inf")))


@contextmanager
def _helpers(count: int) -> Iterator[Callable[[Callable[[], T]], Future[T]]]:
    from joblib.externals.loky import get_reusable_executor

    # loky replaces a helper that has grown by 300 MB, as importing torch makes it. No job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    processes = get_reusable_executor(
        count, timeout=IDLE_S, initializer=gc.set_threshold, initargs=gc.get_threshold()
    )

    def run(job: Callable[[], T], root: Path) -> T:
        return processes.submit(_in_folder, root, job).result()

    # Jobs wait here, since one that is in the processes' own queue cannot be taken back.
    with ThreadPoolExecutor(count) as waiting:
        try:
            yield lambda job: waiting.submit(run, job, Path.cwd())
        except BaseException:
            waiting.shutdown(wait=False, cancel_futures=True)
            processes.shutdown(kill_workers=True)
            raise


def _in_folder(root: Path, job: Callable[[], T]) -> T:
    with chdir(root):
        return job()
