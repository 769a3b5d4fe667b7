"""Let a check work on a student's objects without changing them or their session."""

import contextlib
import copy
import io
import random
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mlcourse.exercises.verdict import NotStarted


def loaded_pyplot() -> Any:
    """`None` until something imports it. Loading it takes longer than most checks."""
    return sys.modules.get("matplotlib.pyplot")


def _is_drawing(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.dtype == object and value.size:
        value = value.flat[0]
    modules = [kind.__module__ for kind in type(value).__mro__]
    return "matplotlib.artist" in modules or modules[0].startswith("seaborn")


def private_copy(value: Any) -> Any:
    """A deep copy. Figures and Keras models are costly to copy, so checks only read those."""
    if _is_drawing(value) or type(value).__module__.startswith("keras"):
        return value
    try:
        return copy.deepcopy(value)
    except Exception:  # Modules, generators and some statsmodels fits cannot be copied.
        return value


def require_answers(namespace: Mapping[str, Any], names: tuple[str, ...]) -> None:
    missing = [f"`{name}`" for name in names if namespace.get(name, ...) is ...]
    if missing:
        raise NotStarted(f"Set {', '.join(missing)} in your answer, run it, then run this check.")


def take_answers(namespace: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Copies of the named variables, once the student has set them all."""
    require_answers(namespace, names)
    return {name: private_copy(namespace[name]) for name in names}


@contextlib.contextmanager
def undisturbed(namespace: Mapping[str, Any]) -> Iterator[None]:
    """Hide output, then restore every random generator and close any figure opened meanwhile."""
    values = list(namespace.values())
    bits = [v.bit_generator for v in values if isinstance(v, np.random.Generator)]
    legacy: list[Any] = [np.random, *(v for v in values if isinstance(v, np.random.RandomState))]
    plain: list[Any] = [random, *(v for v in values if type(v) is random.Random)]
    with contextlib.ExitStack() as stack:
        for bit_generator in bits:
            stack.callback(setattr, bit_generator, "state", bit_generator.state)
        for generator in legacy:
            stack.callback(generator.set_state, generator.get_state())
        for generator in plain:
            stack.callback(generator.setstate, generator.getstate())
        stack.callback(_close_figures_except, _open_figures())
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        yield


def _open_figures() -> set[int]:
    return set(loaded_pyplot().get_fignums() if loaded_pyplot() else ())


def _close_figures_except(keep: set[int]) -> None:
    for number in _open_figures() - keep:
        loaded_pyplot().close(number)
