"""Run a student's own assignment from the top in a fresh kernel, before they hand it in."""

from dataclasses import dataclass
from pathlib import Path

from mlcourse import CourseError
from mlcourse.assignment_notebook import Assignment, assignments, recognise
from mlcourse.grading.plans import Step, plans
from mlcourse.grading.records import Score
from mlcourse.grading.runner import Runner
from mlcourse.grading.scoring import scores
from mlcourse.grading.watchdog import Budget
from mlcourse.grading.written import written_answers
from mlcourse.notebook_file import UnreadableNotebook, parse_notebook


@dataclass
class Rehearsal:
    assignment: Assignment
    scores: dict[str, Score]
    problems: list[str]


def rehearse(path: Path) -> Rehearsal:
    try:
        cells = parse_notebook(path.read_bytes())
    except UnreadableNotebook as error:
        raise CourseError(f"Cannot read {path}: {error}.") from None
    assignment = recognise(cells) or assignments().get(path.name[:2].lower())
    if assignment is None:
        raise CourseError(f"{path} is not one of the assignments ({', '.join(assignments())}).")
    # As it stands, without the grader's repairs: the student should see what is broken.
    plan: list[Step] = [step for step in next(plans(cells, assignment))[0] if step.cell.number]
    attempt = Runner(assignment, None, Budget(), seed=0).attempt(plan, retry=False)

    problems = list(attempt.flags)
    problems += [
        f"Cell {step.cell.number} holds code but is not a code cell."
        for step in plan
        if step.retyped
    ]
    for number, outcome in attempt.outcomes.items():
        if outcome.stopped:
            problems.append(f"Cell {number} {outcome.stopped}, and was stopped.")
        elif outcome.errors:
            advice = " Was the cell that made it deleted, or is it further down?"
            first = outcome.errors[0]
            problems.append(
                f"Cell {number} fails with {first}.{advice * first.startswith('NameError')}"
            )
    answers = written_answers(cells, assignment)
    problems += [
        f"No answer yet to: {each.title}" for each in assignment.written if not answers[each.id]
    ]
    return Rehearsal(assignment, scores(assignment.name, attempt), problems)
