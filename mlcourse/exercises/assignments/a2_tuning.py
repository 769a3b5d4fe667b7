"""Read from a student's code whether test scores decided which model they kept, and what it scored.

A loop that keeps its best model leaves no trace in that model, so only the code can tell.
"""

import ast
from collections.abc import Iterable

_CHOOSERS = {"max", "min", "argmax", "argmin", "idxmax", "idxmin", "argsort", "nlargest"}
_CHOOSERS |= {"sorted", "sort", "sort_values"}


def _called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", getattr(function, "id", ""))


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


class _Choices(ast.NodeVisitor):
    """Follows scores through variables, in order, and notes what the last choice rested on."""

    def __init__(self) -> None:
        self.holds: dict[str, set[str]] = {}  # Which scores: "test", "training" or "other".
        self.test_labels = {"y_test"}
        self.last_choice: set[str] = set()

    def scores_in(self, node: ast.AST) -> set[str]:
        called, names = _called(node), names_in(node)
        compares = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq)
        scores = "score" in called or bool(self.holds.get(called))
        if (scores or compares) and names & self.test_labels:
            return {"test"}
        if "score" in called or called == "cross_validate":
            return {"training" if "y_train" in names and "cross" not in called else "other"}
        if compares and any(name.startswith("y") for name in names):
            return {"other"}
        if isinstance(node, ast.Name):
            return self.holds.get(node.id, set())
        return set().union(*map(self.scores_in, ast.iter_child_nodes(node)))

    def choose(self, node: ast.AST) -> None:
        self.last_choice = self.scores_in(node) or self.last_choice

    def add(self, container: ast.AST, scores: set[str]) -> None:
        while isinstance(container, ast.Subscript | ast.Attribute):
            container = container.value
        if isinstance(container, ast.Name):
            self.holds[container.id] = self.holds.get(container.id, set()) | scores

    def visit_Assign(self, node: ast.Assign) -> None:
        self.generic_visit(node)
        scores = self.scores_in(node.value)
        for target in node.targets:
            if isinstance(target, ast.Subscript | ast.Attribute):
                self.add(target, scores)
            else:
                self.holds |= dict.fromkeys(names_in(target), scores)

    def visit_Call(self, node: ast.Call) -> None:
        if _called(node) in ("print", "display"):
            return
        self.generic_visit(node)
        if _called(node) in _CHOOSERS:
            self.choose(node)
        elif _called(node) == "append":
            self.add(node.func, self.scores_in(node))

    def visit_If(self, node: ast.If) -> None:
        if any(isinstance(step, ast.Assign | ast.Break) for step in node.body):
            self.choose(node.test)
        self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        # A parameter called `y_test` may well be given validation labels.
        outer, holds = self.test_labels, dict(self.holds)
        self.test_labels = outer - {argument.arg for argument in node.args.args}
        self.generic_visit(node)
        results = [part for part in ast.walk(node) if isinstance(part, ast.Return)]
        self.holds = holds | {node.name: set().union(*map(self.scores_in, results))}
        self.test_labels = outer


def chosen_by_test_score(statements: Iterable[ast.stmt]) -> bool:
    """Whether the last choice between scores rested on test scores and no validation score."""
    choices = _Choices()
    for statement in statements:
        choices.visit(statement)
    return choices.last_choice - {"training"} == {"test"}


def _settings(node: ast.AST) -> list[tuple[str | None, ast.expr]]:
    return [
        (part.arg, part.value)
        for part in ast.walk(node)
        if isinstance(part, ast.keyword) and part.arg in ("C", "gamma", "kernel", "degree")
    ]


def _tried_in(loop: ast.For) -> set[tuple[str | None, object]]:
    """Each setting and value that a loop over two or more listed values gives to a model."""
    values = [
        part.value for part in getattr(loop.iter, "elts", []) if isinstance(part, ast.Constant)
    ]
    varied = [name for name, value in _settings(loop) if names_in(value) & names_in(loop.target)]
    return {(name, value) for name in varied for value in values if len(values) > 1}


def copied_from_test_scores(statements: Iterable[ast.stmt]) -> bool:
    """Whether a loop tried settings on the test rows alone, and one was then typed into `model`.

    Any validation score clears the student, and so does a comparison that comes after the model.
    """
    choices = _Choices()
    tried: set[tuple[str | None, object]] = set()
    copied = False
    for statement in statements:
        scores = choices.scores_in(statement)
        if "other" in scores:
            return False
        assigned = names_in(statement.targets[0]) if isinstance(statement, ast.Assign) else set()
        if "y_test" in assigned:
            tried = set()  # A fresh start, with a new split.
        if "model" in assigned:
            copied = any(
                isinstance(value, ast.Constant) and (name, value.value) in tried
                for name, value in _settings(statement)
            )
        if isinstance(statement, ast.For) and "test" in scores:
            tried |= _tried_in(statement)
    return copied


def scores_training_labels(statement: ast.stmt) -> bool:
    """Whether a statement gives one name a score against `y_train`, and uses no test rows."""
    if not (isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)):
        return False
    compared: list[ast.expr] = []
    for part in ast.walk(statement):
        if isinstance(part, ast.Call) and _called(part) in ("score", "accuracy_score"):
            compared += part.args
        elif isinstance(part, ast.Compare):
            compared += [part.left, *part.comparators]
    return any(getattr(each, "id", "") == "y_train" for each in compared) and not any(
        "test" in name for name in names_in(statement)
    )
