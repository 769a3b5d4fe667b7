"""Spare a warm kernel the questions that scikit-learn asks of Python again at every fit."""

import inspect
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

_TABLES = (np.ndarray, pd.DataFrame, pd.Series)
_LIBRARIES = ("sklearn", "numpy")


def remember_inspections() -> None:
    signature, getattr_static = inspect.signature, inspect.getattr_static
    known_signature = lru_cache(maxsize=1024)(signature)

    def quick_signature(function: Any, **options: Any) -> inspect.Signature:
        # Not a student's function, which may change, nor a method, which holds its whole model.
        plain = inspect.isfunction(function) or function is np.unique
        if plain and not options and str(function.__module__).partition(".")[0] in _LIBRARIES:
            return known_signature(function)
        return signature(function, **options)

    def quick_getattr_static(obj: Any, attr: str, *default: Any, **options: Any) -> Any:
        # Each input is searched for the marks of other libraries' tables.
        if default and type(obj) in _TABLES and attr.startswith("__narwhals_"):
            return default[0]
        return getattr_static(obj, attr, *default, **options)

    inspect.signature, inspect.getattr_static = quick_signature, quick_getattr_static  # type: ignore[assignment]
