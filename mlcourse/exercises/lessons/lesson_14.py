"""Checks for lesson 14, the diabetes case study."""

from collections.abc import Mapping
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    ParameterGrid,
    StratifiedKFold,
    cross_val_predict,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_labels,
    as_number,
    call,
    close,
    expect,
    wrong_type,
)
from mlcourse.exercises.verdict import Mistake

_CUT = 180
_FEATURES = ("age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")
_NO_BLOOD = 4  # The leading columns that need no blood test.
_L2_SOLVERS = ("lbfgs", "newton-cg", "newton-cholesky", "sag", "liblinear", "saga")


@cache
def _training() -> tuple[NDArray, NDArray, NDArray, list[Any]]:
    """The lesson's training features, labels, progression scores and folds."""
    X, score = load_diabetes(return_X_y=True, scaled=False)
    X, _, score, _ = train_test_split(X, score, stratify=score >= _CUT, random_state=0)
    y = (score >= _CUT).astype(int)
    return X, y, score, list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))


def _model() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression())


@cache
def _out_of_fold_risk(columns: int) -> NDArray:
    X, y, _, folds = _training()
    return cross_val_predict(_model(), X[:, :columns], y, cv=folds, method="predict_proba")[:, 1]


def _areas(scores: NDArray) -> list[float]:
    """The AUC averaged over the folds, and that of all the folds' scores pooled."""
    _, y, _, folds = _training()
    by_fold = [roc_auc_score(y[rows], scores[rows]) for _, rows in folds]
    return [float(np.mean(by_fold)), roc_auc_score(y, scores)]


def _expect_area(
    name: str, value: object, scores: NDArray, *others: Lookalike, advice: str
) -> float:
    """Accept either way to combine the folds, to two digits or more."""
    given = as_number(value, name)
    tolerance = 0.0051 if round(given, 2) == given else 0.0006
    right = min(_areas(scores), key=lambda area: abs(area - given))
    expect(name, given, right, *others, advice=advice, tolerance=tolerance)
    return right


def limited_places(recall_at_capacity: object) -> str:
    risk = np.array([0.35, 0.9, 0.1, 0.6, 0.8, 0.2, 0.7, 0.05, 0.45, 0.3, 0.55])
    for y, places in [
        (np.array([1, 1, 0, 1, 0, 1, 1, 0, 0, 0, 0]), 4),
        (np.array([0, 1, 1, 0, 1, 0, 0, 0, 1, 0, 0]), 2),
        (np.array([1, 0, 0, 1, 1, 0, 1, 1, 1, 0, 1]), 6),
    ]:
        name = f"recall_at_capacity(y_true, risk, {places})"
        rising = y[np.argsort(risk)]
        expect(
            name,
            as_number(call(recall_at_capacity, "recall_at_capacity", y, risk, places), name),
            rising[-places:].sum() / y.sum(),
            Lookalike(
                "precision for recall",
                rising[-places:].mean(),
                "That is the share of places that went to fast patients: the precision. Recall "
                "divides by the number of fast patients, with a place or without.",
            ),
            Lookalike(
                "lowest risks chosen",
                rising[:places].sum() / y.sum(),
                "Did the places go to the lowest risks? Sorting puts the smallest value first, "
                "so take the other end.",
            ),
            advice="Count the fast patients among the highest risks, and divide by all fast ones.",
            tolerance=0.0051,
        )
    return "With a fixed number of places only the order of the risks matters, not calibration."


def _candidates(grid: Any) -> list[dict[str, Any]]:
    wanted = "a dictionary of lists, or a list of such dictionaries"
    if not isinstance(grid, Mapping | list | tuple):
        raise wrong_type("elastic_grid", grid, wanted)
    try:
        return list(ParameterGrid(grid))
    except (TypeError, ValueError):
        raise Mistake(
            "not a grid",
            f"`elastic_grid` should be {wanted}. Even a single setting needs square brackets.",
        ) from None


def valid_grid(elastic_grid: object) -> str:
    candidates = _candidates(elastic_grid)
    defaults = {f"model__{key}": value for key, value in LogisticRegression().get_params().items()}
    known = {*defaults, "scale", *(f"scale__{key}" for key in StandardScaler().get_params())}
    tried: dict[float, set[float]] = {0: set(), 0.5: set(), 1: set()}
    for candidate in candidates:
        if unknown := sorted(map(str, candidate.keys() - (known - {"model__penalty"}))):
            raise Mistake(
                "unknown setting",
                f"The search cannot use `{unknown[0]}`. Our last step is called `model`, so the "
                "keys are `model__C`, `model__l1_ratio` and `model__solver`.",
            )
        settings = defaults | candidate
        C, ratio, solver = (settings[f"model__{key}"] for key in ("C", "l1_ratio", "solver"))
        if not (isinstance(C, Real) and float(C) > 0):
            raise Mistake(
                "C not positive", f"The grid holds `C={C}`, but `C` must be a number above zero."
            )
        solvers = {0: _L2_SOLVERS, 1: ("liblinear", "saga")}.get(ratio, ("saga",))
        if solver not in solvers or not (isinstance(ratio, Real) and 0 <= float(ratio) <= 1):
            raise Mistake(
                "impossible combination",
                f"One candidate pairs `l1_ratio={ratio}` with the solver `{solver}`, so its fits "
                "would fail. Look the pair up in the table of solvers. A grid that names no "
                "solver gets `lbfgs`.",
            )
        tried.setdefault(float(ratio), set()).add(float(C))
    for ratio in (0, 0.5, 1):
        values = tried[ratio]
        if len(values) < 3 or max(values) < 99.999 * min(values):
            raise Mistake(
                "grid too narrow",
                f"With `l1_ratio={ratio}` the grid tries {len(values)} value(s) of `C`. It needs "
                "at least three, spanning a factor of 100, or it may miss the useful range.",
            )
    return f"All {len(candidates)} candidates are valid, so none would vanish into `NaN`."


def leaks_removed(honest_features: object) -> str:
    given = set(map(str, as_labels(honest_features, "honest_features")))
    usable = {*_FEATURES, "bmi_times_bp"}
    if leaks := sorted(given & {"score", "score_per_bmi"}):
        raise Mistake(
            "target among features",
            f"`{leaks[0]}` needs the progression score, which is known only a year later and "
            "defines the label. Leave out the score and everything computed from it.",
        )
    if "record" in given:
        raise Mistake(
            "row id among features",
            "`record` was numbered after sorting by the outcome, so a high number gives a fast "
            "patient away. A new patient's number would mean nothing. Leave it out.",
        )
    if unknown := sorted(given - usable):
        raise Mistake("unknown column", f"`export` has no column `{unknown[0]}`.")
    if dropped := sorted(usable - given):
        raise Mistake(
            "usable feature dropped",
            f"`{dropped[0]}` is missing. It needs only what is measured at the first visit, so "
            "it is no leak. Keep it.",
        )
    return (
        "Cross-validation cannot catch these leaks, because they are in every fold. Only asking "
        "when each value becomes known can."
    )


def subgroup_recall(recall_by_sex: object) -> str:
    if isinstance(recall_by_sex, Mapping):
        recall_by_sex = [recall_by_sex[key] for key in sorted(recall_by_sex, key=str)]
    given = as_array(as_array(recall_by_sex, "recall_by_sex").ravel(), "recall_by_sex", (2,))
    X, y, _, _ = _training()
    fast, flagged = y == 1, _out_of_fold_risk(len(_FEATURES)) >= 0.25
    groups = [X[:, _FEATURES.index("sex")] == code for code in (1, 2)]
    right = [flagged[group & fast].mean() for group in groups]
    expect(
        "recall_by_sex",
        given,
        right,
        Lookalike(
            "arguments swapped",
            [fast[group & flagged].mean() for group in groups],
            "Those are the precisions. Did the decisions go in before the true labels? Recall "
            "starts from the fast patients, and asks how many were flagged.",
        ),
        Lookalike(
            "wrong positive class",
            [(~flagged)[group & ~fast].mean() for group in groups],
            "Those are the recalls of the slow class. We want the rows where `fast` is 1.",
        ),
        Lookalike(
            "all patients counted",
            [flagged[group].mean() for group in groups],
            "Those are the shares flagged among all patients. Keep only the fast ones first.",
        ),
        advice="For sex 1 and then sex 2, take the fast patients and average `flagged`.",
        tolerance=0.0051,
    )
    counts = [int((group & fast).sum()) for group in groups]
    return (
        f"The recalls are {right[0]:.2f} and {right[1]:.2f}, from {counts[0]} and {counts[1]} "
        "fast patients. Groups this small could reveal only a large difference."
    )


def without_blood(no_blood_auc: object) -> str:
    X, y, _, _ = _training()
    risk, features = _out_of_fold_risk(_NO_BLOOD), X[:, :_NO_BLOOD]
    area = _expect_area(
        "no_blood_auc",
        no_blood_auc,
        risk,
        Lookalike(
            "scored on training rows",
            roc_auc_score(y, _model().fit(features, y).decision_function(features)),
            "That is the AUC on the rows that the model was fitted to, which flatters it. Use "
            "`cross_val_score` with `cv=folds`.",
        ),
        Lookalike(
            "AUC from hard labels",
            roc_auc_score(y, risk > 0.5),
            "That AUC comes from yes-or-no predictions, which lose the ranking. Use "
            '`scoring="roc_auc"`, or pass probabilities.',
        ),
        Lookalike(
            "accuracy for AUC",
            np.mean((risk > 0.5) == y),
            'That is the accuracy, the default score. Ask for `scoring="roc_auc"`.',
        ),
        Lookalike(
            "blood tests included",
            _areas(_out_of_fold_risk(len(_FEATURES)))[0],
            "That is the AUC with every feature. `s1` to `s6` are all blood tests.",
        ),
        advice="Cross-validate on `age`, `sex`, `bmi` and `bp` of `X_train`, with `cv=folds`.",
    )
    return (
        f"An AUC of {area:.2f} keeps much of the model's skill. Whether the rest is worth a "
        "blood test is a question about costs."
    )


def whole_score(predicted_progression: object, regression_auc: object) -> str:
    X, y, score, folds = _training()
    right = cross_val_predict(LinearRegression(), X, score, cv=folds)
    given = as_array(predicted_progression, "predicted_progression", right.shape)
    if close(given, y, 2):
        raise Mistake(
            "fitted to the labels",
            "These predictions lie around 0 and 1, not on the scale of the score. Fit to "
            "`progression_train`, so that the model sees how fast each patient was.",
        )
    expect(
        "predicted_progression",
        given,
        right,
        Lookalike(
            "scored on training rows",
            LinearRegression().fit(X, score).predict(X),
            "Each patient was predicted by a model that had seen them, so the comparison would "
            "be unfair. Use `cross_val_predict`.",
        ),
        advice="Use `cross_val_predict` on `X_train` and `progression_train`, with `same_folds`.",
        tolerance=0.51,
    )
    _expect_area(
        "regression_auc",
        regression_auc,
        right,
        Lookalike(
            "AUC from hard labels",
            roc_auc_score(y, right >= _CUT),
            "Cutting the predictions at 180 throws their order away. Pass them to "
            "`roc_auc_score` as they are: it needs a ranking, not probabilities.",
        ),
        advice="Pass `y_train`, then the predicted scores, to `roc_auc_score`.",
    )
    return (
        f"With the folds pooled, the regression's AUC is {roc_auc_score(y, right):.3f} and the "
        f"untuned classifier's is {_areas(_out_of_fold_risk(len(_FEATURES)))[1]:.3f}. The "
        "regression would also serve any other cut without being refitted."
    )


CHECKS = {
    "14.1": limited_places,
    "14.2": valid_grid,
    "14.3": leaks_removed,
    "14.4": subgroup_recall,
    "14.5": without_blood,
    "14.6": whole_score,
}
