"""Read from a student's code whether test scores decided which model they kept.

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
