"""Checks for lesson 06: cross-validation."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes, load_wine
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    cross_validate,
    learning_curve,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_number,
    call,
    close,
    expect,
    wrong_type,
)
from mlcourse.exercises.models import SCALERS, as_model, find_step
from mlcourse.exercises.verdict import Mistake

FOLDS = StratifiedKFold(n_splits=5, shuffle=True, random_state=0)
UNSCALED = (
    "These are the results for raw features, where the columns with the largest numbers drown "
    "out the rest. Put a `StandardScaler` before the SVM in a pipeline."
)
SCALED_EARLY = (
    "These are the results of scaling all the rows first, which lets the validation rows "
    "influence training. Pass the raw features and a pipeline, so that each round fits its "
    "own scaler."
)
OTHER_FOLDS = (
    "These results come from unshuffled folds, which is what `cv=5` or no `cv` gives. Results "
    "can be compared only on the same folds, so pass the splitter from the starter cell as `cv`."
)


def _svm(C: float = 1) -> Pipeline:
    return make_pipeline(StandardScaler(), SVC(C=C))


def _tolerance(values: NDArray | float) -> float:
    """Allow for rounding to two or three decimals, but only in an answer that was rounded."""
    return next((0.51 * 10.0**-n for n in (2, 3) if close(values, np.round(values, n), 1e-9)), 1e-4)


def _positions(value: Any, name: str, n_rows: int) -> NDArray:
    rows = as_array(value, name, (None,))
    if not len(rows) or not np.isin(rows, np.arange(n_rows)).all():
        raise Mistake(
            "not row positions",
            f"Each part of `{name}` should hold row positions: one or more whole numbers from "
            f"0 to {n_rows - 1}. Does the counting start at 0?",
        )
    return rows.astype(int)


def _positions_or_mask(value: Any, name: str, n_rows: int) -> NDArray:
    """`cv` takes boolean masks as readily as positions."""
    if getattr(value, "dtype", None) == np.dtype(bool) and np.shape(value) == (n_rows,):
        value = np.flatnonzero(value)
    return _positions(value, name, n_rows)


def _require_each_row_once(folds: list[NDArray], n_rows: int) -> None:
    turns = np.bincount(np.concatenate(folds), minlength=n_rows)
    if turns.max() > 1:
        raise Mistake(
            "overlapping folds",
            f"{(turns > 1).sum()} of {n_rows} rows are validated more than once, so they count "
            "more than the others. Was each fold drawn separately? Shuffle once, then cut.",
        )
    if turns.min() == 0:
        raise Mistake(
            "rows left out",
            f"{(turns == 0).sum()} of {n_rows} rows are in no validation fold, so they are never "
            "scored. Every row needs a fold, even when the rows do not divide evenly.",
        )


def wine_macro_f1(wine_svm: object, wine_scores: object) -> str:
    model = as_model(wine_svm, "wine_svm", fitted=False)
    if isinstance(wine_scores, float) and np.isfinite(wine_scores):
        raise Mistake(
            "mean for scores",
            "`wine_scores` is one number. Keep all five fold scores: the mean hides their spread.",
        )
    if isinstance(wine_scores, np.ndarray) and wine_scores.size and pd.isna(wine_scores).all():
        raise Mistake(
            "average not named",
            'Every score is NaN, so the scoring failed. Did you ask for `"f1"`? That is for '
            "two classes. With three, the metric's name must include the average.",
        )
    scores = as_array(wine_scores, "wine_scores", (5,))
    X, y = load_wine(return_X_y=True)
    X = X[:, :5]
    metrics = ["f1_macro", "accuracy", "f1_weighted"]
    results = cross_validate(_svm(), X, y, cv=FOLDS, scoring=metrics, return_train_score=True)
    right = results["test_f1_macro"]

    def macro_f1(model: Any, features: NDArray, cv: Any = FOLDS) -> NDArray:
        return cross_val_score(model, features, y, cv=cv, scoring="f1_macro")

    expect(
        "wine_scores",
        scores,
        right,
        Lookalike(
            "wrong metric",
            results["test_accuracy"],
            "These are accuracies, the default score, which gives large classes more say. Ask "
            "for macro F1 with the argument `scoring`.",
        ),
        Lookalike(
            "wrong metric",
            results["test_f1_weighted"],
            "This is weighted F1, which gives large classes more say. Ask for the macro average.",
        ),
        Lookalike(
            "scored on training rows",
            results["train_f1_macro"],
            "These scores come from the rows that each model learned from, so they flatter it. "
            "Score the validation rows.",
        ),
        Lookalike("unscaled features", macro_f1(SVC(), X), UNSCALED),
        Lookalike("unshuffled split", macro_f1(_svm(), X, 5), OTHER_FOLDS),
        advice="Use a pipeline of `StandardScaler()` and `SVC()`, `wine_folds` and macro F1.",
        tolerance=_tolerance(scores),
    )
    if find_step(model, SCALERS) is None:
        raise Mistake(
            "scaler fitted before the split",
            "These are scores for scaled features, but `wine_svm` has no scaler in it. Did you "
            "scale all the rows first? That lets validation rows influence training, although "
            "here it happens to change no score. Put the scaler and the SVM in one pipeline.",
        )
    return (
        f"The folds run from {right.min():.2f} to {right.max():.2f}: with so few wines in each, "
        "any one of them alone could have misled you."
    )


def dealt_folds(deal_folds: object) -> str:
    for n_rows, n_folds in [(40, 4), (23, 5), (101, 3)]:
        name = f"deal_folds({n_rows}, {n_folds})"
        dealt = call(deal_folds, "deal_folds", n_rows, n_folds)
        if not isinstance(dealt, list | tuple | np.ndarray) or not np.iterable(dealt):
            raise wrong_type(name, dealt, "a list of arrays")
        if len(dealt) != n_folds:
            raise Mistake(
                "wrong number of folds",
                f"`{name}` gave {len(dealt)} folds, not {n_folds}. If rows are left over, share "
                "them among the folds instead of making another.",
            )
        if all(isinstance(fold, tuple) and len(fold) == 2 for fold in dealt):
            raise Mistake(
                "pairs for folds",
                f"`{name}` gave pairs, as a splitter's `split` does. Keep only the validation "
                "rows of each round.",
            )
        folds = [_positions(fold, name, n_rows) for fold in dealt]
        _require_each_row_once(folds, n_rows)
        sizes = [len(fold) for fold in folds]
        if max(sizes) - min(sizes) > 1:
            raise Mistake(
                "uneven folds",
                f"`{name}` gave folds of sizes {sizes}. Their scores count equally in the mean, "
                "so their sizes should be nearly equal. Give each at most one of the spare rows.",
            )
        if all(len(set(np.diff(np.sort(fold)))) == 1 for fold in folds):
            raise Mistake(
                "unshuffled split",
                f"The folds of `{name}` follow the order of the rows, so any pattern in that "
                "order ends up in the folds. Shuffle the positions before you deal them.",
            )
    return "That is the job of a shuffled `KFold`: a round's training rows are the other folds."


def out_of_fold_scores(patient_scores: object) -> str:
    X, progression = load_diabetes(return_X_y=True, scaled=False)
    y = (progression >= 180).astype(int)
    scores = as_array(patient_scores, "patient_scores", (len(y),))
    if np.isin(scores, [0, 1]).all():
        raise Mistake(
            "AUC from hard labels",
            "`patient_scores` holds only 0 and 1. Predicted classes give one point of a ROC "
            "curve, since there is no threshold left to move. Ask for `decision_function`.",
        )

    def held_out(model: Any, features: NDArray, cv: Any = FOLDS) -> NDArray:
        return cross_val_predict(model, features, y, cv=cv, method="decision_function")

    right, tolerance = held_out(_svm(), X), max(_tolerance(scores), 0.002)
    fitted = _svm().fit(X, y).decision_function(X)
    if not close(scores, right, tolerance):
        expect(
            "patient_scores",
            scores,
            right,
            Lookalike(
                "scored on training rows",
                fitted,
                "One model learned from all the patients and then scored them, so its curve "
                "would be too good. Each score must come from the round that held that row out.",
            ),
            Lookalike(
                "scaler fitted before the split",
                held_out(SVC(), StandardScaler().fit_transform(X)),
                SCALED_EARLY,
            ),
            Lookalike("unscaled features", held_out(SVC(), X), UNSCALED),
            Lookalike("unshuffled split", held_out(_svm(), X, 5), OTHER_FOLDS),
            Lookalike(
                "rows out of order",
                np.concatenate([right[rows] for _, rows in FOLDS.split(X, y)]),
                "The scores are in fold order, so they no longer line up with the labels. Store "
                "each round's scores at the positions of its validation rows.",
            ),
            advice="Use a pipeline of `StandardScaler()` and `SVC()`, with `diabetes_folds`.",
            tolerance=tolerance,
        )
    return (
        f"Your scores give a ROC area of {roc_auc_score(y, right):.2f}; scoring the training "
        f"rows would have claimed {roc_auc_score(y, fitted):.2f}."
    )


def grouped_visits(visit_splits: object, visit_accuracy: object) -> str:
    clinic, outcome = load_diabetes(return_X_y=True)
    patient = np.tile(np.arange(60), 4)
    X = clinic[patient] + np.random.default_rng(0).normal(scale=0.005, size=(240, 10))
    y = (outcome[patient] >= 180).astype(int)

    if not isinstance(visit_splits, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in visit_splits
    ):
        wanted = "a list of pairs, such as `list(splitter.split(...))` gives"
        raise wrong_type("visit_splits", visit_splits, wanted)
    if len(visit_splits) < 3:
        raise Mistake(
            "wrong number of folds",
            f"`visit_splits` has {len(visit_splits)} rounds. Use at least three, so that each "
            "model learns from most of the patients.",
        )
    splits = [
        [_positions_or_mask(rows, "visit_splits", len(y)) for rows in pair] for pair in visit_splits
    ]
    for train, validation in splits:
        if shared := len(np.intersect1d(patient[train], patient[validation])):
            raise Mistake(
                "group on both sides",
                f"In one round, {shared} patients have visits among both the training and the "
                "validation rows, so the model can recognise them. Split with `patient` as the "
                "groups.",
            )
    if all(len(train) < len(validation) for train, validation in splits):
        raise Mistake(
            "split unpacked in wrong order",
            "Every round validates on more rows than it trains on. Are the pairs the wrong way "
            "round? The training rows come first.",
        )
    _require_each_row_once([validation for _, validation in splits], len(y))

    accuracy = as_number(visit_accuracy, "visit_accuracy")
    right = cross_val_score(_svm(C=10), X, y, cv=splits).mean()
    shuffled = cross_val_score(_svm(C=10), X, y, cv=FOLDS).mean()
    expect(
        "visit_accuracy",
        accuracy,
        right,
        Lookalike(
            "splits not used",
            shuffled,
            "Your splits are sound, but this accuracy is the one from shuffled folds, where the "
            "model recognises patients. Pass `cv=visit_splits`.",
        ),
        advice="Take the mean accuracy of `visit_svm` over the rounds in `visit_splits`.",
        tolerance=0.0051,
    )
    return (
        f"For new patients the accuracy is {right:.2f}, not {shuffled:.2f}; always guessing the "
        f"larger class gives {max(y.mean(), 1 - y.mean()):.2f}."
    )


def _require_mean_of_mixed_folds(honest_accuracy: object) -> None:
    """Use a table on which all sound folds agree: two clear clusters, and seven rows astray."""
    y = np.repeat([0, 1], [96, 24])
    cluster = y.copy()
    cluster[[5, 30, 55, 80, 99, 107, 115]] ^= 1
    X = np.random.default_rng(0).normal(size=(len(y), 1000))
    X[:, :25] = cluster[:, np.newaxis] + 0.01 * X[:, :25]
    result = call(honest_accuracy, "honest_accuracy", X, y)
    if isinstance(result, float) and np.isnan(result):
        raise Mistake(
            "unshuffled split",
            "On a sorted table with one small class, your function returns NaN, so a fit failed. "
            "Did one fold hold that whole class? Use shuffled or stratified folds.",
        )
    accuracy, right = as_number(result, "honest_accuracy(X, y)"), np.mean(cluster == y)
    if not close(accuracy, right, 0.006):
        raise Mistake(
            "not the mean of all folds",
            f"On a table where all but {np.sum(cluster != y)} of {len(y)} rows are easy, your "
            f"function reports {accuracy:.3f}, not {right:.3f}. Is that the score of one split, "
            "or of the best fold? Validate every row, and return the mean accuracy of the folds.",
        )


def leak_proof_estimate(honest_accuracy: object) -> str:
    def estimate(X: NDArray) -> float:
        return as_number(call(honest_accuracy, "honest_accuracy", X, y), "honest_accuracy(X, y)")

    y = np.repeat([0, 1], 50)
    first, second, useful = np.random.default_rng(0).normal(size=(3, len(y), 2000))
    useful[:, 700:706] += 1.6 * y[:, np.newaxis]
    in_other_units = useful.copy()
    in_other_units[:, 700:706] /= 100
    *on_noise, on_signal = map(estimate, (first, second, in_other_units))
    noise = float(np.mean(on_noise))
    if not all(0 <= value <= 1 for value in (*on_noise, on_signal)):
        raise Mistake("not a share", "Return the accuracy as a share between 0 and 1.")
    if on_noise[0] == on_noise[1] == on_signal < 1:
        raise Mistake(
            "typed-in result",
            f"Your function returns {on_signal:.2f} for three different tables. Does it use its "
            "own arguments `X` and `y`?",
        )
    if noise > 0.64:
        raise Mistake(
            "validation rows leak",
            f"On pure noise your function reports {noise:.2f}, where the truth is 0.5. Were the "
            "features selected from all the rows, or the model scored on its training rows? "
            "Cross-validate one pipeline that holds the selector too.",
        )
    if on_signal < 0.85:
        if estimate(useful) >= 0.85:
            raise Mistake(
                "unscaled features",
                f"Your function reports only {on_signal:.2f} when the useful features have small "
                "values, but finds them when all columns share a scale. Is there a "
                "`StandardScaler` in the pipeline?",
            )
        raise Mistake(
            "signal missed",
            f"On a table with six strong features, your function reports only {on_signal:.2f}. "
            "Does it select ten features before the SVM, and use shuffled or stratified folds?",
        )
    _require_mean_of_mixed_folds(honest_accuracy)
    return (
        f"It reports {noise:.2f} on noise and {on_signal:.2f} on a real signal: a table of noise "
        "is a cheap test for any evaluation that you write."
    )


def wine_learning_curve(wine_curve: object) -> str:
    try:
        curve = as_array(wine_curve, "wine_curve", (4,))
    except Mistake as mistake:
        if mistake.label != "missing values":
            raise
        raise Mistake(
            "unshuffled split",
            "`wine_curve` holds NaN, so some fits failed. Did the small training sets hold one "
            "cultivar only? `learning_curve` takes the first rows of each training part unless "
            "you give it a `shuffle=True` of its own.",
        ) from None
    X, y = load_wine(return_X_y=True)
    options = {"cv": FOLDS, "train_sizes": [15, 30, 60, 120], "shuffle": True, "random_state": 0}
    _, train, validation = learning_curve(_svm(), X, y, **options)
    right, tolerance = validation.mean(axis=1), _tolerance(curve)
    if not close(curve, right, tolerance):
        expect(
            "wine_curve",
            curve,
            right,
            Lookalike(
                "scored on training rows",
                train.mean(axis=1),
                "This is the training curve, which says nothing about new wines. "
                "`learning_curve` returns the sizes, the training scores, then the validation "
                "scores.",
            ),
            Lookalike(
                "unscaled features",
                learning_curve(SVC(), X, y, **options)[2].mean(axis=1),
                UNSCALED,
            ),
            advice="Give `learning_curve` the scaled SVM, `curve_folds`, `curve_sizes`, "
            "`shuffle=True` and `random_state=0`, then average over the folds.",
            tolerance=tolerance,
        )
    return f"Thirty wines already give {right[1]:.2f}, and the curve is nearly flat from there."


CHECKS = {
    "6.1": wine_macro_f1,
    "6.2": dealt_folds,
    "6.3": out_of_fold_scores,
    "6.4": grouped_visits,
    "6.5": leak_proof_estimate,
    "6.6": wine_learning_curve,
}
