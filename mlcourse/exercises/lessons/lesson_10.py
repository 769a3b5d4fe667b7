"""Checks for lesson 10, curve fitting and optimisation."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray
from scipy.optimize import OptimizeResult, minimize
from sklearn.datasets import load_breast_cancer

from helpers import load_iris
from mlcourse.exercises.answers import (
    WRONG_VALUE,
    Lookalike,
    as_array,
    as_flat,
    as_number,
    call,
    close,
    expect,
)
from mlcourse.exercises.verdict import Mistake


def _flat(value: object, name: str, length: int) -> NDArray:
    if isinstance(value, OptimizeResult):
        raise Mistake(
            "whole result for point",
            f"`{name}` is the search's whole report. The point that it found is in its `x`.",
        )
    return as_flat(value, name, length)


def area_from_perimeter(area_at_150: object) -> str:
    samples = load_breast_cancer(as_frame=True).data
    perimeter, area = samples["worst perimeter"], samples["worst area"]
    parabola = np.polyfit(perimeter, area, 2)
    right = np.polyval(parabola, 150)
    expect(
        "area_at_150",
        as_number(area_at_150, "area_at_150"),
        right,
        *(
            Lookalike(
                "wrong degree",
                Polynomial.fit(perimeter, area, degree)(150),
                f"That is the prediction of a polynomial of degree {degree}. The degree is the "
                "highest power, not the number of coefficients. Use degree 2.",
            )
            for degree in (1, 3, 4, 5, 6, 7)
        ),
        Lookalike(
            "rescaled coefficients",
            np.polyval(Polynomial.fit(perimeter, area, 2).coef.astype(float), 150),
            "Did you pass the `coef` of a `Polynomial` to `np.polyval`? They belong to a rescaled "
            "feature, and run the other way. Call the curve itself with 150.",
        ),
        Lookalike(
            "arguments swapped",
            np.polyval(np.polyfit(area, perimeter, 2), 150),
            "That is the perimeter predicted for an area of 150. NumPy's fitting functions take "
            "the feature first and the target second.",
        ),
        Lookalike(
            "coefficients reversed",
            np.polyval(parabola[::-1], 150),
            "Your coefficients were read in the wrong order. `np.polyfit` and `np.polyval` put "
            "the highest power first, but `Polynomial` puts it last. Keep to one of the two.",
        ),
        advice="Fit degree 2 on all rows, then call the fitted curve with 150.",
        tolerance=0.1,
    )
    return (
        f"A circle would have {150**2 / (4 * np.pi):.0f}, not {right:.0f}. No shape encloses more "
        "than a circle for its perimeter, and nuclei have uneven outlines."
    )


def gradient_by_nudging(numerical_gradient: object) -> str:
    name = "numerical_gradient(function, point)"
    cases: list[tuple[Callable[[NDArray], float], list[float], list[float]]] = [
        (lambda p: p[0] ** 2 + 3 * p[0] * p[1], [1.0, 2.0], [8, 3]),
        (lambda p: np.sin(p[0]) + p[1] * p[2] ** 2, [0.0, -1.5, 2.0], [1, 4, -6]),
        (lambda p: p[0] ** 3, [0.5], [0.75]),
    ]
    for function, point, slopes in cases:
        result = call(numerical_gradient, "numerical_gradient", function, np.array(point))
        right = np.array(slopes, dtype=float)
        found = np.atleast_1d(np.squeeze(as_array(result, name)))
        if len(right) > 1 and found.size and np.allclose(found, right.sum(), atol=0.05):
            raise Mistake(
                "all nudged together",
                "You get the sum of the slopes. Did you nudge every coordinate at once? Each "
                "slope is measured with the other coordinates held still, so use a loop.",
            )
        expect(
            name,
            _flat(found, name, len(right)),
            right,
            Lookalike(
                "wrong nudge width",
                2 * right,
                "Every slope is twice too large. A nudge each way covers twice the nudge, so "
                "divide by that whole distance.",
            ),
            Lookalike(
                "wrong sign",
                -right,
                "Every slope has the wrong sign. The gradient points uphill: subtract the value "
                "behind the point from the value ahead of it.",
            ),
            advice=f"At {point}, our function has the slopes {slopes}, but you return "
            f"{found.round(3).tolist()}. Use a small nudge, on a fresh copy of the point each "
            "time, and divide by the distance covered.",
            tolerance=0.035,
        )
    return (
        "Nudging calls the function for every coordinate, which is too slow for training a large "
        "model, but it is the standard way to test a formula for the gradient."
    )


def working_rate(good_rate: object) -> str:
    rate = as_number(good_rate, "good_rate")
    if rate <= 0:
        raise Mistake(
            "wrong sign",
            "The rate must be above zero. The step already subtracts the gradient, so a negative "
            "rate climbs, and zero stands still.",
        )
    # Each step multiplies a coordinate's distance from the minimum by a fixed factor.
    steep, gentle = 1 - 80 * rate, 1 - 8 * rate
    if steep <= -1:
        raise Mistake(
            "rate too large",
            f"With a rate of {rate:g}, each step in `b` jumps over the minimum and lands at least "
            "as far away, so the search never settles. Try a smaller rate.",
        )
    distance = np.hypot(steep**50, 2 * gentle**50)
    if distance > 0.01 and abs(steep) > gentle:
        raise Mistake(
            "rate too large",
            f"After 50 steps you are still {distance:.4f} away, because `b` keeps bouncing from "
            "wall to wall. Try a slightly smaller rate.",
        )
    if distance > 0.01:
        raise Mistake(
            "rate too small",
            f"After 50 steps you are still {distance:.4f} away, because `w` crawls down its "
            "gentle slope. Try a larger rate.",
        )
    return (
        f"Each step multiplies the error in `b` by {steep:.2f} and in `w` by {gentle:.2f}. The "
        "steep direction sets the largest rate that works, and the gentle one the smallest."
    )


def least_absolute_error(sturdy_line: object) -> str:
    line = _flat(sturdy_line, "sturdy_line", 2)
    flowers = load_iris()
    lengths, widths = flowers["petal_length"].to_numpy(), flowers["petal_width"].to_numpy(copy=True)
    widths[100] = 25

    def error(theta: NDArray) -> float:
        return np.abs(theta[0] + theta[1] * lengths - widths).mean()

    squares = np.polyfit(lengths, widths, 1)[::-1]
    lowest = minimize(error, squares, method="Nelder-Mead").fun
    # The loss is nearly level around its minimum, so a line is judged by its loss.
    good_enough = lowest + 0.0005
    if error(line) <= good_enough:
        return (
            f"Your slope is {line[1]:.2f}, where the one typing error drags least squares to "
            f"{squares[1]:.2f}. The choice of loss decides what 'best' means."
        )
    if error(line[::-1]) <= good_enough:
        raise Mistake(
            "coefficients reversed", "That is the right line as (w, b). Put the intercept first."
        )
    if close(line, squares, 0.01) or close(line[::-1], squares, 0.01):
        raise Mistake(
            "squared for absolute error",
            "That is the least-squares line, which the wild value pulls upwards. Does your loss "
            "square the residuals? Take `np.abs` of them instead.",
        )
    if close(line, np.polyfit(lengths, flowers["petal_width"], 1)[::-1], 0.002):
        raise Mistake(
            "wild value repaired",
            "That is the least-squares line with the typing error put right. It is a good line, "
            "but wild values are not always so easy to spot. Keep `widths` as it is, and let the "
            "absolute error do the work.",
        )
    raise Mistake(
        WRONG_VALUE,
        f"Your line has a mean absolute error of {error(line):.4f}, but {lowest:.4f} is possible. "
        "Check your loss, then restart the search from where it stopped, or from another point.",
    )


def _terrain(point: NDArray) -> float:
    x, y = point
    return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2 + x + y


def deepest_valley(lowest_point: object) -> str:
    point = _flat(lowest_point, "lowest_point", 2)
    starts = [(x, y) for x in (-3, 3) for y in (-3, 3)]
    deepest, *others = sorted(
        (minimize(_terrain, start, method="Nelder-Mead") for start in starts),
        key=lambda found: found.fun,
    )
    if close(point, deepest.x, 0.007):
        return (
            f"The terrain has {len(others) + 1} valleys. Yours reaches {deepest.fun:.2f}, and the "
            f"next deepest only {others[0].fun:.2f}: one search alone could not have told you."
        )
    if any(close(point, other.x, 0.3) for other in others):
        raise Mistake(
            "local minimum",
            f"Your point, at a height of {_terrain(point):.2f}, is in a valley, but another one "
            "is deeper. A downhill search stays near its start. Try several starts, or a grid.",
        )
    if close(point, deepest.x, 0.5):
        raise Mistake(
            "not converged",
            "You are in the right valley, but not yet at its bottom. Was the grid too coarse? "
            "Start Nelder-Mead from your point.",
        )
    raise Mistake(
        WRONG_VALUE,
        f"Your point has a height of {_terrain(point):.4g}, and is not at the bottom of any "
        "valley. Leave the result's `x`, with the coordinates in the order (x, y).",
    )


def _descend(
    theta: NDArray, design: NDArray, y: NDArray, rate: float, size: int, *, mean: bool = True
) -> NDArray:
    for first in range(0, len(y), size):
        rows, targets = design[first : first + size], y[first : first + size]
        theta = theta - rate * 2 * rows.T @ (rows @ theta - targets) / (len(rows) if mean else 1)
    return theta


def mini_batches(one_epoch: object) -> str:
    rng = np.random.default_rng(10)
    name = "one_epoch(...)"
    for rows, columns, rate, size in [(12, 2, 0.05, 4), (11, 3, 0.1, 4), (5, 2, 0.02, 1)]:
        design = np.column_stack([np.ones(rows), rng.normal(size=(rows, columns - 1))])
        theta, y = rng.normal(size=columns), rng.normal(3, 1, rows)
        whole = rows - rows % size
        expect(
            name,
            _flat(call(one_epoch, "one_epoch", theta, design, y, rate, size), name, columns),
            _descend(theta, design, y, rate, size),
            Lookalike(
                "wrong sign",
                _descend(theta, design, y, -rate, size),
                "Your steps go uphill. Use prediction minus target in the gradient, and subtract "
                "the step.",
            ),
            Lookalike(
                "sum for mean",
                _descend(theta, design, y, rate, size, mean=False),
                "Your steps grow with the size of the batch. The loss is a mean, so divide the "
                "gradient by the number of rows in the batch.",
            ),
            Lookalike(
                "factor of two missing",
                _descend(theta, design, y, rate / 2, size),
                "Your steps are half as long as they should be. The slope of a squared error "
                "has a factor of 2.",
            ),
            Lookalike(
                "last batch dropped",
                _descend(theta, design[:whole], y[:whole], rate, size),
                f"With {rows} rows in batches of {size}, you never use the last {rows % size}. "
                "An epoch visits every row, so take a step for the short batch too.",
            ),
            advice=f"We tried {rows} rows in batches of {size}. Update `theta` after every batch, "
            "and divide by the number of rows that the batch really has.",
            tolerance=1e-4,
        )
    return (
        "One pass through the rows now gives several steps instead of one. In practice the rows "
        "are shuffled before each epoch, so that each batch resembles the whole table."
    )


CHECKS = {
    "10.1": area_from_perimeter,
    "10.2": gradient_by_nudging,
    "10.3": working_rate,
    "10.4": least_absolute_error,
    "10.5": deepest_valley,
    "10.6": mini_batches,
}
