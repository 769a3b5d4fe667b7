"""Tie each number in a notebook's prose to the line of output that it quotes.

Authors write plain numbers. `make notebooks` finds each one nearby and notes the line in the
cell's metadata; tests then fail if either the number or that line changes.
"""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from itertools import dropwhile, takewhile

from nbformat import NotebookNode

from mlcourse.authoring.cells import alt_texts, locate, printed

Tie = dict[str, str]  # number, cell (its id) and line

_NUMBER = re.compile(
    r"(?<![\w.])(?:(?<![\w)%])[-−])?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d+)?%?"
)
_NOT_A_RESULT = re.compile(
    r"""(?mx) ```[\s\S]*?``` | `[^`]*`                      # code
    | (?<!\\)\$\$[\s\S]*?\$\$ | (?<!\\)\$[^$]*?(?<!\\)\$    # mathematics
    | \[[^\]]*\]\([^)]*\) | ^\#.*$ | ^\s*\d+\.\s            # links, headings, list markers
    | (?i:\b(?:lesson|assignment|task|exercise|question|section|step|part|python|keras)s?)
      \s+\d[\d.]*(?:(?:,\s|\sand\s|\sto\s|[-–])\d[\d.]*)*
    | \d+(?:\sto\s\d+)?\s(?:minutes|points?\))              # how long it takes, what it is worth
    | \b\d-D\b | (?<![\d.,])(?:1[6-9]|20)\d\ds?\b(?![.,]\d) # dimensions and years
    """
)
# "Between 0 and 1" quotes nothing, but "1 error" does: these are tied only where they are found.
_EVERYDAY = {"0", "1"}


def quoted_numbers(cell: NotebookNode) -> list[str]:
    prose = cell.source if cell.cell_type == "markdown" else "\n".join(alt_texts(cell))
    return _NUMBER.findall(_NOT_A_RESULT.sub(" ", prose))


def _value(number: str) -> Decimal:
    value = Decimal(number.replace(",", "").replace("−", "-").rstrip("%"))
    return value / 100 if number.endswith("%") else value


def _shows(line: str, number: str) -> bool:
    """98% quotes 0.98, and "falls by 3" may quote -3."""
    wanted = _value(number)
    return any(wanted in (value, -value if wanted > 0 else value) for value in _values(line))


def _values(line: str) -> Iterator[Decimal]:
    return map(_value, _NUMBER.findall(line))


def _lines(cell: NotebookNode | None) -> list[str]:
    return [" ".join(line.split()) for line in printed(cell).splitlines()] if cell else []


def _next_code(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The first unbroken run of code cells."""
    rest = dropwhile(lambda cell: cell.cell_type != "code", cells)
    return list(takewhile(lambda cell: cell.cell_type == "code", rest))


def _candidates(
    cells: list[NotebookNode], index: int, earlier: list[Tie], number: str
) -> Iterator[tuple[str, str]]:
    """Where a number may come from: the output above, an earlier quote, or the output below."""
    above, below = _next_code(cells[index::-1]), _next_code(cells[index:])
    yield from ((cell.id, line) for cell in above for line in _lines(cell))
    for tie in reversed(earlier):
        if _value(tie["number"]) == _value(number):
            yield tie["cell"], tie["line"]
    # The opening looks ahead to results further down.
    yield from ((cell.id, line) for cell in (below if above else cells) for line in _lines(cell))


def _successor(tie: Tie, lines: list[str]) -> str | None:
    """The line that now stands where a tie's line stood: the same words, with other numbers."""
    wording = _NUMBER.sub("#", tie["line"])
    alike = [line for line in lines if _NUMBER.sub("#", line) == wording]
    return next(
        (line for line in alike if _shows(line, tie["number"])), alike[0] if alike else None
    )


def tie_quotes(notebook: NotebookNode) -> None:
    """Note where each quoted number comes from. One that has no source is left for `problems`."""
    by_id = {cell.id: cell for cell in notebook.cells}
    earlier: list[Tie] = []
    for index, cell in enumerate(notebook.cells):
        old, ties = list(cell.metadata.pop("quotes", [])), []
        for number in quoted_numbers(cell):
            tie = next((tie for tie in old if tie["number"] == number), None)
            sources = _candidates(notebook.cells, index, earlier, number)
            if tie:
                old.remove(tie)
                lines = _lines(by_id.get(tie["cell"]))
                line = tie["line"] if tie["line"] in lines else _successor(tie, lines)
                if line is not None:  # It may not move on to the same digits in another result.
                    sources = iter([(tie["cell"], line)])
            found = next((source for source in sources if _shows(source[1], number)), None)
            if found:
                ties.append({"number": number, "cell": found[0], "line": found[1]})
        if ties:
            cell.metadata["quotes"] = ties
            earlier += ties


def problems(notebook: NotebookNode) -> Iterator[str]:
    by_id = {cell.id: cell for cell in notebook.cells}
    for index, cell in enumerate(notebook.cells):
        where, ties = locate(index, cell), cell.metadata.get("quotes", [])
        tied, quoted = [tie["number"] for tie in ties], quoted_numbers(cell)
        untied = [n for n in Counter(quoted) - Counter(tied) if n not in _EVERYDAY]
        if untied:
            yield (
                f"{where} quotes {', '.join(untied)}, not tied to any output. Correct the number "
                "or print it in the cell above, then run `make notebooks`."
            )
        elif not _in_order(tied, quoted):
            yield f"{where} no longer quotes {', '.join(tied)} in that order. Run `make notebooks`."
        for tie in ties:
            lines = _lines(by_id.get(tie["cell"]))
            if tie["line"] not in lines or not _shows(tie["line"], tie["number"]):
                yield f"{where} quotes {tie['number']} from {tie['line']!r}, which has changed."


def _in_order(tied: list[str], quoted: list[str]) -> bool:
    remaining = iter(quoted)
    return all(number in remaining for number in tied)
