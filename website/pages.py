"""Turn a notebook into its page: questions to answer, and hints and solutions that unfold."""

import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from mlcourse.exercises import catalogue
from mlcourse.exercises.student import solution_markdown

_QUESTIONS = "## Concept questions"


def _question(name: str, asked: dict[str, Any]) -> str:
    """Radio buttons and CSS alone: choosing an option shows its explanation."""
    parts = [f'<fieldset class="question"><legend>Question {name}</legend>', asked["text"].strip()]
    for letter, option in catalogue.options(asked).items():
        kind, heading = (
            ("right", "✓ Correct.") if letter == asked["correct"] else ("wrong", "✗ Not yet.")
        )
        parts += [
            f'<div class="option"><label><input type="radio" name="q{name}" value="{letter}">',
            option["text"].strip(),
            "</label>",
            f'<div class="why {kind}">',
            f"**{heading}** {option['why'].strip()}",
            "</div></div>",
        ]
    return "\n\n".join([*parts, "</fieldset>"])


def _help(exercise: dict[str, Any]) -> str:
    folds = {f"Hint {number}": text for number, text in enumerate(exercise["hints"], 1)}
    if "solution" in exercise:
        folds["Solution"] = solution_markdown(exercise)
    return "\n\n".join(
        f'<details class="help"><summary>{title}</summary>\n\n{text.strip()}\n\n</details>'
        for title, text in folds.items()
    )


def _for_the_page(cell: NotebookNode) -> list[NotebookNode]:
    if cell.source.startswith(_QUESTIONS):  # Its instructions are for a notebook.
        return [new_markdown_cell(f"{_QUESTIONS}\n\nChoose an option to see its explanation.")]
    found = cell.cell_type == "code" and re.search(r'(?m)^(check|question)\("(.+?)"', cell.source)
    if not found:
        return [cell]
    texts, name = catalogue.texts(found[2]), found[2]
    if found[1] == "question":
        return [new_markdown_cell(_question(name, texts["question"][name]))]
    # "Not started" tells a reader nothing, but a starter cell may print something that does.
    cell.outputs = [
        output
        for output in cell.outputs
        if "mlcourse" not in output.get("metadata", {}) and output.output_type != "execute_result"
    ]
    return [cell, new_markdown_cell(_help(texts["exercise"][name]))]


def make_page(notebook: NotebookNode, download: str) -> None:
    title, _, rest = notebook.cells[0].source.partition("\n")
    link = (
        f'<p><a class="notebook-download" download href="{download}">Download this notebook</a></p>'
    )
    notebook.cells[0].source = f"{title}\n\n{link}\n\n{rest}"
    notebook.cells = [new for cell in notebook.cells for new in _for_the_page(cell)]
