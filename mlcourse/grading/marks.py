"""marks.csv: the instructor's marks, overrides and comments, merged with each new run."""

import json
import re
import unicodedata
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from mlcourse import CourseError
from mlcourse.assignment_notebook import Assignment
from mlcourse.files import write_whole
from mlcourse.grading import sheets
from mlcourse.grading.records import Record, read_json

OVERALL = "overall"
CHANGED = "The answer changed after it was marked. Change the mark, or empty the version cell."
_COLUMNS = ["student", "question", "out_of", "automatic", "mark", "comment", "flag", "version"]
_MOST_PROBLEMS_SHOWN = 20


@dataclass
class Mark:
    points: float | None = None  # Unmarked is not zero.
    comment: str = ""
    version: str = ""  # Of the answer that was marked.
    extra: dict[str, str] = field(default_factory=dict)  # Columns that the instructor added.

    def is_stale(self, record: Record, question: str) -> bool:
        given = self.points is not None or bool(self.comment)
        return given and self.version not in ("", record.answer_version(question))


Marks = dict[tuple[str, str], Mark]  # By student and question.


def _guarded(student: str) -> str:
    """A spreadsheet would turn 007 into 7, and 1-2 into a date."""
    changes = not re.search(r"[^\W\deE]", student) and not re.fullmatch(r"[1-9]\d{0,9}", student)
    return f"'{student}" if changes and sheets.as_text(student) == student else student


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().lstrip("'").split())


class MarkSheet:
    def __init__(self, results: Path, assignment: Assignment) -> None:
        self._path, self._backup = results / "marks.csv", results / "state" / "marks.json"
        self._assignment, self._delimiter = assignment, ","
        self._questions = {sheets.plain_title(q): q for q in [*assignment.all_points, OVERALL]}

    def _kept(self) -> Marks:
        if not self._backup.exists():
            return {}
        rows = read_json(self._backup, "Delete it; marks.csv has your marks.")
        return {(student, question): Mark(**mark) for student, question, mark in rows}

    def read(self, students: set[str]) -> Marks:
        """The sheet, over our copy: a deleted row comes back, but an emptied cell stays so."""
        kept = self._kept()
        if not self._path.exists():
            return kept
        sheet = sheets.read_sheet(
            self._path,
            lambda titles, _: {"student", "question", "mark", "comment"} <= set(titles),
            "the columns student, question, mark and comment",
        )
        self._delimiter = sheet.delimiter
        names = defaultdict(list)
        for student in students:
            names[_loosely(student)].append(student)
        columns = {name: sheet.column(name) for name in _COLUMNS}
        titles = list(map(sheets.plain_title, sheet.titles))
        if twice := [name for name in _COLUMNS if titles.count(name) > 1]:
            raise CourseError(f"{self._path} has two columns called {twice[0]}. Rename one.")
        found: Marks = {}
        problems = []
        for row in sheet.body:
            if not any(map(str.strip, row.cells)) or row.cells == sheet.above[-1].cells:
                continue
            try:
                key, mark = self._parse(sheet, row, columns, names)
                if found.setdefault(key, mark) != mark:
                    raise ValueError(f"{key[0]} already has a different row for {key[1]}")
            except ValueError as error:
                problems.append(sheet.problem(row, f"{error}."))
                continue
            old = kept.get(key, mark)
            if columns["version"] is None:
                mark.version = old.version
            if old.points is not None and old.points != mark.points:  # Marked anew.
                mark.version = ""
        if problems:
            shown = [
                *problems[:_MOST_PROBLEMS_SHOWN],
                "Correct the sheet and run again. No mark was lost.",
            ]
            raise CourseError("\n".join(shown))
        return kept | found

    def _parse(
        self,
        sheet: sheets.Sheet,
        row: sheets.Row,
        columns: dict[str, int | None],
        names: dict[str, list[str]],
    ) -> tuple[tuple[str, str], Mark]:
        cell = {name: sheets.from_text(row.get(column)) for name, column in columns.items()}
        matches = names.get(_loosely(cell["student"]), [])
        matches = [name for name in matches if name == cell["student"]] or matches
        if len(matches) != 1:
            raise ValueError(f"there is no student {cell['student']!r} in these results")
        worth = self._assignment.all_points
        question = self._questions.get(sheets.plain_title(cell["question"]))
        if question is None:
            known = ", ".join(self._questions.values())
            raise ValueError(f"the question {cell['question']!r} is not one of {known}")
        if not re.fullmatch(r"(?i)(v[0-9a-f]{8})?", cell["version"]):
            raise ValueError(
                f"the version {cell['version']!r} is not one of ours. Have cells shifted?"
            )
        points = sheets.parse_number(cell["mark"])
        if cell["mark"] and question == OVERALL:
            raise ValueError("the overall row takes only a comment; mark a question's row instead")
        if cell["mark"] and (points is None or not 0 <= points <= worth[question]):
            raise ValueError(
                f"the mark {cell['mark']!r} is not a number from 0 to {worth[question]:g}"
            )
        titles = sheet.titles + [""] * (len(row.cells) - len(sheet.titles))
        extra = {
            title or f"column {column + 1}": sheets.from_text(row.get(column))
            for column, title in enumerate(titles)
            if column not in columns.values() and row.get(column)
        }
        return (matches[0], question), Mark(points, cell["comment"], cell["version"].lower(), extra)

    def merge(self, records: list[Record]) -> Marks:
        """Read the sheet again, since it may have been edited during the run, and update it."""
        marks = self.read({record.student for record in records})
        extra_titles = list(dict.fromkeys(title for mark in marks.values() for title in mark.extra))
        rows = [_COLUMNS + extra_titles]
        decimal = "," if self._delimiter == ";" else "."
        written = [question.id for question in self._assignment.written]
        for question in [*written, *self._assignment.points, OVERALL]:
            for record in records:
                mark = marks.setdefault((record.student, question), Mark())
                stale = mark.is_stale(record, question)
                if not stale:
                    mark.version = record.answer_version(question)
                score = record.scores.get(question)
                numbers = (
                    self._assignment.all_points.get(question),
                    score and score.points,
                    mark.points,
                )
                rows.append(
                    [_guarded(record.student), question]
                    + [("" if n is None else f"{n:.10g}").replace(".", decimal) for n in numbers]
                    + [mark.comment, CHANGED if stale else "", mark.version]
                    + [mark.extra.get(title, "") for title in extra_titles]
                )
        # Excel needs the byte order mark to see UTF-8.
        write_whole(self._path, "\ufeff" + sheets.csv_text(rows, self._delimiter), precious=True)
        given = [[*key, asdict(m)] for key, m in marks.items() if m != Mark(version=m.version)]
        write_whole(self._backup, json.dumps(given, indent=1), precious=True)
        return marks
