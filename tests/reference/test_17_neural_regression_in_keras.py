"""Published mean absolute errors, in dollars, for California housing."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression

from tests.reference.published_networks import california, in_new_process, regression_errors


@pytest.mark.parametrize(
    ("seed", "expected"),
    [(0, [87_987, 51_230, 32_155]), (1, [87_555, 51_183, 32_594]), (2, [88_801, 51_351, 32_518])],
)
def test_baselines(seed, expected):
    X_train, X_test, y_train, y_test = california(seed)
    models = [
        DummyRegressor(strategy="median"),
        LinearRegression(),
        HistGradientBoostingRegressor(random_state=0),
    ]
    errors = [np.abs(m.fit(X_train, y_train).predict(X_test) - y_test).mean() for m in models]
    assert errors == pytest.approx(expected, abs=1)


def test_networks_with_seed_0():
    """32-bit training varies by processor, so allow 2%. The designs differ by 13% or more."""
    expected = {"tiny, dropout": 55_733, "tiny": 42_090, "wide": 36_692}
    assert in_new_process(regression_errors) == pytest.approx(expected, rel=0.02)
