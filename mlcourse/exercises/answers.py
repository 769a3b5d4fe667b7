"""Read a student's answer as the kind of thing a check needs, or say why it is not one."""

from collections.abc import Callable, Collection
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from mlcourse.exercises.isolation import private_copy
from mlcourse.exercises.verdict import Mistake, NotStarted, summarise

WRONG_VALUE = "wrong value"
_EXACTLY = 1e-10


def describe(value: Any) -> str:
    if value is None:
        return "`None`"
    if isinstance(value, str):
        return "text"
    shape = getattr(value, "shape", None)
    suffix = f" with shape {shape}" if isinstance(shape, tuple) and shape else ""
    return f"of type `{type(value).__name__}`{suffix}"


def wrong_type(name: str, value: Any, wanted: str) -> Mistake:
    advice = ""
    if value is None:
        advice = " Is a `return` missing, or did you store the result of `print` or `plt.show`?"
    elif type(value).__name__ in ("method", "builtin_function_or_method"):
        advice = " Did you leave out the brackets `()` that call the method?"
    return Mistake(
        "wrong type", f"`{name}` should be {wanted}, but it is {describe(value)}.{advice}"
    )


def as_number(value: Any, name: str) -> float:
    """One finite number. An array or Series that holds exactly one is as good."""
    if hasattr(value, "__array__") and not isinstance(value, type) and np.size(value) == 1:
        value = np.asarray(value).item()
    if isinstance(value, bool) or not isinstance(value, Real):
        raise wrong_type(name, value, "a single number")
    return float(as_array(float(value), name))


def as_array(value: Any, name: str, shape: tuple[int | None, ...] | None = None) -> NDArray:
    """Finite numbers from a list, array or table. `None` in `shape` allows any length."""
    if hasattr(value, "toarray"):
        value = value.toarray()
    if value is None or isinstance(value, str):
        raise wrong_type(name, value, "an array of numbers")
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise wrong_type(name, value, "an array that holds only numbers") from None
    if shape is not None:
        _require_shape(array, name, shape)
    if not np.isfinite(array).all():
        raise Mistake(
            "missing values",
            f"`{name}` holds NaN (not a number) or infinity. Look for a division by zero, an "
            "empty selection, or missing values in the data.",
        )
    return array


def as_flat(value: Any, name: str, length: int | None = None) -> NDArray:
    """A flat array of numbers. A single row or column is as good."""
    return as_array(np.atleast_1d(np.squeeze(as_array(value, name))), name, (length,))


def as_labels(value: Any, name: str, length: int | None = None) -> NDArray:
    """A flat array of class labels or names, which may be numbers or text."""
    if isinstance(value, str | dict) or not isinstance(value, Collection):
        raise wrong_type(name, value, "a list, array or Series")
    labels = np.asarray(sorted(value, key=str) if isinstance(value, set) else value, dtype=object)
    _require_shape(labels, name, (length,))
    if pd.isna(labels).any():
        raise Mistake("missing values", f"`{name}` holds missing values (NaN or `None`).")
    return np.array(labels.tolist())


def _require_shape(array: NDArray, name: str, shape: tuple[int | None, ...]) -> None:
    if array.ndim != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    ):
        expected = str(shape).replace("None", "any")
        raise Mistake(
            "wrong shape", f"`{name}` has shape {array.shape}, but it should have shape {expected}."
        )


def as_table(value: Any, name: str, columns: Collection[str] = ()) -> pd.DataFrame:
    if not isinstance(value, pd.DataFrame):
        raise wrong_type(name, value, "a pandas DataFrame")
    missing = [f"`{column}`" for column in columns if column not in value.columns]
    if missing:
        raise Mistake("missing column", f"`{name}` has no column {', '.join(missing)}.")
    return value


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    """One of some words, in any letter case."""
    wanted = "one of " + ", ".join(f'`"{choice}"`' for choice in choices)
    if not isinstance(value, str):
        raise wrong_type(name, value, wanted)
    for choice in choices:
        if choice.casefold() == value.strip().casefold():
            return choice
    raise Mistake("unknown choice", f"`{name}` should be {wanted}.")


def call(function: Any, name: str, *args: Any, **keywords: Any) -> Any:
    """Call a student's function on copies of the arguments. Its errors become feedback."""
    if not isinstance(function, Callable):  # type: ignore[arg-type]
        raise wrong_type(name, function, "a function")
    try:
        result = function(*map(private_copy, args), **keywords)
    except (Exception, SystemExit) as error:
        raise Mistake(
            "raises an error",
            f"When the check called `{name}`, it stopped with {summarise(error)}. Call it "
            "yourself on a small example to see where.",
        ) from None
    if result is ...:
        raise NotStarted(f"`{name}` still returns `...`. Write its body, then run this check.")
    return result


def close(value: ArrayLike, other: ArrayLike, tolerance: float = 1e-6) -> bool:
    """Whether two numbers or arrays have one shape, and nowhere differ by more than `tolerance`."""
    return np.shape(value) == np.shape(other) and np.allclose(
        value, other, rtol=1e-9, atol=tolerance
    )


class Lookalike(NamedTuple):
    """The value that a known mistake gives, and what to tell a student who has it."""

    label: str
    value: Any
    message: str
    credit: float = 0.0
    applies: bool = True  # Not if this student's earlier answers make it the right method.


class WrongValue(Mistake):
    """The variable `name` does not hold the value that a right method gives."""

    def __init__(self, name: str, label: str, message: str, credit: float = 0.0) -> None:
        super().__init__(label, message, credit=credit)
        self.name = name


def expect(
    name: str,
    value: Any,
    right: Any,
    *lookalikes: Lookalike,
    advice: str,
    tolerance: float = 1e-6,
    credit: float = 0.0,
) -> bool:
    """Raise unless `value` is right, naming the mistake if it matches a lookalike.

    Returns whether the match is decisive: no known mistake would have given the same value.
    """
    if close(value, right, _EXACTLY) and not close(value, np.round(value, 6), _EXACTLY):
        tolerance = _EXACTLY  # It was not rounded, so every digit is evidence of the method.
    mistakes = (other for other in lookalikes if other.applies)
    match = next((other for other in mistakes if close(value, other.value, tolerance)), None)
    if close(value, right, tolerance):
        return match is None
    if match:
        raise WrongValue(name, match.label, match.message, match.credit)
    seen = f"is {value:,.6g}, which is not" if np.ndim(value) == 0 else "does not hold"
    raise WrongValue(name, WRONG_VALUE, f"`{name}` {seen} what we expect. {advice}", credit)
