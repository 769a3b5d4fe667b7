"""The warm process: import the libraries once, then fork a fresh kernel for each request.

It reads one JSON request a line, answers with the kernel's process id, and never sees a notebook.
When its input closes, however that comes about, it ends its kernels and removes their folder.
"""

import contextlib
import ctypes
import gc
import json
import os
import shutil
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, NoReturn

import psutil

from mlcourse.kernels import confinement
from mlcourse.kernels.preload import preload

_PR_SET_PDEATHSIG = 1


def _become_kernel(request: dict[str, Any]) -> NoReturn:
    try:
        os.setpgid(0, 0)
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.chdir(request["cwd"])
        os.environ.update(request["env"])
        tempfile.tempdir = None
        sys.modules["numpy"].random.seed()  # Or every kernel would draw the same numbers.
        if request["scratch"]:
            confinement.confine(Path(request["scratch"]))
        for stream in (0, 1, 2):
            os.dup2(nothing, stream)
        os.close(nothing)
        gc.set_threshold(100_000)  # A figure is thousands of objects, and none is garbage yet.
        gc.enable()

        from ipykernel.kernelapp import launch_new_instance

        sys.argv = ["ipykernel_launcher", *request["arguments"]]
        launch_new_instance()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def main(folder: str, kernels: str, *modules: str) -> None:
    try:
        gc.disable()
        with contextlib.redirect_stdout(sys.stderr):
            preload(modules, for_many=kernels == "many")
        confinement.unavailable()  # Imports its libraries.
        gc.freeze()  # The collector would otherwise copy every shared page into each kernel.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for line in sys.stdin:
            process_id = os.fork()
            if process_id == 0:
                _become_kernel(json.loads(line))
            os.write(1, b"%d\n" % process_id)
    finally:
        for kernel in psutil.Process().children():
            with contextlib.suppress(psutil.Error):
                kernel.kill()
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # Unloading the libraries would take half a second.


if __name__ == "__main__":
    main(*sys.argv[1:])
