"""The expected results of a scaled logistic regression on fast diabetes progression."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, recall_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture(scope="module")
def patients():
    X, progression = load_diabetes(return_X_y=True, scaled=False)
    return X, (progression >= 180).astype(int)


def test_class_sizes(patients):
    _, y = patients
    assert (y.sum(), len(y)) == (156, 442)


def test_scores_over_a_hundred_stratified_splits(patients):
    X, y = patients
    accuracies, others = [], []
    for seed in range(100):
        X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=seed)
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)
        scores = model.decision_function(X_test)
        fast = scores > 0
        accuracies.append(np.mean(fast == y_test))
        others.append(
            [recall_score(y_test, fast), f1_score(y_test, fast), roc_auc_score(y_test, scores)]
        )
    lowest_median_highest = np.percentile(accuracies, [0, 50, 100])
    assert lowest_median_highest == pytest.approx([0.667, 0.775, 0.856], abs=5e-4)
    assert np.median(others, axis=0) == pytest.approx([0.615, 0.650, 0.845], abs=5e-4)
