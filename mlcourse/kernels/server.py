"""Start a warm process, and ask it for kernels."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from mlcourse import CourseError

# On macOS a fork after the system frameworks have loaded can crash, and Windows has none.
CAN_FORK = sys.platform == "linux"
# The path of a local socket may be about 100 bytes long.
_LONGEST_TEMP_PATH = 50


class WarmServer:
    """Returns at once: the imports go on in the background until the first kernel is needed."""

    def __init__(
        self, modules: Sequence[str], env: Mapping[str, str] | None = None, *, for_many: bool
    ) -> None:
        short = len(tempfile.gettempdir().encode()) <= _LONGEST_TEMP_PATH
        self.folder = Path(tempfile.mkdtemp(prefix="mlcourse-", dir=None if short else "/tmp"))
        self._lock = threading.Lock()
        arguments = [str(self.folder), "many" if for_many else "few", *modules]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.warm_process", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.folder,
            env=env,
            text=True,
            start_new_session=True,  # Ctrl-C goes to us alone, and we then close it.
        )

    def fork(
        self, arguments: Sequence[str], cwd: str, env: Mapping[str, str], scratch: Path | None
    ) -> int:
        """Start a kernel, confined to `scratch` if there is one, and return its process id."""
        request = {"arguments": arguments, "cwd": cwd, "env": env, "scratch": scratch}
        assert self._process.stdin and self._process.stdout
        try:
            with self._lock:
                print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
                return int(self._process.stdout.readline())
        except (OSError, ValueError):
            raise CourseError("The process that starts kernels has stopped.") from None

    def close(self) -> None:
        with self._lock:
            if self._process.returncode is None:
                self._process.communicate()
