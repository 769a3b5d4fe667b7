"""Assignment 2 gives full marks to valid methods for any seed, and catches tuning in a loop."""

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcourse.exercises.assessment import questions, self_check
from tests.support import new_namespace, run

SET_UP = """
import numpy as np
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC
from helpers import load_banknotes
notes = load_banknotes()
"""
PARTS = "X_train, X_test, y_train, y_test"
SPLITS = [
    PARTS + " = train_test_split(X, y, test_size={size}, random_state={seed})",
    PARTS + " = train_test_split(X, y, test_size={size}, stratify=y, random_state={seed})",
    PARTS + " = train_test_split(X.values, y.values, test_size={size}, random_state={seed})",
    # By hand, with twenty notes left out for validation.
    "order = np.random.default_rng({seed}).permutation(200)\n"
    "test, train = order[:{size}], order[{size}:180]\n"
    + PARTS
    + " = X.values[train], X.values[test], y.values[train], y.values[test]",
]
# How the model is fitted, and the test rows as it needs them.
FITS = [
    ("model = make_pipeline({scaler}(), {svm}).fit(X_train, y_train)", "X_test"),
    (
        "ruler = {scaler}()\nA = ruler.fit_transform(X_train)\nB = ruler.transform(X_test)\n"
        "model = {svm}.fit(A, y_train)",
        "B",
    ),
    (
        "ruler = {scaler}().fit(X_train)\n"
        "X_train, X_test = ruler.transform(X_train), ruler.transform(X_test)\n"
        "model = {svm}.fit(X_train, y_train)",
        "X_test",
    ),
    (
        "ruler = {scaler}()\nX_train = ruler.fit_transform(X_train)\n"
        "model = {svm}.fit(X_train, y_train)",
        "ruler.transform(X_test)",
    ),
    (
        "mean, spread = X_train.mean(axis=0), X_train.std(axis=0)\n"
        "model = {svm}.fit((X_train - mean) / spread, y_train)",
        "(X_test - mean) / spread",
    ),
]
OTHER_FEATURES = ["length", "left", "right", "bottom", "top"]


def mistakes(split, fit, accuracy):
    """Each question's mistake after its own cell, and again once every cell has run."""
    namespace, ran, verdicts = new_namespace(), [SET_UP], []
    run(SET_UP, namespace)
    with warnings.catch_warnings(action="ignore"):
        for question, cell in zip(questions("a2"), (split, fit, accuracy), strict=True):
            ran.append(cell)
            run(cell, namespace)
            verdicts.append(self_check(question, namespace, ran))
    verdicts += [self_check(question, namespace, ran) for question in questions("a2")[:2]]
    assert all(verdict.state != "not started" for verdict in verdicts)
    return [verdict.mistake for verdict in verdicts]


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**32 - 1),
    size=st.integers(30, 100),
    features=st.lists(st.sampled_from(OTHER_FEATURES), unique=True).flatmap(
        lambda others: st.permutations([*others, "diagonal"])
    ),
    split=st.sampled_from(SPLITS),
    fit=st.sampled_from(FITS),
    scaler=st.sampled_from(["StandardScaler", "MinMaxScaler", "RobustScaler"]),
    svm=st.sampled_from(["SVC()", "SVC(kernel='linear', C=5)", "NuSVC()", "LinearSVC()"]),
    digits=st.sampled_from([2, 3, 12]),
)
def test_valid_methods_earn_full_marks(seed, size, features, split, fit, scaler, svm, digits):
    found = mistakes(
        f"X, y = notes[{features}], notes['counterfeit']\n" + split.format(size=size, seed=seed),
        fit[0].format(scaler=scaler, svm=svm),
        f"accuracy = round(model.score({fit[1]}, y_test), {digits})",
    )
    assert found == [""] * 5


SPLIT = f"""
X, y = notes.drop(columns="counterfeit"), notes["counterfeit"]
{PARTS} = train_test_split(X, y, random_state=0)
X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train, test_size=50, random_state=0)
def fitted(C):
    return SVC(kernel="linear", C=C).fit(X_fit, y_fit)
"""
SCORE = "accuracy = model.score(X_test, y_test)"
CONTESTS = {
    "running best": """
best = 0
for C in (0.1, 1):
    score = fitted(C).score(X_{rows}, y_{rows})
    if score > best:
        best, model = score, fitted(C)
""",
    "list": """
scores = []
for C in (0.1, 1):
    scores.append(np.mean(fitted(C).predict(X_{rows}) == y_{rows}))
model = fitted((0.1, 1)[np.argmax(scores)])
""",
    "dictionary": """
scores = {{C: fitted(C).score(X_{rows}, y_{rows}) for C in (0.1, 1)}}
model = fitted(max(scores, key=scores.get))
""",
    "function": """
def evaluate(C, X_test, y_test):
    return fitted(C).score(X_test, y_test)
model = fitted(max((0.1, 1), key=lambda C: evaluate(C, X_{rows}, y_{rows})))
""",
}


@pytest.mark.parametrize("contest", CONTESTS)
@pytest.mark.parametrize(("rows", "mistake"), [("test", "tuned on test rows"), ("val", "")])
def test_only_a_contest_on_test_rows_is_charged(contest, rows, mistake):
    found = mistakes(SPLIT, CONTESTS[contest].format(rows=rows), SCORE)
    assert found == ["", mistake, "", "", mistake]


def test_a_repaired_contest_is_forgiven():
    first, second = (CONTESTS["running best"].format(rows=rows) for rows in ("test", "val"))
    assert mistakes(SPLIT, first + second, SCORE) == [""] * 5


def test_printing_a_test_score_is_not_tuning():
    fit = """
best = 0
for C in (0.1, 1):
    score = cross_val_score(fitted(C), X_train, y_train, cv=2).mean()
    if score > best:
        best, model = score, fitted(C)
    print(fitted(C).score(X_test, y_test))
"""
    assert mistakes(SPLIT, fit, SCORE) == [""] * 5


PRINTED = """
for C in (0.1, 1):
    print(SVC(kernel="linear", C=C).fit(X_fit, y_fit).score(X_{rows}, y_{rows}))
"""
TYPED = 'model = SVC(kernel="linear", C=0.1).fit(X_train, y_train)\n'


@pytest.mark.parametrize(
    ("fit", "mistake"),
    [
        (PRINTED.format(rows="test") + TYPED, "tuned on test rows"),
        (PRINTED.format(rows="val") + TYPED, ""),
        (PRINTED.format(rows="test") + PRINTED.format(rows="val") + TYPED, ""),
        (TYPED + PRINTED.format(rows="test"), ""),
        (TYPED + PRINTED.format(rows="test") + TYPED.replace(", C=0.1", ""), ""),
    ],
)
def test_a_setting_is_charged_only_if_copied_from_test_scores(fit, mistake):
    assert mistakes(SPLIT, fit, SCORE) == ["", mistake, "", "", mistake]


def test_a_refit_on_test_rows_is_pointed_out_where_it_is_scored():
    cells, namespace = [SET_UP, SPLIT, TYPED, "model.fit(X_test, y_test)", SCORE], new_namespace()
    for cell in cells:
        run(cell, namespace)
    _, fit, accuracy = (self_check(question, namespace, cells) for question in questions("a2"))
    assert fit.mistake == "fitted on test rows"
    assert "fitted on test notes" in accuracy.message


def test_a_training_score_beside_the_test_score_costs_nothing():
    both = (
        "seen, accuracy = model.score(X_train, y_train), np.mean(model.predict(X_test) == y_test)"
    )
    assert mistakes(SPLIT, TYPED, both) == [""] * 5
