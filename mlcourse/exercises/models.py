"""Look inside a scikit-learn model, whether it is alone, in a pipeline or in a search."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from mlcourse.exercises.answers import wrong_type
from mlcourse.exercises.verdict import Mistake

SCALERS = (StandardScaler, MinMaxScaler, RobustScaler, MaxAbsScaler)


def as_model(value: Any, name: str, *, fitted: bool = True) -> Any:
    """A scikit-learn model, transformer, pipeline or search."""
    if isinstance(value, type):
        raise Mistake(
            "wrong type", f"`{name}` is a class. Add brackets to make one: `{value.__name__}()`."
        )
    if not isinstance(value, BaseEstimator):
        raise wrong_type(name, value, "a scikit-learn model")
    if fitted:
        try:
            check_is_fitted(value)
        except NotFittedError:
            raise Mistake(
                "not fitted", f"`{name}` has not learned anything yet. Call its `fit` method."
            ) from None
    return value


def chosen_model(model: Any) -> Any:
    """The model that a fitted search chose, or else the model itself."""
    return getattr(model, "best_estimator_", model)


def steps(model: Any) -> list[Any]:
    """Every step in order, through nested pipelines and searches."""
    model = chosen_model(model)
    if not isinstance(model, Pipeline):
        return [model]
    return [
        inner
        for _, step in model.steps
        if step not in (None, "passthrough")
        for inner in steps(step)
    ]


def through(transformers: Iterable[Any], inputs: Any) -> Any:
    """The inputs after some fitted steps."""
    for step in transformers:
        inputs = step.transform(inputs)
    return inputs


def final_step(model: Any) -> Any:
    return steps(model)[-1]


def find_step(model: Any, kind: type | tuple[type, ...]) -> Any:
    """The first step of a kind, or `None`."""
    return next((step for step in steps(model) if isinstance(step, kind)), None)
