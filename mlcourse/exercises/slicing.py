"""Find the statements in a notebook that an answer was computed from."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

_MUTATING_METHODS = {
    *("fit", "fit_transform", "fit_predict", "partial_fit", "set_params", "set_output", "compile"),
    *("append", "extend", "insert", "update", "add", "pop", "remove", "sort", "reverse", "fill"),
    *("setdefault", "seed", "shuffle"),
}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Calls that only wrap or tidy numbers, and so cannot turn typed numbers into a result.
_WRAPPERS = {"round", "float", "int", "abs", "dict", "list", "tuple", "array", "float64", "Series"}


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]
    changes: frozenset[str]  # Bound, or changed in place.
    replaces: frozenset[str]  # Changed for certain, so that earlier values no longer matter.


def parse_cell(source: str) -> ast.Module:
    """Parse a cell, magics included. A timing magic stands for the code that it times."""
    lines = source.lstrip("\n").splitlines()
    if lines and lines[0].split()[:1] in (["%%time"], ["%%capture"]):
        lines[0] = ""
    code = "\n".join(line.removeprefix("%time ") for line in lines)
    return ast.parse(TransformerManager().transform_cell(code))


def _named_steps(pipeline: ast.Call) -> set[str]:
    """The variables in `make_pipeline(a, b)` or `Pipeline([("a", a), ("b", b)])`."""
    pairs = [node for node in ast.walk(pipeline) if isinstance(node, ast.Tuple) and node.elts]
    steps = [*pipeline.args, *(pair.elts[-1] for pair in pairs)]
    return {step.id for step in steps if isinstance(step, ast.Name)}


def _root(node: ast.AST) -> set[str]:
    """The variable at the start of `a.b[c].d()`. A new object has none, unless a pipeline."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            return _named_steps(node) if "pipeline" in node.func.id.lower() else set()
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _bound(node: ast.AST) -> set[str]:
    """The top-level names that a statement assigns, leaving out those local to an inner scope."""
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {(node.asname or node.name).partition(".")[0]}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, ast.comprehension | ast.Lambda):
        return set()
    return set().union(*map(_bound, ast.iter_child_nodes(node)))


def _mutated(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return _root(node)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        if node.func.attr == "shuffle":
            return _root(node).union(*map(_root, node.args))
        if node.func.attr in _MUTATING_METHODS or any(k.arg == "inplace" for k in node.keywords):
            return _root(node)
    return set(node.names) if isinstance(node, ast.Global) else set()


@lru_cache(maxsize=2048)
def statements(source: str) -> tuple[Statement, ...]:
    try:
        body = parse_cell(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ()
    found = []
    for node in body:
        inner = list(ast.walk(node))
        reads = {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        reads.update(*(_root(n.target) for n in inner if isinstance(n, ast.AugAssign)))
        bound = _bound(node)
        certain = isinstance(node, (ast.Assign, ast.Import, ast.ImportFrom, *_DEFINITIONS))
        changes = bound.union(*map(_mutated, inner))
        found.append(
            Statement(node, *map(frozenset, (reads, bound, changes, bound if certain else ())))
        )
    return tuple(found)


def slice_for(names: Iterable[str], cells: Iterable[str]) -> list[ast.stmt]:
    """The statements, in order, that gave `names` their last values."""
    everything = [statement for cell in cells for statement in statements(cell)]
    functions = {s.node.name: s for s in everything if isinstance(s.node, _DEFINITIONS)}
    needed, kept = set(names), []
    for statement in reversed(everything):
        reads, changes = set(statement.reads), set(statement.changes)
        if isinstance(statement.node, _DEFINITIONS):
            reads, changes = reads - _bound_inside(statement.node), {statement.node.name}
        # A function reads and changes its globals where it is called, not where it is defined.
        called: set[str] = set()
        while fresh := (reads & functions.keys()) - called:
            called |= fresh
            for function in map(functions.__getitem__, fresh):
                reads |= function.reads - _bound_inside(function.node)
                if mutated := function.changes - function.replaces:
                    changes |= mutated | statement.reads
        if changes & needed or "*" in changes:
            kept.append(statement.node)
            needed = (needed - statement.replaces) | reads
    return kept[::-1]


def _bound_inside(definition: ast.stmt) -> set[str]:
    """A function's parameters."""
    return {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}


def is_typed_in(name: str, cells: Iterable[str]) -> bool:
    """Whether a variable was made from literal numbers alone, without touching any data."""
    nodes = slice_for([name], cells)
    work = [node for node in nodes if not isinstance(node, ast.Import | ast.ImportFrom)]
    if not work or not all(isinstance(node, ast.Assign | ast.AnnAssign) for node in work):
        return False
    inner = [part for node in work for part in ast.walk(node)]
    called = {
        getattr(part.func, "attr", getattr(part.func, "id", ""))
        for part in inner
        if isinstance(part, ast.Call)
    }
    read = {part.id for part in inner if isinstance(part, ast.Name)}
    return called <= _WRAPPERS and read <= _WRAPPERS.union(*map(_bound, nodes))
