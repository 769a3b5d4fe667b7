"""Published hold-out results for a linear SVM on iris, and how much they owe to the shuffle."""

import random

import pytest
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from helpers import load_iris
from tests.reference.shuffles import python2_shuffle


def hold_out(order):
    """Train on a fifth of the flowers. Return their IDs, and the accuracy on the rest."""
    iris = load_iris().iloc[order]
    X_train, X_test, y_train, y_test = train_test_split(
        iris.drop(columns="species"), iris["species"], test_size=0.8, random_state=0
    )
    return list(X_train.index + 1), SVC(kernel="linear").fit(X_train, y_train).score(X_test, y_test)


def test_linear_svm_on_thirty_flowers():
    ids, accuracy = hold_out(python2_shuffle(range(150)))
    assert (len(ids), ids[:3]) == (30, [4, 76, 17])
    assert accuracy == pytest.approx(0.850, abs=5e-4)


def test_another_shuffle_alone_changes_the_accuracy():
    order = list(range(150))
    random.Random(0).shuffle(order)
    assert hold_out(order)[1] == pytest.approx(0.983, abs=5e-4)
