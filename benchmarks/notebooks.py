"""`make test-notebooks` beside plain nbval."""

import re
import sys
from pathlib import Path

import nbformat

from benchmarks.timing import floor_seconds, run, seconds
from mlcourse.paths import ROOT, course_notebooks


def code_cells(path: Path) -> list[str]:
    return [
        cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"
    ]


def against_nbval() -> None:
    paths = [*course_notebooks(), *sorted((ROOT / "solutions").glob("*.ipynb"))]
    said: list[str] = []
    ours = seconds(lambda: said.append(run("make", "test-notebooks", cwd=ROOT)))
    plain = (
        sys.executable,
        "-m",
        "pytest",
        "--nbval-lax",
        "--noconftest",
        "-q",
        "notebooks",
        "solutions",
    )
    theirs = seconds(lambda: said.append(run(*plain, cwd=ROOT)))
    passed = [int(re.findall(r"(\d+) passed", text)[-1]) for text in said]
    if passed[0] != passed[1] + len(paths):  # We add one test of prose and hygiene to each.
        raise RuntimeError(f"The two runs did not pass the same cells: {passed}")

    floor = floor_seconds([code_cells(path) for path in paths])
    print(
        f"{len(paths)} notebooks, {passed[1]} cells: ours {ours:.1f} s, floor {floor:.1f} s; "
        f"plain nbval {theirs:.1f} s ({theirs / ours:.2f}x)"
    )
