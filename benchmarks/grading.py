"""Grading: beside nbgrader, a second time, at scale, and with endless loops in the class."""

import contextlib
import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import psutil

from benchmarks.timing import CORES, floor_seconds, own_code_seconds, run, seconds
from examples.students import SOLUTIONS, Notebook, answered, code_cell, variants, with_cell
from mlcourse.assignment_notebook import find_assignment


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _class(
    assignment: str, size: int, unprofiled: bool = False
) -> Iterator[tuple[str, Notebook, float]]:
    """Every variant in turn, right and wrong, each notebook made distinct."""
    kinds = variants(assignment, unprofiled=unprofiled).values()
    for number, variant in zip(range(size), cycle(kinds)):
        notebook = with_cell(variant.notebook(), f"student_number = {number}")
        yield f"s{number:04}", notebook, sum(variant.points.values())


def _hand_in(course: Path, assignment: str, student: str, notebook: Notebook) -> None:
    path = course / "submitted" / student / assignment / find_assignment(assignment).path.name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def _write_class(
    course: Path, assignment: str, size: int, unprofiled: bool = False
) -> dict[str, float]:
    expected = {}
    for student, notebook, points in _class(assignment, size, unprofiled):
        expected[student] = points
        _hand_in(course, assignment, student, notebook)
    return expected


def _command(course: Path, assignment: str) -> list[str | Path]:
    return [
        sys.executable,
        "-m",
        "mlcourse",
        "grade",
        assignment,
        course / "submitted",
        "--out",
        course / "out",
    ]


def _scores(path: Path, student: str) -> dict[str, float]:
    with path.open(encoding="utf-8") as file:
        return {row[student]: round(float(row["score"]), 2) for row in csv.DictReader(file)}


def _ours(course: Path, assignment: str, expected: dict[str, float]) -> float:
    taken = seconds(lambda: run(*_command(course, assignment)))
    _verify(course, expected)
    return taken


def _afresh(course: Path, assignment: str, expected: dict[str, float]) -> tuple[float, float]:
    """Our time, and straight afterwards the floor."""
    taken = _ours(course, assignment, expected)
    shutil.rmtree(course / "out")
    return taken, _floor(course)


def _verify(course: Path, expected: dict[str, float]) -> None:
    if _scores(course / "out" / "grades.csv", "student") != {
        s: round(p, 2) for s, p in expected.items()
    }:
        raise RuntimeError("Our grades differ from the expected ones.")


def _nbgrader(source: Path, assignment: str, parts: int) -> tuple[float, dict[str, float]]:
    """The class dealt out to `parts` course folders, which are graded at the same time."""
    students = sorted((source / "submitted").iterdir())
    courses = [source / f"nbgrader-{parts}-{part}" for part in range(parts)]
    nbgrader = (sys.executable, "-m", "nbgrader")
    for part, course in enumerate(courses):
        (course / "source" / assignment).mkdir(parents=True)
        shutil.copy(
            SOLUTIONS / find_assignment(assignment).path.name, course / "source" / assignment
        )
        run(*nbgrader, "generate_assignment", assignment, cwd=course)
        for student in students[part::parts]:
            shutil.copytree(student, course / "submitted" / student.name)

    def grade(course: Path) -> None:
        run(*nbgrader, "autograde", assignment, cwd=course)
        run(*nbgrader, "generate_feedback", assignment, cwd=course)

    with ThreadPoolExecutor(parts) as pool:
        taken = seconds(lambda: list(pool.map(grade, courses)))
    scores: dict[str, float] = {}
    for course in courses:
        run(*nbgrader, "export", cwd=course)
        scores |= _scores(course / "grades.csv", "student_id")
    return taken, scores


def _floor(course: Path) -> float:
    """The students' own code, without any check, spread over the cores."""
    codes = [
        [
            c["source"]
            for c in json.loads(path.read_bytes())["cells"]
            if c["cell_type"] == "code" and not c["id"].startswith("check-")
        ]
        for path in sorted((course / "submitted").rglob("*.ipynb"))
    ]
    own_code_seconds(codes[0])
    return floor_seconds(codes)


def against_nbgrader(assignments: list[str], size: int, unprofiled: bool) -> None:
    for assignment in assignments:
        with _scratch() as course:
            expected = _write_class(course, assignment, size, unprofiled)
            # Ours is short, so one run may catch a busy or an idle minute of the machine.
            runs = [_afresh(course, assignment, expected)]
            serial, scores = _nbgrader(course, assignment, 1)
            runs.append(_afresh(course, assignment, expected))
            split, _ = _nbgrader(course, assignment, CORES)
            runs.append(_afresh(course, assignment, expected))
        (fastest, ours, slowest), (_, floor, _) = map(sorted, zip(*runs, strict=True))
        agree = sum(scores[student] == round(points, 2) for student, points in expected.items())
        print(
            f"{assignment}, {size} students: ours {ours:.1f} s ({fastest:.1f} to {slowest:.1f}), "
            f"floor {floor:.1f} s; "
            f"nbgrader {serial:.1f} s ({serial / ours:.1f}x), "
            f"split {split:.1f} s ({split / ours:.1f}x); "
            f"{agree} of {size} scores agree",
            flush=True,
        )


def regrading() -> None:
    with _scratch() as course:
        expected = _write_class(course, "a2", 300)
        first = _ours(course, "a2", expected)
        _hand_in(course, "a2", "s0001", answered("a2"))
        second = _ours(course, "a2", expected | {"s0001": 10})
    print(
        f"a2, 300 students: {first:.1f} s; after one changes {second:.1f} s ({first / second:.1f}x)"
    )


def _watched(course: Path) -> tuple[float, float]:
    """Seconds, and the main process's peak memory in MB."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(_command(course, "a2"), stdout=subprocess.DEVNULL) as grader:
        while grader.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, psutil.Process(grader.pid).memory_info().rss)
            time.sleep(0.1)
    return time.perf_counter() - start, peak / 2**20


def scaling() -> None:
    for size in (100, 1000):
        with _scratch() as course:
            expected = _write_class(course, "a2", size)
            print(
                "a2, {} students: {:.1f} s, {:.0f} MB".format(size, *_watched(course)), flush=True
            )
            _verify(course, expected)
    for times in (1, 10, 100):
        with _scratch() as course:
            notebook = answered("a2")
            extra = len(notebook["cells"]) * (times - 1)
            notebook["cells"] += [
                code_cell(f"v{n} = notes.head({n % 9})\nv{n}") for n in range(extra)
            ]
            _hand_in(course, "a2", "one", notebook)
            print(
                "one notebook of {} cells: {:.1f} s, {:.0f} MB".format(
                    len(notebook["cells"]), *_watched(course)
                )
            )
            _verify(course, {"one": 10})


def endless_loops() -> None:
    for looping in (False, True):
        with _scratch() as course:
            expected = _write_class(course, "a2", 60)
            for student, notebook, _ in list(_class("a2", 60))[::10] if looping else []:
                _hand_in(course, "a2", student, with_cell(notebook, "while True: pass"))
            start = time.time()
            everyone = _ours(course, "a2", expected)
            pages = sorted((course / "out" / "feedback").iterdir())
            others = max(page.stat().st_mtime for n, page in enumerate(pages) if n % 10) - start
        print(
            f"a2, 60 students, {6 * looping} endless loops: "
            f"the other 54 done in {others:.1f} s, all in {everyone:.1f} s"
        )
