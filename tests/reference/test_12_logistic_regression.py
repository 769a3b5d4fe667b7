"""Published logistic regression results, reproduced on today's libraries."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, make_blobs, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC


def train_and_test_accuracy(model, X, y):
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=42)
    model.fit(X_train, y_train)
    return model.score(X_train, y_train), model.score(X_test, y_test)


@pytest.fixture(scope="module")
def cancer():
    # The published split is stratified on scikit-learn's own coding, in which benign is 1.
    return load_breast_cancer(return_X_y=True)


@pytest.fixture(scope="module")
def small_problem():
    return make_classification(28, 2, n_informative=2, n_redundant=0, random_state=0)


@pytest.mark.parametrize("model", [LinearSVC(), LogisticRegression()], ids=["svm", "logistic"])
def test_linear_boundaries_on_the_forge_data(model):
    """The forge data of the mglearn package: two blobs, two rows relabelled and four removed."""
    points, labels = make_blobs(30, centers=2, random_state=4)
    labels[[7, 27]] = 0
    kept = np.setdiff1d(np.arange(30), [0, 1, 5, 26])
    X, y = points[kept], labels[kept]
    assert len(X) == 26
    assert model.fit(X, y).score(X, y) == pytest.approx(0.923, abs=5e-4)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (LogisticRegression(solver="liblinear"), (0.953, 0.958)),
        (LogisticRegression(max_iter=10_000), (0.958, 0.958)),
        (make_pipeline(StandardScaler(), LogisticRegression()), (0.988, 0.986)),
    ],
    ids=["liblinear", "more iterations", "scaled"],
)
def test_breast_cancer_accuracy(cancer, model, expected):
    assert train_and_test_accuracy(model, *cancer) == pytest.approx(expected, abs=5e-4)


def test_unscaled_breast_cancer_does_not_converge(cancer):
    with pytest.warns(ConvergenceWarning):
        accuracy = train_and_test_accuracy(LogisticRegression(), *cancer)
    # Where an unfinished fit stops depends on the CPU's rounding, so a few rows may differ.
    assert accuracy == pytest.approx((0.944, 0.958), abs=0.022)


def test_small_problem_scored_on_its_training_rows(small_problem):
    X, y = small_problem
    predicted = LogisticRegression().fit(X, y).predict(X)
    assert confusion_matrix(y, predicted).tolist() == [[13, 2], [0, 13]]
    scores = precision_recall_fscore_support(y, predicted, average="binary")[:3]
    assert scores == pytest.approx((0.8667, 1, 0.9286), abs=5e-5)


def test_small_problem_with_a_split(small_problem):
    accuracy = train_and_test_accuracy(LogisticRegression(), *small_problem)
    assert accuracy == pytest.approx((0.905, 0.857), abs=5e-4)
