"""Checks for lesson 09, linear regression and OLS."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn.datasets import load_diabetes

from helpers import load_california, load_iris
from mlcourse.exercises.answers import Lookalike, as_array, as_choice, as_number, call, expect
from mlcourse.exercises.verdict import Mistake

_NO_CONSTANT = (
    "That comes from a line forced through the origin, which distorts the slope. Did you leave "
    "out `sm.add_constant`? `sm.OLS` does not add an intercept by itself."
)
_LEVEL_FOR_ALPHA = (
    "That interval is far too narrow. Did you pass the level as `alpha`? It is the share left "
    "outside the interval: one minus the level."
)


class _Fit:
    """A least-squares fit. It spares the checks the second that importing statsmodels takes."""

    def __init__(self, features: ArrayLike, target: ArrayLike, *, constant: bool = True) -> None:
        y = np.asarray(target, dtype=float)
        design = np.column_stack([np.ones(len(y)), features])[:, 0 if constant else 1 :]
        self.coefficients = np.linalg.lstsq(design, y)[0]
        self.residuals = y - design @ self.coefficients
        self.freedom = len(y) - design.shape[1]
        self.variance = self.residuals @ self.residuals / self.freedom
        self.covariance = self.variance * np.linalg.inv(design.T @ design)

    def interval(self, row: list[float], level: float, *, individual: bool = False) -> NDArray:
        """The interval for `row @ coefficients`, or for one new target with that design row."""
        variance = row @ self.covariance @ row + (self.variance if individual else 0)
        ends = stats.t.interval(level, self.freedom, row @ self.coefficients, np.sqrt(variance))
        return np.array(ends)


@cache
def _patients() -> pd.DataFrame:
    return load_diabetes(as_frame=True, scaled=False).frame


def _two_ends(value: object, name: str) -> NDArray:
    return np.sort(as_array(np.squeeze(as_array(value, name)), name, (2,)))


def normal_equation(least_squares: object) -> str:
    rng = np.random.default_rng(9)
    name = "least_squares(features, target)"
    for rows, columns in [(30, 3), (8, 1), (50, 5)]:
        features = rng.normal(2, 1, (rows, columns))
        target = 7 + features @ rng.normal(0, 3, columns) + rng.normal(size=rows)
        result = as_array(call(least_squares, "least_squares", features, target), name).ravel()
        right = _Fit(features, target).coefficients
        expect(
            name,
            result,
            right,
            Lookalike(
                "no constant",
                _Fit(features, target, constant=False).coefficients,
                f"For {columns} columns you return {columns} weights and no intercept, so the fit "
                "is forced through the origin. Put a column of ones before the features.",
            ),
            Lookalike(
                "intercept last",
                np.roll(right, -1),
                "The numbers are right, but the intercept comes last. Coefficients follow the "
                "order of the columns, so put the column of ones first.",
            ),
            advice=f"For features of shape {features.shape} it should hold {columns + 1} numbers: "
            "the intercept, then the weights. Build the design matrix from the arguments, and "
            "solve the normal equation.",
            tolerance=0.006,
        )
    return "The normal equation is the same for any number of features: only the matrix grows."


def _r_squared(truth: NDArray, guess: NDArray) -> float:
    return 1 - ((truth - guess) ** 2).sum() / ((truth - truth.mean()) ** 2).sum()


def own_r_squared(r_squared: object) -> str:
    rng = np.random.default_rng(9)
    truth = rng.normal(10, 3, 40)
    name = "r_squared(y_true, y_pred)"
    for guess in (0.5 * truth + rng.normal(6, 1, 40), truth + 6, truth, 20 - truth):
        right = _r_squared(truth, guess)
        expect(
            name,
            as_number(call(r_squared, "r_squared", truth, guess), name),
            right,
            Lookalike(
                "squared correlation",
                np.corrcoef(truth, guess)[0, 1] ** 2,
                "That is the squared correlation. It equals R² for a least-squares line on its "
                "training rows, but it ignores predictions that are all too high or too low. "
                "Use the residuals themselves.",
            ),
            Lookalike(
                "arguments swapped",
                _r_squared(guess, truth),
                "Your total sum of squares measures the spread of the predictions. The baseline "
                "must not depend on the model, so compute it from `y_true`.",
            ),
            Lookalike(
                "unexplained share",
                1 - right,
                "That is SSR / TSS, the share that is left unexplained. Subtract it from one.",
            ),
            Lookalike(
                "no constant",
                1 - ((truth - guess) ** 2).sum() / (truth**2).sum(),
                "That is the uncentred R², whose baseline always predicts zero. Subtract the mean "
                "of `y_true` before you square it for the total sum of squares.",
            ),
            advice=f"On our example it should be {right:.3f}. Compute 1 - SSR / TSS, and allow "
            "it to be negative.",
            tolerance=0.006,
        )
    return (
        f"Predictions that are all too high by 6 score {_r_squared(truth, truth + 6):.1f} on our "
        "example, although their correlation with the truth is perfect."
    )


def cautious_interval(slope_interval: object) -> str:
    flowers = load_iris().query("species == 'virginica'")
    length, width = flowers["petal_length"], flowers["petal_width"]
    fit = _Fit(length, width)
    expect(
        "slope_interval",
        _two_ends(slope_interval, "slope_interval"),
        fit.interval([0, 1], 0.99),
        Lookalike(
            "wrong confidence level",
            fit.interval([0, 1], 0.95),
            "That is the 95% interval, which the summary shows by default. For 99%, `conf_int` "
            "needs the share that is left outside: `alpha=0.01`.",
        ),
        Lookalike("level for alpha", fit.interval([0, 1], 0.01), _LEVEL_FOR_ALPHA),
        Lookalike(
            "column for row",
            np.sort([fit.interval([1, 0], 0.99)[1], fit.interval([0, 1], 0.99)[1]]),
            "Those are the upper ends of two intervals: a column of `conf_int`. Each coefficient "
            "has a row, so take the slope's row with `.loc`.",
        ),
        Lookalike(
            "intercept for slope",
            fit.interval([1, 0], 0.99),
            "That is the intercept's interval, from the first row. Take the slope's row.",
        ),
        Lookalike(
            "no constant", _Fit(length, width, constant=False).interval([1], 0.99), _NO_CONSTANT
        ),
        Lookalike(
            "arguments swapped",
            _Fit(width, length).interval([0, 1], 0.99),
            "That line predicts length from width, so its slope answers another question. In "
            "statsmodels the target comes first.",
        ),
        advice="Fit on the virginica rows only, and ask `conf_int` for a 99% interval.",
        tolerance=0.0051,
    )
    return (
        f"The 99% interval includes zero, but the 95% one starts at "
        f"{fit.interval([0, 1], 0.95)[0]:.3f}: 'significant' depends on where you draw the line."
    )


def one_patient(patient_interval: object) -> str:
    pressure, progression = _patients()["bp"], _patients()["target"]
    fit = _Fit(pressure, progression)
    right, average = fit.interval([1, 110], 0.95, individual=True), fit.interval([1, 110], 0.95)
    expect(
        "patient_interval",
        _two_ends(patient_interval, "patient_interval"),
        right,
        Lookalike(
            "confidence for prediction interval",
            average,
            "That is the interval for the average of all patients with this blood pressure. Most "
            "individuals fall outside it. Which columns add one person's own scatter?",
        ),
        Lookalike(
            "level for alpha", fit.interval([1, 110], 0.05, individual=True), _LEVEL_FOR_ALPHA
        ),
        Lookalike(
            "no constant",
            _Fit(pressure, progression, constant=False).interval([110], 0.95, individual=True),
            _NO_CONSTANT,
        ),
        advice="Predict `progression` from `bp` alone, then call `get_prediction` for a row whose "
        "`bp` is 110.",
        tolerance=2.5,  # Two standard deviations each way is near enough.
    )
    return (
        f"The patient's interval is {np.ptp(right) / np.ptp(average):.0f} times as wide as the "
        "interval for the average: most of the uncertainty is about the person, not the line."
    )


def _durbin_watson(values: ArrayLike) -> float:
    return float((np.diff(values) ** 2).sum() / np.square(values).sum())


def neighbours(district_dw: object, autocorrelation: object) -> str:
    value = as_number(district_dw, "district_dw")
    choice = as_choice(autocorrelation, "autocorrelation", ["positive", "none", "negative"])
    districts = load_california()
    income, price = districts["median_income"], districts["median_house_value"]
    right = _durbin_watson(_Fit(income, price).residuals)
    if abs(value - 2) < 0.1:
        raise Mistake(
            "rows shuffled",
            f"`district_dw` is {value:.2f}, as for rows in random order. Did you shuffle or split "
            "them? That hides the link between neighbours. Keep the table's own order.",
        )
    expect(
        "district_dw",
        value,
        right,
        Lookalike(
            "target for residuals",
            _durbin_watson(price),
            "That is the statistic of the house values themselves. The assumption is about the "
            "errors, so pass the fit's `resid`.",
        ),
        Lookalike(
            "no constant",
            _durbin_watson(_Fit(income, price, constant=False).residuals),
            _NO_CONSTANT,
        ),
        advice="Predict the house value from the income, and pass the residuals to "
        "`durbin_watson`.",
        tolerance=0.0051,
    )
    if choice != "positive":
        raise Mistake(
            "statistic misread",
            f"Your statistic, {right:.2f}, is right, but not its reading. Uncorrelated residuals "
            "give about 2. It adds up the jumps between neighbouring residuals, so what does a "
            "much smaller value say about neighbours?",
        )
    return (
        f"Neighbouring residuals have a correlation of about {1 - right / 2:.2f}, so these rows "
        "hold less information than their number suggests, and the usual intervals are too narrow."
    )


def bootstrap(bootstrap_slopes: object) -> str:
    name = "bootstrap_slopes"
    slopes = as_array(np.squeeze(as_array(bootstrap_slopes, name)), name, (None,))
    if len(slopes) < 500:
        raise Mistake(
            "too few resamples",
            f"There are {len(slopes)} slopes, too few for a steady standard deviation. Make at "
            "least 500.",
        )
    bmi, progression = _patients()["bmi"], _patients()["target"]
    fit = _Fit(bmi, progression)
    centred = bmi - bmi.mean()
    # The bootstrap's spread approaches the robust (sandwich) standard error.
    robust = np.linalg.norm(centred * fit.residuals) / (centred @ centred)
    mean, spread = slopes.mean(), slopes.std()
    if spread < 1e-6:
        raise Mistake(
            "identical resamples",
            "Every slope is the same, so every clinic had the same patients. Did you draw "
            "without replacement, or use the same seed for every draw?",
        )
    if abs(mean) < 0.3 < spread:
        raise Mistake(
            "pairs broken",
            f"Your slopes average {mean:.2f}, as if BMI and progression were unrelated. Did you "
            "draw them separately? Draw whole rows, so that each patient keeps both numbers.",
        )
    expect(
        f"np.mean({name})",
        mean,
        fit.coefficients[1],
        advice="The slopes should centre on the slope of the whole table. Predict `progression` "
        "from `bmi`, with an intercept, and keep only the slope.",
        tolerance=0.4,
    )
    # Chance moves a standard deviation by a share of about 1 / sqrt(2n). Allow five times that.
    if abs(spread / robust - 1) > 0.01 + 5 / np.sqrt(2 * len(slopes)):
        raise Mistake(
            "wrong resample size",
            f"Your slopes have a standard deviation of {spread:.2f}, but we expect about "
            f"{robust:.2f}. Does each clinic have {len(bmi)} real patients, drawn from `pool` "
            "with replacement? Another size, or simulated errors, would change the spread.",
        )
    return (
        f"Your standard deviation is {spread:.2f}. With many draws it settles near the robust "
        f"standard error, about {robust:.2f}, and not the classical "
        f"{np.sqrt(fit.covariance[1, 1]):.2f}, because the bootstrap does not assume equal spread."
    )


CHECKS = {
    "9.1": normal_equation,
    "9.2": own_r_squared,
    "9.3": cautious_interval,
    "9.4": one_patient,
    "9.5": neighbours,
    "9.6": bootstrap,
}
