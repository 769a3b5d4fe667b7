"""Published cross-validation results, reproduced on the course's data."""

import random

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.svm import SVC

from helpers import load_iris
from tests.reference.shuffles import python2_shuffle


def features_and_target(iris):
    return iris.drop(columns="species"), iris["species"]


def test_five_fold_accuracy_on_shuffled_iris():
    X, y = features_and_target(load_iris().iloc[python2_shuffle(range(150))])
    scores = cross_val_score(SVC(kernel="linear"), X, y, cv=5)
    assert (scores.mean(), scores.std()) == pytest.approx((0.9667, 0.0365), abs=5e-5)


def test_python_3_shuffle_gives_other_folds():
    order = list(range(150))
    random.Random(0).shuffle(order)
    X, y = features_and_target(load_iris().iloc[order])
    scores = cross_val_score(SVC(kernel="linear"), X, y, cv=5)
    assert (scores.mean(), scores.std()) == pytest.approx((0.9733, 0.0133), abs=5e-5)


def test_group_folds_hold_out_whole_groups():
    folds = GroupKFold(n_splits=2).split(np.zeros((4, 2)), groups=[0, 0, 2, 2])
    assert [(train.tolist(), held_out.tolist()) for train, held_out in folds] == [
        ([0, 1], [2, 3]),
        ([2, 3], [0, 1]),
    ]


def test_macro_recall_of_an_rbf_svm_on_iris():
    X, y = features_and_target(load_iris())
    scores = cross_val_score(SVC(), X, y, cv=5, scoring="recall_macro")
    assert scores == pytest.approx([0.967, 0.967, 0.967, 0.933, 1], abs=5e-4)


def test_macro_recall_of_an_rbf_svm_on_28_simulated_rows():
    X, y = make_classification(
        n_samples=28, n_features=2, n_informative=2, n_redundant=0, random_state=0
    )
    scores = cross_val_score(SVC(), X, y, cv=5, scoring="recall_macro")
    assert scores == pytest.approx([0.833, 1, 0.833, 1, 1], abs=5e-4)
