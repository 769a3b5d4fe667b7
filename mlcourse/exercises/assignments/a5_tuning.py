"""Notice a model of assignment 5 whose settings were chosen with the test notes."""

import ast
from copy import deepcopy

from mlcourse.exercises.assignments.a2_tuning import chosen_by_test_score, names_in
from mlcourse.exercises.assignments.a5_models import Workbench
from mlcourse.exercises.slicing import slice_for


class _InPlainNames(ast.NodeTransformer):
    """Rewrites one part's code in the terms that `chosen_by_test_score` reads."""

    def __init__(self, part: str) -> None:
        self.test_labels = f"y_{part}_test"
        self.aliases: set[str] = set()
        # A student's own `y_test` may be cut from the training notes, so it proves nothing.
        self.names = {"y_test": "y_own", self.test_labels: "y_test", f"y_{part}_train": "y_train"}
        table = "notes" if part == "real" else "simulated"
        self.all_labels = {f"{table}['counterfeit']", f"{table}.counterfeit"}

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.names.get(node.id, node.id), node.ctx)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(self.names.get(node.arg, node.arg))

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """Follow the test labels to a second name, for as long as it holds them."""
        node.value = self.visit(node.value)
        for target in node.targets:
            for name in getattr(target, "elts", [target]):
                if isinstance(name, ast.Name) and name.id in self.aliases:
                    self.names[name.id] = "y_own"
            sides = (getattr(side, "elts", [side]) for side in (target, node.value))
            for name, value in zip(*sides, strict=False):
                if isinstance(name, ast.Name) and getattr(value, "id", "") == "y_test":
                    self.aliases |= {name.id} - {self.test_labels}
                    self.names[name.id] = "y_test"
        node.targets = [self.visit(target) for target in node.targets]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """The labels of the whole table include the test labels."""
        self.generic_visit(node)
        node.args = [
            ast.Name("y_test", ast.Load()) if ast.unparse(given) in self.all_labels else given
            for given in node.args
        ]
        return node

    def visit_While(self, node: ast.While) -> ast.AST:
        """Trying again until a score is good enough is a choice too."""
        self.generic_visit(node)
        stop = ast.If(node.test, [ast.Break()], [])  # It reads what the body has just computed.
        return ast.While(ast.Constant(True), [*node.body, stop], node.orelse)


def tuned_on_test_notes(name: str, part: str, bench: Workbench) -> bool:
    """Whether a model was picked by its test score, or by a search that saw test notes."""
    behind = slice_for([name], bench.variables.get("In", []))
    rewriter = _InPlainNames(part)
    if chosen_by_test_score(rewriter.visit(deepcopy(statement)) for statement in behind):
        return True
    used = set().union(*map(names_in, behind)) - {name}
    searches = [key for key in used if hasattr(bench.variables.get(key), "best_estimator_")]
    return bool(searches) and all(
        bench.describe(key).get("rows") in ("all", "test") for key in searches
    )
