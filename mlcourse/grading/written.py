"""Find a student's written answers, wherever in the notebook they ended up."""

from difflib import SequenceMatcher

from mlcourse.assignment_notebook import TEXT_STUB, Assignment, WrittenQuestion
from mlcourse.exercises.slicing import statements
from mlcourse.notebook_file import Cell


def _is_prompt(cell: Cell, prompt: Cell) -> bool:
    opening = prompt.text[:60]
    return bool(cell.ids & prompt.ids) or cell.text.startswith(opening)


def _added_to(cell: Cell, prompt: Cell) -> str:
    """Lines that the student typed into the question's own cell."""
    asked, lines = prompt.source.splitlines(), cell.source.splitlines()
    edits = SequenceMatcher(None, asked, lines).get_opcodes()
    return "\n".join("\n".join(lines[a:b]) for kind, _, _, a, b in edits if kind != "equal")


def _answer(question: WrittenQuestion, cells: list[Cell], assignment: Assignment) -> str:
    handed_out = {cell.text for cell in assignment.cells} - {TEXT_STUB}
    other_ids = frozenset().union(*(cell.ids for cell in assignment.cells)) - {question.id}
    other_prompts = [other.prompt for other in assignment.written if other is not question]
    parts, inside = [], False
    for cell in cells:
        if _is_prompt(cell, question.prompt):
            parts.append(_added_to(cell, question.prompt))
            inside = True
        elif question.id in cell.ids:
            parts.append(cell.source)
            inside = True
        elif (
            cell.text in handed_out
            or cell.ids & other_ids
            or any(_is_prompt(cell, prompt) for prompt in other_prompts)
        ):
            inside = False
        elif inside and (cell.kind != "code" or not statements(cell.source)):
            parts.append(cell.source)
    stripped = (part.replace(TEXT_STUB, "").strip() for part in parts)
    return "\n\n".join(dict.fromkeys(filter(None, stripped)))


def written_answers(cells: list[Cell], assignment: Assignment) -> dict[str, str]:
    return {question.id: _answer(question, cells, assignment) for question in assignment.written}
