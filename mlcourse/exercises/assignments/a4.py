"""Checks for assignment 4, regression on the banknotes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn.model_selection import train_test_split

from mlcourse.exercises.answers import Lookalike, as_flat, as_number, close, expect
from mlcourse.exercises.assessment import Observation, Passed, Question
from mlcourse.exercises.assignments.a4_fits import (
    ALREADY_CHARGED,
    CONSTANT,
    classes_of,
    explained,
    faults,
    has_intercept,
    observe_fit,
    recognise,
    residuals_of,
    row_numbers,
    with_ones,
)
from mlcourse.exercises.verdict import Mistake

Variables = Mapping[str, Any]
_MEASUREMENTS = ["length", "left", "right", "top", "diagonal"]


def _rounding(value: ArrayLike, fewest_decimals: int = 2) -> float:
    """How far rounding can have moved a value, judged by the decimals that it has."""
    for decimals in range(fewest_decimals, 3):
        if close(value, np.round(np.asarray(value), decimals), 1e-9):
            return 0.51 * 10.0**-decimals
    return 0.00051


def _expect_any(
    name: str, value: Any, rights: Sequence[Any], *lookalikes: Lookalike, advice: str
) -> bool:
    """Accept what follows from the student's earlier answer, or from the one that was asked for."""
    tolerance = _rounding(value)
    right = next((right for right in rights if close(value, right, tolerance)), rights[-1])
    return expect(name, value, right, *lookalikes, advice=advice, tolerance=tolerance)


def _own_line(variables: Variables, name: str = "line_fit") -> Observation | None:
    try:
        return observe_fit(variables.get(name), name)
    except Mistake:
        return None


def _asked_line(notes: pd.DataFrame) -> Observation:
    """What `observe_fit` would see in a right answer to the first task."""
    design, target = with_ones(notes["top"].to_numpy()), notes["bottom"].to_numpy()
    residuals, freedom = residuals_of(design, target), len(notes) - 2
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * (residuals @ residuals) / freedom)
    ends = stats.t.interval(0.95, freedom, np.linalg.lstsq(design, target)[0], errors)
    r_squared = explained(residuals, target)
    return {
        "target": target,
        "design": design,
        "residuals": residuals,
        "rows": [],
        "interval": np.transpose(ends),
        "errors": errors,
        "r_squared": r_squared,
        "adjusted": 1 - (1 - r_squared) * (len(notes) - 1) / freedom,
    }


def _lines(seen: Observation, notes: pd.DataFrame) -> list[Observation]:
    """The student's own line, if they have one, then the one that was asked for."""
    return [line for line in (seen["line"], _asked_line(notes)) if line]


def _observe_line(variables: Variables) -> Observation:
    return observe_fit(variables["line_fit"], "line_fit")


def _judge_line(seen: Observation, notes: pd.DataFrame) -> Passed:
    if fault := next(faults(seen, notes, "line_fit", ["top"]), None):
        raise fault
    return Passed("Note the sign of the slope: you will compare it with another in task 5.")


def _observe_interval(variables: Variables) -> Observation:
    ends = np.sort(as_flat(variables["slope_interval"], "slope_interval", 2))
    return {"slope_interval": ends, "line": _own_line(variables)}


def _judge_interval(seen: Observation, notes: pd.DataFrame) -> Passed:
    slopes: list[Any] = []
    intercepts: list[Any] = []
    approximate: list[Any] = []
    for line in _lines(seen, notes):
        names = [recognise(column, notes) for column in np.transpose(line["design"])]
        for name, ends, error in zip(names, line["interval"], line["errors"], strict=True):
            if name == CONSTANT:
                intercepts.append(ends)
            elif name == "top" or "top" not in names:
                slopes.append(ends)
                # "About two standard errors each way" is a valid method with so many rows.
                approximate += [np.mean(ends) + np.array([-z, z]) * error for z in (1.96, 2)]
    table = np.array(_lines(seen, notes)[0]["interval"])
    decisive = _expect_any(
        "slope_interval",
        seen["slope_interval"],
        [*approximate, *slopes],
        Lookalike(
            "intercept for slope",
            intercepts[0],
            "That is the interval of the intercept. Take the row that belongs to `top`.",
        ),
        *(
            Lookalike(
                "column for row",
                np.sort(column),
                "Those are ends of two different intervals: a column of `conf_int`. Each "
                "coefficient has a row, so take the row of `top`, with `.loc` if it is a table.",
            )
            for column in table.T
        ),
        advice="Ask `line_fit` for its 95% confidence intervals, and take the row of `top`. If "
        "you pass `alpha`, it is the share left outside the interval.",
    )
    return Passed(
        "An interval that leaves out zero goes with a p-value below 0.05. Both rest on the "
        "model's assumptions, which we have not checked yet.",
        decisive,
    )


def _observe_explained(variables: Variables) -> Observation:
    value = as_number(variables["r_squared"], "r_squared")
    return {"r_squared": value, "line": _own_line(variables)}


def _judge_explained(seen: Observation, notes: pd.DataFrame) -> Passed:
    lines = _lines(seen, notes)
    own = lines[0]
    centred = explained(np.array(own["residuals"]), np.array(own["target"]))
    decisive = _expect_any(
        "r_squared",
        seen["r_squared"],
        [centred, *(line["r_squared"] for line in lines)],
        Lookalike(
            "adjusted for plain R-squared",
            own["adjusted"],
            "That is the adjusted R², which carries a charge for each feature. The task asks for "
            "the plain one.",
            credit=0.5,
        ),
        Lookalike(
            "correlation for R-squared",
            np.sqrt(abs(centred)),
            "That is the size of the correlation, which overstates the share explained. For a "
            "line with one feature, R² is its square.",
        ),
        Lookalike(
            "percentage for share",
            100 * own["r_squared"],
            "That is R² as a percentage. Leave it as a share, between 0 and 1.",
            credit=0.5,
        ),
        advice="It should be the R² of `line_fit`, as a share between 0 and 1.",
    )
    return Passed(
        "R² and significance answer different questions: a slope can be significant and still "
        "explain very little.",
        decisive,
    )


def _observe_residuals(variables: Variables) -> Observation:
    value = as_number(variables["counterfeit_residual"], "counterfeit_residual")
    return {"counterfeit_residual": value, "line": _own_line(variables)}


def _judge_residuals(seen: Observation, notes: pd.DataFrame) -> Passed:
    groups = []
    for line in _lines(seen, notes):
        classes = classes_of(line, notes)
        if classes is not None and classes.any():
            groups.append(np.array(line["residuals"])[classes == 1])
    decisive = _expect_any(
        "counterfeit_residual",
        seen["counterfeit_residual"],
        [group.mean() for group in groups],
        Lookalike(
            "wrong sign or class",
            -groups[0].mean(),
            "The size is right, but the sign is not. Did you take the genuine notes, or subtract "
            "the wrong way? A residual is the true value minus the prediction.",
            credit=0.5,
        ),
        Lookalike(
            "all notes averaged",
            0.0,
            "Your average is zero, as it always is over all the rows of a fit with a constant. "
            "Average only the counterfeit notes' residuals, and take them from `line_fit`.",
        ),
        Lookalike(
            "absolute residuals",
            np.abs(groups[0]).mean(),
            "That is the mean size of the residuals. Keep their signs: we want to know on which "
            "side of the line these notes lie.",
        ),
        advice="Select the residuals of `line_fit` where `counterfeit` is 1, and average them.",
    )
    return Passed(
        "If the errors were only noise, each class's residuals would average about zero. Compare "
        "your value with the two clouds in your plot.",
        decisive,
    )


def _observe_class(variables: Variables) -> Observation:
    return observe_fit(variables["class_fit"], "class_fit") | {"line": _own_line(variables)}


def _judge_class(seen: Observation, notes: pd.DataFrame) -> Passed:
    line, wanted = seen["line"], ["top", "counterfeit"]
    charged = set()
    if line and line["design"] != seen["design"]:
        charged = {fault.label for fault in faults(line, notes, "line_fit", ["top"])}
    found = list(faults(seen, notes, "class_fit", wanted))
    rest = found
    if found and found[0].label == "arguments swapped" and found[0].label in charged:
        # Judge the rest of the fit as if the two margins had each other's names.
        mirrored = notes.rename(columns={"top": "bottom", "bottom": "top"})
        rest = list(faults(seen, mirrored, "class_fit", wanted))
        if any(not fault.credit for fault in rest):
            raise found[0]
    for fault in rest:
        # A fault that earns no credit leaves too little of the fit to reward.
        if fault.label not in charged or not fault.credit:
            raise fault
    if found:
        raise Mistake(found[0].label, found[0].message + ALREADY_CHARGED, credit=1)
    return Passed(
        "The coefficient of `top` now compares notes of the same class. Set it beside the slope "
        "from task 1."
    )


def _observe_half(table: Any) -> Observation:
    if isinstance(table, pd.DataFrame) and "bottom" in table:
        return {"rows": row_numbers(table.index), "bottom": table["bottom"].tolist()}
    return {"rows": [], "bottom": []}


def _split(seen: Observation, notes: pd.DataFrame) -> list[list[int]]:
    """The rows of `train` and `test` if they are an honest split, or else the split we gave."""
    halves = [seen["train"], seen["test"]]
    rows = [half["rows"] for half in halves]
    if sorted(rows[0] + rows[1]) == list(notes.index) and all(
        half["rows"] and half["bottom"] == notes["bottom"][half["rows"]].tolist() for half in halves
    ):
        return rows
    return train_test_split(
        list(notes.index), test_size=0.5, stratify=notes["counterfeit"], random_state=2
    )


def _observe_split(variables: Variables) -> Observation:
    return {name: _observe_half(variables.get(name)) for name in ("train", "test")}


def _read_predictions(value: Any) -> Observation:
    return {
        "predictions": as_flat(value, "predictions"),
        "rows": row_numbers(getattr(value, "index", None)),
    }


def _in_order(seen: Observation, rows: list[int]) -> NDArray:
    """The predictions in the order of `rows`, if they are labelled with just those rows."""
    if sorted(seen["rows"]) == sorted(rows):
        return pd.Series(seen["predictions"], seen["rows"])[rows].to_numpy()
    return np.array(seen["predictions"])


def _predict(design: NDArray, target: NDArray, fitted_on: list[int]) -> NDArray:
    return design @ np.linalg.lstsq(design[fitted_on], target[fitted_on])[0]


def _observe_predictions(variables: Variables) -> Observation:
    # The earlier fits are not in `uses`: they only excuse a repeated slip, and their names may
    # have been given to this task's model.
    earlier = [_own_line(variables, name) for name in ("line_fit", "class_fit")]
    through_origin = [len(fit["target"]) for fit in earlier if fit and not has_intercept(fit)]
    seen = _observe_split(variables) | _read_predictions(variables["predictions"])
    return seen | {"rows_fitted_without_intercept": through_origin}


def _judge_predictions(seen: Observation, notes: pd.DataFrame) -> Passed:
    train, test = _split(seen, notes)
    features, bottom = notes[_MEASUREMENTS].to_numpy(), notes["bottom"].to_numpy()
    design, everything = with_ones(features), list(notes.index)
    right = _predict(design, bottom, train)

    def using(*columns: Any) -> NDArray:
        return _predict(np.column_stack(columns), bottom, train)[test]

    rescaled = features.copy()
    for half in (train, test):
        rescaled[half] = stats.zscore(features[half])
    leak = (
        "The model behind these predictions was fitted on {}, so it had seen the answers, and its "
        "error will look too small. Fit it on `train` alone."
    )
    fewer = [
        Lookalike(
            "missing features",
            using(design[:, [0, *kept]]),
            f"These predictions use only {size} of the five other measurements. Use them all.",
            credit=0.5,
        )
        for size in range(1, 5)
        for kept in combinations(range(1, 6), size)
    ]
    predictions = _in_order(seen, test)
    charged = len(notes) in seen["rows_fitted_without_intercept"]
    decisive = expect(
        "predictions",
        predictions,
        right[test],
        Lookalike(
            "target among features",
            bottom[test],
            "Your predictions equal the true margins. Is `bottom` among the features? Then the "
            "model only copies it. Leave it out.",
        ),
        Lookalike(
            "fitted on test rows",
            _predict(design, bottom, everything)[test],
            leak.format("all the notes"),
        ),
        Lookalike(
            "fitted on test rows", _predict(design, bottom, test)[test], leak.format("`test`")
        ),
        Lookalike(
            "scored on training rows",
            right[train],
            "These are the fitted values of the training notes, which the model has already "
            "seen. Call `predict` with the notes in `test`.",
        ),
        Lookalike(
            "wrong rows",
            right,
            "The model is right, but you predicted every note, training notes included. Predict "
            "only those in `test`.",
            credit=0.5,
        ),
        Lookalike(
            "class among features",
            using(design, notes["counterfeit"]),
            "These predictions use `counterfeit`. The scanner does not know whether a note is "
            "forged, so this model could not be used. Keep to the five measurements.",
        ),
        Lookalike(
            "row id among features",
            using(design, everything),
            "These predictions use the row number, which gives the class away in this sorted "
            "table. A new note has no row number. Keep to the five measurements.",
        ),
        Lookalike(
            "no constant",
            using(features),
            "These predictions come from a model with no intercept, which forces it through the "
            "origin. Use `sm.add_constant` on the features, for `train` and for `test`."
            + (ALREADY_CHARGED if charged else ""),
            credit=1 if charged else 0.5,
        ),
        Lookalike(
            "scaler refitted on test rows",
            using(with_ones(rescaled)),
            "The test notes were standardised with their own means, so the model read them on "
            "another scale. Reuse the training scaler, or do not scale: OLS does not need it.",
        ),
        *fewer,
        advice=f"You have {len(predictions)} predictions, and `test` has {len(test)} notes. Fit "
        "OLS with a constant on the five measurements in `train`, then predict `test` in order.",
        tolerance=_rounding(predictions, fewest_decimals=1),
    )
    return Passed(
        "The model never saw these notes, so its errors on them are a fair test.", decisive
    )


def _observe_error(variables: Variables) -> Observation:
    try:
        own = _read_predictions(variables.get("predictions"))
    except Mistake:
        own = {"predictions": [], "rows": []}
    value = as_number(variables["test_rmse"], "test_rmse")
    return _observe_split(variables) | own | {"test_rmse": value}


def _rms(errors: NDArray) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _judge_error(seen: Observation, notes: pd.DataFrame) -> Passed:
    train, test = _split(seen, notes)
    bottom = notes["bottom"].to_numpy()
    right = _predict(with_ones(notes[_MEASUREMENTS].to_numpy()), bottom, train)
    own = _in_order(seen, test)
    # Predicting the wrong rows was charged in the last task, so scoring those rows is not.
    errors = []
    predicted_training_rows = close(own, right[train], 0.051)
    if predicted_training_rows:
        errors.append(bottom[train] - own)
    if len(own) == len(notes):
        errors += [(bottom - own)[test], bottom - own]
    if len(own) == len(test):
        errors.append(bottom[test] - own)
    errors.append((bottom - right)[test])
    on_training = (
        "That is the error on the training notes, which the model was fitted to, so it tends to "
        "be too hopeful. Compare `predictions` with the true margins in `test`."
    )
    training_rmse = _rms((bottom - right)[train])
    freedom = max(len(train) - len(_MEASUREMENTS) - 1, 1)
    residual_error = training_rmse * np.sqrt(len(train) / freedom)
    decisive = _expect_any(
        "test_rmse",
        seen["test_rmse"],
        [_rms(error) for error in errors],
        Lookalike("scored on training rows", residual_error, on_training),
        Lookalike(
            "scored on training rows",
            training_rmse,
            on_training,
            applies=not predicted_training_rows,
        ),
        Lookalike(
            "square root missing",
            _rms(errors[0]) ** 2,
            "That is the mean squared error, in square millimetres. Take its square root.",
            credit=0.5,
        ),
        Lookalike(
            "absolute for squared error",
            np.abs(errors[0]).mean(),
            "That is the mean absolute error, which weighs large misses less. Square the errors, "
            "average them, then take the root.",
            credit=0.5,
        ),
        Lookalike(
            "baseline for model",
            _rms(bottom[test] - bottom[train].mean()),
            "That is the baseline's error. Give it a name of its own, and leave the error of "
            "`predictions` in `test_rmse`.",
        ),
        advice="Compare `predictions` with the `bottom` of the notes in `test`, row by row.",
    )
    return Passed(
        "That is the RMSE of your predictions. For comparison, always guessing the training mean "
        f"gives {_rms(bottom[test] - bottom[train].mean()):.2f} mm on the test notes.",
        decisive,
    )


QUESTIONS = [
    Question("line", "Fit one line", 2, ("line_fit",), _observe_line, _judge_line),
    Question(
        "interval",
        "The slope's interval",
        1,
        ("slope_interval",),
        _observe_interval,
        _judge_interval,
        uses=("line_fit",),
        computed=("slope_interval",),
    ),
    Question(
        "explained",
        "The share explained",
        1,
        ("r_squared",),
        _observe_explained,
        _judge_explained,
        uses=("line_fit",),
        computed=("r_squared",),
    ),
    Question(
        "residuals",
        "Residuals by class",
        1,
        ("counterfeit_residual",),
        _observe_residuals,
        _judge_residuals,
        uses=("line_fit",),
        computed=("counterfeit_residual",),
    ),
    Question("class", "Add the class", 2, ("class_fit",), _observe_class, _judge_class),
    Question(
        "predict",
        "Predict unseen notes",
        2,
        ("predictions",),
        _observe_predictions,
        _judge_predictions,
        uses=("train", "test"),
        computed=("predictions",),
    ),
    Question(
        "error",
        "Measure the error",
        1,
        ("test_rmse",),
        _observe_error,
        _judge_error,
        uses=("train", "test", "predictions"),
        computed=("test_rmse",),
    ),
]
