"""Watch a running kernel from outside, and stop it when it passes a limit."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from mlcourse.grading import limits
from mlcourse.kernels.confinement import MEMORY_BYTES

_TICK_SECONDS = 0.1
_SECONDS_TO_OBEY_AN_INTERRUPT = 2
_SLOW_AFTER_SECONDS = 2


@dataclass
class Budget:
    """A submission's time, counted while it computes or sleeps but not while it waits for a core.

    So a busy machine changes no grade. Only Linux tells the two apart; elsewhere all time counts.
    """

    cell_seconds: float = limits.CELL_SECONDS
    cancelled: threading.Event = field(default_factory=threading.Event)
    give_way: Callable[[], None] = lambda: None  # Called when a cell turns out to be slow.
    spent: float = 0.0

    @property
    def allowance(self) -> float:
        generous = self.spent < limits.CELLS_PER_NOTEBOOK * self.cell_seconds
        return self.cell_seconds if generous else max(self.cell_seconds / 10, 2)

    @property
    def exhausted(self) -> bool:
        return self.spent > max(2 * limits.CELLS_PER_NOTEBOOK * self.cell_seconds, 60)


class Watchdog(threading.Thread):
    def __init__(
        self, process_id: int, scratch: Path, budget: Budget, interrupt: Callable[[], object]
    ) -> None:
        super().__init__(daemon=True)
        self._process, self._scratch = psutil.Process(process_id), scratch
        self._budget, self._interrupt = budget, interrupt
        self._finished = threading.Event()
        self._seconds: float | None = None  # In the running statement; None between cells.
        self._interrupted_at: float | None = None
        self.reason = ""  # Why it last stepped in.

    def start_clock(self) -> None:
        self._seconds, self._interrupted_at = 0.0, None

    def statement_failed(self) -> None:
        """An interrupted cell goes on with its next statement, which gets its own time."""
        if self._interrupted_at is not None:
            self.start_clock()

    def stop_clock(self) -> None:
        self._seconds = None

    def interrupt(self, reason: str) -> None:
        if self._interrupted_at is None and self._seconds is not None:
            self.reason, self._interrupted_at = reason, self._seconds
            self._interrupt()

    def kill(self, reason: str) -> None:
        self.reason = reason
        with contextlib.suppress(psutil.Error):
            self._process.kill()

    def finish(self) -> None:
        self._finished.set()

    def run(self) -> None:
        with contextlib.suppress(psutil.Error):
            used, then = self._processor_seconds(), time.monotonic()
            while not self._finished.wait(_TICK_SECONDS):
                computed, elapsed = self._processor_seconds() - used, time.monotonic() - then
                used, then = used + computed, then + elapsed
                wants_a_core = psutil.LINUX and self._process.status() == psutil.STATUS_RUNNING
                slept = 0 if wants_a_core else min(elapsed, 2 * _TICK_SECONDS)
                self._count(max(computed, slept))
                if reason := self.past_a_limit():
                    self.kill(reason)

    def _processor_seconds(self) -> float:
        return sum(self._process.cpu_times()[:2])

    def _count(self, seconds: float) -> None:
        running, interrupted_at = self._seconds, self._interrupted_at
        if running is None:
            return
        self._seconds = running = running + seconds
        self._budget.spent += seconds
        if running - seconds <= _SLOW_AFTER_SECONDS < running:
            self._budget.give_way()
            if psutil.LINUX:
                self._process.nice(19)
        if interrupted_at is not None and running > interrupted_at + _SECONDS_TO_OBEY_AN_INTERRUPT:
            self.kill(self.reason)
        elif running > self._budget.allowance:
            self.interrupt(f"ran for more than {self._budget.allowance:g} seconds")

    def past_a_limit(self) -> str:
        if self._budget.cancelled.is_set() or self._budget.exhausted:
            return "used up the notebook's time"
        if self._process.num_threads() > limits.MOST_THREADS + 4 * (os.cpu_count() or 1):
            return "started too many threads"
        if self._process.memory_info().rss > MEMORY_BYTES + 2**30:
            return "used too much memory"
        return "wrote too much to disk" if self._disk_is_overfull() else ""

    def _disk_is_overfull(self) -> bool:
        # Open descriptors count too, since a deleted file takes space until it is closed.
        descriptors = Path(f"/proc/{self._process.pid}/fd")
        folders, entries, size = [self._scratch], 0, 0
        with contextlib.suppress(OSError):
            for descriptor in descriptors.iterdir():
                with contextlib.suppress(OSError):
                    facts = descriptor.stat()
                    size += facts.st_size if facts.st_nlink == 0 else 0
        while folders and entries <= limits.MOST_SCRATCH_FILES:
            try:
                with os.scandir(folders.pop()) as listing:
                    for entry in listing:
                        entries += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(Path(entry.path))
            except FileNotFoundError:
                continue
            except OSError:  # A folder that we cannot list could hide anything.
                return True
        return entries > limits.MOST_SCRATCH_FILES or size > limits.MOST_SCRATCH_BYTES
