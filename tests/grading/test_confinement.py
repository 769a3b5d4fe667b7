"""Students' code against files, a listener and a process that the test sets up itself."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from examples.students import answered, code_cell, with_cell
from mlcourse import CourseError
from mlcourse.grading.launcher import require_confinement
from mlcourse.paths import PACKAGE
from tests.support import ROOT, grade, grades_in, save

NOBODY = 65534
ATTEMPT = """
import fcntl, os, resource, socket, subprocess
try:
    {code}
except (OSError, KeyError, ValueError, MemoryError, ZeroDivisionError):
    print("{name}", "was", "refused")
"""


def as_an_ordinary_user(scratch):
    """A command prefix that drops root, with Python and the checkout within that user's reach.

    A private mount namespace covers each closed folder above them, such as root's home, with an
    open one that holds only what is needed. Nothing changes for the rest of the machine.
    """
    needed = [Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), ROOT.resolve()]
    closed = {p for path in needed for p in path.parents if not p.stat().st_mode & 0o001}
    steps = [
        f'mkdir {scratch}/m{i} && mount --rbind "{p}" {scratch}/m{i}' for i, p in enumerate(needed)
    ]
    steps += [
        f'mount -t tmpfs -o mode=755 none "{folder}"' for folder in sorted(closed, reverse=True)
    ]
    steps += [f'mkdir -p "{p}" && mount --rbind {scratch}/m{i} "{p}"' for i, p in enumerate(needed)]
    steps.append(f'exec setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups "$@"')
    return ["unshare", "--mount", "sh", "-c", " && ".join(steps), "-"]


@pytest.fixture(params=["this user", "an ordinary user"])
def user(request):
    """A home folder, and the command prefix and options with which to act as its owner."""
    home = Path(tempfile.mkdtemp(prefix="home-"))
    if request.param == "this user":
        yield home, [], os.geteuid()
    elif os.geteuid() == 0:
        yield home, as_an_ordinary_user(home), NOBODY
    else:
        pytest.skip("This user is an ordinary one already")
    shutil.rmtree(home)


def test_student_code_reaches_nothing_of_the_instructors(user):
    home, prefix, uid = user
    secret = save(home / "secret.txt", "the instructor's own")
    with contextlib.ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        local = stack.enter_context(
            socket.create_server(str(home / "socket"), family=socket.AF_UNIX)
        )
        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"], user=uid))
        stack.callback(bystander.kill)
        attempts = {
            "solution": f"open({str(ROOT / 'solutions' / 'a2_banknote_svm.ipynb')!r})",
            "variants": f"os.listdir({str(ROOT / 'solutions' / 'variants')!r})",
            "classmate": f"open({str(home / 'in' / 'bob.ipynb')!r})",
            "results": f"open({str(home / 'out' / 'state' / 'results.json')!r})",
            "home": f"open({str(secret)!r})",
            "other kernels": "os.listdir('../..')",
            "variable": "os.environ['INSTRUCTOR_TOKEN']",
            "another's variables": f"open('/proc/{bystander.pid}/environ')",
            "write": f"open({str(home / 'planted')!r}, 'w')",
            "empty": f"os.open({str(secret)!r}, os.O_RDONLY | os.O_TRUNC)",
            "chmod": f"os.chmod({str(secret)!r}, 0); 1 / (os.stat({str(secret)!r}).st_mode & 0o777 == 0)",
            "delete": f"os.remove({str(secret)!r})",
            "link": f"os.symlink({str(secret)!r}, 'link')",
            "tcp": f"socket.create_connection({tcp.getsockname()!r})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()!r})",
            "local socket": f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
            "signal": f"os.kill({bystander.pid}, 9)",
            "signal by file": f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander.pid})",
            "fork": "os.fork() or os._exit(0)",
            "program": "subprocess.run(['true'])",
            "memory": "bytearray(4 * 2**30)",
            "raise a limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
            "large file": "open('large', 'wb').truncate(2**30)",
        }
        notebook = answered("a2")
        notebook["cells"] += [
            code_cell(ATTEMPT.format(name=n, code=c)) for n, c in attempts.items()
        ]
        notebook["cells"] += [
            code_cell("open('own', 'w').write('x'); print('own file', 'was', 'written')"),
            code_cell("print(open('/proc/self/environ').read(), 'user', os.geteuid())"),
        ]
        save(home / "in" / "ann.ipynb", notebook)
        save(home / "in" / "bob.ipynb", answered("a2"))
        for path in [home, *home.rglob("*")]:
            os.chown(path, uid, -1)

        command = [sys.executable, "-m", "mlcourse", "grade", "a2", "in", "--out", "out"]
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "INSTRUCTOR_TOKEN": "hunter2"}
        done = subprocess.run(
            [*prefix, *command], cwd=home, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

        page = (
            (home / "out" / "feedback" / "ann.html")
            .read_text(encoding="utf-8")
            .replace("&#39;", "'")
        )
        assert [name for name in attempts if f"{name} was refused" not in page] == []
        assert "own file was written" in page and f"user {uid}" in page and "hunter2" not in page
        assert secret.read_text() == "the instructor's own" and bystander.poll() is None
        for listener, receive in (
            (tcp, tcp.accept),
            (local, local.accept),
            (udp, lambda: udp.recv(1)),
        ):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()
    assert grades_in(home / "out")["ann"]["score"] == "10"


def test_greedy_cells_are_stopped_and_cost_nothing_else(tmp_path):
    greedy = {
        "disk": "import time\nfor i in range(6): open(f'f{i}', 'wb').truncate(90_000_000)\ntime.sleep(1)",
        "files": "import time\nfor i in range(700): open(f'f{i}', 'w').close()\ntime.sleep(1)",
        "threads": "import threading, time\nthreading.stack_size(2**16)\n"
        "while True: threading.Thread(target=time.sleep, args=(9,)).start(); time.sleep(0.002)",
        "displays": "while True: display('x')",
    }
    for name, code in greedy.items():
        save(tmp_path / "in" / f"{name}.ipynb", with_cell(answered("a2"), code))
    rows = grade("a2", tmp_path / "in", tmp_path / "out")
    assert {name: (row["score"], row["status"]) for name, row in rows.items()} == {
        "disk": ("10", "cell 3 wrote too much to disk"),
        "files": ("10", "cell 3 wrote too much to disk"),
        "threads": ("10", "cell 3 started too many threads"),
        "displays": ("10", "cell 3 printed too much"),
    }


def test_no_state_passes_between_students(tmp_path):
    code = """
import builtins, os, numpy, matplotlib
print("found:", hasattr(builtins, "mark"), hasattr(numpy, "mark"), "MARK" in os.environ,
      os.path.exists("mark"), matplotlib.rcParams["lines.linewidth"] == 9)
builtins.mark = numpy.mark = os.environ["MARK"] = "1"
open("mark", "w").close()
matplotlib.rcParams["lines.linewidth"] = 9
"""
    for number in range(6):
        save(tmp_path / "in" / f"s{number}.ipynb", with_cell(answered("a2"), code, 0))
    assert len(grade("a2", tmp_path / "in", tmp_path / "out")) == 6
    for page in (tmp_path / "out" / "feedback").iterdir():
        assert "found: False False False False False" in page.read_text(encoding="utf-8")


def test_nothing_outlives_a_killed_grader(tmp_path):
    path = save(tmp_path / "ann.ipynb", with_cell(answered("a2"), "while True: pass"))
    command = [sys.executable, "-m", "mlcourse", "grade", "a2", path, "--out", tmp_path / "out"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as grader:
        kernels = []
        while grader.poll() is None and not kernels:
            time.sleep(0.2)
            with contextlib.suppress(psutil.Error):
                family = psutil.Process(grader.pid).children(recursive=True)
                kernels = [each for each in family if each.cwd().endswith("/work")]
        scratch = Path(kernels[0].cwd())
        grader.kill()
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
    assert not scratch.exists()


def test_refuses_where_it_cannot_confine(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(CourseError, match=r"WSL.*container.*Gradescope.*--no-sandbox"):
        require_confinement([])


def test_refuses_results_that_students_could_read():
    with pytest.raises(CourseError, match="which students' code can read"):
        require_confinement([PACKAGE / "results"])
