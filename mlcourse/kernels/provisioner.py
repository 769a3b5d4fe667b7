"""Put warm kernels behind jupyter_client's provisioner interface, for nbclient and nbval."""

import asyncio
import atexit
import contextlib
import os
import signal
from functools import cache
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning import LocalProvisioner

from mlcourse.kernels.server import CAN_FORK, WarmServer

_COURSE_MODULES = """
    seaborn ipywidgets scipy.optimize statsmodels.api sklearn.datasets sklearn.model_selection
    sklearn.svm sklearn.linear_model sklearn.neural_network mlcourse.authoring.recording
"""


@cache
def course_server() -> WarmServer:
    """The warm process for the course's own notebooks."""
    server = WarmServer(_COURSE_MODULES.split(), for_many=True)
    atexit.register(server.close)
    return server


def use_warm_kernels() -> None:
    """Make this process's kernels warm ones, unless MLCOURSE_KERNELS is "ordinary"."""
    if CAN_FORK and os.environ.get("MLCOURSE_KERNELS") != "ordinary":
        from jupyter_client.provisioning import KernelProvisionerFactory

        KernelProvisionerFactory.instance().default_provisioner_name = "mlcourse-warm"
        course_server()


class _Forked:
    """The part of `subprocess.Popen` that `LocalProvisioner` uses, for another process's child."""

    def __init__(self, process_id: int) -> None:
        self._process = None
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process = psutil.Process(process_id)

    def poll(self) -> int | None:
        return None if self._process and self._process.is_running() else 1

    def send_signal(self, number: int) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            if self._process:
                self._process.send_signal(number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)


class WarmProvisioner(LocalProvisioner):
    process: Any
    server: WarmServer | None = None
    scratch: Path | None = None  # Set, it confines the kernel to this folder.

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        arguments = cmd[cmd.index("-f") :]
        cwd = str(Path(kwargs.get("cwd") or ".").absolute())
        server = self.server or course_server()
        self.pid = server.fork(arguments, cwd, kwargs["env"], self.scratch)
        self.process = _Forked(self.pid)
        return self.connection_info

    async def kill(self, restart: bool = False) -> None:
        """See it end, or jupyter_client sleeps for a tenth of a second before it looks again."""
        await super().kill(restart)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.wait(), 0.1)

    async def wait(self) -> int | None:
        while await self.poll() is None:
            await asyncio.sleep(0.005)
        self.process = None
        return 0
