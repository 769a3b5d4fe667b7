"""Checks for lesson 07: grid search."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import (
    GridSearchCV,
    ParameterSampler,
    RandomizedSearchCV,
    StratifiedKFold,
    cross_val_score,
    cross_validate,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from helpers import load_iris
from mlcourse.exercises.answers import Lookalike, as_number, call, close, expect, wrong_type
from mlcourse.exercises.models import SCALERS, as_model, final_step, find_step
from mlcourse.exercises.verdict import Mistake


def _folds(n_splits: int) -> StratifiedKFold:
    return StratifiedKFold(n_splits, shuffle=True, random_state=0)


def _as_svm_search(value: object, name: str) -> Any:
    search = as_model(value, name)
    if not isinstance(search, GridSearchCV | RandomizedSearchCV):
        raise wrong_type(name, value, "the fitted search itself")
    if not hasattr(search, "best_estimator_"):
        raise Mistake(
            "not refitted",
            f"`{name}` has scores but no final model, because `refit` is off. With several "
            "metrics, set `refit` to the name of the one that should pick the winner.",
        )
    if not isinstance(final_step(search), SVC):
        raise Mistake("wrong model", f"`{name}` should tune an `SVC`, as the task asks.")
    return search


def _require_sound_fit(search: Any, name: str, X_train: NDArray) -> None:
    """The search saw the raw training rows only, and scales them inside each round."""
    svm, scaler = final_step(search), find_step(search, SCALERS)
    n_rows, n_columns = svm.shape_fit_
    if n_rows != len(X_train):
        raise Mistake(
            "tuned on test rows",
            f"`{name}` learned from {n_rows} rows, but there are {len(X_train)} training rows. "
            "Test rows that help to choose a model can no longer judge it. Fit the search on "
            "the training rows: it makes its own validation folds.",
        )
    if search.n_features_in_ != X_train.shape[1]:
        raise Mistake(
            "wrong features",
            f"`{name}` learned from {n_columns} features, but the exercise has "
            f"{X_train.shape[1]}. Fit it on the training rows from the starter cell.",
        )
    if scaler is not None:
        return
    if np.abs(svm.support_vectors_).max() < 20:  # Both tables have raw values in the hundreds.
        raise Mistake(
            "scaler fitted before the split",
            "The features seem to have been scaled before the search, so the scaler saw every "
            "validation fold. Search over a pipeline of the scaler and the SVM, on raw features.",
        )
    raise Mistake(
        "unscaled features",
        "The SVM sees raw features, so the columns with the largest numbers drown out the rest. "
        "Search over a pipeline that starts with `StandardScaler()`.",
    )


def _values_of(parameter: str, candidates: Any) -> list[float]:
    """The numbers that some candidates give a parameter, in whichever step it lives."""
    return [
        value
        for candidate in candidates
        for key, value in candidate.items()
        if key.rpartition("__")[2] == parameter and not isinstance(value, str)
    ]


def _require_rbf(search: Any) -> None:
    kernels = {
        final_step(clone(search.estimator).set_params(**candidate)).kernel
        for candidate in search.cv_results_["params"]
    }
    if "rbf" not in kernels:
        raise Mistake(
            "wrong model",
            "No candidate has the RBF kernel, which the task asks for. It is the default of `SVC`.",
        )


def tuned_for_wine(wine_search: object) -> str:
    search = _as_svm_search(wine_search, "wine_search")
    X, y = load_wine(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    _require_sound_fit(search, "wine_search", X_train)
    _require_rbf(search)
    for parameter in ("C", "gamma"):
        tried = sorted(set(_values_of(parameter, search.cv_results_["params"])))
        if len(tried) < 3 or tried[-1] < 99.9 * tried[0]:
            raise Mistake(
                "narrow grid",
                f"The search tries too few values of {parameter}, or values too close together, "
                "so it could miss the good region. Use three or more, a factor of ten apart.",
            )
    validation = cross_val_score(search.best_estimator_, X_train, y_train, cv=_folds(5)).mean()
    if validation < 0.9:
        raise Mistake(
            "grid misses the ridge",
            f"Even the winner has a validation accuracy of only {validation:.2f}, worse than an "
            "untuned SVM. Move the grid: for scaled features, centre it near a C of 1 and a "
            "gamma of one over the number of features.",
        )
    accuracy = np.mean(search.predict(X_test) == y_test)
    return f"The test rows had no say in the choice, so their accuracy of {accuracy:.2f} is honest."


def counted_fits(count_fits: object) -> str:
    cases: list[tuple[list[dict[str, list[Any]]], int, int, int]] = [
        # The grids, the folds, the candidates, and the values counted one list at a time.
        ([{"C": [1, 10, 100], "gamma": [0.01, 0.1, 1, 10]}], 5, 12, 7),
        ([{"C": [1, 10], "gamma": [1, 2, 3], "kernel": ["rbf"]}, {"C": [1, 2, 3, 4]}], 3, 10, 10),
        ([{"a": [1, 2], "b": [1, 2, 3], "c": [1, 2, 3]}, {"a": [5]}, {"b": [7, 8]}], 10, 21, 11),
    ]
    for grids, n_folds, candidates, values in cases:
        name = f"count_fits({grids}, {n_folds})"
        expect(
            name,
            as_number(call(count_fits, "count_fits", grids, n_folds), name),
            candidates * n_folds + 1,
            Lookalike(
                "refit forgotten",
                candidates * n_folds,
                "You are one short. After the folds, the search fits its winner on all the rows.",
            ),
            Lookalike(
                "refit for every candidate",
                candidates * (n_folds + 1),
                "That counts a refit for every candidate, but only the winner is refitted.",
            ),
            Lookalike(
                "refit for every dictionary",
                candidates * n_folds + len(grids),
                "Did you count a refit for each dictionary? The search has one winner in all.",
            ),
            Lookalike(
                "folds forgotten",
                candidates + 1,
                "That counts each candidate once, but it is fitted again in every round.",
            ),
            Lookalike(
                "added for multiplied",
                values * n_folds + 1,
                "Did you add the lengths of the lists? A grid tries every combination of values, "
                "so within one dictionary the lengths multiply.",
            ),
            advice="Multiply the lengths within each dictionary, and add over the dictionaries.",
        )
    return "Each new hyperparameter multiplies the cost, while each new dictionary only adds to it."


def simplest_near_tie(simplest_C: object) -> str:
    # Means, deviations, and the answers by the rule, by the best mean and by each row's own bar.
    cases = [
        ([0.80, 0.88, 0.915, 0.92, 0.93], [0.01, 0.06, 0.01, 0.01, 0.02], 1, 100, 0.1),
        ([0.70, 0.86, 0.90, 0.88, 0.60], [0.01, 0.01, 0.05, 0.01, 0.01], 0.1, 1, 1),
        ([0.60, 0.70, 0.80, 0.95, 0.94], [0.01, 0.01, 0.20, 0.02, 0.01], 10, 10, 1),
        ([0.25, 0.50, 0.75, 0.625, 0.50], [0.01, 0.01, 0.25, 0.01, 0.01], 0.1, 1, 1),
    ]
    for order in ([0, 1, 2, 3, 4], [3, 4, 2, 0, 1]):
        for means, deviations, right, best, own_bar in cases:
            table = pd.DataFrame({"C": [0.01, 0.1, 1, 10, 100], "mean": means, "sd": deviations})
            table = table.iloc[order].reset_index(drop=True)
            answer = as_number(call(simplest_C, "simplest_C", table), "simplest_C(scores)")
            if close(answer, right):
                continue
            seen = f"For `{table.to_dict('list')}` your function gives {answer:g}, not {right:g}."
            if order != sorted(order):
                raise Mistake(
                    "row order assumed",
                    f"{seen} It works when the rows are sorted by C. Take the smallest C among "
                    "the good rows, wherever it stands.",
                )
            if means == cases[-1][0]:
                raise Mistake("bar excluded", f"{seen} A mean that equals the bar reaches it.")
            if close(answer, best):
                raise Mistake(
                    "best for simplest",
                    f"{seen} That is the C with the best mean. Use its row only to set the bar.",
                )
            if close(answer, own_bar):
                raise Mistake(
                    "wrong deviation",
                    f"{seen} Did you use each row's own `sd`? That rewards unsteady candidates. "
                    "There is one bar, set by the best row.",
                )
            raise Mistake(
                "wrong value", f"{seen} Find the bar, keep the rows that reach it, then return a C."
            )
    return "A rule like this keeps a lucky hundredth from buying a more complicated model."


def tuned_for_the_clinic(clinic_search: object) -> str:
    search = _as_svm_search(clinic_search, "clinic_search")
    X, progression = load_diabetes(return_X_y=True, scaled=False)
    y = (progression >= 180).astype(int)
    X_train, _, y_train, _ = train_test_split(X, y, stratify=y, random_state=0)
    _require_sound_fit(search, "clinic_search", X_train)
    scores = cross_validate(
        search.best_estimator_, X_train, y_train, cv=_folds(5), scoring=["recall", "precision"]
    )
    recall, precision = scores["test_recall"].mean(), scores["test_precision"].mean()
    seen = f"Your winner has a mean recall of {recall:.3f} and a precision of {precision:.3f}."
    if recall < 0.75:
        raise Mistake(
            "recall too low",
            f"{seen} It misses too many fast cases. Does the grid offer heavier weights for "
            "class 1, and does your metric reward recall more than accuracy does?",
        )
    if precision < 0.55:
        raise Mistake(
            "too many false alarms",
            f"{seen} It says yes too readily; saying yes to everyone has a precision of "
            f"{y_train.mean():.2f}. Did you tune for recall alone? Use a metric that also counts "
            "false alarms, and offer some milder weights.",
        )
    return f"{seen} Those scores helped to choose it, so confirm them once on the test rows."


def random_digits(digit_search: object) -> str:
    search = _as_svm_search(digit_search, "digit_search")
    if not isinstance(search, RandomizedSearchCV):
        raise wrong_type("digit_search", search, "a `RandomizedSearchCV`")
    if final_step(search).shape_fit_[1] != 64:
        raise Mistake(
            "wrong features", "The search did not learn from 64 pixels. Fit it on `X_digits`."
        )
    _require_rbf(search)
    if (tried := len(search.cv_results_["params"])) > 12:
        raise Mistake(
            "over budget", f"The search tried {tried} candidates. Set `n_iter` to twelve or fewer."
        )
    draws = list(ParameterSampler(search.param_distributions, 200, random_state=0))
    for parameter, low, high in [("C", 0.01, 1000), ("gamma", 1e-6, 0.1)]:
        values = np.array(_values_of(parameter, draws))
        if len(values) and high / 5 < np.median(values) < values.max() < 2 * high:
            raise Mistake(
                "uniform for log-uniform",
                f"Half of your draws of {parameter} are above {np.median(values):.3g}, so small "
                "values are hardly ever tried. Draw with `loguniform`.",
            )
        powers = np.percentile(np.log10(values), [0, 50, 100]) if len(values) else np.empty(0)
        if not close(powers, np.linspace(np.log10(low), np.log10(high), 3), 0.75):
            raise Mistake(
                "wrong range",
                f"The draws of {parameter} should spread evenly over the factors of ten from "
                f"{low:g} to {high:g}. `loguniform` takes those two ends themselves.",
            )
    return "Sort `cv_results_` by score to see which matters more for the digits, C or gamma."


def nested_estimate(fair_accuracy: object) -> str:
    accuracy = as_number(fair_accuracy, "fair_accuracy")
    flowers = load_iris().iloc[80:120]
    noise = np.random.default_rng(0).normal(size=(40, 96))
    X = np.column_stack([flowers.drop(columns="species"), noise])
    y = (flowers["species"] == "virginica").to_numpy(dtype=int)
    grid = {"svc__C": [10], "svc__gamma": [0.001, 0.01, 0.1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=_folds(3)).fit(X, y)
    right = cross_val_score(search, X, y, cv=_folds(4)).mean()
    expect(
        "fair_accuracy",
        accuracy,
        right,
        Lookalike(
            "winner's own score",
            search.best_score_,
            "That is `best_score_`, the score for which the winner was picked, so it tends to be "
            "too high. Cross-validate the whole search with `outer_folds`.",
        ),
        Lookalike(
            "tuned on test rows",
            cross_val_score(search.best_estimator_, X, y, cv=_folds(4)).mean(),
            "Did you cross-validate `best_estimator_`? Its settings were chosen with all forty "
            "flowers, the held-out ones included. Pass the search itself, so that each outer "
            "round chooses again.",
        ),
        Lookalike(
            "scored on training rows",
            search.score(X, y),
            "That is the score on the flowers that the model learned from, and with a hundred "
            "columns it can memorise them. Hold out each of `outer_folds` in turn.",
        ),
        advice="Cross-validate `noisy_search` with `outer_folds`, and take the mean.",
        tolerance=0.0051,
    )
    return f"The search claims {search.best_score_:.3f}, but the nested estimate is {right:.3f}."


CHECKS = {
    "7.1": tuned_for_wine,
    "7.2": counted_fits,
    "7.3": simplest_near_tie,
    "7.4": tuned_for_the_clinic,
    "7.5": random_digits,
    "7.6": nested_estimate,
}
