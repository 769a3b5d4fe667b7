"""One student's kernel: run a cell under the limits, or ask what it has made."""

import asyncio
import contextlib
import json
import logging
import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, Self

import zmq.asyncio
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_async
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete
from nbformat import NotebookNode

from mlcourse import CourseError
from mlcourse.exercises.verdict import UNREADABLE
from mlcourse.grading import limits
from mlcourse.grading.launcher import KERNEL_ENVIRONMENT
from mlcourse.grading.watchdog import Budget, Watchdog
from mlcourse.kernels.provisioner import WarmProvisioner
from mlcourse.kernels.server import WarmServer
from mlcourse.notebook_file import dig

_QUIET = logging.Logger(__name__, logging.CRITICAL + 1)
_KERNEL_OPTIONS = [
    "--HistoryManager.enabled=False",
    "--IPKernelApp.capture_fd_output=False",
    "--InteractiveShell.colors=nocolor",
]


class KernelLost(Exception):
    """The kernel died or had to be killed. The message completes "Cell 5 ..."."""


@dataclass
class Outcome:
    text: str = ""
    pictures: list[str] = field(default_factory=list)  # PNG, in base 64.
    errors: list[str] = field(default_factory=list)
    reports: dict[str, Any] = field(default_factory=dict)
    stopped: str = ""  # Why it was interrupted.


class _Manager(AsyncKernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        """This Python, whatever kernel the notebook or the instructor's settings name."""
        return KernelSpec(**get_kernel_dict())


class _Client(NotebookClient):
    """Keeps a bounded summary of a cell's output, where nbclient would keep all of it."""

    outcome: Outcome
    watchdog: Watchdog
    received = (0, 0)

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> None:
        kind, content, outcome = msg["msg_type"], msg["content"], self.outcome
        if kind == "status" and content["execution_state"] == "idle":
            raise CellExecutionComplete
        text = content.get("text") or dig(content, "data", "text/plain") or ""
        picture = dig(content, "data", "image/png") or ""
        if isinstance(report := dig(content, "data", limits.REPORT), dict):
            outcome.reports |= {
                k: report[k] for k in ("seen", "failed", "redirected") if k in report
            }
        elif kind == "error":
            self.watchdog.statement_failed()
            outcome.errors.append(f"{content['ename']}: {content['evalue']}"[:500])
        elif picture:
            outcome.pictures.append(str(picture))
        elif len(outcome.text) <= limits.SHOWN_CHARACTERS:
            outcome.text += str(text)[: limits.SHOWN_CHARACTERS + 1] + "\n" * (
                kind != "stream" and bool(text)
            )
        count, size = self.received = (
            self.received[0] + 1,
            self.received[1] + len(text) + len(picture),
        )
        if count > 4 * limits.MOST_OUTPUTS or size > 2 * limits.MOST_OUTPUT_BYTES:
            self.watchdog.kill("printed too much")
        elif count == limits.MOST_OUTPUTS or size > limits.MOST_OUTPUT_BYTES:
            self.watchdog.interrupt("printed too much")

    async def connect(self) -> None:
        """Like `start_new_kernel_client`, without its fifth of a second of waiting for silence."""
        assert self.km
        self.kc = client = self.km.client(context=self.km.context)
        client.allow_stdin = False
        client.start_channels(stdin=False, hb=False, control=False)
        while await self.km.is_alive():  # type: ignore[misc]
            client.kernel_info()
            if await client.shell_channel.socket.poll(
                1000
            ) and await client.iopub_channel.socket.poll(200):
                return
        raise CourseError("A kernel died while starting. `mlcourse doctor` may find out why.")


class Session:
    """Confined if `server` is given; otherwise an ordinary kernel with the user's own rights."""

    def __init__(self, server: WarmServer | None, budget: Budget, seed: int) -> None:
        self._server, self._budget, self._seed = server, budget, seed
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with self._cleanup as cleanup:
            self._start(cleanup)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _start(self, cleanup: contextlib.ExitStack) -> None:
        self._wait = wait = cleanup.enter_context(asyncio.Runner()).get_loop().run_until_complete
        scratch = Path(tempfile.mkdtemp(dir=self._server.folder if self._server else None))
        cleanup.callback(_remove, scratch)
        (scratch / "work").mkdir()
        context = zmq.asyncio.Context()
        cleanup.callback(context.destroy, linger=0)
        context.setsockopt(zmq.MAXMSGSIZE, limits.MOST_MESSAGE_BYTES)
        context.setsockopt(zmq.RCVHWM, 16)
        context.setsockopt(zmq.RECONNECT_IVL, 10)
        manager = _Manager(
            connection_file=str(scratch / "kernel.json"), context=context, log=_QUIET
        )
        env = {"IPYTHONDIR": str(scratch / "ipython")}
        if self._server:
            manager.transport, manager.ip = "ipc", str(scratch / "s")
            manager.provisioner = provisioner = WarmProvisioner(
                kernel_id=scratch.name, kernel_spec=manager.kernel_spec, parent=manager
            )
            provisioner.server, provisioner.scratch = self._server, scratch
            env |= {"HOME": str(scratch / "work"), "TMPDIR": str(scratch / "work")}
        else:
            env = dict(os.environ) | KERNEL_ENVIRONMENT | env

        self._client = client = _Client(
            NotebookNode(cells=[None]),
            km=manager,
            log=_QUIET,
            allow_errors=True,
            record_timing=False,
            iopub_timeout=30,
            raise_on_iopub_timeout=True,
            extra_arguments=list(_KERNEL_OPTIONS),
        )
        wait(
            client.async_start_new_kernel(
                cwd=str(scratch / "work"), env=env, stdout=DEVNULL, stderr=DEVNULL
            )
        )
        cleanup.callback(lambda: wait(manager.shutdown_kernel(now=True)))
        wait(client.connect())
        cleanup.callback(client.kc.stop_channels)  # type: ignore[union-attr]
        process_id = manager.provisioner.pid  # type: ignore[union-attr]
        client.watchdog = Watchdog(
            process_id,
            scratch,
            self._budget,
            lambda: asyncio.run(ensure_async(manager.interrupt_kernel())),
        )
        client.watchdog.start()
        cleanup.callback(client.watchdog.finish)
        if errors := self._call("prepare", self._seed).errors:
            raise CourseError(f"A kernel could not be set up: {errors[0]}")

    def run(self, source: str) -> Outcome:
        client = self._client
        client.outcome, client.received, client.watchdog.reason = Outcome(), (0, 0), ""
        cell = NotebookNode(cell_type="code", source=source, metadata={}, outputs=[])
        client.watchdog.start_clock()
        try:
            self._wait(client.async_execute_cell(cell, 0, store_history=False))
            # At once, or the watchdog's next round would blame whichever cell comes next.
            excess = client.watchdog.past_a_limit()
        except Exception:  # Besides a death: anything malformed that the kernel may send.
            raise KernelLost(client.watchdog.reason or "killed the kernel") from None
        finally:
            client.watchdog.stop_clock()
        if excess:
            raise KernelLost(excess)
        outcome = client.outcome
        outcome.stopped = client.watchdog.reason
        for error in outcome.errors:
            outcome.stopped = outcome.stopped or _STOPPED_BY.get(error.partition(":")[0], "")
        return outcome

    def _call(self, function: str, *arguments: Any) -> Outcome:
        module = "__import__('mlcourse.grading.in_kernel').grading.in_kernel"
        # As one string, because IPython is slow to read many.
        return self.run(
            f"{module}.{function}(*__import__('json').loads({json.dumps(arguments)!r}))"
        )

    def ask(self, function: str, *arguments: Any) -> dict[str, Any]:
        """An observation from `in_kernel.observe` or `in_kernel.probe`."""
        seen = self._call(function, *arguments).reports.get("seen")
        return seen if isinstance(seen, dict) else {"problem": _NO_OBSERVATION}


_STOPPED_BY = {
    "TooMuchOutput": "printed too much",
    "StdinNotImplementedError": "waited for typed input",
    "MemoryError": "used too much memory",
}
_NO_OBSERVATION = ["not yet", "The check could not finish looking at your answer.", UNREADABLE]


def _remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
