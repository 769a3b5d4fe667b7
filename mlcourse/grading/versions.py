"""Choose which of a student's files to grade, or say why none can be."""

import re
from dataclasses import dataclass, field, replace

from mlcourse.assignment_notebook import Assignment, recognise
from mlcourse.grading.roster import Entry, Submission
from mlcourse.grading.uploads import opened
from mlcourse.notebook_file import Cell, UnreadableNotebook, parse_notebook

_MAY_BE_NOTEBOOK = (".ipynb", ".json", ".txt", "")


@dataclass
class Choice:
    entry: Entry
    cells: list[Cell] | None = None
    flags: list[str] = field(default_factory=list)  # Why a person must look.
    notes: list[str] = field(default_factory=list)


def _is_notebook_name(entry: Entry) -> bool:
    return ".ipynb" in entry.upload.path.name.lower()


def _cells(entry: Entry, assignment: Assignment) -> list[Cell]:
    path = entry.upload.path
    if path.name.endswith(("_text.html", "_link.html", "onlinetext.html")):
        raise UnreadableNotebook("a text or link entry, not a notebook")
    if path.suffix.lower() not in _MAY_BE_NOTEBOOK and not _is_notebook_name(entry):
        raise UnreadableNotebook(f"a {path.suffix[1:12].upper()} file, not a notebook")
    cells = [replace(cell, outputs=[]) for cell in parse_notebook(entry.upload.read())]
    other = recognise(cells)
    if other and other is not assignment and not assignment.likeness(cells):
        raise UnreadableNotebook(f"wrong assignment: this is {other.name}, not {assignment.name}")
    return cells


def _recency(entry: Entry) -> tuple[int, float, int]:
    copy = re.search(r"(?:\(|-|copy ?|v)(\d{1,3})\)?$", entry.upload.path.stem.lower())
    # Files that a download or a copy wrote together differ by moments, which mean nothing.
    return entry.sequence, entry.upload.modified // 60, int(copy[1]) if copy else 0


def choose(submission: Submission, assignment: Assignment) -> Choice:
    """The latest readable notebook for this assignment that the student has worked in."""
    entries, failures = [], []
    for entry in submission.entries:
        try:
            entries += [replace(entry, upload=inner) for inner in opened(entry.upload)]
        except UnreadableNotebook as error:
            failures.append((entry, str(error)))

    handed_out = {cell.text for cell in assignment.cells} | {""}
    best: tuple[tuple[bool, ...], Choice] | None = None
    versions: dict[int, Entry] = {}
    for entry in sorted(entries, key=_recency, reverse=True):
        try:
            cells = _cells(entry, assignment)
        except UnreadableNotebook as error:
            failures.append((entry, str(error)))
            continue
        rank = (any(c.text not in handed_out for c in cells), assignment.likeness(cells) > 0)
        if rank[0]:
            versions.setdefault(hash(tuple(cell.text for cell in cells)), entry)
        if best is None or rank > best[0]:
            best = rank, Choice(entry, cells)

    if best is None:
        entry, reason = max(
            failures or [(submission.entries[0], "an empty zip")],
            key=lambda failure: (
                _is_notebook_name(failure[0]),
                failure[0].upload.path.name != "timestamp.txt",
            ),
        )
        return Choice(entry, flags=[reason])
    choice = best[1]
    graded = choice.entry.upload.path.name
    others = [entry for entry in versions.values() if entry is not choice.entry]
    if others:
        names = ", ".join(entry.upload.path.name for entry in others)
        choice.notes.append(f"Several versions were handed in. Graded {graded}, not {names}.")
        if any(entry.sequence >= choice.entry.sequence for entry in others):
            choice.flags.append(f"several versions: graded {graded}")
    for entry, reason in failures:
        if _is_notebook_name(entry) and not reason.startswith("wrong assignment"):
            choice.notes.append(
                f"Graded {graded}. {entry.upload.path.name} was not read: {reason}."
            )
            if _recency(entry) >= _recency(choice.entry):
                choice.flags.append(f"a later version is unreadable: graded {graded}")
    return choice
