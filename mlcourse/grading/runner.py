"""Run a submission's cells and assess each question, so that a fault costs only what needs it."""

import ast
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from mlcourse.assignment_notebook import Assignment
from mlcourse.exercises.assessment import Observation, Question, assess, questions
from mlcourse.exercises.slicing import slice_for, statements
from mlcourse.exercises.verdict import UNREADABLE, Verdict
from mlcourse.grading import limits
from mlcourse.grading.plans import Step, is_only_a_check, plans
from mlcourse.grading.session import KernelLost, Outcome, Session
from mlcourse.grading.watchdog import Budget
from mlcourse.kernels.server import WarmServer
from mlcourse.notebook_file import Cell

_MOST_RETRY_ROUNDS = 6
_source_of = lru_cache(maxsize=2048)(ast.unparse)


@dataclass
class Attempt:
    """What came of running one plan."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    outcomes: dict[int, Outcome] = field(default_factory=dict)  # By cell number.
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Runner:
    assignment: Assignment
    server: WarmServer | None
    budget: Budget
    seed: int
    # What killed a kernel or was stopped, by its code, so that no later attempt waits for it again.
    _banned: dict[str, str] = field(default_factory=dict)
    _restarts: int = 0

    def grade(self, cells: list[Cell]) -> Attempt:
        best = None
        for plan, note in plans(cells, self.assignment):
            attempt = self.attempt(plan)
            attempt.notes += filter(None, [note])
            if best is None or self._points(attempt) > self._points(best):
                best = attempt
            if self._points(best) == sum(self.assignment.points.values()) or self.budget.exhausted:
                break
        assert best
        return best

    def _points(self, attempt: Attempt) -> float:
        worth = self.assignment.points
        return sum(verdict.credit * worth[name] for name, verdict in attempt.verdicts.items())

    def attempt(self, plan: list[Step], *, retry: bool = True) -> Attempt:
        """Run a plan, again in a fresh kernel each time that one is lost."""
        while True:
            with Session(self.server, self.budget, self.seed) as session:
                run = _Run(self.assignment, session, self.seed, self._banned)
                try:
                    run.follow(plan, retry=retry)
                    return run.attempt
                except KernelLost as lost:
                    self._banned[run.running] = str(lost)
            self._restarts += 1
            out_of_time = self.budget.exhausted or self.budget.cancelled.is_set()
            if out_of_time or self._restarts > limits.MOST_RESTARTS:
                reason = "used up its time" if out_of_time else "killed its kernel too often"
                run.attempt.flags.append(f"not run to the end: the notebook {reason}")
                return run.attempt


class _Look(NamedTuple):
    statements_run: int
    code: list[str]
    seen: Observation


class _Run:
    """One pass over a plan, in one kernel."""

    def __init__(
        self, assignment: Assignment, session: Session, seed: int, banned: dict[str, str]
    ) -> None:
        self._session, self._seed, self._banned = session, seed, banned
        self._prefix = f"{assignment.name}."
        self._questions = questions(assignment.name)
        self._ran: list[str] = []  # The statements that succeeded.
        self._looked_at: dict[str, _Look] = {}
        self._pictures = 0
        self.running = ""
        self.attempt = Attempt()

    def follow(self, plan: list[Step], *, retry: bool) -> None:
        failed = [step for step in plan if not self._take(step)]
        self._look_at_all()
        # A cell that stands above what it needs works once the rest has run.
        for _ in range(_MOST_RETRY_ROUNDS * retry):
            if all(verdict.state == "correct" for verdict in self.attempt.verdicts.values()):
                break
            before = len(failed)
            failed = [step for step in failed if not self._take(step)]
            if len(failed) == before:
                break
            self._look_at_all()

    def _take(self, step: Step) -> bool:
        """Run a step and look at its answers. False if it raised an error worth a second try."""
        outcome = Outcome() if is_only_a_check(step.cell) else self._run_cell(step.cell)
        self.attempt.outcomes[step.cell.number] = outcome
        for question in self._questions:
            if question.id in step.answers:
                self._look_at(question)
        return not outcome.errors or bool(outcome.stopped)

    def _run_cell(self, cell: Cell) -> Outcome:
        parts = [_source_of(statement.node) for statement in statements(cell.source)]
        # Sent as parsed here, so that the kernel counts the statements as we do.
        whole = "\n".join(parts) or cell.source
        if whole not in self._banned and not self._banned.keys() & parts:
            return self._run_code(whole, parts)
        outcome = Outcome(stopped=self._banned.get(whole, ""))
        for part in parts:
            if part in self._banned:
                outcome.stopped = self._banned[part]
            else:
                piece = self._run_code(part, [part])
                outcome.text += piece.text
                outcome.pictures += piece.pictures
                outcome.errors += piece.errors
                outcome.reports |= piece.reports
                outcome.stopped = piece.stopped or outcome.stopped
        return outcome

    def _run_code(self, code: str, parts: list[str]) -> Outcome:
        self.running = code
        outcome = self._session.run(code)
        failed = outcome.reports.get("failed")
        failed = failed if isinstance(failed, list) else range(len(parts) if outcome.errors else 0)
        self._ran += [part for index, part in enumerate(parts) if index not in failed]
        for index, error in zip(failed, outcome.errors, strict=False):
            if (
                error.startswith("KeyboardInterrupt")
                and outcome.stopped
                and index in range(len(parts))
            ):
                self._banned[parts[index]] = outcome.stopped
        kept = []
        for picture in outcome.pictures:
            self._pictures += len(picture)
            kept += [picture] if self._pictures <= limits.SHOWN_PICTURE_BYTES else []
        outcome.pictures = kept
        return outcome

    def _look_at_all(self) -> None:
        for question in self._questions:
            self._look_at(question, at_end=True)

    def _look_at(self, question: Question, *, at_end: bool = False) -> None:
        """Keep the better verdict: a student may reuse a name after answering."""
        verdicts = self.attempt.verdicts
        best = verdicts.get(question.id)
        if best and best.state == "correct":
            return
        verdict = self._assess(question)
        if verdict is None:
            return
        first = best is None or best.state == "not started"
        if first or verdict.credit > best.credit or (verdict.credit == best.credit and not at_end):  # type: ignore[union-attr]
            verdicts[question.id] = verdict
            if verdict.credit:
                self._look_again_at_what_it_used(question)

    def _look_again_at_what_it_used(self, question: Question) -> None:
        """An earlier answer counts as it was when used: refitted on the test rows, say."""
        for earlier in self._questions:
            used = set(earlier.names) & set(question.uses) and not earlier.may_be_transformed
            looked = self._looked_at.get(earlier.id)
            if used and looked and self._code_behind(earlier) != looked.code:
                self.attempt.verdicts[earlier.id] = (
                    self._assess(earlier) or self.attempt.verdicts[earlier.id]
                )

    def _code_behind(self, question: Question) -> list[str]:
        return list(map(_source_of, slice_for(question.names + question.uses, self._ran)))

    def _assess(self, question: Question) -> Verdict | None:
        """`None` if the answer has not changed since the last look."""
        looked = self._looked_at.get(question.id)
        if looked and looked.statements_run == len(self._ran):
            return None
        name = self._prefix + question.id
        self.running = f"looking at {name}"
        if self.running in self._banned:
            return Verdict(
                "not yet", "The kernel died when the check used your answer.", UNREADABLE
            )
        code, seen = self._code_behind(question), self._session.ask("observe", name, self._ran)
        self._looked_at[question.id] = _Look(len(self._ran), code, seen)
        if looked and (looked.code, looked.seen) == (code, seen):
            return None
        lost: list[KernelLost] = []

        def probe(seed: int | None) -> Observation:
            self.running = f"probing {name}"
            try:
                if self.running not in self._banned:
                    return self._session.ask("probe", name, code, seed)
            except KernelLost as error:
                lost.append(error)
            return {"problem": []}

        verdict = assess(question, seen, code, probe, self._seed)
        if lost:
            raise lost[0]
        return verdict
