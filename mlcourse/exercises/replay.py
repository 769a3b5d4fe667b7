"""Re-run the statements behind an answer on other banknotes, to expose shortcuts."""

import ast
import os
import random
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from helpers.datasets import load_banknotes
from mlcourse.exercises.slicing import slice_for

_replaying = ContextVar("replaying", default=False)
# How much of the distance between the two classes is left. A good model then errs on about 1 in 7.
_SEPARATION = 0.3


def notes_for(seed: int | None) -> pd.DataFrame:
    """The real notes for `None`; else as many simulated ones, whose classes overlap far more."""
    return _draw_notes(seed).copy()


@cache
def _draw_notes(seed: int | None) -> pd.DataFrame:
    if seed is None:
        return load_banknotes()
    notes = notes_for(None)
    rng = np.random.default_rng(seed)
    columns = notes.columns.drop("counterfeit")
    middle = notes[columns].mean()
    for _, group in notes.groupby("counterfeit")[columns]:
        centre = middle + _SEPARATION * (group.mean() - middle)
        drawn = rng.multivariate_normal(centre, group.cov(), len(group), method="cholesky")
        notes.loc[group.index, columns] = drawn.round(1)
    return notes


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


def replay(names: Iterable[str], cells: Iterable[str], seed: int | None) -> dict[str, Any]:
    """The variables left by re-running what `names` depend on, with `notes_for(seed)` as data."""
    notes = notes_for(seed)

    def read_other_notes(path: Any, *args: Any, **keywords: Any) -> pd.DataFrame:
        if "banknotes" in str(path) and set(keywords) <= {"encoding", "na_values"} and not args:
            return notes.copy()
        raise PermissionError(f"A replay does not read {path}")

    code = compile(ast.Module(slice_for(names, cells), []), "<replay>", "exec")
    namespace: dict[str, Any] = {"__name__": "__main__", "notes": notes.copy()}
    namespace["display"] = lambda *_, **__: None
    random.seed(seed or 0)
    np.random.seed((seed or 0) % 2**32)
    _install_guard()
    with (
        mock.patch("pandas.read_csv", read_other_notes),
        mock.patch("helpers.datasets.data_path", Path),
        mock.patch("helpers.data_path", Path),
        mock.patch("matplotlib.pyplot.show"),
    ):
        token = _replaying.set(True)
        try:
            exec(code, namespace)
        finally:
            _replaying.reset(token)
    return namespace
