"""Run many submissions at once, so that a slow one holds up no other."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import TypeVar

from mlcourse.grading.watchdog import Budget

Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST_SLOW_JOBS_PER_CORE = 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(
    jobs: list[Job], work: Callable[[Job, Budget], Result], cell_seconds: float
) -> Iterator[Result]:
    """Results as they finish. A slow job gives up its place and goes on at low priority."""
    # One more than the cores, since a kernel that is starting or stopping mostly waits.
    places, cancelled = threading.Semaphore(cores() + 1), threading.Event()

    def run(job: Job) -> Result:
        places.acquire()
        held = threading.Lock()

        def give_way() -> None:
            if held.acquire(blocking=False):
                places.release()

        try:
            if cancelled.is_set():
                raise CancelledError
            return work(job, Budget(cell_seconds, cancelled, give_way))
        finally:
            give_way()

    pool = ThreadPoolExecutor(cores() * _MOST_SLOW_JOBS_PER_CORE)
    try:
        # as_completed lets go of each future, so memory does not grow with the class.
        for future in as_completed([pool.submit(run, job) for job in jobs]):
            yield future.result()
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
