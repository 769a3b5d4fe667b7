"""What honest SVMs score on the Swiss banknotes, over the splits with seeds 0 to 99.

Ranges are (minimum, median, maximum). The assignments' criteria and explanations rest on them.
"""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
import sklearn
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from helpers import load_banknotes

NOTES = load_banknotes()
FEATURES = list(NOTES.columns.drop("counterfeit"))
X, Y = NOTES[FEATURES].to_numpy(), NOTES["counterfeit"].to_numpy()
WEAK = "length left right top"


@pytest.fixture(autouse=True)
def skip_validation():
    """Thousands of tiny fits would spend much of their time checking their arguments."""
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        yield


@cache
def splits(test_size=0.25, stratified=True):
    strata = Y if stratified else None
    return [
        train_test_split(np.arange(len(Y)), test_size=test_size, stratify=strata, random_state=seed)
        for seed in range(100)
    ]


def columns(names):
    return X[:, [FEATURES.index(name) for name in names.split()]]


def standardised(rows, learned_from):
    return (rows - learned_from.mean(axis=0)) / learned_from.std(axis=0)


def accuracy(model, rows, positions):
    return np.mean(model.predict(rows[positions]) == Y[positions])


@cache
def scores(names, kernel="linear", scaled=True, test_size=0.25, stratified=True):
    raw, found = columns(names), []
    for train, test in splits(test_size, stratified):
        rows = standardised(raw, raw[train]) if scaled else raw
        found.append(accuracy(SVC(kernel=kernel).fit(rows[train], Y[train]), rows, test))
    return np.array(found)


def spread(values):
    return pytest.approx((np.min(values), np.median(values), np.max(values)), abs=0.0051)


@pytest.mark.parametrize(
    ("kernel", "scaled", "test_size", "stratified", "expected"),
    [
        ("linear", False, 0.5, True, (0.94, 0.99, 1.00)),
        ("linear", False, 0.25, True, (0.96, 1.00, 1.00)),
        ("linear", False, 0.5, False, (0.96, 0.99, 1.00)),
        ("linear", False, 0.25, False, (0.96, 1.00, 1.00)),
        ("linear", True, 0.5, True, (0.94, 0.99, 1.00)),
        ("linear", True, 0.25, True, (0.96, 1.00, 1.00)),
        ("linear", True, 0.5, False, (0.95, 0.99, 1.00)),
        ("linear", True, 0.25, False, (0.96, 1.00, 1.00)),
        ("rbf", False, 0.5, True, (0.96, 0.99, 1.00)),
        ("rbf", False, 0.25, True, (0.94, 1.00, 1.00)),
        ("rbf", False, 0.5, False, (0.41, 0.48, 1.00)),
        ("rbf", False, 0.25, False, (0.32, 0.46, 1.00)),
        ("rbf", True, 0.5, True, (0.96, 0.99, 1.00)),
        ("rbf", True, 0.25, True, (0.94, 0.98, 1.00)),
        ("rbf", True, 0.5, False, (0.97, 0.99, 1.00)),
        ("rbf", True, 0.25, False, (0.96, 0.98, 1.00)),
    ],
)
def test_all_six_features(kernel, scaled, test_size, stratified, expected):
    assert spread(scores(" ".join(FEATURES), kernel, scaled, test_size, stratified)) == expected


@pytest.mark.parametrize(("test_size", "failures"), [(0.5, 90), (0.25, 85)])
def test_plain_svc_names_the_larger_class_unless_the_classes_are_equal(test_size, failures):
    failed = 0
    for train, test in splits(test_size, stratified=False):
        answers = set(SVC().fit(X[train], Y[train]).predict(X[test]))
        share = Y[train].mean()
        assert answers == ({0, 1} if share == 0.5 else {int(share > 0.5)})
        failed += len(answers) == 1
    assert failed == failures


def test_default_gamma_is_tiny_because_the_column_means_differ():
    train, test = splits(stratified=False)[0]
    gamma = 1 / (X.shape[1] * X[train].var())
    assert gamma == pytest.approx(0.00003, abs=5e-6)
    plain, explicit = (SVC(gamma=g).fit(X[train], Y[train]) for g in ("scale", gamma))
    assert plain.decision_function(X) == pytest.approx(explicit.decision_function(X))
    assert accuracy(plain, X, test) < 0.5

    centred = X - X[train].mean(axis=0)  # No distance changes; only the default gamma does.
    assert accuracy(SVC().fit(centred[train], Y[train]), centred, test) > 0.95


@pytest.mark.parametrize(
    ("names", "expected", "mean"),
    [("diagonal", (0.96, 1.00, 1.00), 0.989), ("top diagonal", (0.98, 1.00, 1.00), 0.994)],
)
def test_best_single_feature_and_pair(names, expected, mean):
    assert spread(scores(names)) == expected
    assert scores(names).mean() == pytest.approx(mean, abs=5e-4)


def test_pairs_with_the_diagonal_are_nearly_tied():
    pairs = [" ".join(pair) for pair in combinations(FEATURES, 2) if "diagonal" in pair]
    means = {pair: scores(pair).mean() for pair in pairs}
    assert (min(means.values()), max(means.values())) == pytest.approx((0.989, 0.994), abs=5e-4)
    assert means["top diagonal"] == max(means.values())


def test_one_cut_in_the_diagonal_misses_two_notes():
    assert ((NOTES["diagonal"] < 140.45) != NOTES["counterfeit"]).sum() == 2


@pytest.mark.parametrize(
    ("names", "median"),
    [
        ("bottom", 0.92),
        ("right", 0.78),
        ("left", 0.76),
        ("top", 0.74),
        ("length", 0.60),
        ("left right", 0.78),
        ("length top", 0.78),
        ("length left right", 0.82),
        ("right top", 0.84),
        (WEAK, 0.88),
        ("left bottom", 0.90),
    ],
)
def test_weaker_features(names, median):
    assert np.median(scores(names)) == pytest.approx(median)


def test_weak_features_separate_right_from_wrong_methods():
    raw = columns(WEAK)
    honest, on_training_rows, unscaled_test, leaky = [], [], [], []
    for train, test in splits():
        rows, early = standardised(raw, raw[train]), standardised(raw, raw)
        model = SVC().fit(rows[train], Y[train])
        honest.append(accuracy(model, rows, test))
        on_training_rows.append(accuracy(model, rows, train))
        unscaled_test.append(accuracy(model, raw, test))
        leaky.append(accuracy(SVC().fit(early[train], Y[train]), early, test))
    assert spread(honest) == (0.74, 0.88, 0.98)
    assert spread(scores(WEAK, "rbf", scaled=False)) == (0.60, 0.74, 0.90)
    assert spread(on_training_rows) == (0.88, 0.91, 0.96)
    assert set(unscaled_test) == {0.5}
    assert np.count_nonzero(np.subtract(leaky, honest)) == 3
