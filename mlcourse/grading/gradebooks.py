"""Fill in the instructor's own Canvas gradebook or Moodle worksheet, and nothing else in it."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from mlcourse import CourseError
from mlcourse.assignment_notebook import Assignment
from mlcourse.grading.grades import Grade
from mlcourse.grading.sheets import Row, Sheet, format_number, parse_number, plain_title, read_sheet

_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
# The word follows the site's language, and some languages put no space after it.
_PARTICIPANT = re.compile(r"[^\d,;\t|]+?(\d+)")


def _is_canvas(titles: list[str]) -> bool:
    return "id" in titles and bool({"student", "lastname"} & set(titles))


def _is_header(titles: list[str], below: list[str]) -> bool:
    moodle = sum(map(bool, titles)) >= 3 and _identifier_column(below) is not None
    return _is_canvas(titles) or (moodle and not any(parse_number(title) for title in titles))


def _identifier_column(cells: list[str]) -> int | None:
    return next((i for i, cell in enumerate(cells) if _PARTICIPANT.fullmatch(cell.strip())), None)


def _letters(name: str) -> str:
    """Moodle drops or replaces punctuation when it puts a name into a file's name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).casefold()))


@dataclass
class Gradebook:
    sheet: Sheet
    platform: str
    column: int
    out_of: str  # As the sheet writes it; empty if it does not say.
    by_id: dict[str, Row]

    def fill(self, assignment: Assignment, grades: list[Grade]) -> list[str]:
        """Write in each complete total. Returns what the instructor should know."""
        most = sum(assignment.all_points.values())
        out_of = parse_number(self.out_of) or most
        remarks = [f"Totals out of {most:g} were scaled to the sheet's {out_of:g}."] * (
            out_of != most
        )
        comma = "," in self.out_of or (self.sheet.delimiter == ";" and "." not in self.out_of)
        by_cell = defaultdict(list)
        for row in self.by_id.values() if self.platform == "moodle" else ():
            for column, cell in enumerate(row.cells):
                by_cell[_letters(cell)].append((column, row))
        left = defaultdict(list)
        for grade in grades:
            rows = self._rows_of(grade, by_cell[_letters(grade.record.name)])
            if not rows:
                left["not in the sheet"].append(grade.record.student)
            for row in rows:
                if row.get(self.column).upper() == "EX":
                    left["excused"].append(grade.record.student)
                elif grade.total is None:
                    left["not fully marked yet"].append(grade.record.student)
                else:
                    value = format_number(grade.total * out_of / most)
                    self.sheet.set(row, self.column, value.replace(".", "," if comma else "."))
        for reason, students in left.items():
            more = f" and {len(students) - 10} more" * (len(students) > 10)
            remarks.append(f"Not filled in, {reason}: {', '.join(students[:10])}{more}.")
        return remarks

    def _rows_of(self, grade: Grade, named: list[tuple[int, Row]]) -> list[Row]:
        record = grade.record
        row = self.by_id.get(record.platform_id) if record.platform == self.platform else None
        if self.platform == "canvas" or record.platform != "moodle":
            return [row] if row else []
        # Group work carries the group's id, which may also be some other participant's.
        full_name = (_identifier_column(next(iter(self.by_id.values())).cells) or 0) + 1
        members = [member for column, member in named if column > full_name]
        if row and any(column == full_name and other is row for column, other in named):
            return [row]
        return members or ([row] if row else [])


def _named_column(sheet: Sheet, title: str) -> int:
    matches = [
        column
        for column, full in enumerate(sheet.titles)
        if plain_title(title)
        in (plain_title(full), plain_title(_CANVAS_ASSIGNMENT.sub(r"\1", full)))
    ]
    if len(matches) != 1:
        raise CourseError(
            f"{sheet.path.name} has no one column {title!r}. It has: {', '.join(sheet.titles)}."
        )
    return matches[0]


def _canvas_column(sheet: Sheet, assignment: Assignment) -> int:
    titles = {
        i: found[1]
        for i, t in enumerate(sheet.titles)
        if (found := _CANVAS_ASSIGNMENT.fullmatch(t))
    }
    names = re.compile(r"(?i)(?<![a-z])(?:a|assignment[ _]?)(\d+)(?!\d)")
    numbers = {column: names.findall(title) for column, title in titles.items()}
    ours = [column for column, found in numbers.items() if assignment.name[1:] in found]
    if not ours and len(titles) == 1:
        ours = [column for column, found in numbers.items() if not found]
    if len(ours) != 1:
        raise CourseError(
            f"Which column of {sheet.path.name} is for {assignment.name}? Name it with --column. "
            f"Its assignments are: {', '.join(titles.values()) or 'none'}."
        )
    return ours[0]


def _moodle_column(sheet: Sheet, rows: list[Row]) -> int:
    if (english := sheet.column("Grade")) is not None:
        return english
    # In any language the grade comes just before the maximum, which is the same in every row.
    for column in range(len(sheet.titles) - 1, 0, -1):
        values = {row.get(column) for row in rows}
        if len(values) == 1 and parse_number(values.pop()):
            return column - 1
    raise CourseError(
        f"Cannot tell which column of {sheet.path.name} is the grade. Name it with --column."
    )


def _by_id(sheet: Sheet, pairs: list[tuple[str, Row]]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for number, row in pairs:
        if rows.setdefault(number, row) is not row:
            raise CourseError(
                sheet.problem(row, f"the id {number} is also in row {rows[number].number}.")
            )
    return rows


def _out_of(sheet: Sheet, row: Row, column: int) -> str:
    if parse_number(row.get(column)) is None:
        raise CourseError(sheet.problem(row, f"the maximum {row.get(column)!r} is not a number."))
    return row.get(column)


def _read_canvas(sheet: Sheet, column: int) -> Gradebook:
    id_column = sheet.column("ID")
    ids = [(re.sub(r"[.,]0+$", "", row.get(id_column)), row) for row in sheet.body]
    # "Points Possible" may be translated, but it is the last filled row above the students.
    above = [row for _, row in takewhile(lambda pair: not pair[0], ids) if row.get(0)]
    out_of = _out_of(sheet, above[-1], column) if above else ""
    return Gradebook(sheet, "canvas", column, out_of, _by_id(sheet, [p for p in ids if p[0]]))


def _read_moodle(sheet: Sheet, column: int | None) -> Gradebook:
    first = next(row for row in sheet.body if any(map(str.strip, row.cells)))
    place = _identifier_column(first.cells)
    identifiers = ((_PARTICIPANT.fullmatch(row.get(place)), row) for row in sheet.body)
    students = _by_id(sheet, [(found[1], row) for found, row in identifiers if found])
    column = _moodle_column(sheet, list(students.values())) if column is None else column
    out_of = _out_of(sheet, first, sheet.column("Maximum grade") or column + 1)
    return Gradebook(sheet, "moodle", column, out_of, students)


def read_gradebook(path: Path, assignment: Assignment, title: str | None) -> Gradebook:
    sheet = read_sheet(path, _is_header, "Canvas's Student and ID, or Moodle's identifier")
    column = _named_column(sheet, title) if title else None
    if _is_canvas(list(map(plain_title, sheet.titles))):
        return _read_canvas(sheet, _canvas_column(sheet, assignment) if column is None else column)
    return _read_moodle(sheet, column)
