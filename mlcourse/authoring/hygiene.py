"""Faults in a saved notebook that comparing outputs would not show."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from mlcourse.authoring import quotes
from mlcourse.authoring.cells import alt_texts, locate, pictures
from mlcourse.authoring.figure_record import RECORD

_MACHINE_PATH = re.compile(
    r"(?<![\w.:/])/(?:home|Users|root|tmp|var|usr|opt|work|mnt|private)/\w"
    r"|\b[A-Z]:\\+\w|site-packages"
)
_LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")
_NBVAL_ESCAPE = re.compile(r"(?i)nbval[-_](?:skip|ignore)|PYTEST_VALIDATE_IGNORE|skip-execution")


def problems(notebook: NotebookNode, path: Path) -> list[str]:
    found, count = [], 0
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code":
            count += 1
            faults = [*_execution(cell, count), *_figures(cell)]
        else:
            faults = list(_links(cell, path))
        if leak := _MACHINE_PATH.search(_all_text(cell)):
            faults.append(f"holds a path from one machine ({leak[0]}...)")
        found += [f"{locate(index, cell)} {fault}." for fault in faults]
    return found + list(quotes.problems(notebook))


def _all_text(cell: NotebookNode) -> str:
    parts = [cell.source]
    for output in cell.get("outputs", []):
        parts += [output.get("text", ""), *output.get("traceback", [])]
        parts += [text for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
    return "\n".join(parts)


def _execution(cell: NotebookNode, position: int) -> Iterator[str]:
    tags = cell.metadata.get("tags", [])
    if cell.execution_count is None:
        yield "was never executed"
    elif cell.execution_count != position:
        yield f"was run out of order: it is code cell {position}, run as {cell.execution_count}"
    raised = [output.ename for output in cell.outputs if output.output_type == "error"]
    if raised and "raises-exception" not in tags:
        yield f"raises {raised[0]} but is not tagged raises-exception"
    if not raised and "raises-exception" in tags:
        yield "is tagged raises-exception but raises nothing"
    for output in cell.outputs:
        if output.get("name") == "stderr":
            yield f"shows a warning: {output.text.strip()[:300]}"
    if _NBVAL_ESCAPE.search(cell.source + json.dumps(tags)):
        yield "is excused from the comparison of outputs"


def _figures(cell: NotebookNode) -> Iterator[str]:
    shown, texts = pictures(cell), alt_texts(cell)
    if len(shown) != len(texts) or not all(texts):
        yield f"shows {len(shown)} figure(s), but has {len(texts)} `# Figure: ...` alt text(s)"
    elif any(
        RECORD not in output.metadata or output.metadata.get("image/png", {}).get("alt") != text
        for output, text in zip(shown, texts, strict=True)
    ):
        yield "has a figure whose alt text or record is out of date. Run `make notebooks`"


def _links(cell: NotebookNode, path: Path) -> Iterator[str]:
    # A solution's links are written for its student copy.
    if path.parent.name == "solutions":
        return
    for link in _LINK.findall(cell.source):
        name, _, anchor = unquote(link).partition("#")
        target = path.parent / name if name else path
        if not target.exists():
            yield f"links to {link}, which does not exist"
        elif anchor and target.suffix == ".ipynb" and anchor not in _anchors(target):
            yield f"links to {link}, but that notebook has no such heading"


def _anchors(path: Path) -> set[str]:
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return {title.replace(" ", "-") for title in re.findall(r"(?m)^#+ (.+)$", prose)}
