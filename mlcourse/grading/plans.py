"""Decide which cells to run, in what order, and after which of them to look at each answer."""

import ast
import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mlcourse.assignment_notebook import CODE_STUB, Assignment
from mlcourse.exercises.slicing import statements
from mlcourse.notebook_file import Cell

_FENCED = re.compile(r"\s*```\w*\n(.*?)\n?```\s*", re.DOTALL)
_QUESTION = re.compile(r"^[^#\n]*\?[ \t]*$", re.MULTILINE)
_SELF_CHECK = re.compile(r"""^[ \t]*(?:check|hint)\(["'](\w+)\.([\w-]+)["']\)""", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    cell: Cell  # Number 0 is one of the assignment's given cells, put back.
    answers: frozenset[str] = frozenset()  # Questions to look at once it has run.
    retyped: bool = False


def _as_code(cell: Cell) -> Cell | None:
    """A Markdown or raw cell that holds nothing but code."""
    fenced = _FENCED.fullmatch(cell.source)
    source = fenced[1] if fenced else cell.source
    if _QUESTION.search(source):  # IPython would read it as a request for help.
        return None
    doing = (statement.node for statement in statements(source) if statement.changes)
    if any(not isinstance(node, ast.AnnAssign) for node in doing) or any(
        isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Call)
        for statement in statements(source)
    ):
        return replace(cell, source=source)
    return None


def _steps(cells: list[Cell], assignment: Assignment) -> list[Step]:
    # An answer cell that has lost its ids still opens with the comment that it was handed out with.
    openings = {
        question: opening
        for cell in assignment.cells
        for question in cell.ids & assignment.points.keys()
        if (opening := cell.source.partition("\n")[0]) != CODE_STUB
    }
    steps = []
    for original in cells:
        cell = original if original.kind == "code" else _as_code(original)
        if cell is None or not cell.source.strip():
            continue
        answers = set(cell.ids & assignment.points.keys())
        answers |= {question for question, line in openings.items() if line in cell.source}
        answers |= {q for name, q in _SELF_CHECK.findall(cell.source) if name == assignment.name}
        steps.append(
            Step(cell, frozenset(answers & assignment.points.keys()), cell is not original)
        )
    present = {step.cell.text for step in steps if not step.retyped}
    missing = [cell for cell in assignment.given_code if cell.text not in present]
    return [Step(replace(cell, number=0)) for cell in missing] + steps


def is_only_a_check(cell: Cell) -> bool:
    return not _SELF_CHECK.sub("", cell.source).strip()


def _without_repeats(steps: list[Step]) -> list[Step]:
    first: dict[str, Step] = {}
    for step in steps:
        first.setdefault(step.cell.text, step)
    return list(first.values())


def _needs_and_makes(cell: Cell) -> tuple[set[str], set[str]]:
    needs: set[str] = set()
    makes: set[str] = set()
    for statement in statements(cell.source):
        inner = statement.binds - statement.replaces  # A loop reads the names that it binds.
        for node in ast.walk(statement.node):
            if isinstance(node, ast.comprehension):
                inner |= {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
            elif isinstance(node, ast.arg):
                inner |= {node.arg}
        needs |= statement.reads - makes - inner - vars(builtins).keys()
        makes |= statement.binds
    return needs, makes


def _by_dependency(steps: list[Step]) -> list[Step]:
    """Hold each cell back until the names that it reads exist."""
    waiting = [(step, *_needs_and_makes(step.cell)) for step in steps]
    unmade = set().union(*(makes for _, _, makes in waiting))
    ordered = []
    while waiting:
        ready = next((i for i, (_, needs, _) in enumerate(waiting) if not needs & unmade), 0)
        step, _, makes = waiting.pop(ready)
        ordered.append(step)
        unmade -= makes
    return ordered


def plans(cells: list[Cell], assignment: Assignment) -> Iterator[tuple[list[Step], str]]:
    """The notebook as it stands; then, where they differ from it, repairs of likely accidents.

    Each comes with what to tell the student if it is the one that counts.
    """
    steps = _steps(cells, assignment)
    # Students also retype a cell on purpose, to switch off an old attempt.
    usual = [step for step in steps if not step.retyped or step.answers]
    once = _without_repeats(steps)
    candidates = [
        (usual, ""),
        (_without_repeats(usual), "Repeated cells were run only once."),
        (once, "Code in Markdown or raw cells was run as code."),
        (_by_dependency(once), "Cells were run in the order in which they need each other."),
    ]
    if all(step.cell.run_order for step in once):
        in_run_order = sorted(once, key=lambda step: (step.cell.number > 0, step.cell.run_order))
        candidates.append((in_run_order, "Cells were run in the order in which you last ran them."))
    tried = []
    for plan, note in candidates:
        code = [step.cell.number for step in plan if not is_only_a_check(step.cell)]
        if code not in tried:
            tried.append(code)
            yield plan, note
