"""Published results on Boston housing and polynomial features, reproduced on our data."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import PolynomialFeatures

from helpers import load_boston


@pytest.fixture(scope="module")
def boston():
    """All 13 features, as published. The lesson itself drops B."""
    table = load_boston()
    return table.drop(columns="MEDV"), table["MEDV"]


def test_boston_weights(boston):
    model = LinearRegression().fit(*boston)
    assert model.intercept_ == pytest.approx(36.459488, abs=5e-7)
    assert model.coef_ == pytest.approx(
        [
            *(-0.108011, 0.046420, 0.020559, 2.686734, -17.766611, 3.809865, 0.000692),
            *(-1.475567, 0.306049, -0.012335, -0.952747, 0.009312, -0.524758),
        ],
        abs=5e-7,
    )


def test_boston_predictions(boston):
    X, y = boston
    predicted = LinearRegression().fit(X, y).predict(X)
    assert predicted[:3] == pytest.approx([30.003843, 25.025562, 30.567597], abs=5e-7)
    assert predicted[-1] == pytest.approx(22.344212, abs=5e-7)
    assert predicted.min() == pytest.approx(-4.281311, abs=5e-7)
    assert root_mean_squared_error(y, predicted) == pytest.approx(4.679, abs=5e-4)


@pytest.mark.parametrize(("dropped", "r2"), [([], 0.741), (["B"], 0.734)])
def test_boston_training_r2(boston, dropped, r2):
    X, y = boston
    X = X.drop(columns=dropped)
    assert LinearRegression().fit(X, y).score(X, y) == pytest.approx(r2, abs=5e-4)


@pytest.mark.parametrize(
    ("folds", "r2"), [(KFold(5, shuffle=True, random_state=0), 0.709), (KFold(5), 0.353)]
)
def test_boston_cross_validated_r2(boston, folds, r2):
    scores = cross_val_score(LinearRegression(), *boston, cv=folds)
    assert scores.mean() == pytest.approx(r2, abs=5e-4)


def test_six_coefficients_from_two_points():
    expand = PolynomialFeatures(degree=2)
    terms, y = expand.fit_transform([[0.44, 0.68], [0.99, 0.23]]), [109.85, 155.72]
    new = expand.transform([[0.48, 0.18]])
    model = LinearRegression().fit(terms, y)
    assert model.coef_ == pytest.approx(
        [0, 19.460658, -15.922356, 27.828741, -2.529886, -14.489344], abs=5e-7
    )
    assert model.predict(new) == pytest.approx([126.382480], abs=5e-7)

    # The prediction is arbitrary: other weights fit both points exactly, and disagree with it.
    other = np.linalg.lstsq(terms, y)[0]
    assert terms @ other == pytest.approx(y)
    assert abs((new @ other).item() - 126.382480) > 10
