"""Re-run the statements behind an answer on other banknotes, to expose shortcuts."""

import ast
import os
import random
import re
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
import sklearn

from helpers.datasets import load_banknotes
from mlcourse.exercises.isolation import private_copy
from mlcourse.exercises.slicing import slice_for

_replaying = ContextVar("replaying", default=False)
# How much of the distance between the two classes is left. A good model then errs on about 1 in 7.
_SEPARATION = 0.3
_SEARCH = re.compile(r"SearchCV\(|cross_val\w*\(")


def notes_for(seed: int | None) -> pd.DataFrame:
    """The real notes for `None`; else as many simulated ones, whose classes overlap far more."""
    return _draw_notes(seed).copy()


@cache
def _draw_notes(seed: int | None) -> pd.DataFrame:
    if seed is None:
        return load_banknotes()
    real, rng = _draw_notes(None), np.random.default_rng(seed)
    labels = real["counterfeit"].to_numpy()
    measured = real.drop(columns="counterfeit")
    values, middle = measured.to_numpy(copy=True), measured.to_numpy().mean(axis=0)
    for rows in (labels == 0, labels == 1):
        centre = middle + _SEPARATION * (values[rows].mean(axis=0) - middle)
        spread = np.cov(values[rows].T)
        values[rows] = rng.multivariate_normal(centre, spread, rows.sum(), method="cholesky")
    return pd.DataFrame(values.round(1), columns=measured.columns).assign(counterfeit=labels)


def _refuse_files(event: str, arguments: tuple[Any, ...]) -> None:
    """A replay must not overwrite the student's files, nor reach the real notes another way."""
    if not _replaying.get():
        return
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        path = Path(arguments[0])
        writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        library = path.suffix in (".py", ".pyc") or path.is_relative_to(sys.prefix)
        if writes or not library or "banknotes" in path.name:
            raise PermissionError(f"A replay does not open {path}")
    elif event in ("os.remove", "os.rename", "os.system", "shutil.rmtree", "subprocess.Popen"):
        raise PermissionError(f"A replay does not use {event}")


@cache
def _install_guard() -> None:
    sys.addaudithook(_refuse_files)


class _Checkpoint(NamedTuple):
    """The state after a search, from which the next question's replay can go on."""

    code: list[str]
    namespace: dict[str, Any]  # Itself, since the student's functions have it as their globals.
    variables: dict[str, Any]
    random_states: tuple[Any, Any]


_checkpoints: dict[int | None, _Checkpoint] = {}


def _copied(variables: dict[str, Any]) -> dict[str, Any]:
    shared: dict[int, Any] = {}  # Two names for one object stay so.
    return {k: v if k == "__builtins__" else private_copy(v, shared) for k, v in variables.items()}


def _run(statements: list[ast.stmt], seed: int | None) -> dict[str, Any]:
    code, kept = list(map(ast.unparse, statements)), _checkpoints.get(seed)
    if kept and code[: len(kept.code)] == kept.code:
        done, namespace = len(kept.code), kept.namespace
        namespace.clear()
        namespace |= _copied(kept.variables)
        random.setstate(kept.random_states[0])
        np.random.set_state(kept.random_states[1])
    else:
        done = 0
        namespace = {"__name__": "__main__", "notes": notes_for(seed), "display": lambda *_: None}
        random.seed(seed or 0)
        np.random.seed((seed or 0) % 2**32)
    last_search = max((n for n, line in enumerate(code, 1) if _SEARCH.search(line)), default=0)
    for count, statement in enumerate(statements[done:], done + 1):
        exec(compile(ast.Module([statement], []), "<replay>", "exec"), namespace)
        if count == last_search:
            states = random.getstate(), np.random.get_state()
            _checkpoints[seed] = _Checkpoint(code[:count], namespace, _copied(namespace), states)
    return namespace


def replay(names: Iterable[str], cells: Iterable[str], seed: int | None) -> dict[str, Any]:
    """The variables left by re-running what `names` depend on, with `notes_for(seed)` as data."""
    notes = notes_for(seed)

    def read_other_notes(path: Any, *args: Any, **keywords: Any) -> pd.DataFrame:
        if "banknotes" in str(path) and set(keywords) <= {"encoding", "na_values"} and not args:
            return notes.copy()
        raise PermissionError(f"A replay does not read {path}")

    statements = slice_for(names, cells)
    _install_guard()
    with (
        mock.patch("pandas.read_csv", read_other_notes),
        mock.patch("helpers.datasets.data_path", Path),
        mock.patch("helpers.data_path", Path),
        mock.patch("matplotlib.pyplot.show"),
        sklearn.config_context(skip_parameter_validation=True),  # The real run has done that.
    ):
        token = _replaying.set(True)
        try:
            return _run(statements, seed)
        finally:
            _replaying.reset(token)
