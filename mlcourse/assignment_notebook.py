"""The layout of an assignment, read from its student copy in nbgrader's authoring format."""

import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from mlcourse import CourseError
from mlcourse.notebook_file import Cell, parse_notebook
from mlcourse.paths import NOTEBOOKS

CODE_STUB = "# Your code here"
TEXT_STUB = "*Double-click this cell and replace this sentence with your answer.*"


@dataclass(frozen=True)
class WrittenQuestion:
    id: str
    points: float
    prompt: Cell

    @property
    def title(self) -> str:
        heading = re.search(r"(?m)^#+ (.+?)(?: \([^)]*\))?$", self.prompt.source)
        return heading[1] if heading else self.id


@dataclass(frozen=True)
class Assignment:
    name: str
    path: Path
    cells: list[Cell]
    points: dict[str, float]  # For each automatic question, in order.
    written: list[WrittenQuestion]

    @cached_property
    def title(self) -> str:
        return self.cells[0].source.partition("\n")[0].lstrip("# ")

    @cached_property
    def given_code(self) -> list[Cell]:
        """The cells that come ready written, such as the set-up cell."""
        own = {*self.points, *(f"check-{question}" for question in self.points)}
        return [cell for cell in self.cells if cell.kind == "code" and not cell.ids & own]

    @cached_property
    def all_points(self) -> dict[str, float]:
        return self.points | {question.id: question.points for question in self.written}

    def likeness(self, cells: list[Cell]) -> int:
        """How many signs there are that a notebook started as this assignment."""
        prose = {cell.text for cell in self.cells if cell.kind == "markdown"} - {TEXT_STUB}
        mention = re.compile(rf"""check\(["']{self.name}\.""")
        return sum(cell.text in prose or bool(mention.search(cell.source)) for cell in cells)


def _read(path: Path) -> Assignment:
    content = path.read_bytes()
    cells, points, written = parse_notebook(content), {}, []
    for index, raw in enumerate(json.loads(content)["cells"]):
        grading = raw["metadata"].get("nbgrader", {})
        if grading.get("grade") and grading["solution"]:
            written.append(
                WrittenQuestion(grading["grade_id"], grading["points"], cells[index - 1])
            )
        elif grading.get("grade"):
            points[grading["grade_id"].removeprefix("check-")] = grading["points"]
    return Assignment(path.name.partition("_")[0], path, cells, points, written)


@cache
def assignments() -> dict[str, Assignment]:
    found = map(_read, sorted(NOTEBOOKS.glob("assignments/*.ipynb")))
    return {assignment.name: assignment for assignment in found}


def find_assignment(name: str) -> Assignment:
    found = assignments().get(name.lower().partition("_")[0])
    if found is None:
        raise CourseError(
            f"There is no assignment {name!r}. Choose from {', '.join(assignments())}."
        )
    return found


def recognise(cells: list[Cell]) -> Assignment | None:
    """The assignment that a notebook most looks like, if any."""
    likeness = {name: each.likeness(cells) for name, each in assignments().items()}
    best = max(likeness, key=likeness.__getitem__)
    return assignments()[best] if likeness[best] else None
