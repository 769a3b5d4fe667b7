"""Shared by the tests: the repository's paths, and notebooks run without a kernel."""

import ast
import contextlib
import csv
import io
import json
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path

import nbformat

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))
SOLUTIONS = sorted((ROOT / "solutions").glob("*.ipynb"))
HANDED_OUT = len(LESSONS) + len(SOLUTIONS)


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


def mlcourse(*arguments, check=True, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-P", "-m", "mlcourse", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def save(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook if isinstance(notebook, str) else json.dumps(notebook), "utf-8")
    return path


def save_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades_in(results):
    return {row["student"]: row for row in read_rows(results / "grades.csv")}


def grade(assignment, source, results, *options):
    """Grade, and return the rows of grades.csv by student."""
    mlcourse("grade", assignment, source, "--out", results, *options)
    return grades_in(results)


def edit_marks(results, edits):
    """Set cells of marks.csv, given as {(student, question): {column: value}}."""
    rows = read_rows(results / "marks.csv")
    for row in rows:
        row |= edits.get((row["student"], row["question"]), {})
    with (results / "marks.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(title for row in rows for title in row))
        writer.writeheader()
        writer.writerows(rows)
