"""Turn one student's files into a record: choose a notebook, run it, and note what happened."""

from dataclasses import replace

from mlcourse import CourseError
from mlcourse.exercises.assessment import questions
from mlcourse.exercises.verdict import UNREADABLE, Verdict
from mlcourse.grading import pages
from mlcourse.grading.records import Record, Score, digest
from mlcourse.grading.roster import Submission
from mlcourse.grading.runner import Attempt, Runner
from mlcourse.grading.versions import Choice, choose
from mlcourse.grading.written import written_answers

_NOT_REACHED = Verdict("not yet", "The notebook was stopped before this question.", UNREADABLE)
_MOST_CELLS_NAMED = 3


def score_submission(
    submission: Submission, runner: Runner, fingerprint: str = ""
) -> tuple[Record, str]:
    """The record, and the student's work as HTML."""
    choice = Choice(submission.entries[0])
    try:
        choice = choose(submission, runner.assignment)
        record, work = _score(submission, choice, runner)
        return replace(record, fingerprint=fingerprint), work
    except CourseError:
        raise  # The machine is at fault, not the submission.
    except Exception as error:
        choice.flags.append(f"could not be graded: {type(error).__name__}: {error}"[:200])
        return _record(submission, choice), ""  # No fingerprint, so the next run tries again.


def _record(submission: Submission, choice: Choice) -> Record:
    student, entry = submission.student, choice.entry
    return Record(
        student.key,
        student.name,
        student.platform,
        student.platform_id,
        file=str(entry.upload.path),
        late=entry.late,
        feedback_name=entry.feedback_name,
        version=digest(*(cell.text for cell in choice.cells or [] if cell.kind == "code")),
        flags=list(choice.flags),
        notes=list(choice.notes),
    )


def _score(submission: Submission, choice: Choice, runner: Runner) -> tuple[Record, str]:
    record, assignment = _record(submission, choice), runner.assignment
    if choice.cells is None:
        return record, ""
    attempt = runner.grade(choice.cells)
    record.written = written_answers(choice.cells, assignment)
    record.scores = scores(assignment.name, attempt)
    flags, notes = incidents(attempt, record.scores)
    record.flags += flags
    record.notes += notes
    return record, pages.work_html(choice.cells, attempt.outcomes, assignment)


def scores(assignment: str, attempt: Attempt) -> dict[str, Score]:
    found = {}
    for question in questions(assignment):
        verdict = attempt.verdicts.get(question.id, _NOT_REACHED)
        if verdict.state == "not started":
            names = ", ".join(f"`{name}`" for name in question.names)
            message = (
                f"No answer was found. This question needs {names} to be set "
                "when the notebook is run from the top."
            )
            verdict = replace(verdict, message=message)
        points = round(verdict.credit * question.points, 2)
        found[question.id] = Score(
            question.title, points, verdict.state, verdict.message[:3000], verdict.mistake[:80]
        )
    return found


def incidents(attempt: Attempt, found: dict[str, Score]) -> tuple[list[str], list[str]]:
    """Reasons for the instructor to look, and notes for the student."""
    stopped, errors, notes = [], [], list(attempt.notes)
    for number, outcome in sorted(attempt.outcomes.items()):
        cell = f"cell {number}" if number else "the set-up cell"
        if outcome.stopped:
            stopped.append(f"{cell} {outcome.stopped}")
        elif outcome.errors:
            errors.append(f"{cell} raised {outcome.errors[0].partition(':')[0][:40]}")
        if name := outcome.reports.get("redirected"):
            notes.append(
                f"{cell.capitalize()} reads {name!s:.40} from a path on your computer, so we "
                "used the course's copy. The loaders in helpers work everywhere."
            )
    notes += [
        f"{text[0].upper()}{text[1:]}." for text in (stopped + errors)[: 3 * _MOST_CELLS_NAMED]
    ]
    flags = attempt.flags + stopped[:_MOST_CELLS_NAMED]
    if any(score.state != "correct" for score in found.values()):
        flags += errors[:_MOST_CELLS_NAMED]
    if all(score.state == "not started" for score in found.values()):
        flags.append("no answers found")
    flags += [
        f"the answer to {name} could not be checked"
        for name, s in found.items()
        if s.mistake == UNREADABLE
    ]
    return flags, notes
