"""Open JupyterLab on a student's folder."""

import os
import subprocess
import sys
import webbrowser
from pathlib import Path

# JupyterLab reads these before its own settings: they hide nbgrader's menus and tools.
_SETTINGS = Path(__file__).with_name("jupyter")


def _has_browser() -> bool:
    if (
        sys.platform == "linux"
        and not {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()
    ):
        return False  # A text browser would take over the terminal.
    try:
        return bool(webbrowser.get())
    except webbrowser.Error:
        return False


def open_lab(folder: Path) -> int:
    command = [sys.executable, "-P", "-m", "jupyterlab", "--ip=127.0.0.1"]
    command += [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.open_browser={_has_browser()}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    env = dict(os.environ)
    for name, first in (("JUPYTER_CONFIG_PATH", _SETTINGS), ("PATH", Path(sys.executable).parent)):
        env[name] = os.pathsep.join(filter(None, [str(first), env.get(name)]))
    # The course's own kernel, not another "python3" that the student once installed.
    env["JUPYTER_PREFER_ENV_PATH"] = "1"
    sys.stdout.flush()
    if os.name == "posix":  # JupyterLab itself then gets Ctrl-C, and asks before it stops.
        os.execve(sys.executable, command, env)
    return subprocess.call(command, env=env)
