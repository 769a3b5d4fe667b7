"""Shared by the tests: the repository's paths, and notebooks run without a kernel."""

import ast
import contextlib
import io
import warnings
from pathlib import Path

import nbformat

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
SOLUTIONS = sorted((ROOT / "solutions").glob("*.ipynb"))


def read(path):
    return nbformat.read(path, as_version=4)


def run(source, namespace):
    """Run a cell quietly, and return the value of its last line."""
    import matplotlib.pyplot as plt

    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        try:
            exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
            return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)
        finally:
            plt.close("all")


def new_namespace():
    return {"__name__": "__main__", "display": lambda *_, **__: None}


def claimed_mistakes(*paths):
    """The label of every `Mistake(...)` and `Lookalike(...)` in some source files."""
    return {
        node.args[0].value
        for path in paths
        for node in ast.walk(ast.parse(Path(path).read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in ("Mistake", "Lookalike")
        and isinstance(node.args[0], ast.Constant)
    }


def junk_for(value):
    """Things that no check may accept in place of `value`."""
    import numpy as np
    import pandas as pd

    junk = [None, "some text", float("nan"), np.zeros((3, 7, 2)), {"key": object()}]
    if isinstance(value, np.ndarray) and value.dtype != object:
        junk.append(np.full(value.shape, np.nan))
    if isinstance(value, pd.DataFrame | pd.Series):
        junk.append(value.map(lambda _: np.nan))
    if type(value).__name__ == "function":
        junk += [lambda *_, result=result, **__: result for result in junk[:4]]
        junk.append(lambda *_, **__: 1 / 0)
    return junk
