"""Published areas under the precision-recall and ROC curves, for pairs of iris species."""

import random

import numpy as np
import pytest
from sklearn.metrics import auc, average_precision_score, precision_recall_curve, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from helpers import load_iris
from tests.reference.shuffles import python2_shuffle

NOISE = np.random.RandomState(0).randn(100, 96)


def python3_shuffle(items):
    shuffled = list(items)
    random.Random(0).shuffle(shuffled)
    return shuffled


def pair(negative, positive, shuffle):
    iris = load_iris().iloc[shuffle(range(150))]
    iris = iris[iris["species"].isin([negative, positive])]
    return iris.drop(columns="species").to_numpy(), (iris["species"] == positive).to_numpy(int)


def held_out_scores(X, y):
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.8, random_state=0)
    return y_test, SVC(kernel="linear").fit(X_train, y_train).decision_function(X_test)


def trapezoid_pr_area(y_true, scores):
    precision, recall, _ = precision_recall_curve(y_true, scores)
    return auc(recall, precision)


@pytest.mark.parametrize("shuffle", [python2_shuffle, python3_shuffle])
def test_easy_pair(shuffle):
    X, y = pair("setosa", "versicolor", shuffle)
    again = shuffle(range(100))
    result = held_out_scores(X[again], y[again])
    assert [trapezoid_pr_area(*result), roc_auc_score(*result)] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("shuffle", "noise_columns", "pr_area", "roc_area"),
    [
        (python2_shuffle, 0, 0.99, 0.988743),
        (python3_shuffle, 0, 0.99, 0.989375),
        (python2_shuffle, 96, 0.69, 0.689806),
        (python3_shuffle, 96, 0.72, 0.675625),
    ],
)
def test_hard_pair(shuffle, noise_columns, pr_area, roc_area):
    X, y = pair("versicolor", "virginica", shuffle)
    result = held_out_scores(np.hstack([X, NOISE[:, :noise_columns]]), y)
    assert trapezoid_pr_area(*result) == pytest.approx(pr_area, abs=0.005)
    assert roc_auc_score(*result) == pytest.approx(roc_area, abs=5e-7)


def test_trapezoids_differ_from_average_precision():
    X, y = pair("versicolor", "virginica", python2_shuffle)
    result = held_out_scores(np.hstack([X, NOISE]), y)
    assert trapezoid_pr_area(*result) == pytest.approx(0.693, abs=0.0005)
    assert average_precision_score(*result) == pytest.approx(0.702, abs=0.0005)


def test_a_second_shuffle_moves_the_noisy_area():
    X, y = pair("versicolor", "virginica", python2_shuffle)
    again = python2_shuffle(range(100))
    result = held_out_scores(np.hstack([X, NOISE])[again], y[again])
    assert roc_auc_score(*result) == pytest.approx(0.679, abs=0.0005)


@pytest.mark.parametrize(
    ("noise_columns", "spread"), [(0, [0.957, 0.994, 1.000]), (96, [0.432, 0.661, 0.794])]
)
def test_spread_over_stratified_splits(noise_columns, spread):
    X, y = pair("versicolor", "virginica", python2_shuffle)
    X = np.hstack([X, NOISE[:, :noise_columns]])
    areas = []
    for seed in range(100):
        X_train, X_test, y_train, y_test = train_test_split(
            X, y, test_size=0.8, stratify=y, random_state=seed
        )
        model = SVC(kernel="linear").fit(X_train, y_train)
        areas.append(roc_auc_score(y_test, model.decision_function(X_test)))
    assert np.quantile(areas, [0, 0.5, 1]) == pytest.approx(spread, abs=0.0005)
