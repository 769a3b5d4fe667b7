"""Checks for lesson 12, logistic regression."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_labels,
    as_number,
    call,
    close,
    expect,
)
from mlcourse.exercises.models import SCALERS, as_model, final_step, find_step
from mlcourse.exercises.verdict import Mistake


@cache
def _tumours() -> list[Any]:
    cancer = load_breast_cancer(as_frame=True)
    y = 1 - cancer.target
    return train_test_split(cancer.data, y, stratify=y, random_state=0)


def odds_ratio_applied(apply_odds_ratio: object) -> str:
    for p, ratio in [(0.2, 3.0), (0.5, 2.0), (0.9, 0.25), (0.05, 10.0)]:
        name = f"apply_odds_ratio({p}, {ratio:g})"
        odds = ratio * p / (1 - p)
        expect(
            name,
            as_number(call(apply_odds_ratio, "apply_odds_ratio", p, ratio), name),
            odds / (1 + odds),
            Lookalike(
                "probability multiplied",
                p * ratio,
                f"`{name}` multiplies the probability itself, which could take it above 1. "
                "Turn it into odds first, multiply those, then turn them back.",
            ),
            Lookalike(
                "odds for probability",
                odds,
                f"`{name}` returns the new odds, {odds:.2f}. One step is left: odds of 3 mean "
                "3 cases in every 4, so what probability do these odds mean?",
            ),
            advice="Go from the probability to odds, multiply, and go back to a probability.",
            tolerance=0.0051,
        )
    return (
        "Tripling the odds takes a risk of 0.01 to almost 0.03, but a risk of 0.5 only to 0.75. "
        "An odds ratio is close to a ratio of risks only when both risks are small."
    )


def softmax_of_rows(softmax_rows: object) -> str:
    name = "softmax_rows(scores)"
    square = np.array([[2.0, 1.0, -1.0], [0.0, 0.5, 3.0], [-2.0, 1.5, 1.0]])
    for scores in (square, np.array([[0.0, 1.0, 2.0, -1.0], [3.0, 3.0, 0.5, 1.0]])):
        raised, lowered = np.exp(scores), np.exp(scores - scores.max(axis=1, keepdims=True))
        misaligned = [part / part.sum(axis=1) for part in (raised, lowered) if scores is square]
        across = [np.exp(scores - scores.max(axis=1))] if scores is square else []
        expect(
            name,
            as_array(call(softmax_rows, "softmax_rows", scores), name, scores.shape),
            softmax(scores, axis=1),
            *(
                Lookalike(
                    "wrong axis",
                    value,
                    "The rows of your result do not add up to 1, so they are not one flower's "
                    "probabilities. Divide each row by its own total: sum with `axis=1`, and "
                    "keep the totals as a column with `keepdims=True`.",
                )
                for value in (softmax(scores, axis=0), softmax(scores), *misaligned)
            ),
            *(
                Lookalike(
                    "maxima not a column",
                    part / part.sum(axis=1, keepdims=keep),
                    "Did you subtract `scores.max(axis=1)`? That is a flat list, so NumPy takes "
                    "one value from each column instead of each row. Add `keepdims=True` to keep "
                    "the maxima as a column, and do the same for the totals.",
                )
                for part in across
                for keep in (True, False)
            ),
            Lookalike(
                "sigmoid for softmax",
                expit(scores),
                "That is the sigmoid of each score, so the classes do not share a total of 1. "
                "Divide each `exp(score)` by the sum of those in its row.",
            ),
            advice="Raise e to each score, then divide each row by that row's total.",
            tolerance=0.0051,
        )
    extreme = np.array([[1000.0, 999.0, 998.0], [-1.0, 0.0, 2.0]])
    result = np.asarray(call(softmax_rows, "softmax_rows", extreme), dtype=float)
    if not close(result, softmax(extreme, axis=1), 0.0051):
        raise Mistake(
            "overflow",
            "Your function is right for small scores, but not when one row is near 1000 and "
            "another near 0: `np.exp` gives infinity or zero, and the division fails. Subtract "
            "each row's own largest score first.",
        )
    return "Only differences between scores matter, so shifting a row changes no probability."


@cache
def _wine_results() -> tuple[dict[str, NDArray], Any, Any]:
    """The probabilities that the right method and each wrong one give, and the true labels."""
    wine = load_wine(as_frame=True)
    X = wine.data[["alcohol", "hue", "proline"]]
    train, test, y_train, y_test = train_test_split(
        X, wine.target, stratify=wine.target, random_state=3
    )
    honest, leaky = StandardScaler().fit(train), StandardScaler().fit(X)
    model = LogisticRegression().fit(honest.transform(train), y_train)
    early = LogisticRegression().fit(leaky.transform(train), y_train)
    results = {
        "right": model.predict_proba(honest.transform(test)),
        "training": model.predict_proba(honest.transform(train)),
        "refitted": model.predict_proba(StandardScaler().fit_transform(test)),
        "leaky": early.predict_proba(leaky.transform(test)),
        "unscaled": LogisticRegression(solver="newton-cholesky")
        .fit(train, y_train)
        .predict_proba(test),
        "unfinished": LogisticRegression().fit(train, y_train).predict_proba(test),
    }
    return results, y_train, y_test


def three_wines(wine_probabilities: object, wine_loss: object) -> str:
    results, y_train, y_test = _wine_results()
    right = results["right"]
    given = as_array(wine_probabilities, "wine_probabilities")
    on_training = (
        "That describes the training wines, which the model has already seen, so it says little "
        "about new ones. Use `wine_test` and `cultivar_test`."
    )
    if given.shape == results["training"].shape:
        raise Mistake("scored on training rows", on_training)
    if given.shape == (len(y_test),):
        raise Mistake(
            "one value for each row",
            "`wine_probabilities` has one number for each wine, but there are three cultivars. "
            "Use `predict_proba`, not `predict`, and keep all its columns.",
        )
    given = as_array(given, "wine_probabilities", right.shape)
    # An unscaled fit may stop anywhere short of its minimum, so only its neighbourhood is known.
    distance = {
        key: np.abs(given - results[key]).mean() for key in ("right", "unscaled", "unfinished")
    }
    if min(distance["unscaled"], distance["unfinished"]) < distance["right"] / 2:
        raise Mistake(
            "unscaled features",
            "These look like the probabilities of a model without a scaler. Hue is a small "
            "number, so the penalty mutes it. Put `StandardScaler()` first in a pipeline.",
        )
    expect(
        "wine_probabilities",
        given,
        right,
        Lookalike(
            "scaler refitted on test rows",
            results["refitted"],
            "The test wines were scaled with their own means, not the ones that the model learned "
            "with. Use `transform` on them, or let a pipeline do it.",
        ),
        Lookalike(
            "scaler fitted before the split",
            results["leaky"],
            "The scaler seems to have learned from all the wines, so the test wines influenced "
            "training. Fit it on `wine_train` only.",
        ),
        advice="Fit `StandardScaler()` and `LogisticRegression()` on the training wines only.",
        tolerance=0.0055,
    )
    loss = log_loss(y_test, right)
    expect(
        "wine_loss",
        as_number(wine_loss, "wine_loss"),
        loss,
        Lookalike("scored on training rows", log_loss(y_train, results["training"]), on_training),
        Lookalike(
            "accuracy for log loss",
            np.mean(right.argmax(axis=1) == y_test),
            "`wine_loss` is the accuracy, which ignores how sure the model was. Pass the true "
            "cultivars and the probabilities to `log_loss`.",
        ),
        advice="Pass the true test cultivars, then the probabilities, to `log_loss`.",
        tolerance=0.0055,
    )
    return (
        f"A log loss of {loss:.2f} is far below the {np.log(3):.2f} that you would pay for "
        "giving every cultivar one third."
    )


def audited_forecast(observed_share: object) -> str:
    risk = np.array([0.05, 0.1, 0.25, 0.3, 0.35, 0.5, 0.55, 0.6, 0.7, 0.75, 0.9, 0.95])
    y = np.array([0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1])
    for low, high in [(0.2, 0.4), (0.52, 0.8), (0.0, 0.33), (0.25, 0.5), (0.5, 0.75)]:
        name = f"observed_share(y_true, risk, {low}, {high})"
        band = (risk >= low) & (risk < high)
        edges = [
            (risk >= low) & (risk <= high),
            (risk > low) & (risk < high),
            (risk > low) & (risk <= high),
        ]
        expect(
            name,
            as_number(call(observed_share, "observed_share", y, risk, low, high), name),
            y[band].mean(),
            Lookalike(
                "predicted for observed",
                risk[band].mean(),
                "That is the mean prediction in the band: what the model claims. To audit it, "
                "average the true labels of the same rows.",
            ),
            Lookalike(
                "divided by all rows",
                y[band].sum() / len(y),
                "You counted the positive rows in the band, but divided by the number of all "
                "rows. Divide by the number in the band.",
            ),
            *(
                Lookalike(
                    "band edges",
                    y[other].mean(),
                    "A risk exactly on an edge went to the wrong side. Include `low` and leave "
                    "out `high`, so that neighbouring bands count each row once.",
                )
                for other in edges
            ),
            advice="Select the rows in the band with a mask, then average their labels.",
            tolerance=0.0051,
        )
    return "For a calibrated model this share lies in or near the band, given enough rows."


def shorter_form(sparse_model: object, kept_features: object) -> str:
    X_train = _tumours()[0]
    model = as_model(sparse_model, "sparse_model")
    classifier, scaler = final_step(model), find_step(model, SCALERS)
    if not isinstance(classifier, LogisticRegression | LogisticRegressionCV):
        raise Mistake("wrong model", "`sparse_model` should end in a `LogisticRegression`.")
    if scaler is None:
        raise Mistake(
            "unscaled features",
            "`sparse_model` holds no scaler. On raw features the penalty chooses by units and "
            "not by usefulness. Make it a pipeline that starts with `StandardScaler()`.",
        )
    rows = int(np.max(getattr(scaler, "n_samples_seen_", len(X_train))))
    weights = classifier.coef_[0]
    if (rows, len(weights)) != X_train.shape:
        raise Mistake(
            "wrong training data",
            f"The model learned from {rows} rows of {len(weights)} features, but `X_train` has "
            f"shape {X_train.shape}. Fit on all of `X_train` and nothing else, and let the "
            "penalty do the choosing.",
        )
    used = list(X_train.columns[weights != 0])
    if len(used) == len(weights):
        raise Mistake(
            "no weight is zero",
            "Every feature still has a weight. Is the penalty L2, which shrinks weights but does "
            "not remove them? Use `l1_ratio=1`, a solver that supports it, and a small `C`.",
        )
    if not 3 <= len(used) <= 5:
        change = "smaller" if len(used) > 5 else "larger"
        raise Mistake(
            "wrong number of features",
            f"The model uses {len(used)} feature(s), and we want 3 to 5. Try a {change} `C`.",
        )
    if sorted(map(str, as_labels(kept_features, "kept_features"))) != sorted(used):
        raise Mistake(
            "wrong names",
            f"`kept_features` does not list the {len(used)} columns that your model uses. Select "
            "from `X_train.columns` where the weight is not zero.",
        )
    return (
        f"{len(used)} features are left. Before the laboratory drops the rest, cross-validate to "
        "see what the shorter list costs in log loss."
    )


def smoothness_odds(smoothness_interval: object) -> str:
    given = as_array(smoothness_interval, "smoothness_interval").ravel()
    given = as_array(given, "smoothness_interval", (2,))
    X_train, _, y_train, _ = _tumours()
    features = X_train[["mean radius", "mean smoothness"]].to_numpy()
    ends = _last_weight_interval(np.column_stack([np.ones(len(features)), features]), y_train)
    if (given > 1e6).all():
        raise Mistake(
            "wrong unit",
            "Those huge ratios belong to a whole unit of smoothness. Multiply the ends of the "
            "weight's interval by 0.01 before you apply `np.exp`, not after.",
        )
    right = np.exp(0.01 * ends)
    expect(
        "smoothness_interval",
        given,
        right,
        *(
            Lookalike(
                "log-odds for odds",
                value,
                "That interval is for a change in the log-odds. Apply `np.exp` to the change "
                "that 0.01 of smoothness makes, to get a factor on the odds.",
            )
            for value in (ends, 0.01 * ends)
        ),
        Lookalike(
            "no constant",
            np.exp(0.01 * _last_weight_interval(features, y_train)),
            "That is the interval of a model with no intercept, whose weights must make up for "
            "it. Wrap the features in `sm.add_constant`.",
        ),
        advice="Take the smoothness row of `conf_int()`, multiply by 0.01, and apply `np.exp`.",
        tolerance=0.051,
    )
    return (
        f"At a given radius, 0.01 more smoothness multiplies the odds by {right[0]:.1f} to "
        f"{right[1]:.1f}. An odds ratio means nothing until you say per what."
    )


def _last_weight_interval(design: NDArray, y: Any) -> NDArray:
    """The 95% interval that `Logit` gives, without the time that importing statsmodels takes."""
    model = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    p = model.fit(design, y).predict_proba(design)[:, 1]
    covariance = np.linalg.inv((design.T * p * (1 - p)) @ design)
    return model.coef_[0, -1] + np.array([-1.959964, 1.959964]) * np.sqrt(covariance[-1, -1])


CHECKS = {
    "12.1": odds_ratio_applied,
    "12.2": softmax_of_rows,
    "12.3": three_wines,
    "12.4": audited_forecast,
    "12.5": shorter_form,
    "12.6": smoothness_odds,
}
