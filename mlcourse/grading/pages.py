"""The HTML that an instructor and a student read. Whatever a student wrote stays text."""

import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from mlcourse import CourseError
from mlcourse.assignment_notebook import Assignment, WrittenQuestion
from mlcourse.grading import limits
from mlcourse.grading.grades import Grade, Summary
from mlcourse.grading.sheets import format_number
from mlcourse.notebook_file import Cell, parse_notebook

if TYPE_CHECKING:
    from mlcourse.grading.session import Outcome

# Messages quote students' names and errors, so HTML, links and images are all off.
_MARKDOWN = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
_PNG = re.compile(r"iVBORw0KGgo[A-Za-z0-9+/=\n]*")


@lru_cache  # A class gets the same few messages again and again.
def _from_markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(text))


def _shortened(text: str) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", text).rstrip()
    return (
        text
        if len(text) <= limits.SHOWN_CHARACTERS
        else f"{text[: limits.SHOWN_CHARACTERS]}\n[cut short]"
    )


_templates = Environment(
    loader=PackageLoader(__package__ or ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "markdown": _from_markdown,
    "number": format_number,
    "shortened": _shortened,
}
_templates.tests["png"] = _PNG.fullmatch


def work_html(cells: list[Cell], outcomes: dict[int, "Outcome"], assignment: Assignment) -> str:
    """The student's own cells, with what they showed when we ran them."""
    prose = {cell.text for cell in assignment.cells if cell.kind == "markdown"}
    own = [cell for cell in cells if cell.text and cell.text not in prose]
    return _templates.get_template("work.html").render(cells=own, outcomes=outcomes)


def feedback_page(grade: Grade, work: str) -> str:
    return _templates.get_template("feedback.html").render(grade=grade, work=Markup(work))


def report_page(summary: Summary) -> str:
    return _templates.get_template("report.html").render(summary=summary)


def answers_page(summary: Summary, question: WrittenQuestion, guide: str) -> str:
    template = _templates.get_template("answers.html")
    return template.render(summary=summary, question=question, guide=guide)


def marking_guides(solutions: Path, assignment: Assignment) -> dict[str, str]:
    path = solutions / assignment.path.name
    if not path.is_file():
        raise CourseError(
            f"{solutions} has no {path.name}. Give --solutions the repository's solutions folder."
        )
    return {name: cell.source for cell in parse_notebook(path.read_bytes()) for name in cell.ids}
