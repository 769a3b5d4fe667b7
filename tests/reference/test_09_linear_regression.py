"""Published results on least squares and the OLS summary."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from sklearn.datasets import make_regression
from statsmodels.stats.stattools import durbin_watson, jarque_bera


@pytest.fixture(scope="module")
def simulated():
    return make_regression(200, n_features=1, bias=100, noise=10, coef=True, random_state=1)


@pytest.fixture(scope="module")
def results(simulated):
    X, y, _ = simulated
    return sm.OLS(y, sm.add_constant(X)).fit()


def test_simulated_data(simulated):
    X, _, slope = simulated
    assert [X[0, 0], slope] == pytest.approx([0.232495, 86.447943], abs=5e-7)


def test_normal_equation_and_ols_agree(simulated, results):
    X, y, _ = simulated
    design = np.column_stack([np.ones(len(X)), X])
    for coefficients in (np.linalg.solve(design.T @ design, design.T @ y), results.params):
        assert coefficients == pytest.approx([99.791509, 86.961712], abs=5e-7)


def test_summary_figures(results):
    assert durbin_watson(results.resid) == pytest.approx(1.690, abs=5e-4)
    assert jarque_bera(results.resid) == pytest.approx((1.059, 0.589, 0.121, 3.262), abs=5e-4)
    assert results.condition_number == pytest.approx(1.16, abs=5e-3)
    assert results.rsquared == pytest.approx(0.9847, abs=5e-5)
    assert results.fvalue == pytest.approx(12_782, abs=0.5)


def test_durbin_watson_near_two_means_no_autocorrelation():
    independent = np.random.RandomState(0).normal(size=200)
    drifting = lfilter([1], [1, -0.9], independent)
    assert durbin_watson(independent) == pytest.approx(1.90, abs=5e-3)
    assert durbin_watson(drifting) == pytest.approx(0.11, abs=5e-3)
