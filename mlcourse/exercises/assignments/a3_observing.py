"""Turn the answers to assignment 3 into plain data."""

import contextlib
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcourse.exercises.answers import as_array, as_number, call
from mlcourse.exercises.assessment import Observation
from mlcourse.exercises.assignments import a3_tracing as tracing
from mlcourse.exercises.drawings import as_figure
from mlcourse.exercises.models import as_model, final_step, find_step, steps, through
from mlcourse.exercises.slicing import is_typed_in
from mlcourse.exercises.verdict import Mistake, NotStarted

Variables = Mapping[str, Any]
Prepare = Callable[[Any], Any]
FEATURES = ["length", "left", "right", "top"]
# True and predicted labels on which `total_cost` is tried.
COST_TRIALS = [
    ([1, 1, 1, 0, 0, 0, 0, 1], [0, 0, 1, 1, 0, 0, 0, 0]),
    ([0, 0, 0, 0, 1, 1, 0], [1, 1, 1, 1, 1, 0, 0]),
    ([1, 0, 0, 1], [1, 0, 0, 1]),
    ([1, 0, 1], [0, 0, 0]),
]


def _earlier(variables: Variables, name: str) -> Any:
    if variables.get(name, ...) is ...:
        raise NotStarted(f"This task needs `{name}`. Run the cell above that sets it.")
    return variables[name]


def _labels(variables: Variables, name: str) -> NDArray:
    return as_array(_earlier(variables, name), name).ravel()


def _refitted(variables: Variables) -> Any:
    model = as_model(_earlier(variables, "search"), "search")
    if hasattr(model, "cv_results_") and not hasattr(model, "best_estimator_"):
        raise Mistake(
            "not refitted",
            "`search` has compared its settings but holds no model, so it cannot score a note. "
            "Leave `refit` at its default, or set it to the name of your metric.",
        )
    return model


def _model(variables: Variables) -> Any:
    """The model behind later answers. A missing refit was charged once, so we make up for it."""
    search = _earlier(variables, "search")
    if hasattr(search, "best_params_") and not hasattr(search, "best_estimator_"):
        winner = clone(search.estimator).set_params(**search.best_params_)
        return winner.fit(_earlier(variables, "X_train"), _earlier(variables, "y_train"))
    return _refitted(variables)


def _through_pipeline(model: Any) -> Prepare:
    done: dict[int, tuple[Any, Any]] = {}  # Transforming a table takes longer than scoring it.

    def prepare(X: Any) -> Any:
        if id(X) not in done:
            # While `X` is held, no other table can get its id.
            done[id(X)] = through(steps(model)[:-1], X), X
        return done[id(X)][0]

    return prepare


def _among(vectors: NDArray, rows: Any) -> NDArray:
    return cdist(vectors, np.asarray(rows, dtype=float)).min(axis=1) < 1e-6


def _preparation(model: Any, variables: Variables) -> Prepare | None:
    """How rows of `X_train` and `X_test` become the SVM's inputs, if that can be found.

    Support vectors are copies of inputs. So scaling that was done by hand, outside the model, can
    be recovered as the linear map that takes the original rows to them.
    """
    svm, prepare = final_step(model), _through_pipeline(model)
    if not hasattr(svm, "support_vectors_"):
        return None
    X_train, X_test = _earlier(variables, "X_train"), _earlier(variables, "X_test")
    with contextlib.suppress(ValueError, KeyError):
        if _among(svm.support_vectors_, np.vstack([prepare(X_train), prepare(X_test)])).all():
            return prepare
    rows = np.asarray(X_train, dtype=float)
    if len(rows) != svm.shape_fit_[0]:
        rows = np.asarray(_earlier(variables, "notes")[FEATURES])
    if rows.shape != (svm.shape_fit_[0], np.shape(X_train)[1]):
        return None

    def design(X: Any) -> NDArray:
        return np.column_stack([np.asarray(X, dtype=float) - rows.mean(axis=0), np.ones(len(X))])

    known = design(rows[svm.support_])
    weights = np.linalg.lstsq(known, svm.support_vectors_)[0]
    exact = np.allclose(known @ weights, svm.support_vectors_, rtol=0, atol=1e-6)
    return (lambda X: design(X) @ weights) if exact else None


def _scores(model: Any, variables: Variables) -> Observation:
    """The labels of both parts of the split, and the model's scores for them."""
    prepare = _preparation(model, variables) or _through_pipeline(model)
    last, seen = final_step(model), {}
    for part in ("train", "test"):
        inputs = prepare(_earlier(variables, f"X_{part}"))
        seen[f"y_{part}"] = _labels(variables, f"y_{part}")
        seen[f"{part}_scores"] = (
            last.decision_function(inputs)
            if hasattr(last, "decision_function")
            else last.predict_proba(inputs)[:, 1]
        )
    return seen


def _other_test_scores(variables: Variables) -> list[NDArray]:
    """Scores for the test notes that the student has kept, or that their other models give."""
    found, count = [], len(_labels(variables, "y_test"))
    for name in (name for name in variables if name != "search"):
        with contextlib.suppress(Exception):  # Most variables are neither.
            value = variables[name]
            if isinstance(value, BaseEstimator):
                value = _scores(value, variables)["test_scores"]
            found.append(as_array(value, name, (count,)))
    return [scores for scores in found if len(np.unique(scores)) > 2]


def _cost(function: Any, truth: list[int], predicted: list[int]) -> float:
    result = call(function, "total_cost", np.array(truth), np.array(predicted))
    return as_number(result, "total_cost(...)")


def _own_prices(variables: Variables) -> list[float] | None:
    """What the student's function charges for a miss and for a false alarm."""
    with contextlib.suppress(Mistake, NotStarted):
        function = _earlier(variables, "total_cost")
        prices = [_cost(function, [0, 1], [guess, guess]) for guess in (0, 1)]
        return prices if min(prices) >= 0 and any(prices) else None
    return None


def _own_threshold(variables: Variables) -> float:
    with contextlib.suppress(Mistake, NotStarted):
        return as_number(_earlier(variables, "threshold"), "threshold")
    return 0.0


def _stand_in() -> tuple[tuple[Any, NDArray, NDArray], dict[str, float]]:
    """A scorer's arguments, and what each known metric gives for them."""
    X = np.arange(11.0).reshape(-1, 1)
    y = np.array([0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 1])
    model = LogisticRegression().fit(X, y)
    known = {"auc": roc_auc_score(y, X[:, 0]), "labels": roc_auc_score(y, model.predict(X))}
    return (model, X, y), known


_STAND_IN, _STAND_IN_SCORES = _stand_in()  # On import, so once for all warm kernels.


def _metric(search: Any) -> str:
    """Name the metric that a search chose by, from what it gives for a stand-in model."""
    scorers = [search.scorer_]
    if isinstance(search.scorer_, dict):
        chosen = [search.refit] if isinstance(search.refit, str) else list(search.scorer_)
        scorers = [search.scorer_[name] for name in chosen]
    for scorer in scorers:
        with contextlib.suppress(Exception):  # A home-made scorer may refuse the stand-in.
            given = scorer(*deepcopy(_STAND_IN))
            for name, value in _STAND_IN_SCORES.items():
                if np.isclose(given, value):
                    return name
    return "other"


def cost(variables: Variables) -> Observation:
    return {"costs": [_cost(variables["total_cost"], *trial) for trial in COST_TRIALS]}


def search(variables: Variables) -> Observation:
    model = _refitted(variables)
    svm = final_step(model)
    seen: Observation = {
        "is_search": hasattr(model, "cv_results_"),
        "is_svm": hasattr(svm, "support_vectors_"),
    }
    if not all(seen.values()):
        return seen
    X_train, X_test = _earlier(variables, "X_train"), _earlier(variables, "X_test")
    tried: dict[str, set[str]] = {"C": set(), "gamma": set(), "kernel": {str(svm.kernel)}}
    for settings in model.cv_results_["params"]:
        for key, value in settings.items():
            tried.get(key.rpartition("__")[2], set()).add(str(value))
    seen |= {
        "X_train": as_array(X_train, "X_train", (None, None)),
        "y_train": _labels(variables, "y_train"),
        "test_rows": len(X_test),
        "fitted_rows": svm.shape_fit_[0],
        "tried": {name: sorted(values) for name, values in tried.items()},
        "metric": _metric(model),
        "steps": len(steps(model)),
        "inputs": None,
    }
    if prepare := _preparation(model, variables):
        train, test = np.asarray(prepare(X_train)), np.asarray(prepare(X_test))
        seen["inputs"] = {
            "only_training_rows": _among(svm.support_vectors_, train).all(),
            "means": np.vstack([train, test]).mean(axis=0),
        }
    return seen


def _cv_scores(variables: Variables) -> NDArray:
    scores = as_array(_earlier(variables, "cv_scores"), "cv_scores")
    return as_array(np.squeeze(scores), "cv_scores", (None,))


def _settings(svm: Any) -> list[Any]:
    return [getattr(svm, name, None) for name in ("kernel", "C", "gamma", "class_weight")]


def _fault_behind_scores(model: Any, variables: Variables) -> str:
    """How the SVMs that made `cv_scores` fall short of copies of the winner, fitted to folds."""
    winner, X_train = final_step(model), variables["X_train"]
    if not isinstance(winner, SVC):
        return ""
    # A student may type in the winning settings, and an unseeded search may then pick others.
    # So only the starting settings count as wrong, and only if they were never a candidate.
    untuned = []
    if hasattr(model, "cv_results_"):
        untuned = [_settings(final_step(model.estimator)), _settings(SVC())]

    def was_a_candidate(settings: list[Any]) -> bool:
        return settings in (
            _settings(final_step(clone(model.estimator).set_params(**params)))
            for params in model.cv_results_["params"]
        )

    scaled = _through_pipeline(model)(X_train) if find_step(model, StandardScaler) else None

    def fault_of(svm: Any) -> str:
        if svm.shape_fit_[0] >= len(X_train):
            return "test notes" if svm.shape_fit_[0] > len(X_train) else "no folds"
        if svm.support_vectors_.mean() > 5 >= winner.support_vectors_.mean():
            return "no scaler"
        if _settings(svm) in untuned and not was_a_candidate(_settings(svm)):
            return "untuned"
        shared_scale = scaled is not None and _among(svm.support_vectors_, scaled).all()
        return "one scaler" if shared_scale else ""

    return tracing.fault_behind_scores(variables.get("In", []), variables["search"], fault_of)


def correlation(first: Any, second: Any) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0.0


def looks_unrelated(held_out: Any, fitted: Any) -> bool:
    comparable = len(held_out) == len(fitted) and np.std(fitted) > 0.75
    return bool(comparable and correlation(held_out, fitted) < 0.6)


def scores(variables: Variables) -> Observation:
    seen: Observation = {"cv_scores": _cv_scores(variables)}
    model = _model(variables)
    seen |= _scores(model, variables)
    seen["typed_in"] = is_typed_in("cv_scores", variables.get("In", []))
    seen["fault"] = _fault_behind_scores(model, variables)
    seen["example"] = None
    suspect = looks_unrelated(seen["cv_scores"], seen["train_scores"])
    if suspect and (prepare := _preparation(model, variables)):
        seen["example"] = cross_val_predict(
            clone(final_step(model)),
            np.asarray(prepare(variables["X_train"])),
            seen["y_train"],
            cv=KFold(3, shuffle=True, random_state=0),
            method="decision_function",
        )
    return seen


def threshold(variables: Variables) -> Observation:
    return {
        "threshold": as_number(variables["threshold"], "threshold"),
        "cv_scores": _cv_scores(variables),
        "reads_test_labels": tracing.threshold_reads_test_labels(variables.get("In", [])),
        "own_prices": _own_prices(variables),
    } | _scores(_model(variables), variables)


def _test_results(variables: Variables, *names: str) -> Observation:
    seen: Observation = {name: as_number(variables[name], name) for name in names}
    seen |= _scores(_model(variables), variables)
    return seen | {
        "threshold": _own_threshold(variables),
        "other_scores": _other_test_scores(variables),
    }


def metrics(variables: Variables) -> Observation:
    return {
        "matrix": as_array(variables["matrix"], "matrix", (2, 2)),
        "own_prices": _own_prices(variables),
    } | _test_results(variables, "precision", "recall", "test_cost")


def areas(variables: Variables) -> Observation:
    return _test_results(variables, "roc_auc", "average_precision")


def curves(variables: Variables) -> Observation:
    drawn = variables["fig"]
    figure = as_figure(getattr(drawn, "figure_", drawn), "fig")
    lines = []
    for ax in figure.axes:
        shapes = [line.get_xydata() for line in ax.lines]
        for shape in shapes + [dots.get_offsets() for dots in ax.collections]:
            points = np.asarray(shape, dtype=float)
            lines.append(np.unique(points[np.isfinite(points).all(axis=1)], axis=0)[:2000])
    return {"lines": lines} | _scores(_model(variables), variables)
