"""Checks for assignment 3: tune an SVM on weak measurements, and choose a threshold by cost."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import (
    auc,
    average_precision_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from sklearn.model_selection import train_test_split

from mlcourse.exercises.answers import Lookalike, close, expect
from mlcourse.exercises.assessment import TYPED_IN, Observation, Passed, Question
from mlcourse.exercises.assignments import a3_observing as observing
from mlcourse.exercises.assignments.a3_observing import (
    COST_TRIALS,
    FEATURES,
    correlation,
    looks_unrelated,
)
from mlcourse.exercises.simulated_notes import notes_for
from mlcourse.exercises.verdict import Mistake

_PRICES = [1000.0, 200.0]  # Francs for a miss, and for a false alarm.
_THRESHOLDS = np.linspace(-1.5, 1.5, 31)
_ROUNDING = 0.0051  # Two decimal places are enough.
_NOISE = 1e-7


def _matrix(truth: Any, flagged: Any) -> NDArray:
    cells = 2 * np.asarray(truth, dtype=int) + np.asarray(flagged, dtype=int)
    return np.bincount(cells, minlength=4).reshape(2, 2)


def _matrix_at(truth: Any, scores: Any, threshold: float) -> NDArray:
    return _matrix(truth, np.asarray(scores) >= threshold)


def _bill(matrix: NDArray, prices: list[float]) -> float:
    return float(prices[0] * matrix[1, 0] + prices[1] * matrix[0, 1])


def _price_lists(seen: Observation) -> list[list[float]]:
    """The right prices, and the student's own: a slip in those has been charged already."""
    return [_PRICES, seen["own_prices"] or _PRICES]


def _acceptable_scores(seen: Observation, notes: pd.DataFrame) -> list[list[float]]:
    """The search's test scores and, on simulated notes, those of the student's other models.

    Copying the winning settings into a new model is fine, but on other notes it is another model.
    """
    return [seen["test_scores"], *(seen["other_scores"] if _simulated(notes) else [])]


def _simulated(notes: pd.DataFrame) -> bool:
    return not notes.equals(notes_for(None))


def judge_cost(seen: Observation, notes: pd.DataFrame) -> Passed:
    matrices = [_matrix(*trial) for trial in COST_TRIALS]
    right = [_bill(matrix, _PRICES) for matrix in matrices]
    expect(
        "total_cost",
        seen["costs"],
        right,
        Lookalike(
            "costs swapped",
            [_bill(matrix.T, _PRICES) for matrix in matrices],
            "Your function charges the price of a miss for a false alarm, and the other way "
            "round. A miss is a counterfeit (true label 1) that is predicted as 0. If you use "
            "`confusion_matrix`, pass the true labels first.",
        ),
        advice=f"For true labels {COST_TRIALS[0][0]} and predictions {COST_TRIALS[0][1]} it "
        f"should return {right[0]:.0f}, and yours returns {seen['costs'][0]:g}. We try other "
        "labels too. Count each kind of error, multiply by its price, and add.",
    )
    return Passed("At these prices it pays to raise up to five false alarms to avoid one miss.")


def _signatures(X: Any, y: Any) -> NDArray:
    """Each column's values by class, in a form that ignores scaling and the order of rows."""
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), _NOISE)
    return np.vstack([np.sort(X[y == label], axis=0) for label in (0, 1)]).T


def _is_the_scanners_data(seen: Observation, notes: pd.DataFrame) -> bool:
    """Whether the training rows are the given ones, scaled or not, or other unchanged notes."""
    table = notes[[*FEATURES, "counterfeit"]]
    rows = np.column_stack([seen["X_train"], seen["y_train"]])
    if set(map(tuple, rows)) <= set(map(tuple, table.to_numpy())):
        return True
    train, _ = train_test_split(table, test_size=0.4, stratify=table["counterfeit"], random_state=2)
    allowed = _signatures(train[FEATURES], train["counterfeit"])
    return all(
        any(close(column, other, 1e-4) for other in allowed)
        for column in _signatures(seen["X_train"], seen["y_train"])
    )


def _require_honest_fit(seen: Observation, notes: pd.DataFrame) -> None:
    inputs, train_rows = seen["inputs"], len(seen["y_train"])
    if (
        seen["fitted_rows"] == len(notes)
        or train_rows + seen["test_rows"] > len(notes)
        or (inputs and not inputs["only_training_rows"])
    ):
        raise Mistake(
            "tuned on test rows",
            f"Your search learned from {seen['fitted_rows']} notes, and test notes are among "
            "them. They can no longer give an honest test. Fit it to the `X_train` and `y_train` "
            "of the set-up cell: it makes its own validation folds.",
        )
    if not inputs or not _is_the_scanners_data(seen, notes):
        raise Mistake(
            "other data",
            "Your search was not fitted to the scanner's four measurements of the training "
            "notes, so it does not describe this scanner. Did you add a column, or change "
            "`X_train` or `y_train`? Run the set-up cell again, and fit to those two.",
        )
    if seen["steps"] == 1 and np.allclose(inputs["means"], 0, atol=1e-6):
        raise Mistake(
            "scaler fitted before the split",
            "Your SVM's inputs average exactly zero over all the notes, so the test notes helped "
            "to set the scale. Put the scaler and the SVM in a pipeline, and search over that.",
        )


def _search_faults(seen: Observation) -> list[Mistake]:
    """At most one fault for each of the task's three criteria."""
    faults, tried = [], seen["tried"]
    if max(map(abs, seen["inputs"]["means"])) > 5:
        faults.append(
            Mistake(
                "unscaled features",
                "Your SVM sees raw millimetres, so the measurement with the widest spread has "
                "the most say in every distance. Put a scaler before it in a pipeline.",
            )
        )
    elif seen["steps"] == 1:
        faults.append(
            Mistake(
                "scaler outside the search",
                "You scaled the notes before the search, so each validation fold helped to set "
                "its own scale. Search over a pipeline, which refits the scaler in every fold.",
            )
        )
    if seen["metric"] == "labels":
        faults.append(
            Mistake(
                "AUC from hard labels",
                "Your search's metric sees only predicted labels, so it judges one threshold "
                'and not the ranking. Use `scoring="roc_auc"`, which asks the SVM for scores.',
            )
        )
    elif seen["metric"] != "auc":
        faults.append(
            Mistake(
                "wrong metric",
                "Your search does not choose by ROC AUC. We will move the threshold later, so "
                "we want the best ranking. Set `scoring`, whose default is accuracy.",
            )
        )
    if "rbf" not in tried["kernel"] or min(len(tried["C"]), len(tried["gamma"])) < 3:
        faults.append(
            Mistake(
                "grid too small",
                f"Your search tries {len(tried['C'])} value(s) of `C` and {len(tried['gamma'])} "
                f"of `gamma`, with the kernel {' or '.join(tried['kernel'])}. The task asks for "
                "the RBF kernel and three or more of each, so that the best can lie in between.",
            )
        )
    return faults


def judge_search(seen: Observation, notes: pd.DataFrame) -> Passed:
    if not seen["is_search"]:
        raise Mistake(
            "no search",
            "`search` is a single model, so we cannot see which settings were compared. Leave "
            "the fitted `GridSearchCV` itself.",
        )
    if not seen["is_svm"]:
        raise Mistake(
            "not an SVM", "The model in your search should be a pipeline ending in `SVC`."
        )
    _require_honest_fit(seen, notes)
    if faults := _search_faults(seen):
        message = "\n\n".join(fault.message for fault in faults)
        raise Mistake(faults[0].label, message, credit=1 - len(faults) / 3)
    return Passed("The search has refitted its winner to all the training notes, ready to use.")


def _require_a_score_for_each_training_note(seen: Observation) -> None:
    count, wanted = len(seen["cv_scores"]), len(seen["y_train"])
    if count in (len(seen["y_test"]), wanted + len(seen["y_test"])) and count != wanted:
        raise Mistake(
            "tuned on test rows",
            f"`cv_scores` has {count} values, but there are {wanted} training notes. Does it "
            "include the test notes? A threshold chosen on those would spoil the final test. "
            "Cross-validate on `X_train` and `y_train` alone.",
        )
    if count != wanted:
        raise Mistake(
            "wrong shape",
            f"`cv_scores` has {count} values, but we need one for each of the {wanted} training "
            "notes. `cross_val_score` gives one for each fold; try `cross_val_predict`.",
        )


def _require_copies_of_the_winner(fault: str) -> None:
    if fault == "test notes":
        raise Mistake(
            "tuned on test rows",
            "The models behind `cv_scores` learned from more notes than `X_train` holds, so test "
            "notes would help to choose the threshold. Cross-validate on `X_train` and `y_train`.",
        )
    if fault == "one scaler":
        raise Mistake(
            "scaler outside the folds",
            "The notes behind `cv_scores` were scaled once, so each fold helped to set its own "
            "scale. Cross-validate the whole winning pipeline on the raw `X_train`.",
        )
    if fault in ("no scaler", "untuned"):
        lacks = "its scaler" if fault == "no scaler" else "the settings that the search chose"
        raise Mistake(
            "not the winner",
            f"`cv_scores` comes from an SVM without {lacks}. A threshold suits only the model "
            "whose scores chose it. Cross-validate `search.best_estimator_`.",
        )


def judge_scores(seen: Observation, notes: pd.DataFrame) -> Passed:
    _require_a_score_for_each_training_note(seen)
    scores, fitted = seen["cv_scores"], seen["train_scores"]
    if len(set(scores)) <= 2:
        raise Mistake(
            "labels for scores",
            "`cv_scores` holds at most two different values, which leaves no threshold to "
            'choose. Did you get labels? Ask for `method="decision_function"`.',
        )
    if seen["typed_in"]:
        raise Mistake(TYPED_IN, "Did you type `cv_scores` in? Compute them from the notes.")
    copied = any(close(scores, np.round(fitted, digits), _NOISE) for digits in (2, 3, 4, 12))
    if copied or seen["fault"] == "no folds":
        raise Mistake(
            "scored on training rows",
            "These scores come from the model that was fitted to the same notes, so they "
            "separate the classes too well. Score each note with a model that has not seen it.",
        )
    _require_copies_of_the_winner(seen["fault"])
    # Any folds will do. A very stiff SVM's scores depend on them so much that they prove nothing.
    steady = seen["example"] is not None and correlation(seen["example"], fitted) > 0.85
    if steady and looks_unrelated(scores, fitted):
        raise Mistake(
            "unrelated scores",
            "`cv_scores` ranks the training notes quite differently from your tuned model. Does "
            "it come from that model, in the order of `X_train`, with counterfeits scoring high?",
        )
    return Passed("Every training note has now served as a validation note, at no cost in data.")


def _is_cheapest(truth: Any, scores: Any, threshold: float, prices: list[float]) -> bool:
    def cost(cut: float) -> float:
        return _bill(_matrix_at(truth, scores, cut), prices)

    # The threshold may be a rounded score, and `>` is as good as `>=`.
    own = min(cost(threshold + shift) for shift in (-_ROUNDING, -_NOISE, _NOISE, _ROUNDING))
    return own <= min(max(cost(cut - _NOISE), cost(cut + _NOISE)) for cut in _THRESHOLDS)


def judge_threshold(seen: Observation, notes: pd.DataFrame) -> Passed:
    threshold, scores = seen["threshold"], seen["cv_scores"]
    # Scores for the wrong notes were charged in the last task.
    labels = (notes["counterfeit"], seen["y_test"], seen["y_train"])
    truth = {len(y): y for y in labels}.get(len(scores))
    if truth is None:
        _require_a_score_for_each_training_note(seen)
    cost = _bill(_matrix_at(truth, scores, threshold), _PRICES)
    if any(_is_cheapest(truth, scores, threshold, prices) for prices in _price_lists(seen)):
        if seen["reads_test_labels"] and truth is seen["y_train"]:
            raise Mistake(
                "tuned on test rows",
                "Your threshold happens to suit `cv_scores`, but your code chose it from `y_test`. "
                "The test notes cannot judge a choice they made. Use `cv_scores` and `y_train`.",
            )
        return Passed("You chose it to suit these scores, so its cost on them is optimistic.")
    best = min(_bill(_matrix_at(truth, scores, cut), _PRICES) for cut in _THRESHOLDS)
    saw = (
        f"On your `cv_scores`, a threshold of {threshold:.3g} costs {cost:,.0f} francs, but "
        f"{best:,.0f} is possible."
    )
    if threshold != 0 and _is_cheapest(seen["y_test"], seen["test_scores"], threshold, _PRICES):
        raise Mistake(
            "tuned on test rows",
            f"{saw} Yours is the cheapest on the test notes. Did you choose it there? Then their "
            "cost is no longer an honest estimate. Use `cv_scores` and `y_train`.",
        )
    if threshold != 0 and _is_cheapest(seen["y_train"], seen["train_scores"], threshold, _PRICES):
        raise Mistake(
            "scored on training rows",
            f"{saw} Yours is the cheapest for the fitted model's scores on its own training "
            "notes, which look too well separated. Did you use those in place of `cv_scores`?",
        )
    raise Mistake(
        "not the cheapest",
        f"{saw} Work out the cost of each candidate, with the true labels first, and keep the "
        "threshold itself, not its position or its cost.",
    )


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _test_matrix(seen: Observation, notes: pd.DataFrame) -> NDArray:
    """The right matrix. Where several can be defended, the one that the student has."""
    truth, threshold = seen["y_test"], seen["threshold"]
    options = []
    for scores in _acceptable_scores(seen, notes):
        # A student may copy their threshold's digits, which on other notes is another threshold.
        copied = [*scores, np.inf] if _simulated(notes) else []
        cuts = [threshold - _NOISE, threshold + _NOISE, *copied]
        options += [_matrix_at(truth, scores, cut) for cut in cuts]
    return next((matrix for matrix in options if close(matrix, seen["matrix"])), options[0])


def judge_metrics(seen: Observation, notes: pd.DataFrame) -> Passed:
    right = _test_matrix(seen, notes)
    default = _matrix_at(seen["y_test"], seen["test_scores"], 0)
    training = _matrix_at(seen["y_train"], seen["train_scores"], seen["threshold"])
    if np.sum(seen["matrix"]) == training.sum() != right.sum():
        training = np.array(seen["matrix"])
    decisive = expect(
        "matrix",
        seen["matrix"],
        right,
        Lookalike(
            "scored on training rows",
            training,
            f"`matrix` counts {training.sum():.0f} notes, so it describes the training notes. "
            "They chose the model and the threshold, and cannot judge them. Use the test notes.",
        ),
        Lookalike(
            "arguments swapped",
            right.T,
            "`matrix` is mirrored in its diagonal, so misses pose as false alarms. Pass the true "
            "labels first and the predictions second.",
            0.5,
        ),
        Lookalike(
            "wrong positive class",
            right[::-1, ::-1],
            "`matrix` has the counterfeits first. Keep scikit-learn's order: genuine (0), then "
            "counterfeit (1), which is the positive class.",
            0.5,
        ),
        Lookalike(
            "threshold ignored",
            default,
            "`matrix` is for a threshold of zero. Did you call `predict`? It knows nothing of your "
            "costs. Compare the test notes' scores with your `threshold`.",
            0.5,
            applies=abs(seen["threshold"]) > _NOISE,  # At zero, `predict` is right.
        ),
        advice="Flag the test notes whose score from `search` is at or above your `threshold`, "
        "and count them against `y_test`.",
    )
    (tn, fp), (fn, tp) = right
    precision, recall = _share(tp, tp + fp), _share(tp, tp + fn)
    for name, value, swapped, genuine in [
        ("precision", precision, recall, _share(tn, tn + fn)),
        ("recall", recall, precision, _share(tn, tn + fp)),
    ]:
        expect(
            name,
            seen[name],
            value,
            Lookalike(
                "arguments swapped",
                swapped,
                f"Your matrix is right, but `{name}` holds the other of precision and recall. "
                "That happens when the predictions are passed before the true labels.",
                0.5,
            ),
            Lookalike(
                "wrong positive class",
                genuine,
                f"Your matrix is right, but `{name}` is for the genuine notes. The scanner "
                "searches for counterfeits, class 1.",
                0.5,
            ),
            advice="Your matrix is right. Use the same predictions, and leave a share, not a "
            "percentage.",
            tolerance=_ROUNDING,
            credit=0.5,
        )
    bills = [_bill(right, prices) for prices in _price_lists(seen)]
    expect(
        "test_cost",
        seen["test_cost"],
        min(bills, key=lambda bill: abs(bill - seen["test_cost"])),
        advice="Your matrix is right. Price its misses and false alarms, with the true labels "
        "first if you call `total_cost`.",
        tolerance=_ROUNDING,
        credit=0.5,
    )
    return Passed(
        f"On the test notes your threshold costs {bills[0]:,.0f} francs, the default would cost "
        f"{_bill(default, _PRICES):,.0f}, and flagging every note {(tn + fp) * _PRICES[1]:,.0f}. "
        "On so few notes, one miss can decide such a comparison.",
        decisive,
    )


def _trapezoids(truth: Any, scores: Any) -> float:
    precision, recall, _ = precision_recall_curve(truth, scores)
    return auc(recall, precision)


def judge_areas(seen: Observation, notes: pd.DataFrame) -> Passed:
    truth = np.array(seen["y_test"])

    @cache
    def area(metric: Callable[..., float], scores: tuple[float, ...]) -> float:
        return metric(truth, np.array(scores))

    options = map(tuple, _acceptable_scores(seen, notes))
    scores = min(options, key=lambda option: abs(area(roc_auc_score, option) - seen["roc_auc"]))
    decisive = []
    for name, metric, credit in [
        ("roc_auc", roc_auc_score, 0.0),
        ("average_precision", average_precision_score, 0.5),
    ]:
        lookalikes = [
            Lookalike(
                "scored on training rows",
                metric(seen["y_train"], seen["train_scores"]),
                f"`{name}` is the area for the training notes, which flatter the model. Score "
                "the test notes.",
            ),
            *(
                Lookalike(
                    "AUC from hard labels",
                    area(metric, tuple(score >= cut for score in scores)),
                    f"`{name}` is the area that zeros and ones give. They hold one threshold, "
                    "while a curve needs them all. Pass the scores from `decision_function`.",
                    credit,
                )
                for cut in (0, seen["threshold"])
            ),
        ]
        right = area(metric, scores)
        rounded = close(seen[name], round(seen[name], 2), 1e-12)
        by_trapezoids = not close(seen[name], right) and close(
            seen[name], _trapezoids(truth, scores)
        )
        note = " An area by trapezoids is not the same." if by_trapezoids else ""
        decisive.append(
            expect(
                name,
                seen[name],
                right,
                *lookalikes,
                advice=f"Give the test labels and their scores from `search` to the metric.{note}",
                tolerance=_ROUNDING if rounded else _ROUNDING / 10,
                credit=credit,
            )
        )
    return Passed("Neither area depends on your threshold: they judge the ranking.", all(decisive))


def _follows(points: NDArray, curve: NDArray) -> bool:
    """Whether some plotted points lie along a curve, and cover a good part of it."""
    if len(points) < 4 or np.ptp(points, axis=0).sum() < 0.7:
        return False
    start, step = curve[:-1], np.diff(curve, axis=0)
    offset = points[:, None] - start
    along = (offset * step).sum(axis=2) / np.maximum((step**2).sum(axis=1), _NOISE)
    gaps = np.linalg.norm(offset - along.clip(0, 1)[..., None] * step, axis=2)
    return bool(gaps.min(axis=1).max() < 0.015)


def _curves_drawn(lines: list[NDArray], truth: Any, scores: Any) -> dict[str, bool]:
    fpr, tpr, _ = roc_curve(truth, scores)
    precision, recall, _ = precision_recall_curve(truth, scores)
    curves = {
        "ROC": np.column_stack([fpr, tpr]),
        # With nothing flagged, precision may be given as 0 or as 1.
        "precision-recall": np.column_stack([[*recall, 0], [*precision, 0]]),
    }
    return {name: any(_follows(line, curve) for line in lines) for name, curve in curves.items()}


def judge_curves(seen: Observation, notes: pd.DataFrame) -> Passed:
    lines = [np.array(line) for line in seen["lines"]]
    drawn = _curves_drawn(lines, seen["y_test"], seen["test_scores"])
    missing = [name for name, found in drawn.items() if not found]
    if not missing:
        return Passed("Your threshold is one point on each curve; other prices would move it.")
    if len(missing) == 2 and any(
        _curves_drawn(lines, seen["y_train"], seen["train_scores"]).values()
    ):
        raise Mistake(
            "scored on training rows",
            "Your figure shows the training notes, on which the model looks better than it is. "
            "Draw the curves from the test notes' scores.",
        )
    raise Mistake(
        "curve missing",
        f"We cannot find the test notes' {' or '.join(missing)} curve in `fig`. Put the false "
        "positive rate, or the recall, on the horizontal axis. A curve with a single bend comes "
        "from labels: draw it from the scores.",
        credit=1 - len(missing) / 2,
    )


_MODEL = ("search", "X_train", "X_test", "y_train", "y_test")
_METRICS = ("matrix", "precision", "recall", "test_cost")
_AREAS = ("roc_auc", "average_precision")

QUESTIONS = [
    Question("cost", "Price the errors", 1, ("total_cost",), observing.cost, judge_cost),
    Question("search", "Tune an SVM", 3, ("search",), observing.search, judge_search, _MODEL[1:]),
    Question(
        "scores", "Out-of-fold scores", 1, ("cv_scores",), observing.scores, judge_scores, _MODEL
    ),
    Question(
        "threshold",
        "Choose the threshold",
        1,
        ("threshold",),
        observing.threshold,
        judge_threshold,
        uses=(*_MODEL, "cv_scores", "total_cost"),
    ),
    Question(
        "metrics",
        "Test the scanner",
        2,
        _METRICS,
        observing.metrics,
        judge_metrics,
        uses=(*_MODEL, "threshold", "total_cost"),
        computed=_METRICS,
    ),
    Question(
        "areas",
        "Measure the ranking",
        1,
        _AREAS,
        observing.areas,
        judge_areas,
        uses=_MODEL,
        computed=_AREAS,
    ),
    Question("curves", "Draw both curves", 1, ("fig",), observing.curves, judge_curves, _MODEL),
]
