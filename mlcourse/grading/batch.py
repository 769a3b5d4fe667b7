"""Grade a class: only what changed since the last run, losing nothing if it is interrupted."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from mlcourse import CourseError
from mlcourse.assignment_notebook import Assignment
from mlcourse.grading import launcher, limits, pages
from mlcourse.grading.gradebooks import read_gradebook
from mlcourse.grading.grades import Grade, Summary
from mlcourse.grading.marks import MarkSheet
from mlcourse.grading.records import Record, Store, digest
from mlcourse.grading.results import write_feedback, write_results
from mlcourse.grading.roster import Submission, group_by_student
from mlcourse.grading.schedule import run_all
from mlcourse.grading.uploads import list_uploads
from mlcourse.grading.watchdog import Budget
from mlcourse.notebook_file import UnreadableNotebook
from mlcourse.paths import PACKAGE

# Imported ahead only if some submission names them. Fixed, since this runs unconfined.
_LIBRARIES = """
    seaborn scipy.stats statsmodels.api statsmodels.formula.api sklearn.model_selection sklearn.svm
    sklearn.metrics sklearn.pipeline sklearn.preprocessing sklearn.linear_model sklearn.dummy
    sklearn.neural_network sklearn.decomposition sklearn.compose sklearn.feature_selection
    sklearn.neighbors sklearn.ensemble sklearn.calibration pandas.plotting
"""
_IMPORT = re.compile(rb"(?:import|from) ([a-z_.]+)")

Progress = Callable[[Iterable[Record], int], Iterable[Record]]


@dataclass(frozen=True)
class Options:
    sandbox: bool = True
    cell_seconds: float = limits.CELL_SECONDS
    solutions: Path | None = None
    gradebook: Path | None = None
    column: str | None = None


@dataclass
class Finished:
    summary: Summary
    run_now: int
    remarks: list[str]


def _grader_fingerprint(assignment: Assignment, options: Options, seed: int) -> str:
    """A change to the checks, the libraries or the limits regrades everyone."""
    folders = [PACKAGE / "grading", PACKAGE / "exercises", PACKAGE / "exercises" / "assignments"]
    code = [path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))]
    libraries = [version(name) for name in ("numpy", "pandas", "scikit-learn", "statsmodels")]
    handed_out = [cell.source for cell in assignment.cells]
    return digest(
        *code, *libraries, *handed_out, f"{options.sandbox} {options.cell_seconds:g} {seed}"
    )


def _fingerprint(submission: Submission, grader: str, imports: set[bytes]) -> str:
    """Also adds to `imports` the modules that the files name, while they are in memory."""
    parts = [grader]
    for entry in submission.entries:
        try:
            content = entry.upload.read()
        except UnreadableNotebook as error:
            content = str(error).encode()
        parts += [str(entry.upload.path), digest(content)]
        imports.update(_IMPORT.findall(content))
    return digest(*parts)


def _score_all(
    assignment: Assignment,
    jobs: list[tuple[Submission, str]],
    imports: set[bytes],
    options: Options,
    seed: int,
) -> Iterator[tuple[Record, str]]:
    with contextlib.ExitStack() as stack:
        server = None
        if options.sandbox:
            named = imports | {b"pandas.plotting"}
            libraries = [name for name in _LIBRARIES.split() if name.encode() in named]
            server = launcher.confined_server(assignment.name, libraries, len(jobs))
            stack.callback(server.close)
        # These take a second or two, which now overlaps with the warm process's own imports.
        from mlcourse.exercises.assessment import questions
        from mlcourse.grading.runner import Runner
        from mlcourse.grading.scoring import score_submission

        questions(assignment.name)

        def work(job: tuple[Submission, str], budget: Budget) -> tuple[Record, str]:
            submission, fingerprint = job
            return score_submission(
                submission, Runner(assignment, server, budget, seed), fingerprint
            )

        yield from run_all(jobs, work, options.cell_seconds)


@contextlib.contextmanager
def _only_run(results: Path) -> Iterator[None]:
    (results / "state").mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(results / "state" / "lock").acquire(timeout=0)
    except Timeout:
        raise CourseError(f"Another run is writing to {results}. Wait for it to finish.") from None
    with lock:
        yield


def grade_class(
    assignment: Assignment,
    source: Path,
    results: Path,
    options: Options,
    progress: Progress = lambda records, _: records,
) -> Finished:
    # Everything that can be refused is read first, before any time is spent.
    if source.resolve() == results.resolve():
        raise CourseError("--out must be a folder of its own, not the folder of submissions.")
    if options.sandbox:
        launcher.require_confinement(filter(None, [source, results, options.solutions]))
    submissions = group_by_student(list_uploads(source, results), assignment)
    guides = pages.marking_guides(options.solutions, assignment) if options.solutions else {}
    gradebook = (
        read_gradebook(options.gradebook, assignment, options.column) if options.gradebook else None
    )

    with _only_run(results):
        store, sheet = Store(results, assignment.name), MarkSheet(results, assignment)
        records = store.records()
        present = {submission.student.key for submission in submissions}
        marks = sheet.read(present | records.keys())

        grader, jobs = _grader_fingerprint(assignment, options, store.seed), []
        imports: set[bytes] = set()
        for submission in submissions:
            named: set[bytes] = set()
            fingerprint = _fingerprint(submission, grader, named)
            old = records.get(submission.student.key)
            if old is None or old.fingerprint != fingerprint:
                jobs.append((submission, fingerprint))
                imports |= named

        def saved(scored: Iterable[tuple[Record, str]]) -> Iterator[Record]:
            for record, html in scored:
                store.save(record, html)
                write_feedback(results, Grade.of(assignment, record, marks), store)
                yield record

        if jobs:
            with contextlib.closing(
                _score_all(assignment, jobs, imports, options, store.seed)
            ) as scored:  # type: ignore[type-var]
                records |= {record.student: record for record in progress(saved(scored), len(jobs))}

        everyone = [records[student] for student in sorted(records)]
        marks = sheet.merge(everyone)
        summary = Summary(assignment, [Grade.of(assignment, record, marks) for record in everyone])
        remarks = write_results(results, summary, store, guides, gradebook)
    if absent := sorted(records.keys() - present):
        more = f" and {len(absent) - 10} more" * (len(absent) > 10)
        remarks.append(
            f"Kept from an earlier run, not in this download: {', '.join(absent[:10])}{more}."
        )
    return Finished(summary, len(jobs), remarks)
