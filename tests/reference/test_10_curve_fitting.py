"""Published results on polynomial fits and on searching a surface with several minima."""

import numpy as np
import pytest
from scipy import optimize

COARSE, FINE = slice(-10, 10.01, 5), slice(-10, 10.01, 0.1)


def bumpy(point):
    x, y = point
    return (np.sin(x) + 0.05 * x**2) + (np.sin(y) + 0.05 * y**2)


def test_cubic_through_six_points():
    cubic = np.polyfit(np.arange(6), [0, 0.8, 0.9, 0.1, -0.8, -1], 3)
    assert cubic == pytest.approx([0.087037, -0.813492, 1.693122, -0.039683], abs=5e-7)
    assert np.polyval(cubic, [0.5, 3.5, 10, 3, 4]) == pytest.approx(
        [0.614385, -0.347321, 22.579365, 0.068254, -0.712698], abs=5e-7
    )


def test_coarse_grid():
    point, _, _, values = optimize.brute(bumpy, (COARSE, COARSE), finish=None, full_output=True)
    assert point.tolist() == [0, 0]
    assert values.diagonal()[[0, 3, 4]] == pytest.approx([11.0880, 0.5822, 8.9120], abs=5e-5)


def test_grid_refined_in_x_only():
    point, value, *_ = optimize.brute(bumpy, (FINE, COARSE), finish=None, full_output=True)
    assert [*point, value] == pytest.approx([-1.4, 0, -0.8874], abs=5e-5)


def test_search_cut_short():
    point, value, _, calls, _ = optimize.fmin(
        bumpy,
        (-1.4, 0),
        xtol=0.001,
        ftol=0.001,
        maxiter=15,
        maxfun=20,
        full_output=True,
        disp=False,
    )
    assert calls == 20
    assert [*point, value] == pytest.approx([-1.4831, -0.0044, -0.8905], abs=5e-5)


def test_search_ends_in_a_local_minimum():
    point, value, iterations, calls, _ = optimize.fmin(
        bumpy, (2, 2), maxiter=250, full_output=True, disp=False
    )
    # The surface and the start are symmetric, so a tie decides which coordinate is which.
    assert [*sorted(point), value] == pytest.approx([4.271069, 4.271073, 0.015826], abs=5e-7)
    assert (iterations, calls) == (46, 86)


def test_global_minimum():
    point, value, *_ = optimize.brute(bumpy, (FINE, FINE), full_output=True)
    assert point == pytest.approx([-1.4275, -1.4275], abs=1e-4)
    assert value == pytest.approx(-1.7757, abs=5e-5)
