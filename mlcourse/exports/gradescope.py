"""Runs on Gradescope: grade the one submission and write its results.json."""

import json
import sys
from pathlib import Path
from typing import Any

from mlcourse import CourseError
from mlcourse.assignment_notebook import assignments, find_assignment
from mlcourse.files import write_whole
from mlcourse.grading.launcher import confined_server
from mlcourse.grading.roster import Entry, Student, Submission
from mlcourse.grading.runner import Runner
from mlcourse.grading.scoring import score_submission
from mlcourse.grading.uploads import list_uploads
from mlcourse.grading.versions import choose
from mlcourse.grading.watchdog import Budget
from mlcourse.kernels import confinement


def _results(root: Path) -> dict[str, Any]:
    submission = Submission(
        Student("student", "student"), list(map(Entry, list_uploads(root / "submission")))
    )
    if name := (root / "source" / "assignment.txt").read_text(encoding="utf-8"):
        assignment = find_assignment(name)
    else:
        likeness = {
            n: each.likeness(choose(submission, each).cells or [])
            for n, each in assignments().items()
        }
        assignment = assignments()[max(likeness, key=likeness.__getitem__)]
    # Where the host has no Landlock, Gradescope's container for this student is the confinement.
    server = None if confinement.unavailable() else confined_server(assignment.name, [])
    try:
        record, _ = score_submission(submission, Runner(assignment, server, Budget(), seed=0))
    finally:
        if server:
            server.close()
    tests = [
        {
            "name": score.title,
            "score": score.points,
            "max_score": assignment.points[question],
            "output": score.message,
            "visibility": "visible",
        }
        for question, score in record.scores.items()
    ]
    if not tests:
        raise CourseError(f"{'; '.join(record.flags)}.")
    return {"tests": tests, "output": "\n".join([assignment.title, *record.flags, *record.notes])}


def main(root: Path) -> None:
    try:
        results = _results(root)
    except CourseError as error:
        # Gradescope insists on a score; the student sees why at once, and can hand in again.
        results = {
            "score": 0,
            "tests": [],
            "output": f"Not graded: {error} Upload your .ipynb file again.",
        }
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
