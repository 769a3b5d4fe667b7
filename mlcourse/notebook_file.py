"""Read the cells of a notebook that anyone may have saved, in any editor."""

import json
from dataclasses import dataclass, field
from typing import Any

from mlcourse import CourseError

MOST_BYTES = 50 * 2**20
MOST_CELLS = 2000
MOST_SOURCE_CHARACTERS = 2 * 10**6


class UnreadableNotebook(CourseError):
    """The message is short enough to be a status."""


@dataclass(frozen=True)
class Cell:
    number: int  # Counted from 1, Markdown included.
    kind: str
    source: str
    ids: frozenset[str] = frozenset()  # Its nbformat id and nbgrader id, whichever survived.
    run_order: int | None = None
    outputs: list[Any] = field(default_factory=list, compare=False)

    @property
    def text(self) -> str:
        """The source without the differences in spacing that editors make."""
        return " ".join(self.source.split())


def dig(value: Any, *keys: str) -> Any:
    """`value[key][key]...`, or `None` where the file has something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _cell(number: int, raw: Any) -> Cell:
    source = dig(raw, "source") or dig(raw, "input") or ""  # "input" is format 3's name.
    if isinstance(source, list):
        source = "".join(map(str, source))
    source = str(source).replace("\r\n", "\n").encode(errors="replace").decode()
    ids = [dig(raw, "id"), dig(raw, "metadata", "id"), dig(raw, "metadata", "nbgrader", "grade_id")]
    count, outputs = dig(raw, "execution_count"), dig(raw, "outputs")
    return Cell(
        number,
        str(dig(raw, "cell_type")),
        source,
        frozenset(name for name in ids if isinstance(name, str)),
        count if isinstance(count, int) else None,
        outputs if isinstance(outputs, list) else [],
    )


def parse_notebook(content: bytes) -> list[Cell]:
    """Not `nbformat.read`: that refuses whole notebooks for faults that harm no answer."""
    if len(content) > MOST_BYTES:
        raise UnreadableNotebook(f"larger than the limit of {MOST_BYTES // 2**20} MB")
    if not content.strip():
        raise UnreadableNotebook("empty file")
    if content.startswith(b"%PDF"):
        raise UnreadableNotebook("a PDF, not a notebook")
    try:
        notebook = json.loads(content)
    except UnicodeDecodeError:
        raise UnreadableNotebook("not a notebook: not UTF-8 text") from None
    except RecursionError:
        raise UnreadableNotebook("not a notebook: its JSON is nested too deeply") from None
    except ValueError:
        if content.lstrip().startswith(b"{"):
            raise UnreadableNotebook("damaged notebook: its JSON is cut off or invalid") from None
        raise UnreadableNotebook("not a notebook: not JSON") from None
    sheets = dig(notebook, "worksheets")
    raw = dig(sheets[0] if isinstance(sheets, list) and sheets else notebook, "cells")
    if not isinstance(raw, list):
        raise UnreadableNotebook("not a notebook: JSON without cells")
    if len(raw) > MOST_CELLS:
        raise UnreadableNotebook(f"more than the limit of {MOST_CELLS:,} cells")
    cells = [_cell(number, cell) for number, cell in enumerate(raw, 1)]
    if sum(len(cell.source) for cell in cells) > MOST_SOURCE_CHARACTERS:
        raise UnreadableNotebook(
            f"more than the limit of {MOST_SOURCE_CHARACTERS:,} typed characters"
        )
    return cells
