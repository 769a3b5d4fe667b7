"""Checks for lesson 01, on Jupyter and tables."""

from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

from helpers import load_iris, load_titanic
from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_choice,
    as_labels,
    as_number,
    as_table,
    call,
    close,
    expect,
)
from mlcourse.exercises.verdict import Mistake

_LAB_COLUMNS = ["alcohol", "malic_acid", "proline"]
_LAB_ROWS = [0, 1, 59, 60, 130, 131]  # The wines in the starter cell's text.
_SEPAL_GOAL = 115
_SPECIES = ("setosa", "versicolor", "virginica")


def largest_sepal_width(widest_sepal: object) -> str:
    iris = load_iris()
    widths = iris["sepal_width"]
    expect(
        "widest_sepal",
        as_number(widest_sepal, "widest_sepal"),
        widths.max(),
        *(
            Lookalike(
                "wrong column",
                iris[column].max(),
                f"That is the largest value in `{column}`, a different measurement. Select the "
                "column `sepal_width` instead.",
            )
            for column in ("sepal_length", "petal_length", "petal_width")
        ),
        Lookalike(
            "smallest for largest",
            widths.min(),
            "That is the narrowest sepal. Did you use `min`? Its opposite is `max`.",
        ),
        Lookalike(
            "position for value",
            widths.idxmax(),
            "That is the row in which the widest sepal stands, not its width. Did you use "
            "`idxmax` or `argmax`? `max` gives the value itself.",
        ),
        advice="Select the column `sepal_width` from the whole table, then take its largest value.",
    )
    return (
        f"The widest sepal, {widths.max()} cm, belongs to a "
        f"{iris['species'][widths.idxmax()]}, the species with the smallest petals."
    )


def read_decimal_commas(lab_table: object) -> str:
    table = as_table(lab_table, "lab_table")
    if any(";" in str(column) for column in table.columns):
        raise Mistake(
            "wrong separator",
            "The column names are still joined by semicolons, so pandas did not split the lines "
            "in the right places. Tell it the separator with `sep`.",
        )
    values = as_table(table, "lab_table", _LAB_COLUMNS)[_LAB_COLUMNS]
    for column in _LAB_COLUMNS:
        if len(values) and isinstance(values[column].iloc[0], str):
            raise Mistake(
                "numbers read as text",
                f"The column `{column}` holds text such as `{values[column].iloc[0]!r}`, so you "
                "cannot calculate with it. Look in the help of `pd.read_csv` for the option "
                "that names the decimal mark.",
            )
    right = load_wine(as_frame=True).data.loc[_LAB_ROWS, _LAB_COLUMNS].to_numpy()
    expect(
        "lab_table",
        as_array(values, "lab_table", right.shape),
        right,
        Lookalike(
            "commas dropped",
            right * [100, 100, 1],
            "Your alcohol values are a hundred times too large. Did you remove the commas, or "
            "use `thousands`? Here the comma marks where the decimals begin.",
        ),
        advice="Display it, and compare it with `lab_text` line by line.",
    )
    return (
        "Wrong settings often give a wrong table and no error, so look at `head()` and `dtypes` "
        "whenever you read a new file."
    )


def survival_by_class(female_survival: Any) -> str:
    if isinstance(female_survival, dict):
        female_survival = list(female_survival.values())
    if isinstance(female_survival, pd.DataFrame):
        female_survival = female_survival.get("survived", female_survival.squeeze())
    if isinstance(female_survival, pd.Series) and set(female_survival.index) == {1, 2, 3}:
        female_survival = female_survival.sort_index()
    passengers = load_titanic()
    everyone = passengers.groupby("pclass")["survived"]
    female = passengers[passengers["sex"] == "female"].groupby("pclass")["survived"]
    shares = female.mean().to_numpy()
    if isinstance(female_survival, pd.Series) and "male" in female_survival.index:
        raise Mistake(
            "rows not selected",
            "`female_survival` has entries for the male passengers too. Keep only the rows where "
            '`sex` is `"female"`, then group them by `pclass`.',
        )
    seen = as_array(female_survival, "female_survival", (3,))
    if close(seen, 100 * shares, 0.5):
        raise Mistake(
            "percentages for shares",
            "Those are the right results as percentages. The task asks for shares between 0 and "
            "1, so leave out the factor of 100.",
        )
    expect(
        "female_survival",
        seen,
        shares,
        Lookalike(
            "rows not selected",
            everyone.mean(),
            "Those shares include the male passengers, who fared very differently. Keep only the "
            'rows where `sex` is `"female"` before you group.',
        ),
        Lookalike(
            "counts for shares",
            female.sum(),
            "Those are numbers of survivors. The classes differ in size, so counts cannot be "
            "compared. The mean of a column of zeros and ones is the share of ones.",
        ),
        *(
            Lookalike(
                "wrong denominator",
                female.sum() / total,
                f"You counted the right survivors, but did you divide by {whom}? Each share "
                "should be out of the female passengers in that one class.",
            )
            for total, whom in [
                (everyone.size(), "everyone in the class"),
                (female.size().sum(), "all the female passengers"),
                (len(passengers), "everyone on board"),
            ]
        ),
        advice="Keep the female passengers, group them by `pclass`, and average `survived`.",
        tolerance=0.005,
    )
    overall = female.sum().sum() / female.size().sum()
    return (
        f"{shares[0]:.0%} survived in first class and {shares[2]:.0%} in third. The overall "
        f"share, {overall:.0%}, hides that difference, as the mean petal length hid the species."
    )


def features_and_target(X_wine: object, y_wine: Any) -> str:
    features, target = load_wine(return_X_y=True)
    columns = list(as_array(X_wine, "X_wine", (len(target), None)).T)
    if any(close(column, target) for column in columns):
        raise Mistake(
            "target among features",
            "`X_wine` still holds the cultivar. That is the answer, and we will not know it for "
            "a new wine. Drop that column from the features.",
        )
    if any(close(column - column[0], np.arange(len(target))) for column in columns):
        raise Mistake(
            "row id among features",
            "`X_wine` holds the running number. The table is sorted by cultivar, so that number "
            "gives the answer away here, yet says nothing about a new wine. Drop it too.",
        )
    found = sum(any(close(wanted, column) for column in columns) for wanted in features.T)
    if not found == len(columns) == features.shape[1]:
        raise Mistake(
            "wrong columns",
            f"`X_wine` has {len(columns)} column(s), which hold {found} of the "
            f"{features.shape[1]} chemical measurements. Keep each of them once and unchanged, "
            "with the rows in their original order.",
        )
    if getattr(y_wine, "shape", None) == (len(target), 1):
        raise Mistake(
            "two-dimensional y",
            f"`y_wine` has shape {y_wine.shape}, a table with one column, but models expect a "
            "flat target. Select the column with single square brackets.",
        )
    if as_labels(y_wine, "y_wine", len(target)).tolist() != target.tolist():
        raise Mistake(
            "wrong target",
            "`y_wine` does not hold each row's cultivar, which is what we want to predict. Take "
            "the column `cultivar` as it stands.",
        )
    return (
        f"`X_wine` has shape {features.shape} and `y_wine` has shape {target.shape}. A column is "
        "a fair feature only if it would be known, and mean the same, for a new wine."
    )


def centre_columns(centre: Any) -> str:
    rng = np.random.default_rng(0)
    # A square array comes first: on it, means along the wrong axis still broadcast.
    for shape in [(3, 3), (6, 2), (2, 5)]:
        values = rng.uniform(1, 9, shape).round(1)
        expect(
            "centre(values)",
            as_array(call(centre, "centre", values), "centre(values)", shape),
            values - values.mean(axis=0),
            Lookalike(
                "one mean for all columns",
                values - values.mean(),
                "You subtracted one mean, that of the whole array, so the separate columns do "
                "not average zero. Give `mean` an `axis` to get one for each column.",
            ),
            *(
                Lookalike(
                    "wrong axis",
                    values - row_means,
                    "You subtracted the means of the rows, which mix different measurements. "
                    "The `axis` you name is the one that disappears: which leaves the columns?",
                )
                for row_means in (
                    values.mean(axis=1, keepdims=True),
                    np.resize(values.mean(axis=1), shape[1]),
                )
            ),
            advice="Each value should become itself minus the mean of its own column.",
            tolerance=0.005,
        )
        passed_in = values.copy()
        centre(passed_in)
        if not close(passed_in, values):
            raise Mistake(
                "input overwritten",
                "The result is right, but `centre` also changed the array it was given, so the "
                "caller loses the original measurements. Did you use `-=`, or assign to "
                "`values[...]`? Build a new array instead.",
            )
    return "A centred value says at a glance whether a row is above or below average."


def _ask_rule(rule: object, length: float, width: float) -> str:
    name = call(rule, "name_from_sepals", length, width)
    if isinstance(name, np.ndarray) and name.size == 1:  # What `np.where` returns.
        name = name.item()
    return as_choice(name, "name_from_sepals(length, width)", _SPECIES)


def _holds_nearby(rule: object, length: float, width: float, name: str) -> bool:
    """Whether a flower a hair away gets the same name. One side is enough, next to a cut."""
    for longer, wider in product((0.01, -0.01), (0.003, -0.003)):
        with suppress(Mistake):
            if _ask_rule(rule, length + longer, width + wider) == name:
                return True
    return False


def rule_for_sepals(name_from_sepals: object) -> str:
    iris = load_iris()
    sepals = iris[["sepal_length", "sepal_width"]].to_numpy().tolist()
    predicted = [_ask_rule(name_from_sepals, length, width) for length, width in sepals]
    right = (iris["species"] == predicted).groupby(iris["species"]).sum()
    summary = ", ".join(f"{count} {name}" for name, count in right.items())
    if right.sum() < _SEPAL_GOAL:
        raise Mistake(
            "too many errors",
            f"Your rule names {right.sum()} of {len(iris)} flowers correctly ({summary}), and the "
            f"goal is {_SEPAL_GOAL}. Look at the {right.idxmin()} rows: how do their sepals "
            "differ from the others, in length and in width?",
        )
    if not all(
        _holds_nearby(name_from_sepals, length, width, name)
        for (length, width), name in zip(sepals[::10], predicted[::10], strict=True)
    ):
        raise Mistake(
            "flowers looked up",
            "Your function names the flowers in `iris`, but fails or changes its mind when a "
            "sepal differs by a hair, so it would not help with a new flower. Does it look for "
            "exact measurements? Compare them with cuts instead, using `<` and `>`.",
        )
    return (
        f"Your rule names {right.sum()} of {len(iris)} flowers correctly ({summary}). Two weak "
        "features can do together what neither does alone, which is where the next lesson begins."
    )


CHECKS = {
    "1.1": largest_sepal_width,
    "1.2": read_decimal_commas,
    "1.3": survival_by_class,
    "1.4": features_and_target,
    "1.5": centre_columns,
    "1.6": rule_for_sepals,
}
