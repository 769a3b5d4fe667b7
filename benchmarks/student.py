"""What a student waits for, in an ordinary kernel."""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

import nbformat
import psutil
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from benchmarks.timing import run, seconds
from mlcourse.exercises import catalogue
from mlcourse.paths import NOTEBOOKS, ROOT

_REDRAW = "control = _.children[0]; control.index = (control.index + 1) % len(control.options)"


def _work_through(path: Path) -> str:
    """Run All, moving each slider; then answer each exercise and time its check."""
    notebook = nbformat.read(path, as_version=4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    client, start = NotebookClient(notebook, allow_errors=True), time.perf_counter()

    def timed(source: str) -> float:
        return seconds(partial(client.execute_cell, new_code_cell(source), 0))

    with client.setup_kernel(stderr=DEVNULL):
        starting, cells, checks, redraws = time.perf_counter() - start, [], [], [0.0]
        for source in code:
            cells.append(timed(source))
            checks += cells[-1:] * source.startswith('check("a')
            if "\nsliders(" in f"\n{source}":
                redraws.append(timed(_REDRAW))
        for name, exercise in catalogue.texts(path.name[:2])["exercise"].items():
            if "solution" in exercise:
                starter = next(source for source in code if f'check("{name}")' in source)
                timed(starter.replace(f'check("{name}")', exercise["solution"]))
                checks.append(timed(f'check("{name}")'))
        memory = psutil.Process(client.km.provisioner.pid).memory_info().rss  # type: ignore[union-attr]
    return (
        f"{path.name[:2]}: Run All {starting + sum(cells):.1f} s, slowest cell {max(cells):.1f} s, "
        f"slowest check {max(checks):.2f} s, slider {max(redraws):.2f} s, {memory / 2**20:.0f} MB"
    )


def waits() -> None:
    for path in [*sorted(NOTEBOOKS.glob("*.ipynb")), *sorted((ROOT / "solutions").glob("*.ipynb"))]:
        print(_work_through(path), flush=True)
    command = Path(sys.executable).with_name("mlcourse")
    with tempfile.TemporaryDirectory() as folder:
        for title, arguments in {
            "import helpers": (sys.executable, "-c", "import helpers"),
            "mlcourse --help": (command, "--help"),
            "mlcourse start": (command, "start", folder, "--no-lab"),
            "mlcourse status": (command, "status", folder),
        }.items():
            print(f"{title}: {seconds(partial(run, *arguments)):.2f} s")
