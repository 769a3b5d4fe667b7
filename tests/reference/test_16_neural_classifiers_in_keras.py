"""Published results for the iris and Titanic networks, and for their baselines."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers import load_titanic
from tests.reference.published_networks import classifier_accuracies, in_new_process, iris, titanic


def logistic_accuracy(X_train, X_test, y_train, y_test):
    model = LogisticRegression().fit(X_train, y_train)
    return model.score(X_test, y_test)


def test_logistic_baselines():
    assert [round(logistic_accuracy(*iris(s)), 3) for s in range(3)] == [0.974, 0.974, 1.000]
    assert [round(logistic_accuracy(*titanic(s)), 3) for s in range(3)] == [0.817, 0.777, 0.729]


@pytest.mark.parametrize(("seed", "expected"), [(0, 0.805), (1, 0.787), (2, 0.729)])
def test_titanic_rules_of_thumb(seed, expected):
    table = load_titanic()
    _, test = train_test_split(table, stratify=table["survived"], random_state=seed)
    assert round(((test["sex"] == "female") == test["survived"]).mean(), 3) == expected
    assert round(1 - test["survived"].mean(), 3) == 0.619


def test_leaking_columns_count():
    table = load_titanic()
    with_boat, with_body = (table["survived"][table[name].notna()] for name in ("boat", "body"))
    assert (with_boat.sum(), len(with_boat), with_body.sum(), len(with_body)) == (477, 486, 0, 121)


@pytest.mark.parametrize(("leak", "expected"), [([], 0.783), (["body"], 0.790), (["boat"], 0.975)])
def test_mean_logistic_accuracy_with_a_leak(leak, expected):
    """The published encoding: categories as whole numbers, and -1 for what is missing."""
    table = load_titanic()
    table["boat"] = table["boat"].notna()
    for name in ("sex", "embarked"):
        table[name] = table[name].astype("category").cat.codes
    columns = ["age", "embarked", "fare", "parch", "pclass", "sex", "sibsp", *leak]
    X, y = table[columns].fillna(-1).to_numpy(dtype=float), table["survived"].to_numpy()
    scores = []
    for seed in range(100):
        X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
        scores.append(model.score(X_test, y_test))
    # The published recipe leaves the codes open. With ours, the first mean is 0.7836.
    assert np.mean(scores) == pytest.approx(expected, abs=0.001)


def test_networks_with_seed_0():
    """32-bit training varies by processor, so allow one flower of 38 and three people of 328."""
    assert in_new_process(classifier_accuracies) == {
        "iris, 20 epochs": pytest.approx(0.868, abs=0.027),
        "iris, 100 epochs": pytest.approx(0.974, abs=0.027),
        "titanic": pytest.approx(0.808, abs=0.01),
    }
