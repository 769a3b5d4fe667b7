"""Read the parts of a cell that the authoring conventions are about."""

import re

from nbformat import NotebookNode

_ALT_TEXT = re.compile(r"^[ \t]*# Figure: (.*(?:\n[ \t]*#(?! Figure:).*)*)", re.MULTILINE)


def alt_texts(cell: NotebookNode) -> list[str]:
    """One text for each `# Figure: ...` comment, which may go on over further comment lines."""
    return [re.sub(r"\s*\n\s*#\s*", " ", text).strip() for text in _ALT_TEXT.findall(cell.source)]


def pictures(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def printed(cell: NotebookNode) -> str:
    """The text that a code cell shows, apart from its figures."""
    parts = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "image/png" not in data:
            parts.append(output.get("text") or output.get("evalue") or data.get("text/plain", ""))
    return "\n".join(parts)


def locate(index: int, cell: NotebookNode) -> str:
    first_line = cell.source.strip().partition("\n")[0][:50]
    return f"cell {index + 1} ({first_line!r})"
