"""Stopwatches, and the floor: what a notebook's own code costs in a warm process."""

import ast
import contextlib
import io
import multiprocessing
import re
import subprocess
import time
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from unittest import mock

from mlcourse.grading.schedule import cores

CORES = cores()
# Keras cannot be warm, since JAX's threads do not survive a fork: its import is in the floor.
_IMPORT = re.compile(r"(?m)^(?:from \S+ )?import (?!keras|jax)[^(\n]+$")


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of some repeats."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def run_cell(source: str, namespace: dict[str, Any]) -> Any:
    """Run a cell quietly in this process. Returns the value of its last line."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
        if isinstance(last, ast.Expr):
            return eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)
    return None


def own_code_seconds(cells: Iterable[str]) -> float:
    """No kernel, imports already done, and each figure drawn once but not encoded."""
    import matplotlib.pyplot as plt

    def show() -> None:
        for number in plt.get_fignums():
            plt.figure(number).set_layout_engine("none")
            plt.figure(number).draw_without_rendering()
        plt.close("all")

    def everything() -> None:
        namespace = {"__name__": "__main__", "display": repr}
        for source in cells:
            with contextlib.suppress(Exception):  # Some cells teach by failing.
                repr(run_cell(source, namespace))
            show()

    plt.switch_backend("agg")
    with mock.patch.object(plt, "show", show), plt.rc_context():
        return seconds(everything)


def floor_seconds(notebooks: list[list[str]]) -> float:
    """Their own code on every core at once, in copies of this process with its imports done."""
    code = "\n".join(cell for cells in notebooks for cell in cells)
    own_code_seconds(dict.fromkeys(_IMPORT.findall(code)))
    with multiprocessing.get_context("fork").Pool(CORES) as pool:
        return sum(pool.map(own_code_seconds, notebooks, chunksize=1)) / CORES
