"""Read a statsmodels fit as plain data, and work out which measurements went into it.

Columns are recognised by their values, not their names, so arrays, tables and formulas all work,
with rows in any order and features in any units.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlcourse.exercises.answers import as_array, close, wrong_type
from mlcourse.exercises.assessment import Observation
from mlcourse.exercises.verdict import Mistake

CONSTANT, ROW_ID, UNKNOWN = "a constant", "the row number", "something else"
ALREADY_CHARGED = " The same slip cost you points in an earlier task, so it costs none here."


def observe_fit(results: Any, name: str) -> Observation:
    from_statsmodels = type(results).__module__.startswith("statsmodels")
    if from_statsmodels and hasattr(results, "exog") and hasattr(results, "fit"):
        raise Mistake(
            "not fitted",
            f"`{name}` describes a model, but has no coefficients yet. Call `.fit()`, and keep "
            "what it returns.",
        )
    if not from_statsmodels or not hasattr(results, "rsquared"):
        raise wrong_type(name, results, "the result of `.fit()` on a statsmodels OLS model")
    labels = results.model.data.row_labels
    return {
        "target": as_array(results.model.endog, name, (None,)),
        "design": as_array(results.model.exog, name, (None, None)),
        "residuals": as_array(results.resid, name, (None,)),
        "rows": row_numbers(labels),
        "interval": np.asarray(results.conf_int(0.05)),
        "errors": np.asarray(results.bse),
        "r_squared": float(results.rsquared),
        "adjusted": float(results.rsquared_adj),
    }


def row_numbers(index: Any) -> list[int]:
    """A pandas index of whole numbers as a list; an empty one for anything else."""
    return index.tolist() if isinstance(index, pd.Index) and index.dtype.kind == "i" else []


def with_ones(features: NDArray) -> NDArray:
    return np.column_stack([np.ones(len(features)), features])


def residuals_of(design: NDArray, target: NDArray) -> NDArray:
    return target - design @ np.linalg.lstsq(design, target)[0]


def explained(residuals: NDArray, target: NDArray) -> float:
    return float(1 - np.mean(residuals**2) / target.var())


def _standardised(values: NDArray) -> NDArray:
    return (values - values.mean()) / values.std()


def recognise(values: NDArray, notes: pd.DataFrame) -> str:
    """The column of `notes` that some values came from."""
    if np.ptp(values) == 0:
        return CONSTANT
    columns = {name: notes[name].to_numpy(float) for name in notes}
    columns[ROW_ID] = np.arange(len(notes), dtype=float)
    shape = np.sort(_standardised(values))
    for name, column in columns.items():
        if len(values) == len(notes):
            known = np.sort(_standardised(column))
            if close(shape, known, 1e-3) or close(-shape[::-1], known, 1e-3):
                return name
        elif Counter(values.round(3).tolist()) <= Counter(column.round(3).tolist()):
            return name
    return UNKNOWN


def classes_of(fit: Observation, notes: pd.DataFrame) -> NDArray | None:
    """The class of each row of a fit, if its rows can be traced back to `notes`."""
    target = np.array(fit["target"])
    name = recognise(target, notes)
    for rows in (fit["rows"], list(notes.index)):
        if name in notes and len(rows) == len(target) and set(rows) <= set(notes.index):
            traced = notes.loc[rows]
            if close(_standardised(target), _standardised(traced[name].to_numpy(float)), 1e-3):
                return traced["counterfeit"].to_numpy()
    return None


def has_intercept(fit: Observation) -> bool:
    """One column for each class carries an intercept as well as a column of ones does."""
    design = np.array(fit["design"])
    return close(residuals_of(design, np.ones(len(design))), np.zeros(len(design)))


def faults(
    fit: Observation, notes: pd.DataFrame, name: str, wanted: list[str]
) -> Iterator[Mistake]:
    """How this differs from the fit of `bottom` on `wanted`, on all the notes; gravest first."""
    target, design = np.array(fit["target"]), np.array(fit["design"])
    predicts = recognise(target, notes)
    features = {recognise(column, notes) for column in design.T} - {CONSTANT}
    asked = " and ".join(f"`{feature}`" for feature in wanted)
    if predicts != "bottom" and "bottom" in features:
        yield Mistake(
            "arguments swapped",
            f"`{name}` uses `bottom` to predict another column, which answers another question. "
            "In statsmodels the target comes first, and in a formula it stands left of `~`.",
        )
    elif predicts != "bottom":
        yield Mistake("wrong target", f"`{name}` should predict `bottom`, but has another target.")
    elif "bottom" in features:
        yield Mistake(
            "target among features",
            f"`{name}` is given `bottom` as a feature, so it only copies the answer. Use {asked}.",
        )
    if ROW_ID in features:
        yield Mistake(
            "row id among features",
            f"`{name}` has the row number as a feature. The table is sorted by class, so that "
            f"gives the class away, and a new note has no row number. Use only {asked}.",
        )
    if missing := [feature for feature in wanted if feature not in features]:
        yield Mistake(
            "missing features", f"`{name}` does not use `{missing[0]}`. It should use {asked}."
        )
    if features - set(wanted):
        yield Mistake(
            "extra features",
            f"`{name}` has features besides {asked}. Every added column changes what the "
            "coefficient of `top` means, so leave the others out.",
            credit=0.5,
        )
    if not has_intercept(fit):
        yield Mistake(
            "no constant",
            f"`{name}` has no intercept, so it is forced through the origin. That distorts the "
            "slope, and the R² in its summary is uncentred. Did you leave out `sm.add_constant`?",
            credit=0.5,
        )
    if len(target) != len(notes):
        yield Mistake(
            "wrong rows",
            f"`{name}` was fitted on {len(target)} rows. This task describes the notes and scores "
            f"no predictions, so it needs no split: use all {len(notes)}.",
            credit=0.5,
        )
    if len(target) != len(notes) or features != set(wanted):
        return
    # A missing intercept is already on the list, so it must not count again here.
    residuals = fit["residuals"] if has_intercept(fit) else residuals_of(with_ones(design), target)
    bottom = notes["bottom"].to_numpy()
    best = explained(residuals_of(with_ones(notes[wanted].to_numpy(float)), bottom), bottom)
    if not close(explained(np.array(residuals), target), best, 1e-5):
        yield Mistake(
            "not the least-squares fit",
            f"`{name}` has the right columns, but not the residuals of ordinary least squares. "
            "Did you sort or shuffle one column without the others, or use another kind of model?",
        )
