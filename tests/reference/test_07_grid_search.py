"""A published grid search on two iris species with 96 noise features, on the course's data."""

import random

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import (
    accuracy_score,
    confusion_matrix,
    f1_score,
    precision_score,
    recall_score,
)
from sklearn.model_selection import GridSearchCV, KFold, cross_validate, train_test_split
from sklearn.svm import SVC

from helpers import load_iris
from tests.reference.shuffles import python2_shuffle

METRICS = ["accuracy", "precision", "recall"]
GRID = [
    {"kernel": ["rbf"], "C": [1, 10, 100, 1000], "gamma": [0.001, 0.0001]},
    {"kernel": ["linear"], "C": [1, 10, 100, 1000]},
]

# Some candidates predict no virginica in some folds, where precision then counts as 0.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")


def noisy_split(order):
    iris = load_iris().iloc[order]
    pair = iris[iris["species"] != "setosa"]
    X = np.hstack([pair.drop(columns="species"), np.random.RandomState(0).randn(100, 96)])
    y = (pair["species"] == "virginica").to_numpy(dtype=int)
    return train_test_split(X, y, test_size=0.8, random_state=0)


@pytest.fixture(scope="module")
def split():
    return noisy_split(python2_shuffle(range(150)))


def tune(split, metric):
    """The chosen settings, the test labels and the predictions for them."""
    X_train, X_test, y_train, y_test = split
    search = GridSearchCV(SVC(), GRID, cv=5, scoring=metric).fit(X_train, y_train)
    return search.best_params_, y_test, search.predict(X_test)


@pytest.mark.parametrize("metric", ["accuracy", "precision"])
def test_best_by_accuracy_and_by_precision(split, metric):
    chosen, y_test, predicted = tune(split, metric)
    assert chosen == {"kernel": "rbf", "C": 10, "gamma": 0.001}
    assert confusion_matrix(y_test, predicted).tolist() == [[27, 14], [14, 25]]
    assert accuracy_score(y_test, predicted) == pytest.approx(0.65)
    for score in (precision_score, recall_score):
        assert score(y_test, predicted, average=None) == pytest.approx([0.66, 0.64], abs=5e-3)


def test_best_by_recall_says_yes_to_everything(split):
    chosen, y_test, predicted = tune(split, "recall")
    assert chosen == {"kernel": "rbf", "C": 1, "gamma": 0.001}
    assert confusion_matrix(y_test, predicted).tolist() == [[0, 41], [0, 39]]
    scores = [score(y_test, predicted) for score in (precision_score, recall_score, f1_score)]
    assert scores == pytest.approx([0.49, 1.00, 0.66], abs=5e-3)


@pytest.mark.parametrize("metric", METRICS)
def test_after_python_3s_shuffle_every_metric_picks_one_model(metric):
    order = list(range(150))
    random.Random(0).shuffle(order)
    chosen, y_test, predicted = tune(noisy_split(order), metric)
    assert chosen == {"kernel": "rbf", "C": 1, "gamma": 0.001}
    assert accuracy_score(y_test, predicted) == pytest.approx(0.588, abs=1e-3)


def test_tuning_for_f1_repairs_it(split):
    _, y_test, predicted = tune(split, "f1")
    assert accuracy_score(y_test, predicted) == pytest.approx(0.65)


def test_fold_means_of_all_twelve_settings(split):
    X_train, _, y_train, _ = split
    search = GridSearchCV(SVC(), GRID, cv=5, scoring=METRICS, refit=False).fit(X_train, y_train)
    results = pd.DataFrame(search.cv_results_)
    means = results[[f"mean_test_{metric}" for metric in METRICS]].to_numpy()
    C, gamma = results["param_C"], results["param_gamma"]
    weak = (results["param_kernel"] == "rbf") & ((C == 1) | ((C == 10) & (gamma == 0.0001)))

    assert means[weak] == pytest.approx(np.tile([0.500, 0.600, 0.867], (3, 1)), abs=5e-4)
    assert len(means[~weak]) == 9
    assert means[~weak].min(axis=0) == pytest.approx([0.70, 0.867, 0.633], abs=5e-4)
    assert means[~weak].max(axis=0) == pytest.approx([0.75, 0.867, 0.733], abs=5e-4)


@pytest.mark.parametrize(
    ("C", "means", "half_deviations"),
    [
        (1, [0.550, 0.550, 1.000], [0.034, 0.034, 0]),
        (10, [0.700, 0.808, 0.717], [0.096, 0.105, 0.113]),
    ],
)
def test_older_folds_give_the_published_means(split, C, means, half_deviations):
    """Old scikit-learn cut each class into folds separately, and weighted the mean by size."""
    X_train, _, y_train, _ = split
    fold_of = np.empty(len(y_train), dtype=int)
    for label in (0, 1):
        rows = np.flatnonzero(y_train == label)
        for fold, (_, held_out) in enumerate(KFold(5).split(rows)):
            fold_of[rows[held_out]] = fold
    sizes = np.bincount(fold_of)
    assert sizes.tolist() == [5, 4, 4, 4, 3]

    folds = [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(5)]
    results = cross_validate(SVC(C=C, gamma=0.001), X_train, y_train, cv=folds, scoring=METRICS)
    scores = np.array([results[f"test_{metric}"] for metric in METRICS])
    assert np.average(scores, axis=1, weights=sizes) == pytest.approx(means, abs=5e-4)
    assert scores.std(axis=1) / 2 == pytest.approx(half_deviations, abs=5e-4)
