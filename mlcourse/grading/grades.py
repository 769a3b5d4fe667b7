"""Combine automatic points with the instructor's marks, and sum up the class."""

import statistics
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from mlcourse.assignment_notebook import Assignment
from mlcourse.grading.marks import OVERALL, Mark, Marks
from mlcourse.grading.records import Record, file_name
from mlcourse.grading.sheets import csv_text, format_number

GRADED = "graded"
_BANDS = 10


def _total(points: list[float | None]) -> float | None:
    return None if None in points else round(sum(filter(None, points)), 2)


@dataclass
class Grade:
    assignment: Assignment
    record: Record
    marks: dict[str, Mark]  # By question.

    @classmethod
    def of(cls, assignment: Assignment, record: Record, marks: Marks) -> "Grade":
        questions = [*assignment.all_points, OVERALL]
        return cls(
            assignment, record, {q: marks.get((record.student, q), Mark()) for q in questions}
        )

    def points(self, question: str) -> float | None:
        mark, score = self.marks[question].points, self.record.scores.get(question)
        return score.points if mark is None and score else mark

    @cached_property
    def score(self) -> float | None:
        return _total([self.points(question) for question in self.assignment.points])

    @cached_property
    def written_score(self) -> float | None:
        return _total([self.points(question.id) for question in self.assignment.written])

    @property
    def total(self) -> float | None:
        return _total([self.score, self.written_score])

    @cached_property
    def status(self) -> str:
        stale = [name for name, mark in self.marks.items() if mark.is_stale(self.record, name)]
        flags = self.record.flags + [f"{name} changed since it was marked" for name in stale]
        return "; ".join(flags) or GRADED

    @property
    def page(self) -> str:
        return f"{file_name(self.record.student)}.html"


def grades_csv(assignment: Assignment, grades: list[Grade]) -> str:
    most, most_in_all = sum(assignment.points.values()), sum(assignment.all_points.values())
    rows = [["student", "score", "max_score", "status", *assignment.all_points]]
    rows[0] += ["written_score", "total", "max_total", "late", "file", "notes"]
    for grade in grades:
        record = grade.record
        points = [*map(grade.points, assignment.all_points), grade.written_score, grade.total]
        overridden = [name for name in assignment.points if grade.marks[name].points is not None]
        notes = record.notes + [f"The instructor set the points for {name}." for name in overridden]
        rows.append(
            [
                *(record.student, format_number(grade.score), format_number(most), grade.status),
                *map(format_number, [*points, most_in_all]),
                *("yes" if record.late else "", record.file, " ".join(notes)),
            ]
        )
    return csv_text(rows)


class Summary:
    def __init__(self, assignment: Assignment, grades: list[Grade]) -> None:
        self.assignment, self.grades = assignment, grades
        self.most = sum(assignment.points.values())
        self.scores = sorted(grade.score for grade in grades if grade.score is not None)
        self.need_a_look = [grade for grade in grades if grade.status != GRADED]
        self.unmarked = sum(g.points(q.id) is None for g in grades for q in assignment.written)
        self.mistakes = Counter(
            (question, score.mistake)
            for grade in grades
            for question, score in grade.record.scores.items()
            if score.mistake
        ).most_common(10)

    @property
    def spread(self) -> str:
        if not self.scores:
            return "No submission could be scored."
        return (
            f"{len(self.scores)} of {len(self.grades)} scored, "
            f"out of {self.most:g} automatic points: "
            f"lowest {self.scores[0]:g}, median {statistics.median(self.scores):g}, "
            f"mean {statistics.mean(self.scores):.1f}, highest {self.scores[-1]:g}."
        )

    @property
    def bands(self) -> list[tuple[str, int]]:
        """How many scores reach each tenth of the points but not the next."""
        counts = Counter(int(round(score / self.most * _BANDS, 6)) for score in self.scores)
        return [(f"{band * self.most / _BANDS:g}", counts[band]) for band in range(_BANDS + 1)]

    @property
    def question_means(self) -> list[tuple[str, float, float]]:
        means = []
        for question, most in self.assignment.all_points.items():
            given = [p for grade in self.grades if (p := grade.points(question)) is not None]
            means += [(question, statistics.mean(given), most)] if given else []
        return means
