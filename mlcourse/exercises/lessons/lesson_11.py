"""Checks for lesson 11: multiple regression."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.preprocessing import PolynomialFeatures, scale

from helpers import load_california
from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_labels,
    as_number,
    as_table,
    call,
    close,
    expect,
)
from mlcourse.exercises.models import as_model, chosen_model, final_step, find_step
from mlcourse.exercises.verdict import Mistake

VALUE = "median_house_value"


def older_homes(decade_effect: object) -> str:
    answer = as_number(decade_effect, "decade_effect")
    homes = load_california()
    features = homes[["housing_median_age", "median_income", "total_rooms"]]

    def age_weight(table: pd.DataFrame | NDArray, *, constant: bool = True) -> float:
        return float(LinearRegression(fit_intercept=constant).fit(table, homes[VALUE]).coef_[0])

    right, alone = 10 * age_weight(features), 10 * age_weight(features[["housing_median_age"]])
    if close(answer, right / 1000, 0.5):
        raise Mistake(
            "thousands for dollars",
            "That is the change in thousands of dollars. Unlike Boston's, California's values "
            "are in dollars, and so is the weight: there is no need to convert it.",
        )
    standardised = age_weight(scale(features))
    per_deviation = (
        "That comes from the weight for one standard deviation of age, not for one year. Did you "
        "standardise? Fit on the original columns, so that the weight is in dollars per year."
    )
    expect(
        "decade_effect",
        answer,
        right,
        Lookalike(
            "one unit for ten",
            right / 10,
            "That is the change for one year. The task asks about homes that are ten years older.",
        ),
        Lookalike(
            "fitted alone",
            alone,
            "That is the slope when age is the only feature, so income and rooms are not held "
            "fixed. Put all three features into one model.",
        ),
        Lookalike(
            "another feature's weight",
            10 * age_weight(features[["median_income", "housing_median_age", "total_rooms"]]),
            "That comes from the weight of `median_income`. The weights follow the order of the "
            "columns that you fitted on: pick the one for `housing_median_age`.",
        ),
        Lookalike("standardised weight", standardised, per_deviation),
        Lookalike("standardised weight", 10 * standardised, per_deviation),
        Lookalike(
            "no constant",
            10 * age_weight(features, constant=False),
            "That is the result without an intercept, which forces the fit through zero and "
            "bends every weight. With statsmodels, did you leave out `add_constant`?",
        ),
        Lookalike(
            "target among features",
            0.0,
            f"The effect is about zero. Is `{VALUE}` among your features? The model then copies "
            "it and ignores the rest. Drop it from the features.",
        ),
        advice="Fit on the three features, find the weight of `housing_median_age` (the weights "
        "follow the order of the columns), and work out what ten years add.",
        tolerance=50,
    )
    return (
        f"With age as the only feature, ten years would add {alone:,.0f} dollars instead of "
        f"{right:,.0f}. Older areas tend to have lower incomes, which hides part of the difference."
    )


def _rooms_r2(table: pd.DataFrame, *, constant: bool = True) -> float:
    others, rooms = table.drop(columns="total_rooms"), table["total_rooms"]
    residuals = rooms - LinearRegression(fit_intercept=constant).fit(others, rooms).predict(others)
    # Without a constant, statsmodels measures variation from zero instead of from the mean.
    variation = rooms - rooms.mean() if constant else rooms
    return float(1 - (residuals**2).sum() / (variation**2).sum())


def _expect_vif(name: str, answer: float, table: pd.DataFrame) -> None:
    r2 = _rooms_r2(table)
    expect(
        name,
        answer,
        1 / (1 - r2),
        Lookalike(
            "R² for VIF",
            r2,
            f"`{name}` is the R² of the regression. A VIF is never below 1: it is 1 / (1 - R²).",
        ),
        Lookalike(
            "no constant",
            1 / (1 - _rooms_r2(table, constant=False)),
            f"`{name}` comes from a regression without an intercept, which mistakes a shared "
            "positive mean for collinearity. Did you leave out `add_constant`?",
        ),
        advice="Predict the rooms column from the two other columns of the same table, then "
        "put that R² into 1 / (1 - R²).",
        tolerance=0.05,
    )


def _expect_ratios(ratios: object, wanted: pd.DataFrame) -> None:
    # The VIF alone cannot vouch for the table: most ways of dividing bring it close to 1.
    table = as_array(as_table(ratios, "ratios"), "ratios", wanted.shape)
    meanings = ["rooms per household", "people per household", "`households` as it was"]
    for name, meaning in zip(wanted, meanings, strict=True):
        if not any(close(column, wanted[name], 0.051) for column in table.T):
            raise Mistake(
                "wrong ratios",
                f"No column of `ratios` holds {meaning}. Divide `total_rooms` and `population` "
                "by `households`, once each, and keep `households` to stand for size.",
            )


def cure_collinearity(vif_before: object, ratios: object, vif_after: object) -> str:
    before, after = as_number(vif_before, "vif_before"), as_number(vif_after, "vif_after")
    totals = load_california()[["total_rooms", "population", "households"]]
    wanted = totals.div(totals["households"], axis="index").assign(households=totals["households"])
    _expect_vif("vif_before", before, totals)
    _expect_ratios(ratios, wanted)
    _expect_vif("vif_after", after, wanted)
    return (
        f"The VIF falls from {before:.1f} to {after:.1f}, and no information is lost: size, "
        "roominess and crowding now have one column each."
    )


def shorter_check_up(kept: object) -> str:
    names = set(as_labels(kept, "kept").tolist())
    patients, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    columns = patients.columns
    if not names <= set(columns):
        raise Mistake(
            "not column names",
            "`kept` should hold names from `patients.columns`, such as `'age'`. If you have a "
            "mask of the weights that are not zero, use it to select from the columns.",
        )
    weights = Lasso(alpha=5).fit(scale(patients), progression).coef_
    if names == set(columns[weights != 0]):
        return (
            f"The lasso keeps {len(names)} of the {len(columns)} measurements. The others may "
            "still be related to the disease: they add too little beside these."
        )
    if names == set(columns[Lasso(alpha=5).fit(patients, progression).coef_ != 0]):
        raise Mistake(
            "unscaled features",
            "These are the columns that a lasso keeps in their original units. A column with a "
            "small spread needs a large weight, so the penalty hits it harder. Standardise first.",
        )
    if names == set(columns[weights > 0]):
        raise Mistake(
            "negative weights dropped",
            "You kept only the positive weights. A negative weight is in use too: it lowers the "
            "prediction. Keep every weight that is not zero.",
        )
    if names == set(columns[weights == 0]):
        raise Mistake(
            "dropped for kept",
            "These are the columns whose weight is zero, which the lasso dropped. List the others.",
        )
    raise Mistake(
        "wrong columns",
        "These are not the columns that we expect. Standardise, fit `Lasso(alpha=5)` on all the "
        "rows, and list the columns whose weight is not zero.",
    )


def beat_the_flat_model(value_model: object) -> str:
    model = chosen_model(as_model(value_model, "value_model"))
    california = load_california()
    X = california.drop(columns=[VALUE, "total_bedrooms", "ocean_proximity"])
    y = california[VALUE] / 1000
    survey = california.sample(1000, random_state=0).index
    unseen = california.index.difference(survey)[::10]
    if VALUE in getattr(model, "feature_names_in_", ()):
        raise Mistake(
            "target among features",
            f"Your model reads `{VALUE}`, the very thing that it should predict. Fit it on "
            "`X_survey`, which leaves that column out.",
        )
    if getattr(model, "n_features_in_", None) != X.shape[1]:
        raise Mistake(
            "steps outside the pipeline",
            f"Your model does not take the {X.shape[1]} columns of `X_survey`, so it cannot "
            "predict new rows by itself. Put every step inside one pipeline.",
        )
    if not hasattr(final_step(model), "coef_"):
        raise Mistake(
            "not a linear model",
            f"Your last step is `{type(final_step(model)).__name__}`. This exercise is about "
            "linear models: end with one such as `Ridge`, `Lasso` or `ElasticNet`.",
        )

    flat, yours = LinearRegression(), clone(model)
    for candidate in (flat, yours):
        candidate.fit(X.loc[survey], y[survey])
    flat_error, error = (
        mean_absolute_error(y[unseen], candidate.predict(X.loc[unseen]))
        for candidate in (flat, yours)
    )
    seen = (
        f"On unseen block groups your mean absolute error is {error:.1f} thousand dollars, "
        f"against {flat_error:.1f} for the flat model."
    )
    if error <= 0.99 * flat_error:
        return f"{seen} The same columns tell us more once the model may bend and combine them."
    if getattr(find_step(model, PolynomialFeatures), "degree", 1) == 1:
        raise Mistake(
            "still flat",
            f"{seen} A penalty alone cannot make a model bend. Try adding polynomial features.",
        )
    if mean_absolute_error(y[survey], yours.predict(X.loc[survey])) < 0.85 * error:
        raise Mistake(
            "overfits",
            f"{seen} It does much better on the survey itself, so it overfits. Try a lower "
            "degree or a stronger penalty, and compare them by cross-validation.",
        )
    raise Mistake(
        "not better yet",
        f"{seen} Is the penalty too strong, or are the new columns unscaled? Search over the "
        'degree and a wide range of `alpha`, with `scoring="neg_mean_absolute_error"`.',
    )


def _ridge_problems() -> Iterator[tuple[NDArray, NDArray, float]]:
    rng = np.random.default_rng(0)
    for rows, columns, alpha in [(20, 3, 5.0), (30, 2, 0.5), (4, 6, 2.0)]:
        features = rng.normal(3, 2, (rows, columns))
        yield features, 10 + features @ rng.normal(size=columns) + rng.normal(size=rows), alpha


def ridge_from_scratch(ridge_weights: object) -> str:
    for features, target, alpha in _ridge_problems():
        result = call(ridge_weights, "ridge_weights", features, target, alpha)
        name = "ridge_weights(...)"
        centred = features - features.mean(axis=0)
        expect(
            name,
            as_array(result, name, (features.shape[1],)),
            Ridge(alpha).fit(features, target).coef_,
            Lookalike(
                "no constant",
                Ridge(alpha, fit_intercept=False).fit(features, target).coef_,
                "These are the weights of a model with no intercept. Subtract the mean of each "
                "column, and of the target, before you solve.",
            ),
            Lookalike(
                "no penalty",
                LinearRegression().fit(features, target).coef_,
                "These are the plain least-squares weights. Where does `alpha` come in?",
            ),
            Lookalike(
                "penalty off the diagonal",
                np.linalg.pinv(centred.T @ centred + alpha) @ centred.T @ target,
                "It looks as if `alpha` was added to every entry of the matrix. It belongs on "
                "the diagonal only: multiply it by `np.eye`.",
            ),
            advice="Centre each column with `mean(axis=0)`, do not rescale, and compare your "
            "result with `Ridge` on a small example.",
            tolerance=1e-3,
        )
    if "Ridge" in getattr(getattr(ridge_weights, "__code__", None), "co_names", ()):
        raise Mistake(
            "library for scratch",
            "The weights are right, but your function uses `Ridge`. Solve the equation with "
            "`np.linalg.solve`, and keep any comparison with `Ridge` outside the function.",
        )
    return (
        "The last example had more columns than rows. The plain normal equation then has no "
        "single solution, but any positive `alpha` gives it one."
    )


CHECKS = {
    "11.1": older_homes,
    "11.2": cure_collinearity,
    "11.3": shorter_check_up,
    "11.4": beat_the_flat_model,
    "11.5": ridge_from_scratch,
}
