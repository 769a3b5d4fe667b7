"""Checks for lesson 03, on support vector machines."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, NuSVC

from helpers import load_iris
from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_number,
    call,
    close,
    expect,
)
from mlcourse.exercises.models import SCALERS, as_model, final_step, find_step, steps, through
from mlcourse.exercises.verdict import Mistake, summarise


def report_accuracy(sepal_accuracy: object) -> str:
    iris = load_iris()
    X, y = iris[["sepal_length", "sepal_width"]], iris["species"]
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    svm = SVC(kernel="linear").fit(X_train, y_train)
    right = svm.score(X_test, y_test)
    expect(
        "sepal_accuracy",
        as_number(sepal_accuracy, "sepal_accuracy"),
        right,
        Lookalike(
            "scored on training rows",
            svm.score(X_train, y_train),
            "That is the accuracy on the training rows. The model has seen those flowers, so it "
            "says little about new ones. Score it on the rows that were held back.",
        ),
        Lookalike(
            "scored on training rows",
            svm.score(X, y),
            "That is the accuracy on the whole table, most of which the model was trained on. "
            "Score it on the test rows alone.",
        ),
        advice="Call the model's `score` method with the test rows and their labels. It returns "
        "a share between 0 and 1.",
        tolerance=0.0051,
    )
    return (
        f"Sepals give {right:.2f}: well above guessing, but well below petals. The choice of "
        "features often matters more than the choice of model."
    )


def split_one_feature(
    flav_train: object, flav_test: object, grape_train: object, grape_test: object
) -> str:
    X_train, X_test = as_array(flav_train, "flav_train"), as_array(flav_test, "flav_test")
    y_train, y_test = as_array(grape_train, "grape_train"), as_array(grape_test, "grape_test")
    labels_first = all(np.isin(part, [0, 1, 2]).all() for part in (X_train, X_test))
    if labels_first or X_train.shape[:1] != y_train.shape[:1]:
        raise Mistake(
            "split unpacked in wrong order",
            f"`flav_train` has shape {X_train.shape} and `grape_train` has shape {y_train.shape}, "
            "but they should be the features and the labels of the same wines. Are the names in "
            "the wrong order? `train_test_split(X, y)` returns both parts of `X` first.",
        )
    if X_train.ndim == 1 or X_test.ndim == 1:
        raise Mistake(
            "one-dimensional X",
            "Your features are a flat list, but scikit-learn needs a table of rows and columns "
            "even for one feature. Single brackets select a Series; double brackets, "
            '`chemistry[["flavanoids"]]`, select a table.',
        )
    X_train = as_array(X_train, "flav_train", (None, 1))
    X_test = as_array(X_test, "flav_test", (None, 1))
    y_train = as_array(y_train, "grape_train", (len(X_train),))
    y_test = as_array(y_test, "grape_test", (len(X_test),))

    wines, grape = load_wine(return_X_y=True, as_frame=True)
    values, labels = np.vstack([X_train, X_test]).ravel(), np.concatenate([y_train, y_test])
    if not close(np.sort(values), np.sort(wines["flavanoids"]), 1e-4):
        raise Mistake(
            "wrong rows",
            f"Together your two parts should hold the flavanoids of each of the {len(wines)} "
            f"wines exactly once. They hold {len(values)} values that are not those. Did you take "
            "another column, or put some wines in both parts?",
        )
    pairs = Counter(zip(values.round(2), labels, strict=True))
    if pairs != Counter(zip(wines["flavanoids"].round(2), grape, strict=True)):
        raise Mistake(
            "labels do not match rows",
            "Some wines now have another wine's label, so a model would learn nonsense. Were the "
            "features and labels shuffled separately? Split both in one call.",
        )
    share = len(y_test) / len(wines)
    if not 0.19 <= share <= 0.31:
        raise Mistake(
            "wrong sizes",
            f"You held back {share:.0%} of the wines. Ask for about a quarter with `test_size`.",
        )
    if min(len(set(y_train)), len(set(y_test))) < 3:
        raise Mistake(
            "unshuffled split",
            "One of your parts lacks a cultivar altogether, so the test would not be fair. Did "
            "you cut the sorted table without shuffling? `train_test_split` shuffles by default.",
        )
    counts = np.bincount(y_test.astype(int))
    return (
        f"Your test rows hold {counts[0]}, {counts[1]} and {counts[2]} wines of the three "
        "cultivars, and `X` is a table although it has only one column."
    )


def scale_by_hand(nuclei_train_scaled: object, nuclei_test_scaled: object) -> str:
    everything = load_breast_cancer().data
    train, test = train_test_split(everything, random_state=0)
    given_train = as_array(nuclei_train_scaled, "nuclei_train_scaled", train.shape)
    given_test = as_array(nuclei_test_scaled, "nuclei_test_scaled", test.shape)

    def scaled(rows: NDArray, learned_from: NDArray) -> NDArray:
        return (rows - learned_from.mean(axis=0)) / learned_from.std(axis=0)

    # Wide enough for rounding, and for dividing by n - 1 as pandas does.
    def matches(given: NDArray, rows: NDArray, learned_from: NDArray) -> bool:
        return np.allclose(given, scaled(rows, learned_from), rtol=0.004, atol=0.006)

    if matches(given_train, train, everything):
        raise Mistake(
            "scaler fitted before the split",
            f"Your means and standard deviations come from all {len(everything)} rows, but only "
            f"{len(train)} are training rows. That lets the test rows influence the model. Learn "
            "them from `nuclei_train` alone.",
        )
    if not matches(given_train, train, train):
        raise Mistake(
            "not standardised",
            "Each column of `nuclei_train_scaled` should be that column of `nuclei_train`, less "
            "its own mean and divided by its own standard deviation. Yours is not. Try "
            "`StandardScaler`, or pass `axis=0` to NumPy's `mean` and `std`.",
        )
    if matches(given_test, test, test):
        raise Mistake(
            "scaler refitted on test rows",
            "Your test columns average exactly zero, so they were scaled by their own means. Did "
            "you call `fit_transform` on them? The same tumour would then get different numbers "
            "in training and in testing. Use `transform`.",
        )
    if not matches(given_test, test, train):
        raise Mistake(
            "test rows not scaled",
            "The training rows are right, but `nuclei_test_scaled` is not on their scale, so a "
            "model would misread it. Apply the training means and standard deviations to "
            "`nuclei_test`.",
        )
    return (
        "Your test columns do not average exactly zero, and that is expected: they were measured "
        "with the training rows' ruler."
    )


def _fitted_on(model: Any, rows: pd.DataFrame) -> bool:
    """Whether the model's support vectors come from `rows`, as its own steps prepare them."""
    *preparation, svm = steps(model)
    prepared = np.asarray(through(preparation, rows))
    gaps = np.abs(prepared[None, :, :3] - svm.support_vectors_[:, None, :3]).max(axis=2)
    return bool((gaps.min(axis=1) < 1e-6).all())


def rescue_model(tumour_svm: object) -> str:
    model = as_model(tumour_svm, "tumour_svm")
    svm = final_step(model)
    if not isinstance(svm, SVC | NuSVC) or svm.kernel != "rbf":
        raise Mistake(
            "not an RBF SVM",
            "`tumour_svm` should end in an `SVC` with the RBF kernel, which is the default. "
            "Another model may work, but the task is to repair this one.",
        )
    X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    y = 1 - benign
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    columns = list(getattr(model, "feature_names_in_", X.columns))
    try:
        accuracy = float(np.mean(model.predict(X_test[columns]) == y_test))
    except (KeyError, ValueError) as error:
        raise Mistake(
            "other features",
            f"`tumour_svm` cannot read the rows of `tumour_test` ({summarise(error)}). Fit it on "
            "`tumour_train`.",
        ) from None
    if len(steps(model)) == 1:
        if np.abs(svm.support_vectors_).max() < 50:
            raise Mistake(
                "scaler outside the model",
                "Your SVM seems to have been fitted on scaled rows, which is the right idea. But "
                "`tumour_svm` must take raw measurements, so join the scaler to it with "
                "`make_pipeline`.",
            )
        raise Mistake(
            "unscaled features",
            f"Your SVM sees raw measurements, and scores {accuracy:.2f}. Areas run into the "
            "thousands while smoothness stays below 1, so a few columns decide every distance. "
            "Put a scaler in front of it, in a pipeline.",
        )
    if not _fitted_on(model, X_train[columns]):
        raise Mistake(
            "fitted on test rows",
            "Some of your model's support vectors are not rows of `tumour_train`. Was it fitted on "
            "the whole table or the test rows? It would then have seen the exam. Fit it on the "
            "training rows only.",
        )
    if getattr(find_step(model, SCALERS), "n_samples_seen_", 0) > len(X_train):
        raise Mistake(
            "scaler fitted before the split",
            f"Your scaler learned from more than the {len(X_train)} training rows, so test rows "
            "influenced the model. Let the pipeline's own `fit` fit the scaler.",
        )
    if accuracy < 0.93:
        training = float(np.mean(model.predict(X_train[columns]) == y_train))
        advice = (
            "That gap means overfitting. Thirty features put the rows far apart, so is gamma too "
            "large? Try leaving it at its default."
            if training > accuracy + 0.05
            else "Both are low. Is `C` or gamma too small, or are the labels not `malignant_train`?"
        )
        raise Mistake(
            "accuracy too low",
            f"Your model scores {training:.2f} on the training rows and {accuracy:.2f} on the "
            f"test rows. {advice}",
        )
    return (
        f"It scores {accuracy:.2f}, against {1 - y_test.mean():.2f} for always saying benign. A "
        "gamma that suits two petal measurements is far too large for thirty features."
    )


def _gamma_trials() -> list[tuple[list[Any], list[float]]]:
    """Data and candidates for which the best gamma is not always first, last or in the middle."""
    wines, grape = load_wine(return_X_y=True, as_frame=True)
    pair = wines[["proline", "flavanoids"]]
    return [
        (train_test_split(X, grape, test_size=0.4, stratify=grape, random_state=0), gammas)
        for X, gammas in [
            (wines, [0.0001, 0.05, 5.0]),
            (pair, [0.5, 300.0, 0.0001]),
            (wines, [10.0, 2.0, 0.02]),
        ]
    ]


def pick_gamma(choose_gamma: object) -> str:
    for (X_fit, X_val, y_fit, y_val), gammas in _gamma_trials():
        result = call(choose_gamma, "choose_gamma", X_fit, y_fit, X_val, y_val, gammas)
        chosen = as_number(result, "choose_gamma(...)")
        if chosen not in gammas:
            raise Mistake(
                "not a candidate",
                f"Given the gammas {gammas}, your function returned {chosen:.4g}. Is that a score "
                "or a position? Return the gamma itself.",
            )
        scaler = StandardScaler().fit(X_fit)
        Z_fit, Z_val = scaler.transform(X_fit), scaler.transform(X_val)
        models = {gamma: SVC(gamma=gamma).fit(Z_fit, y_fit) for gamma in gammas}
        validation = {gamma: svm.score(Z_val, y_val) for gamma, svm in models.items()}
        if validation[chosen] == max(validation.values()):
            continue
        seen = (
            f"From {gammas} your function chose {chosen:g}, whose validation accuracy on "
            f"standardised wines is {validation[chosen]:.2f}. Another reaches "
            f"{max(validation.values()):.2f}."
        )
        if models[chosen].score(Z_fit, y_fit) == 1:
            raise Mistake(
                "scored on training rows",
                f"{seen} Yours is perfect on the rows it was fitted on. Did you compare scores on "
                "those? That rewards memorising. Score on `X_val` and `y_val`.",
            )
        raw = {g: SVC(gamma=g).fit(X_fit, y_fit).score(X_val, y_val) for g in gammas}
        if raw[chosen] == max(raw.values()):
            raise Mistake(
                "unscaled features",
                f"{seen} Yours would win on raw measurements. Is the scaler missing? Gamma acts "
                "on distances, so the best value depends on the scale. Use a pipeline.",
            )
        raise Mistake("not the best", f"{seen} Score every gamma, and keep the highest scorer.")
    return (
        "You have written a hyperparameter search. The winner's validation score includes some "
        "luck, which is why the final verdict still belongs to the test rows."
    )


def _positions(function: object, labels: NDArray, share: float, seed: int) -> NDArray:
    result = call(function, "pick_test_rows", labels, share, np.random.default_rng(seed))
    rows = as_array(result, "pick_test_rows(...)", (None,))
    if not np.isin(rows, np.arange(len(labels))).all() or len(set(rows)) < len(rows):
        raise Mistake(
            "not distinct positions",
            f"For {len(labels)} labels, the result should hold different whole numbers from 0 to "
            f"{len(labels) - 1}. Does it hold labels or a mask? If you used `rng.choice`, pass "
            "`replace=False`, or it may pick a row twice.",
        )
    return rows.astype(int)


def stratify_by_hand(pick_test_rows: object) -> str:
    trials = [
        (np.repeat([0, 1, 2], [40, 80, 120]), 0.25),
        (np.tile(["no", "no", "yes", "no", "no"], 30), 0.4),
    ]
    for labels, share in trials:
        classes, sizes = np.unique(labels, return_counts=True)
        wanted = np.round(share * sizes).astype(int).tolist()
        draws = [_positions(pick_test_rows, labels, share, seed) for seed in range(3)]
        for rows in draws:
            counts = [int(np.sum(labels[rows] == label)) for label in classes]
            if counts != wanted:
                raise Mistake(
                    "not stratified",
                    f"With classes of {sizes.tolist()} rows and a share of {share}, your test rows "
                    f"hold {counts} of each, not {wanted}. Choose within one class at a time, and "
                    "return positions in the whole array.",
                )
        if len({frozenset(rows) for rows in draws}) == 1:
            raise Mistake(
                "unshuffled split",
                "The counts are right, but different generators give the same rows, so any order "
                "in the table carries into the split. Did you shuffle a copy and then cut the "
                "original? Use what `rng.permutation` returns.",
            )
    return (
        "That is what `stratify=y` does. It matters most for a rare class, which a plain shuffle "
        "can leave out of the test rows altogether."
    )


CHECKS = {
    "3.1": report_accuracy,
    "3.2": split_one_feature,
    "3.3": scale_by_hand,
    "3.4": rescue_model,
    "3.5": pick_gamma,
    "3.6": stratify_by_hand,
}
