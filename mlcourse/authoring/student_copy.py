"""Make the student's copy of an assignment with nbgrader's preprocessors."""

import copy

from nbformat import NotebookNode

from mlcourse.assignment_notebook import CODE_STUB, TEXT_STUB


def student_copy(solution: NotebookNode) -> NotebookNode:
    from nbgrader.preprocessors import ClearMarkScheme, ClearOutput, ClearSolutions, LockCells

    notebook = copy.deepcopy(solution)
    # nbgrader's own stub raises an error, but an untouched notebook should run to the end.
    clear = ClearSolutions(code_stub={"python": CODE_STUB}, text_stub=TEXT_STUB)
    for step in (LockCells(), clear, ClearMarkScheme(), ClearOutput()):
        notebook, _ = step.preprocess(notebook, {})
    for cell in notebook.cells:
        cell.metadata.pop("quotes", None)  # A tie could hold a line of the solution.
    return notebook
