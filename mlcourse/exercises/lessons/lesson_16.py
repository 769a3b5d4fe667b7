"""Checks for lesson 16: neural classifiers in Keras."""

from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

from helpers import load_titanic
from mlcourse.exercises.answers import Lookalike, as_array, as_number, call, close, expect
from mlcourse.exercises.models import SCALERS, as_model, final_step
from mlcourse.exercises.networks import activations, as_network, outputs, validated_on
from mlcourse.exercises.verdict import Mistake, summarise


def categorical_loss(cross_entropy: object) -> str:
    rng = np.random.default_rng(16)
    for rows, classes in ((7, 3), (10, 4)):
        Y = np.eye(classes)[rng.integers(classes, size=rows)]
        P = rng.dirichlet(np.full(classes, 3), size=rows)
        right = -np.log(P[Y == 1]).mean()
        name = "cross_entropy(Y, P)"
        expect(
            name,
            as_number(call(cross_entropy, "cross_entropy", Y, P), name),
            right,
            Lookalike(
                "averaged over cells",
                right / classes,
                "Your loss is too small by a factor of the number of classes. Did you average "
                "over every cell, zeros included? Sum across each row first, then average.",
            ),
            Lookalike(
                "sum for mean",
                right * rows,
                "That is the total over the rows. It grows with the table, so training and "
                "validation losses could not be compared. Take the mean.",
            ),
            Lookalike(
                "sign reversed",
                -right,
                "Your loss is negative, so lowering it would reward bad predictions. The "
                "logarithm of a probability is below zero: put a minus sign in front.",
            ),
            Lookalike(
                "largest probability",
                -np.log(P.max(axis=1)).mean(),
                "You took each row's largest probability, which rewards confidence even when it "
                "is wrong. Use `Y` to pick the probability of the true class.",
            ),
            Lookalike(
                "two-class formula",
                -np.mean(Y * np.log(P) + (1 - Y) * np.log(1 - P)),
                "That is the formula for a sigmoid, applied to every column. Here the other "
                "classes have columns of their own, so leave out the term with `1 - Y`.",
            ),
            advice="Pick each row's probability of its true class, and use `np.log`.",
            tolerance=1e-3,
        )
    return "Only the true class's probability enters, but softmax must take it from the others."


def classes_from_outputs(to_classes: object) -> str:
    name = "to_classes(outputs)"
    sigmoid = np.array([[0.9], [0.2], [0.52], [0.48], [0.7]])
    expect(
        name,
        as_array(call(to_classes, "to_classes", sigmoid), name, (5,)),
        [1, 0, 1, 0, 1],
        Lookalike(
            "argmax of one column",
            np.zeros(5),
            "For a sigmoid's output your function gives class 0 in every row. Is it using "
            "`argmax`? The largest of one column is always column 0. When `outputs.shape[1]` "
            "is 1, compare with one half instead.",
        ),
        Lookalike(
            "wrong positive class",
            [0, 1, 0, 1, 0],
            "Your classes are the wrong way round. A sigmoid gives the probability of class 1, "
            "so a value above one half means 1.",
        ),
        advice="We passed one column of probabilities. Those above one half mean class 1.",
    )
    rng = np.random.default_rng(16)
    for columns in (2, 3, 5):
        softmax = rng.dirichlet(np.full(columns, 4), size=12)
        expect(
            name,
            as_array(call(to_classes, "to_classes", softmax), name, (12,)),
            softmax.argmax(axis=1),
            advice=f"We passed {columns} softmax columns. The class is the position of the "
            "largest value in each row, even if that is below one half.",
        )
    return "A flat result matters too: comparing a column with a flat `y` compares every pair."


def _loss_of(network: Any) -> tuple[str, bool]:
    """The loss's name in lower case without underscores, and whether it expects raw sums."""
    loss = network.loss[0] if isinstance(network.loss, list | tuple) else network.loss
    name = loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)
    options = loss.get_config() if hasattr(loss, "get_config") else {}
    return name.lower().replace("_", ""), options.get("from_logits", False)


def wine_design(wine_network: object) -> str:
    network = as_network(wine_network, "wine_network")
    columns = outputs(network, "wine_network", scale(load_wine().data)[:8]).shape[1]
    if columns != 3:
        raise Mistake(
            "wrong output size",
            f"The output layer has {columns} unit(s), but there are three cultivars, and each "
            "needs its own probability. Give the last layer one unit for each.",
        )
    *hidden, last = activations(network) or ["linear"]
    if set(hidden) <= {"linear"}:
        raise Mistake(
            "no hidden activation",
            "No hidden layer has an activation, so this network can draw only straight "
            'boundaries. `Dense` has none unless you ask: add a layer with `activation="relu"`.',
        )
    if getattr(network, "loss", None) is None:
        raise Mistake(
            "not compiled",
            "`wine_network` has no loss yet, so `fit` would not know what to lower. Call its "
            "`compile` method with an optimiser and a loss.",
        )
    loss, from_logits = _loss_of(network)
    if last != ("linear" if from_logits else "softmax"):
        raise Mistake(
            "wrong output activation",
            f"The output layer's activation is `{last}`, which does not give the loss what it "
            "expects. A wine has exactly one cultivar, so the probabilities must add up to one: "
            "use softmax, and leave the loss's options at their defaults.",
        )
    if loss != "sparsecategoricalcrossentropy":
        raise Mistake(
            "wrong loss",
            "This loss does not suit `cultivars`, which is one column of class numbers: 0, 1 and "
            "2. Find the row for such a target in the lesson's table of losses.",
        )
    return "The sparse loss is the same cross-entropy. It looks up the true class by its number."


def tumour_training(tumour_network: object, tumour_inputs: object) -> str:
    network = as_network(tumour_network, "tumour_network")
    X, benign = load_breast_cancer(return_X_y=True)
    y = 1 - benign
    X_train, X_test, _, y_test = train_test_split(X, y, stratify=y, random_state=0)
    inputs = as_array(tumour_inputs, "tumour_inputs", (None, None))
    if len(inputs) == len(X_train):
        raise Mistake(
            "scored on training rows",
            f"`tumour_inputs` has {len(inputs)} rows, like the training set. Those would flatter "
            "the network. Prepare `tumours_test` instead.",
        )
    as_array(inputs, "tumour_inputs", (len(X_test), None))
    scales_itself = any("Normalization" in type(layer).__name__ for layer in network.layers)
    if np.abs(inputs).max() > 1000 and not scales_itself:
        raise Mistake(
            "unscaled features",
            "`tumour_inputs` still runs into the thousands, and inputs that large make training "
            "erratic. Fit a scaler on the training rows, and transform both sets with it.",
        )
    for scaler in SCALERS:
        if close(inputs, scaler().fit(X_train).transform(X_test), 1e-4):
            break
        if close(inputs, scaler().fit_transform(X_test), 1e-4):
            raise Mistake(
                "scaler refitted on test rows",
                "`tumour_inputs` was scaled with the test rows' own statistics, so its numbers "
                "do not mean what they meant in training. Use `transform`, not `fit_transform`.",
            )
        if close(inputs, scaler().fit(X).transform(X_test), 1e-4):
            raise Mistake(
                "scaler fitted before the split",
                "`tumour_inputs` was scaled with the statistics of all the tumours, which lets "
                "test rows influence training. Fit the scaler on `tumours_train` only.",
            )
    result = outputs(network, "tumour_network", inputs)
    if result.shape[1] == 1 and activations(network)[-1:] == ["softmax"]:
        raise Mistake(
            "softmax of one unit",
            "Softmax makes its outputs add up to one, so with a single unit it always gives 1. "
            "Use a sigmoid for one output.",
        )
    threshold = 0 if getattr(network, "loss", None) and _loss_of(network)[1] else 0.5
    predicted = result[:, 0] > threshold if result.shape[1] == 1 else result.argmax(axis=1)
    columns = np.column_stack([1 - result, result]) if result.shape[1] == 1 else result
    of_truth = np.clip(columns[np.arange(len(y_test)), y_test], 1e-7, 1 - 1e-7)
    if validated_on(network, [-np.log(of_truth).mean()]):
        raise Mistake(
            "tuned on test rows",
            "Your network's validation loss is exactly its loss on the test rows. Did you pass "
            "them as `validation_data`? Any choice made from that curve spoils the test. Hold "
            "out some of `tumours_train` instead.",
        )
    score = np.mean(predicted == y_test)
    if score < 0.92:
        raise Mistake(
            "too inaccurate",
            f"Your network gets {score:.3f} of the test rows right, short of 0.92. Was it fitted "
            "on `malignant_train`, with rows scaled like `tumour_inputs`? If its loss is still "
            "falling, train for more epochs: the default is only one.",
        )
    return (
        f"It gets {score:.3f} right. The scaler is now part of your model: without it, the "
        "network's weights mean nothing."
    )


def crossed_features(crossed_X: Any, crossed_model: object) -> str:
    model = as_model(crossed_model, "crossed_model")
    if not isinstance(final_step(model), LogisticRegression | LogisticRegressionCV):
        raise Mistake(
            "not logistic regression",
            f"`crossed_model` ends in a `{type(final_step(model)).__name__}`. The aim is to do "
            "this with better features alone, so keep `LogisticRegression`.",
        )
    titanic = load_titanic()
    rest, _ = train_test_split(titanic, stratify=titanic["survived"], random_state=0)
    train, _ = train_test_split(rest, test_size=0.2, stratify=rest["survived"], random_state=0)
    try:
        p = model.predict_proba(crossed_X)[:, 1]
    except (ValueError, TypeError, LookupError) as error:
        raise Mistake(
            "features do not fit",
            f"`crossed_model` could not predict from `crossed_X` ({summarise(error)}). Leave the "
            "same table that you passed to `fit`.",
        ) from None
    as_array(p, "crossed_model.predict(crossed_X)", (len(train),))
    if np.mean((p > 0.5) == train["survived"]) > 0.96:
        raise Mistake(
            "target among features",
            "Your model gets nearly every passenger right, which honest features cannot do. Is "
            "`survived` or `boat` among them? Use only what was known at boarding.",
        )
    gaps = (p - train["survived"]).groupby([train["sex"], train["pclass"]]).mean().abs()
    if gaps.max() > 0.04:
        sex, pclass = gaps.idxmax()
        raise Mistake(
            "no interaction",
            f"For {sex} passengers in class {pclass}, your average probability is {gaps.max():.3f} "
            "from the share who survived. Separate columns for sex and class can only add their "
            "effects. Make columns that depend on both at once; if you have, try a larger `C`.",
        )
    return "You built by hand a feature that the network learned, and your model stays readable."


CHECKS = {
    "16.1": categorical_loss,
    "16.2": classes_from_outputs,
    "16.3": wine_design,
    "16.4": tumour_training,
    "16.5": crossed_features,
}
