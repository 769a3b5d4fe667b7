"""What the commands print. Names and messages are shown as text, never as markup or escapes."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from mlcourse.grading.batch import Finished
    from mlcourse.workspace.progress import Progress

Item = TypeVar("Item")
_MOST_LISTED = 25
_BAR_WIDTH = 30


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def _printable(text: str) -> str:
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "replace").decode(encoding)


def say(text: str = "", style: str | None = None) -> None:
    _console().print(_printable(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def _table(titles: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for title in titles:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*(_printable(str(cell)) for cell in row))
    _console().print(table)


def progress_bar(items: Iterable[Item], total: int) -> Iterable[Item]:
    from rich.progress import track

    return track(items, "Grading", total, console=_console(), refresh_per_second=2)


def show_class(finished: "Finished", results: Path) -> None:
    summary = finished.summary
    unchanged = len(summary.grades) - finished.run_now
    say(
        f"{summary.assignment.title}: {finished.run_now} graded now, {unchanged} unchanged.", "bold"
    )
    say(f"{summary.spread}\n")
    if summary.scores:
        tallest = max(count for _, count in summary.bands)
        bars = [(band, n, "#" * -(-_BAR_WIDTH * n // tallest)) for band, n in summary.bands if n]
        _table(["Points from", "Students", ""], bars)
    if summary.mistakes:
        say()
        rows = [(label, question, count) for (question, label), count in summary.mistakes[:5]]
        _table(["Commonest mistakes", "Question", "Students"], rows)
    if summary.need_a_look:
        say()
        listed = summary.need_a_look[:_MOST_LISTED]
        _table(["Needs a look", "Why"], [(grade.record.student, grade.status) for grade in listed])
        if more := len(summary.need_a_look) - len(listed):
            say(f"... and {more} more, in the report.")
    say(f"\nReport: {results / 'report.html'}\nGrades: {results / 'grades.csv'}")
    if summary.unmarked:
        say(
            f"{summary.unmarked} written answers to mark: read {results / 'answers'}, "
            f"fill in {results / 'marks.csv'}, and run this again."
        )
    for remark in finished.remarks:
        say(remark)


def show_progress(notebooks: list["Progress"]) -> None:
    rows = []
    for notebook in notebooks:
        exercises, questions = notebook.count("exercise"), notebook.count("question")
        counts = [exercises[state] for state in ("correct", "not yet", "not started")]
        quiz = f"{questions['correct']} of {questions.total()}" if questions else ""
        name = Path(notebook.name).stem
        rows.append(
            [name, "", "", "", notebook.problem] if notebook.problem else [name, *counts, quiz]
        )
    _table(["Notebook", "Passed", "Tried", "Not started", "Questions"], rows)
