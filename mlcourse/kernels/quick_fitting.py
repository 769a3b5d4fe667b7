"""Spare a warm kernel the questions that scikit-learn asks of Python again at every fit."""

import inspect
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import validation

_IS_A_TABLE = {np.ndarray: False, list: False, pd.DataFrame: True, pd.Series: True}
_LIBRARIES = ("sklearn", "numpy")


def remember_inspections() -> None:
    inspect.signature = _once_for_each_library_function(inspect.signature)
    if sys.version_info < (3, 12):  # Later Pythons cache this themselves.
        inspect._shadowed_dict = lru_cache(inspect._shadowed_dict)  # type: ignore[attr-defined]
    # Recent versions compare each input with the tables of every library that they support.
    if is_table := getattr(validation, "_nw_into_df_or_series", None):
        validation._nw_into_df_or_series = lambda value: (
            _IS_A_TABLE[type(value)] if type(value) in _IS_A_TABLE else is_table(value)
        )


def _once_for_each_library_function(signature: Callable[..., Any]) -> Callable[..., Any]:
    known = lru_cache(maxsize=1024)(signature)

    def remembered(obj: Any, **options: Any) -> Any:
        # Not a student's function, which may change, nor a method, which holds its whole model.
        plain = inspect.isfunction(obj) or obj is np.unique
        if plain and not options and str(obj.__module__).partition(".")[0] in _LIBRARIES:
            return known(obj)
        return signature(obj, **options)

    return remembered
