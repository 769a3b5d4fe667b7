"""Checks for lesson 15: neural networks."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_number,
    call,
    close,
    expect,
    wrong_type,
)
from mlcourse.exercises.models import SCALERS, as_model, chosen_model, final_step, find_step, steps
from mlcourse.exercises.verdict import Mistake


def parameter_count(count_parameters: object) -> str:
    for sizes in ([5, 3, 1], [64, 32, 10], [4, 32, 8, 3], [7, 1]):
        name = f"count_parameters({sizes})"
        weights = sum(inputs * units for inputs, units in pairwise(sizes))
        expect(
            name,
            as_number(call(count_parameters, "count_parameters", sizes), name),
            weights + sum(sizes[1:]),
            Lookalike(
                "biases left out",
                weights,
                f"`{name}` gives {weights}, which counts only the weights. Biases are learned "
                "too. Add one for each unit.",
            ),
            Lookalike(
                "biases for the inputs",
                weights + sum(sizes),
                f"`{name}` is too large by {sizes[0]}, the number of features. Did you give them "
                "biases? Features are only data: count biases from the second size onwards.",
            ),
            advice="For every pair of neighbouring sizes, each unit has one weight for each "
            "input, and one bias.",
        )
    return "Nearly all the parameters are weights, which grow with the product of two widths."


def exclusive_or(W_xor: object, b_xor: object, w_xor: object) -> str:
    cases = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    sums = cases @ as_array(W_xor, "W_xor", (2, 2)) + as_array(b_xor, "b_xor", (2,))
    outputs = np.maximum(sums, 0) @ as_array(w_xor, "w_xor", (2,))
    if close(outputs, [0, 1, 1, 0], 0.01):
        return "A unit that is off for some cases and on for others supplies the bend a line lacks."
    seen = f"Your network gives {(outputs.round(2) + 0).tolist()} instead of [0, 1, 1, 0]."
    if (sums >= 0).all():
        raise Mistake(
            "no unit switches off",
            f"{seen} No sum is ever negative, so ReLU changes nothing and the network is linear. "
            "Give one unit a negative bias or weight.",
        )
    raise Mistake(
        "wrong outputs",
        f"{seen} Print `np.maximum(X_xor @ W_xor + b_xor, 0)` to see what each unit does. Its "
        "weights are a *column* of `W_xor`.",
    )


def relu_backpropagation(relu_gradient: object) -> str:
    rng = np.random.default_rng(15)
    for rows, features, units in ((12, 2, 3), (7, 5, 4)):
        X, y = rng.normal(size=(rows, features)), np.arange(rows) % 2
        shapes = {"W1": (features, units), "b1": (units,), "w2": (units,), "b2": (1,)}
        params = {name: rng.normal(size=shape) for name, shape in shapes.items()}
        H = np.maximum(X @ params["W1"] + params["b1"], 0)
        blame = np.outer((expit(H @ params["w2"] + params["b2"]) - y) / rows, params["w2"])
        right = X.T @ (blame * (H > 0))
        name = "relu_gradient(params, X, y)"
        expect(
            name,
            as_array(call(relu_gradient, "relu_gradient", params, X, y), name, right.shape),
            right,
            Lookalike(
                "slope of tanh",
                X.T @ (blame * (1 - H**2)),
                "Your gradient multiplies the blame by `1 - H**2`. That is the slope of tanh, so "
                "it describes another network. What is ReLU's slope on each side of zero?",
            ),
            Lookalike(
                "slope left out",
                X.T @ blame,
                "Your gradient blames a unit even in rows where it is switched off, although its "
                "weights make no difference there. `H > 0` tells you where it is on; `H >= 0` "
                "is true everywhere.",
            ),
            Lookalike(
                "output for slope",
                X.T @ (blame * H),
                "Your gradient multiplies the blame by ReLU's output. The chain rule needs its "
                "*slope*, which is the same for every positive sum. How steep is that line?",
            ),
            Lookalike(
                "sum for mean",
                right * rows,
                "Your gradient is too large by a factor of the number of rows, so steps would "
                "grow with the table. The loss is a mean: divide the error by `len(y)`.",
            ),
            advice="Start from `backward`. Use `relu_forward`, and change only step 4.",
            tolerance=1e-4,
        )
    return (
        "ReLU is a gate: blame passes unchanged where the unit was on, and stops where it was off."
    )


def _dealt(function: object, rows: int, size: int, seed: int) -> list[NDArray]:
    name = f"mini_batches({rows}, {size}, rng)"
    result = call(function, "mini_batches", rows, size, np.random.default_rng(seed))
    if isinstance(result, str | dict) or not np.iterable(result):
        raise wrong_type(name, result, "a list of arrays of row numbers")
    return [as_array(batch, f"{name}[{i}]", (None,)) for i, batch in enumerate(result)]


def batches(mini_batches: object) -> str:
    for rows, size in ((23, 5), (24, 8), (15, 32)):
        dealt = _dealt(mini_batches, rows, size, seed=0)
        order = np.concatenate([[], *dealt])
        seen = f"With {rows} rows and batches of {size},"
        if len(set(order)) < len(order):
            raise Mistake(
                "rows repeated",
                f"{seen} some rows appear twice, so they count double in the epoch. Shuffle once, "
                "then cut that one order into pieces.",
            )
        if set(order) != set(range(rows)):
            raise Mistake(
                "rows left out",
                f"{seen} your batches hold {len(order)} row numbers, but they must hold exactly "
                f"0 to {rows - 1}. A missing row teaches nothing. Is the short last batch there?",
            )
        lengths = [len(batch) for batch in dealt]
        wanted = [min(size, rows - first) for first in range(0, rows, size)]
        if lengths != wanted:
            raise Mistake(
                "wrong batch sizes",
                f"{seen} your batches have sizes {lengths}, but we expect {wanted}. Take slices "
                "of `batch_size` rows, one after another.",
            )
    first, again, other = (_dealt(mini_batches, 60, 20, seed) for seed in (1, 1, 2))
    if {frozenset(batch) for batch in first} == {frozenset(batch) for batch in other}:
        raise Mistake(
            "batches never change",
            "Your batches hold the same rows whichever generator we pass. In a sorted table, a "
            "batch might then always hold one class. Shuffle the rows with `rng` before cutting.",
        )
    if not close(np.concatenate(first), np.concatenate(again)):
        raise Mistake(
            "generator ignored",
            "Two generators with the same seed gave different batches, so training could not be "
            "repeated. Take all the randomness from the argument `rng`.",
        )
    return "Called once in each epoch, this gives new batches every time, all from one seed."


def _as_mlp(value: object, name: str, features: int) -> Any:
    model = as_model(value, name)
    if not isinstance(final_step(model), MLPClassifier):
        raise Mistake(
            "not a network",
            f"`{name}` ends in a `{type(final_step(model)).__name__}`. That makes a good "
            "comparison, but this exercise is about an `MLPClassifier`.",
        )
    if model.n_features_in_ != features:
        raise Mistake(
            "wrong features",
            f"`{name}` was fitted on {model.n_features_in_} features, but this exercise's data "
            f"has {features}. Fit it on the rows that the starter cell makes.",
        )
    return model


def tumour_network(tumour_model: object, tumour_accuracy: object) -> str:
    model = _as_mlp(tumour_model, "tumour_model", 30)
    reported = as_number(tumour_accuracy, "tumour_accuracy")
    X, benign = load_breast_cancer(return_X_y=True)
    y = 1 - benign
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    scaler = find_step(model, SCALERS)
    if scaler is None and np.abs(_network_inputs(model, X_train)).max() > 100:
        raise Mistake(
            "unscaled features",
            "`tumour_model` passes raw rows straight to the network. Some features run into the "
            "thousands and others stay below one, so no learning rate suits them all. Put a "
            "scaler before the network with `make_pipeline`.",
        )
    rows = int(np.max(getattr(scaler, "n_samples_seen_", len(X_train))))
    if rows in (len(X), len(X_test)):
        raise Mistake(
            "fitted on test rows",
            f"Your pipeline learned from {rows} tumours, but the training set has {len(X_train)}. "
            "Test rows that it has seen cannot test it. Fit it on `tumours_train`.",
        )
    score = model.score(X_test, y_test)
    if score < 0.92:
        raise Mistake(
            "too inaccurate",
            f"Your model gets {score:.3f} of the test rows right, short of 0.92. Was its target "
            "`malignant_train`? If so, look at `tumour_model[-1].loss_curve_`: a curve that is "
            "still falling needs more epochs or a larger learning rate.",
        )
    expect(
        "tumour_accuracy",
        reported,
        score,
        Lookalike(
            "scored on training rows",
            model.score(X_train, y_train),
            "That is the accuracy on the training rows, which a network can learn by heart. "
            "Score it on `tumours_test` and `malignant_test`.",
        ),
        advice="Use the pipeline's `score` method on the test rows.",
        tolerance=0.005,
    )
    return (
        f"Your network scores {score:.3f}. One tumour is worth {1 / len(y_test):.3f}, so count "
        "tumours before you call a gap to `tumour_baseline` a win."
    )


def _network_inputs(model: Any, X: NDArray) -> NDArray:
    """The rows as they reach the last step."""
    return X if final_step(model) is steps(model)[0] else chosen_model(model)[:-1].transform(X)


def spirals(spiral_model: object) -> str:
    model = _as_mlp(spiral_model, "spiral_model", 2)
    rng = np.random.default_rng(15)
    y, turns = np.arange(2000) % 2, rng.uniform(0.25, 2, size=2000)
    angle = 2 * np.pi * turns + np.pi * y
    X = np.column_stack([turns * np.cos(angle), turns * np.sin(angle)])
    score = model.score(X + rng.normal(scale=0.05, size=X.shape), y)
    network = final_step(model)
    if score < 0.95:
        raise Mistake(
            "too inaccurate",
            f"Your network gets {score:.3f} of our new points right, short of 0.95. Its training "
            f"loss ended at {network.loss_:.2f}. If that is far from zero, try a second hidden "
            "layer, a larger learning rate or more epochs. If you scaled the points, put the "
            "scaler in a pipeline so that our points are scaled too.",
        )
    size = sum(array.size for array in network.coefs_ + network.intercepts_)
    return f"It gets {score:.3f} of our new points right, with {size:,} parameters."


CHECKS = {
    "15.1": parameter_count,
    "15.2": exclusive_or,
    "15.3": relu_backpropagation,
    "15.4": batches,
    "15.5": tumour_network,
    "15.6": spirals,
}
