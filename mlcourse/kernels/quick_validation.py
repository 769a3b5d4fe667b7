"""Let plain tables of finite numbers through scikit-learn's input checks by a shorter way.

On a few hundred notes those checks take longer than the fit. Any input that they might refuse,
convert or warn about still goes through all of them.
"""

import sys
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import _indexing, extmath, multiclass, validation

# The shortcuts rest on the details of these releases. Any others check in their own, slower way.
KNOWN_RELEASES = {"scikit-learn": "1.9.", "pandas": "3.1."}
_PLAIN = {np.dtype(float), np.dtype(np.int64), np.dtype(bool)}
# These make no difference to plain input.
_IDLE_OPTIONS = {
    "accept_sparse",
    "accept_large_sparse",
    "allow_nd",
    "ensure_all_finite",
    "estimator",
    "input_name",
}


def take_validation_shortcuts() -> None:
    if not all(version(name).startswith(release) for name, release in KNOWN_RELEASES.items()):
        return
    shortcuts = [
        (validation.check_array, check_unless_plain),
        (validation._get_feature_names, names_unless_plain),
        (multiclass.type_of_target, target_type_unless_plain),
        (_indexing._safe_indexing, index_unless_plain),
        (_indexing.shuffle, shuffle_unless_plain),
        (extmath.safe_sparse_dot, multiply_unless_plain),
    ]
    for thorough, shorten in shortcuts:
        function, quick = thorough.__name__, wraps(thorough)(shorten(thorough))
        for name, module in list(sys.modules.items()):  # Each has imported the function by name.
            if name.startswith("sklearn.") and vars(module).get(function) is thorough:
                setattr(module, function, quick)


def check_unless_plain(check_array: Callable[..., Any]) -> Callable[..., Any]:
    def check(array: Any, *args: Any, **options: Any) -> Any:
        values = None if args else _plain_values(array)
        accepted = None if values is None else _accepted(values, **options)
        return check_array(array, *args, **options) if accepted is None else accepted

    return check


def _plain_values(array: Any) -> NDArray | None:
    if type(array) is pd.DataFrame:
        kinds = set(array._mgr.get_dtypes()) if array.columns.is_unique else set()
    else:
        kinds = {array.dtype} if type(array) in (np.ndarray, pd.Series) else set()
    if len(kinds) != 1 or not kinds <= _PLAIN:
        return None
    values = array if type(array) is np.ndarray else array.to_numpy()
    return values if np.isfinite(values).all() else None


def _accepted(
    values: NDArray,
    *,
    dtype: Any = "numeric",
    order: Any = None,
    copy: bool = False,
    force_writeable: bool = False,
    ensure_2d: bool = True,
    ensure_min_samples: int = 1,
    ensure_min_features: int = 1,
    **others: Any,
) -> NDArray | None:
    if dtype is None or dtype == "numeric":
        dtype = [values.dtype]
    if (
        values.dtype not in (dtype if isinstance(dtype, list | tuple) else [dtype])
        or values.ndim not in ((2,) if ensure_2d else (1, 2))
        or len(values) < ensure_min_samples
        or values.shape[-1] < ensure_min_features
        or (force_writeable and not (copy or values.flags.writeable))
        or not others.keys() <= _IDLE_OPTIONS
    ):
        return None
    return np.array(values, order=order, copy=copy or None)


def names_unless_plain(get_names: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def get_feature_names(X: Any) -> Any:
        if type(X) is np.ndarray:
            return None
        names = X.columns.tolist() if type(X) is pd.DataFrame else []
        plain = set(map(type, names)) == {str} and X.columns.is_unique
        return np.array(names, dtype=object) if plain else get_names(X)

    return get_feature_names


def target_type_unless_plain(type_of_target: Callable[..., str]) -> Callable[..., str]:
    def target_type(y: Any, *args: Any, **options: Any) -> str:
        labels = _plain_values(y)
        if labels is None or labels.ndim != 1 or labels.dtype == float:
            return type_of_target(y, *args, **options)
        return "multiclass" if len(np.unique(labels)) > 2 else "binary"

    return target_type


def index_unless_plain(safe_indexing: Callable[..., Any]) -> Callable[..., Any]:
    def index(X: Any, indices: Any, *, axis: int = 0) -> Any:
        if type(X) is type(indices) is np.ndarray and indices.dtype.kind == "i" and axis == 0:
            return X[indices, ...]
        return safe_indexing(X, indices, axis=axis)

    return index


def shuffle_unless_plain(shuffle: Callable[..., Any]) -> Callable[..., Any]:
    def shuffled(*arrays: Any, random_state: Any = None, **options: Any) -> Any:
        plain = list(map(type, arrays)) == [np.ndarray] and arrays[0].ndim and not options
        if plain and type(random_state) is np.random.RandomState:
            return arrays[0][random_state.permutation(len(arrays[0]))]
        return shuffle(*arrays, random_state=random_state, **options)

    return shuffled


def multiply_unless_plain(safe_sparse_dot: Callable[..., Any]) -> Callable[..., Any]:
    def multiply(a: Any, b: Any, **options: Any) -> Any:
        plain = type(a) is type(b) is np.ndarray and a.ndim == b.ndim == 2
        return a @ b if plain else safe_sparse_dot(a, b, **options)

    return multiply
