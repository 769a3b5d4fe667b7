"""Checks for lesson 17: neural regression in Keras."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers import load_california
from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_number,
    call,
    expect,
    wrong_type,
)
from mlcourse.exercises.networks import activations, as_network, never_fitted, validated_on
from mlcourse.exercises.verdict import Mistake


def rent_units(rent_dollars: object, mae_dollars: object, rmse_dollars: object) -> str:
    mean, std, z, mae, mse = 1500, 400, -0.5, 0.3, 0.16
    expect(
        "rent_dollars",
        as_number(rent_dollars, "rent_dollars"),
        z * std + mean,
        Lookalike(
            "mean not added",
            z * std,
            "`rent_dollars` is negative: it is the distance from the average rent, not a rent. "
            "Add the mean back.",
        ),
        advice="Undo the standardising in reverse order: multiply first, then add.",
    )
    expect(
        "mae_dollars",
        as_number(mae_dollars, "mae_dollars"),
        mae * std,
        Lookalike(
            "mean added to an error",
            mae * std + mean,
            "`mae_dollars` is larger than the average rent. Did you add the mean? An error is a "
            "difference of two rents, so the mean cancels. Only multiply.",
        ),
        advice="The error is counted in standard deviations. How many dollars is one of those?",
    )
    expect(
        "rmse_dollars",
        as_number(rmse_dollars, "rmse_dollars"),
        mse**0.5 * std,
        *(
            Lookalike(
                "squared units",
                value,
                "`mse_z` is in *squared* standard deviations, so multiplying it by `rent_std` "
                "does not give dollars. Take its square root first, then multiply.",
            )
            for value in (mse * std, (mse * std) ** 0.5, mse * std**2)
        ),
        advice="Take the root to get standard deviations, then convert it like the MAE.",
    )
    return "The RMSE is never below the MAE, since squaring gives large misses extra weight."


def dropout_by_hand(drop_out: object) -> str:
    H = np.random.default_rng(17).uniform(1, 2, size=(400, 50))
    name = "drop_out(H, rate, rng)"
    for rate in (0.2, 0.6):
        result = call(drop_out, "drop_out", H, rate, np.random.default_rng(0))
        result = as_array(result, name, H.shape)
        off = result == 0
        if off.any() and not off.all() and ((off == off[0]).all() or (off == off[:, :1]).all()):
            raise Mistake(
                "one mask for all",
                "Your function switches off whole rows or whole columns. Dropout decides afresh "
                "for every value, so draw random numbers with the full shape of `H`.",
            )
        expect(
            "the share switched off",
            off.mean(),
            rate,
            Lookalike(
                "rate means kept",
                1 - rate,
                f"With a rate of {rate}, you switched off {off.mean():.0%} of the values. The rate "
                "is the share that is *dropped*. Turn your comparison round.",
            ),
            advice=f"With a rate of {rate}, about that share of the values should become zero.",
            tolerance=0.03,
        )
        expect(
            name,
            result[~off],
            H[~off] / (1 - rate),
            Lookalike(
                "survivors not rescaled",
                H[~off],
                "The surviving values are unchanged, so the next layer would receive less in "
                "training than in prediction. Divide them by the share that is kept.",
            ),
            Lookalike(
                "mask returned",
                np.full(H.shape, 1 / (1 - rate))[~off],
                "Every surviving value is the same, so nothing of `H` reaches the next layer. "
                "Multiply `H` by your table of switches.",
            ),
            advice=f"With a rate of {rate}, a share of {1 - rate:g} survives. Scale the survivors "
            "so that, on average, each value stays what it was.",
        )
    again = call(drop_out, "drop_out", H, rate, np.random.default_rng(1))
    if np.array_equal(as_array(again, name, H.shape) == 0, off):
        raise Mistake(
            "generator ignored",
            "Your function switches off the same values whichever generator we pass, so every "
            "training step would lose the same units. Draw from the `rng` that it is given.",
        )
    return "The average is unchanged, which is why the layer can do nothing when predicting."


def _stop(losses: list[float], patience: int) -> tuple[int, int]:
    best = 0
    for position, loss in enumerate(losses):
        if loss < losses[best]:
            best = position
        if position - best >= patience:
            break
    return position + 1, best + 1


def stopping_rule(early_stop: object) -> str:
    cases: list[tuple[list[float], int]] = [
        ([9, 7, 5, 6, 7, 8, 2, 3], 3),
        ([9, 8, 8.5, 7, 7.5, 6, 6.5, 7, 8], 2),
        ([9, 4, 8, 7, 6, 5, 3], 3),
        ([6, 5, 4, 3, 3.5], 2),
        ([5, 4, 4, 4, 1], 2),
        ([1, 2, 0.5], 1),
    ]
    for losses, patience in cases:
        name = f"early_stop({losses}, {patience})"
        result = as_array(call(early_stop, "early_stop", losses, patience), name, (2,))
        last, best = _stop(losses, patience)
        seen = f"`{name}` gives ({result[0]:g}, {result[1]:g}), but we expect ({last}, {best})."
        expect(
            name,
            result,
            (last, best),
            Lookalike(
                "counted from zero",
                (last - 1, best - 1),
                f"{seen} Both are one too small: list positions start at 0, but epochs at 1.",
            ),
            Lookalike(
                "looked ahead",
                (last, np.argmin(losses) + 1),
                f"{seen} Your best epoch comes after the stop, so it would never have run. Keep "
                "track of the best while you go through the list.",
            ),
            Lookalike(
                "waited too long",
                _stop(losses, patience + 1),
                f"{seen} Does it wait one epoch too many? Stop as soon as the count of epochs "
                "without a new best *reaches* `patience`.",
            ),
            advice=f"It gives ({result[0]:g}, {result[1]:g}) instead of ({last}, {best}). Compare "
            "each loss with the best so far, not the one before. A tie is no improvement, and a "
            "new best sets the count back to zero.",
        )
    return "Stopping can miss a later, lower valley. More patience trades time for that chance."


def diabetes_network(
    progress_network: object, progress_predictions: object, progress_mae: object
) -> str:
    network = as_network(progress_network, "progress_network")
    X, y = load_diabetes(return_X_y=True, scaled=False)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    if (last := activations(network)[-1:]) != ["linear"]:
        raise Mistake(
            "activation on the output",
            f"Your network ends in `{''.join(last)}`, which limits the values that it can give. "
            "A standardised target is often negative. End with `layers.Dense(1)` alone.",
        )
    predicted = as_array(progress_predictions, "progress_predictions")
    if predicted.size == len(y_train):
        raise Mistake(
            "scored on training rows",
            f"You have {predicted.size} predictions, one for each training row. Those would "
            "flatter the network. Predict for `patients_test`.",
        )
    predicted = as_array(predicted.squeeze(), "progress_predictions", (len(y_test),))
    if np.abs(predicted).max() < 10:
        raise Mistake(
            "not in original units",
            f"Your predictions average {predicted.mean():.1f}, but the target averages about "
            f"{y_train.mean():.0f}. If you standardised it, convert the predictions back. If you "
            "did not, the network has not yet grown to that size: standardise it.",
        )
    mae = np.abs(y_test - predicted).mean()
    if mae < 30:
        raise Mistake(
            "trained on test rows",
            f"An MAE of {mae:.1f} is far better than these features allow for new patients. Did "
            "the network see the test rows? Fit it on `patients_train` only.",
        )
    expect(
        "progress_mae",
        as_number(progress_mae, "progress_mae"),
        mae,
        Lookalike(
            "column minus flat array",
            np.abs(y_test - predicted[:, None]).mean(),
            "`progress_mae` compares every prediction with every patient. That happens when a "
            "column is subtracted from a flat array. Flatten the predictions with `ravel`.",
        ),
        advice="It should be the mean absolute gap between `progress_test` and your predictions.",
        tolerance=0.5,
    )
    mse, spread = np.mean((y_test - predicted) ** 2), y_train.std()
    if validated_on(network, [mae, mse, mae / spread, mse / spread**2]):
        raise Mistake(
            "tuned on test rows",
            "Your network's validation loss is exactly its loss on the test rows. Did you pass "
            "them as `validation_data`? If they choose when to stop, they cannot judge the "
            "result. Hold out some of `patients_train` instead.",
        )
    if mae >= 52:
        raise Mistake(
            "too inaccurate",
            f"Your MAE is {mae:.1f}, and always guessing the median gives "
            f"{np.abs(y_test - np.median(y_train)).mean():.1f}. Scale the features and the "
            "target, keep the network small, and stop early on some of the training rows.",
        )
    line = LinearRegression().fit(X_train, y_train).predict(X_test)
    if np.allclose(predicted, line, rtol=0, atol=1e-4):
        raise Mistake(
            "not the network's predictions",
            "`progress_predictions` are exactly those of linear regression. That is the rival: "
            "leave the predictions of `progress_network`, so that we can compare the two.",
        )
    if never_fitted(network):
        raise Mistake(
            "not the network's predictions",
            "`progress_network` still has its starting weights, so these predictions cannot be "
            "its own. Leave the network that you fitted, and predict with that.",
        )
    linear = np.abs(y_test - line).mean()
    return (
        f"Your MAE is {mae:.1f}, and linear regression's is {linear:.1f}. With only "
        f"{len(y_test)} test patients, a gap of a point or two could be luck."
    )


def _numeric_features(function: object, rows: pd.DataFrame) -> NDArray:
    name = "better_features(table)"
    result = call(function, "better_features", rows)
    try:
        table = np.array(result, dtype=float)
    except (TypeError, ValueError):
        raise wrong_type(name, result, "a table of numbers only (encode or drop text)") from None
    as_array(np.where(np.isnan(table), 0, table), name, (len(rows), None))
    if isinstance(result, pd.DataFrame) and result.index.sort_values().equals(rows.index):
        return table[np.argsort(result.index)]
    return table


def handmade_features(better_features: object) -> str:
    california = load_california()
    y = california.pop("median_house_value").to_numpy()
    rest, _ = train_test_split(np.arange(len(y)), random_state=0)
    train, val = train_test_split(rest, test_size=0.2, random_state=0)

    def error(X: NDArray) -> float:
        fill = SimpleImputer(strategy="median", keep_empty_features=True)
        model = make_pipeline(fill, StandardScaler(), LinearRegression()).fit(X[train], y[train])
        return float(np.abs(y[val] - model.predict(X[val])).mean())

    # One call for all the rows, so that one-hot columns agree between the parts.
    mae = error(_numeric_features(better_features, california))
    plain = error(california.select_dtypes("number").to_numpy())
    seen = f"Your features give a validation MAE of {mae:,.0f} dollars, against {plain:,.0f}"
    if 0.95 * plain < mae < 0.999 * plain:
        raise Mistake(
            "not far enough",
            f"{seen} for the plain ones. That is progress, and the goal is {0.95 * plain:,.0f}. "
            "Keep what you have and add another idea. Ratios and distances have a few huge "
            "values, so they help much more after `np.log`.",
        )
    if mae > 0.95 * plain:
        raise Mistake(
            "too inaccurate",
            f"{seen} for the plain ones. The goal is {0.95 * plain:,.0f}. Sums and multiples of "
            "columns give a linear model nothing new. Try ratios, logarithms and distances, and "
            "keep the original columns too.",
        )
    return f"{seen}. What you know about the world can do part of a hidden layer's work."


CHECKS = {
    "17.1": rent_units,
    "17.2": dropout_by_hand,
    "17.3": stopping_rule,
    "17.4": diabetes_network,
    "17.5": handmade_features,
}
