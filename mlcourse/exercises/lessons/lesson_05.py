"""Checks for lesson 05, on ROC and precision-recall curves."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.metrics import auc, average_precision_score, precision_recall_curve, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcourse.exercises.answers import (
    WRONG_VALUE,
    Lookalike,
    as_array,
    as_choice,
    as_number,
    call,
    expect,
)
from mlcourse.exercises.verdict import Mistake

_ROUNDING = 0.0051  # Two decimal places are enough.


def _errors(truth: NDArray, flagged: NDArray) -> tuple[int, int]:
    """The numbers of misses and of false alarms."""
    return int((~flagged)[truth == 1].sum()), int(flagged[truth == 0].sum())


def _rates(truth: NDArray, flagged: NDArray) -> NDArray:
    return np.array([flagged[truth == 0].mean(), flagged[truth == 1].mean()])


def one_roc_point(roc_point: object) -> str:
    truth = np.array([0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0])
    scores = np.array([-1.5, 2.0, 0.75, -0.25, 1.0, -0.5, -2.0, 0.25, 1.5, -1.0, -3.0])
    trials = [(truth, scores, threshold) for threshold in (0.5, -0.75, 1.0, 5.0)]
    for labels, values, threshold in [*trials, (1 - truth[2:], scores[2:], 0.5)]:
        name = f"roc_point(truth, scores, {threshold})"
        result = call(roc_point, "roc_point", labels, values, threshold)
        right = _rates(labels, values >= threshold)
        expect(
            name,
            as_array(result, name, (2,)),
            right,
            Lookalike(
                "rates swapped",
                right[::-1],
                "Your rates are right, but in the other order, which would mirror the curve. "
                "Return the false positive rate first.",
            ),
            Lookalike(
                "specificity for false positive rate",
                [1 - right[0], right[1]],
                "Your first number is the share of negatives that are cleared. The false "
                "positive rate is the share that are flagged.",
            ),
            Lookalike(
                "threshold ignored",
                _rates(labels, values >= 0),
                f"With a threshold of {threshold}, your function gives the rates for a "
                "threshold of 0. Compare the scores with the `threshold` argument.",
            ),
            Lookalike(
                "equal score not flagged",
                _rates(labels, values > threshold),
                "A row whose score equals the threshold should be flagged, as it is in "
                "`roc_curve`. Did you write `>` for `>=`?",
            ),
            advice=f"For truth {labels.tolist()} and scores {values.tolist()} it should be "
            f"({right[0]:.2f}, {right[1]:.2f}). Divide each count by the size of its true class.",
            tolerance=_ROUNDING,
        )
    return "Call it once for each distinct score, and you have rebuilt `roc_curve`."


def wine_areas(wine_auc: object, wine_ap: object) -> str:
    X, cultivar = load_wine(return_X_y=True, as_frame=True)
    y = (cultivar == 1).astype(int)
    X_train, X_test, y_train, y_test = train_test_split(
        X[["magnesium", "malic_acid"]], y, test_size=0.5, stratify=y, random_state=0
    )
    model = make_pipeline(StandardScaler(), SVC()).fit(X_train, y_train)
    scores = model.decision_function(X_test)
    precision, recall, _ = precision_recall_curve(y_test, scores)
    # The two areas agree to two decimal places, so only a longer answer tells them apart.
    if abs(as_number(wine_ap, "wine_ap") - auc(recall, precision)) < _ROUNDING / 10:
        raise Mistake(
            "area by trapezoids",
            "`wine_ap` is the area by trapezoids. It is close here, but precision does not change "
            "in a straight line between thresholds. Use `average_precision_score`.",
        )
    for name, value, metric, other in [
        ("wine_auc", wine_auc, roc_auc_score, average_precision_score),
        ("wine_ap", wine_ap, average_precision_score, roc_auc_score),
    ]:
        expect(
            name,
            as_number(value, name),
            metric(y_test, scores),
            Lookalike(
                "AUC from hard labels",
                metric(y_test, model.predict(X_test)),
                f"`{name}` is the area that the output of `predict` gives. Zeros and ones hold "
                "only one threshold, so the ranking is lost. Pass `decision_function` instead.",
            ),
            Lookalike(
                "scored on training rows",
                metric(y_train, model.decision_function(X_train)),
                f"`{name}` is the area for the training wines, which flatter the model. Score "
                "`wines_test`, and compare with `cultivar_test`.",
            ),
            Lookalike(
                "wrong curve",
                other(y_test, scores),
                f"`{name}` is the area under the other curve. It should come from "
                f"`{metric.__name__}`.",
            ),
            advice=f"Give `{metric.__name__}` the true test labels, then the test scores.",
            tolerance=_ROUNDING,
        )
    return (
        "The two areas look alike, but their baselines differ: 0.5 for the AUC, and the "
        f"prevalence, {y_test.mean():.2f}, for average precision."
    )


def _fewest_alarms(truth: NDArray, scores: NDArray, recall: float) -> int:
    """The fewest false alarms at which a recall can be reached."""
    enough = [cut for cut in scores if _rates(truth, scores >= cut)[1] >= recall]
    return _errors(truth, scores >= max(enough))[1]


def keep_a_promise(clinic_threshold: object) -> str:
    threshold = as_number(clinic_threshold, "clinic_threshold")
    X, code = load_breast_cancer(return_X_y=True, as_frame=True)
    y = (code == 0).to_numpy(int)
    X_rest, X_test, y_rest, y_test = train_test_split(
        X[["mean radius", "mean texture"]], y, stratify=y, random_state=0
    )
    X_train, X_val, y_train, y_val = train_test_split(
        X_rest, y_rest, test_size=1 / 3, stratify=y_rest, random_state=0
    )
    model = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X_train, y_train)
    scores, test_scores = model.decision_function(X_val), model.decision_function(X_test)
    # A threshold copied from a score may have been rounded up past it.
    for cut in (threshold - 1e-9, threshold - _ROUNDING):
        misses, alarms = _errors(y_val, scores >= cut)
        recall = 1 - misses / y_val.sum()
        if recall >= 0.9:
            break
    fewest = _fewest_alarms(y_val, scores, 0.9)
    seen = f"Validation recall is {recall:.3f}, with {alarms} false alarms."
    if recall >= 0.9 and alarms == fewest:
        return f"{seen} New patients may give a lower recall, so a real promise needs a margin."
    flagged = test_scores >= threshold - 1e-9
    test_best = _fewest_alarms(y_test, test_scores, 0.9)
    if _rates(y_test, flagged)[1] >= 0.9 and _errors(y_test, flagged)[1] == test_best:
        raise Mistake(
            "tuned on test rows",
            f"{seen} That is not the best choice there, but it is on the test rows. Did you "
            "choose it on those? Then they cannot test it. Use `clinic_scores` and `y_val`.",
        )
    if recall < 0.9:
        raise Mistake("low recall", f"{seen} The clinic asked for 0.9, so lower the threshold.")
    raise Mistake(
        "needless false alarms",
        f"{seen} That keeps the promise, but so does a higher threshold with only {fewest}. "
        "Try the scores themselves as candidates, and keep the highest that is good enough.",
    )


def best_single_column(best_column: object, best_auc: object) -> str:
    X, cultivar = load_wine(return_X_y=True, as_frame=True)
    column = as_choice(best_column, "best_column", list(X.columns))
    value = as_number(best_auc, "best_auc")
    high = X.apply(lambda values: roc_auc_score(cultivar == 1, values))
    either = np.maximum(high, 1 - high)
    if column != either.idxmax():
        if column == high.idxmax():
            raise Mistake(
                "low values ignored",
                f"`{column}` is the best column if high values are flagged. But an AUC near 0 "
                "is an excellent ranking turned upside down. Try each column's negative too.",
            )
        raise Mistake(
            WRONG_VALUE,
            f"`{column}` reaches an AUC of {either[column]:.3f}, and another column does better. "
            "Loop over all the columns, and try each both ways round.",
        )
    expect(
        "best_auc",
        value,
        either[column],
        Lookalike(
            "ranking reversed",
            1 - either[column],
            "You have the right column, but this AUC is for flagging its high values. The "
            "cultivar has low ones, so use the negative of the column as the score.",
        ),
        advice="Your column is right. Give `roc_auc_score` the labels and the column's negative.",
        tolerance=_ROUNDING,
    )
    return (
        f"Reversing a ranking turns its AUC of {high[column]:.2f} into {either[column]:.2f}. The "
        "useless scores are those near 0.5, not those near 0."
    )


def _cost_trials() -> list[tuple[NDArray, NDArray, int, int]]:
    rng = np.random.default_rng(0)
    trials = []
    for miss, alarm, scale, shift in [(8, 1, 1, 0), (1, 6, 1, 0), (2, 3, 40, 500), (3, 2, 1e-3, 0)]:
        truth = rng.integers(0, 2, 60)
        trials.append((truth, shift + scale * rng.normal(1.5 * truth - 0.75), miss, alarm))
    scores = np.array([3.0, 2.0, 1.0, 0.0])
    return [*trials, (np.array([1, 0, 0, 1]), scores, 9, 1), (np.array([0, 1, 0, 1]), scores, 1, 9)]


def cheapest_for_any_costs(cheapest_threshold: object) -> str:
    for truth, scores, miss, alarm in _cost_trials():
        result = call(cheapest_threshold, "cheapest_threshold", truth, scores, miss, alarm)
        # Infinity is a fair way to flag nobody, or everybody.
        infinite = isinstance(result, float) and np.isinf(result)
        threshold = result if infinite else as_number(result, "cheapest_threshold(...)")
        errors = np.array([_errors(truth, scores >= cut) for cut in [*scores, np.inf]])
        yours = np.array(_errors(truth, scores >= threshold))
        prices = np.array([miss, alarm])
        costs = errors @ prices
        if yours @ prices == costs.min():
            continue
        seen = (
            f"We tried {len(scores)} scores from {scores.min():.3g} to {scores.max():.3g}, with "
            f"`miss_cost={miss}` and `alarm_cost={alarm}`. Your threshold, {threshold:.3g}, costs "
            f"{yours @ prices}, but {costs.min()} is possible."
        )
        if costs[-1] < costs[:-1].min():
            raise Mistake(
                "cannot flag nobody",
                f"{seen} Here it is cheapest to flag nobody. Add a candidate above every score.",
            )
        if yours @ prices[::-1] == (errors @ prices[::-1]).min():
            raise Mistake(
                "costs swapped",
                f"{seen} Yours would be best with the costs exchanged. Is `miss_cost` charged "
                "for the positives that are not flagged?",
            )
        raise Mistake(
            WRONG_VALUE,
            f"{seen} A fixed list of candidates can miss the best one, so try the scores "
            "themselves. Flag with `>=`, and return the threshold, not its cost or position.",
        )
    return "Only the ratio of the two costs matters: double both, and the same threshold wins."


CHECKS = {
    "5.1": one_roc_point,
    "5.2": wine_areas,
    "5.3": keep_a_promise,
    "5.4": best_single_column,
    "5.5": cheapest_for_any_costs,
}
