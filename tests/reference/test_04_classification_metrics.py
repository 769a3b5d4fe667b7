"""Published confusion matrices and the metrics that follow from them."""

import random

import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    accuracy_score,
    confusion_matrix,
    f1_score,
    precision_score,
    recall_score,
)
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from helpers import load_iris
from tests.reference.shuffles import python2_shuffle


def three_scores(y_true, y_pred):
    return [metric(y_true, y_pred) for metric in (precision_score, recall_score, f1_score)]


def iris_hold_out(order):
    """The training rows' IDs, and the true and predicted species of the other 120 flowers."""
    iris = load_iris().iloc[order]
    X_train, X_test, y_train, y_test = train_test_split(
        iris.drop(columns="species"), iris["species"], test_size=0.8, random_state=0
    )
    model = SVC(kernel="linear").fit(X_train, y_train)
    return list(X_train.index + 1), y_test, model.predict(X_test)


def test_python2_shuffle_gives_the_published_order():
    ids = list(range(1, 151))
    shuffled = python2_shuffle(ids)
    assert shuffled[:5] == [137, 29, 14, 142, 99]
    assert sorted(shuffled) == ids


def test_iris_hold_out():
    ids, y_true, y_pred = iris_hold_out(python2_shuffle(range(150)))
    assert (len(ids), ids[:3]) == (30, [4, 76, 17])
    assert confusion_matrix(y_true, y_pred).tolist() == [[39, 0, 0], [0, 38, 0], [0, 18, 25]]
    assert accuracy_score(y_true, y_pred) == pytest.approx(0.850)


def test_swapped_arguments_hide_the_missed_virginica():
    _, y_true, y_pred = iris_hold_out(python2_shuffle(range(150)))
    assert recall_score(y_true, y_pred, average=None)[2] == pytest.approx(0.58, abs=0.005)
    assert recall_score(y_pred, y_true, average=None)[2] == 1


def test_another_shuffle_moves_the_hold_out_accuracy():
    order = list(range(150))
    random.Random(0).shuffle(order)
    _, y_true, y_pred = iris_hold_out(order)
    assert accuracy_score(y_true, y_pred) == pytest.approx(0.983, abs=0.0005)


def test_small_examples_with_several_classes():
    assert accuracy_score([0, 1, 2, 3], [0, 2, 1, 3]) == 0.5
    matrix = confusion_matrix([2, 0, 2, 2, 0, 1], [0, 0, 2, 2, 0, 2])
    assert matrix.tolist() == [[2, 0, 0], [0, 0, 1], [1, 0, 2]]


def test_six_labels():
    y_true, y_pred = [1, 1, 1, 1, 0, 0], [1, 1, 0, 0, 0, 0]
    assert confusion_matrix(y_true, y_pred).tolist() == [[2, 0], [2, 2]]
    assert accuracy_score(y_true, y_pred) == pytest.approx(0.667, abs=0.0005)
    assert three_scores(y_true, y_pred) == pytest.approx([1, 0.5, 0.667], abs=0.0005)
    assert precision_score(y_true, y_pred, average="macro") == pytest.approx(0.75)
    assert precision_score(y_true, y_pred, average="weighted") == pytest.approx(0.83, abs=0.005)


def test_ten_labels():
    y_true = [1, 0, 0, 1, 1, 1, 1, 0, 0, 1]
    guesses = [[0] * zeros + [1] * (10 - zeros) for zeros in range(3)]
    assert [confusion_matrix(y_true, guess).tolist() for guess in guesses] == [
        [[0, 4], [0, 6]],
        [[0, 4], [1, 5]],
        [[1, 3], [1, 5]],
    ]
    assert three_scores(y_true, guesses[2]) == pytest.approx([0.625, 0.8333, 0.7143], abs=0.00005)


def test_generated_rows_scored_on_themselves():
    X, y = make_classification(
        n_samples=28, n_features=2, n_informative=2, n_redundant=0, random_state=0
    )
    y_pred = LogisticRegression().fit(X, y).predict(X)
    assert confusion_matrix(y, y_pred).tolist() == [[13, 2], [0, 13]]
    assert three_scores(y, y_pred) == pytest.approx([0.8667, 1, 0.9286], abs=0.00005)

    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=42)
    model = LogisticRegression().fit(X_train, y_train)
    accuracies = [model.score(X_train, y_train), model.score(X_test, y_test)]
    assert accuracies == pytest.approx([0.905, 0.857], abs=0.0005)
