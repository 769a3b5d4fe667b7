"""Re-run the statements behind an answer on other banknotes, to expose shortcuts."""

import ast
import contextlib
import os
import random
import sys
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone
from sklearn.model_selection._search import BaseSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from mlcourse.exercises.isolation import loaded_pyplot
from mlcourse.exercises.models import SCALERS, find_step
from mlcourse.exercises.open_loops import CLOCK, new_clock, open_loops, timed
from mlcourse.exercises.simulated_notes import notes_for
from mlcourse.exercises.slicing import slice_for

_replaying = ContextVar("replaying", default=False)
_MOST_EPOCHS = 50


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


def _keeping_winners(variables: Mapping[str, Any]) -> Callable[..., Any]:
    """A search's `fit` that refits the student's own winner: that was a choice, and is slow."""
    search_afresh = BaseSearchCV.fit
    finished = [
        v
        for v in variables.values()
        if isinstance(v, BaseSearchCV) and hasattr(v, "best_estimator_")
    ]

    def fit(search: Any, X: Any, y: Any = None, **options: Any) -> Any:
        for real in finished:
            if search.refit and repr(real.estimator) == repr(search.estimator):
                vars(search).update({k: v for k, v in vars(real).items() if k.endswith("_")})
                search.best_estimator_ = clone(real.best_estimator_).fit(X, y)
                return search
        return search_afresh(search, X, y, **options)

    return fit


def _training_briefly(fit: Callable[..., Any]) -> Callable[..., Any]:
    """A pipeline's `fit` that stops a network early, where harder notes would train it for long.

    A probe tests how a model is scored, and a weaker model shows that as well. Not so a network
    that is scaled by hand: only its fit reveals which inputs it was given.
    """

    @wraps(fit)
    def fit_briefly(pipeline: Any, *args: Any, **options: Any) -> Any:
        network = pipeline[-1]
        if not (isinstance(network, MLPClassifier) and find_step(pipeline, SCALERS)):
            return fit(pipeline, *args, **options)
        with mock.patch.object(network, "max_iter", min(network.max_iter, _MOST_EPOCHS)):
            return fit(pipeline, *args, **options)

    return fit_briefly


def replay(
    names: Iterable[str], cells: Iterable[str], seed: int | None, searches: Mapping[str, Any]
) -> dict[str, Any]:
    """The variables left by re-running what `names` depend on, with `notes_for(seed)` as data.

    `searches` holds the student's variables, of which only finished searches are read.
    """
    notes = notes_for(seed)

    def read_other_notes(path: Any, *args: Any, **keywords: Any) -> pd.DataFrame:
        if "banknotes" in str(path) and set(keywords) <= {"encoding", "na_values"} and not args:
            return notes.copy()
        raise PermissionError(f"A replay does not read {path}")

    behind = ast.Module(slice_for(names, cells), [])
    may_loop = bool(open_loops(behind))
    code = compile(timed(behind) if may_loop else behind, "<replay>", "exec")
    # The real notes must give the real model, and a loop may be waiting for a good one.
    fit = Pipeline.fit if seed is None or may_loop else _training_briefly(Pipeline.fit)
    namespace = {"__name__": "__main__", "notes": notes.copy(), "display": lambda *_: None}
    namespace[CLOCK] = new_clock()
    random.seed(seed or 0)
    np.random.seed((seed or 0) % 2**32)
    _install_guard()
    with (
        mock.patch("pandas.read_csv", read_other_notes),
        mock.patch("helpers.datasets.data_path", Path),
        mock.patch("helpers.data_path", Path),
        mock.patch("matplotlib.pyplot.show") if loaded_pyplot() else contextlib.nullcontext(),
        mock.patch.object(BaseSearchCV, "fit", _keeping_winners(searches)),
        mock.patch.object(Pipeline, "fit", fit),
        sklearn.config_context(skip_parameter_validation=True),  # The real run has done that.
    ):
        token = _replaying.set(True)
        try:
            exec(code, namespace)
        finally:
            _replaying.reset(token)
    return namespace
