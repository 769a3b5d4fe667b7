"""Assignment 2's split: observe the four parts, and judge whether they make an honest test."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlcourse.exercises.answers import as_array, as_labels, wrong_type
from mlcourse.exercises.assessment import Observation, Passed
from mlcourse.exercises.assignments.a2_rows import grid_steps, match_split
from mlcourse.exercises.isolation import take_answers
from mlcourse.exercises.verdict import Mistake

NAMES = ("X_train", "X_test", "y_train", "y_test")
FEWEST_TRAINING, FEWEST_TEST = 40, 20
_REPAIR_FIRST = "Repair this first: if it makes `fit` fail, tasks 2 and 3 have nothing to mark."


def _holds_labels(part: Any) -> bool:
    values = np.asarray(part, dtype=object)
    return values.size == len(values) and len(set(map(str, values.flat))) <= 2


def take_parts(variables: Mapping[str, Any]) -> tuple[list[Any], bool]:
    """The four parts in their proper order, and whether their names were mixed up."""
    parts = list(take_answers(variables, NAMES).values())
    for name, part in zip(NAMES, parts, strict=True):
        if not hasattr(part, "__len__") or isinstance(part, str | dict | set | type):
            raise wrong_type(name, part, "a table, Series or array")
        if getattr(part, "ndim", 1) == 0 or not len(part):
            raise Mistake("empty part", f"`{name}` has no rows. Both sides of a split need some.")
    labels = [place for place, part in enumerate(parts) if _holds_labels(part)]
    tables = [place for place in range(4) if place not in labels]
    for order in (tables + labels, tables + labels[::-1]):
        sizes = [len(parts[place]) for place in order]
        if len(labels) == 2 and sizes[:2] == sizes[2:]:
            return [parts[place] for place in order], order != [0, 1, 2, 3]
    return parts, False


def feature_rows(part: Any, name: str) -> NDArray:
    rows = as_array(part, name)
    return as_array(rows[:, None] if rows.ndim == 1 else rows, name, (None, None))


def label_list(part: Any, name: str, length: int) -> NDArray:
    one_column = getattr(part, "shape", ())[1:] == (1,)
    return as_labels(np.ravel(part) if one_column else part, name, length)


def indexes(*parts: Any) -> list[list[int]]:
    found = [part.index for part in parts if isinstance(part, pd.DataFrame | pd.Series)]
    return [index.tolist() for index in found if pd.api.types.is_integer_dtype(index)]


def observe_split(variables: Mapping[str, Any]) -> Observation:
    (X_train, X_test, y_train, y_test), misnamed = take_parts(variables)
    train, test = feature_rows(X_train, "X_train"), feature_rows(X_test, "X_test")
    labels = [label_list(y_train, "y_train", len(train)), label_list(y_test, "y_test", len(test))]
    codes = np.unique(np.concatenate(labels), return_inverse=True)[1]
    return {
        "X_train": train,
        "X_test": test,
        "y_train": codes[: len(train)].tolist(),
        "y_test": codes[len(train) :].tolist(),
        "train_indexes": indexes(X_train, y_train),
        "test_indexes": indexes(X_test, y_test),
        "misnamed": misnamed,
        "flat": np.ndim(X_train) == 1 or np.ndim(X_test) == 1,
    }


def _refuse_giveaways(train: NDArray, y_train: NDArray) -> None:
    if len(train) < FEWEST_TRAINING:  # Too few to tell a giveaway from a coincidence.
        return
    for values in train.T:
        levels = len(set(values))
        if levels == len(set(y_train)) == len(set(zip(values, y_train, strict=True))) == 2:
            raise Mistake(
                "target among features",
                "One column of `X_train` is the label itself. A model would read off the answer, "
                "which a new note does not come with. Leave `counterfeit` out of the features.",
            )
    for values in train.T:
        # Real measurements repeat; row numbers are evenly spaced and never do.
        if len(set(values)) == len(values) and grid_steps(values):
            raise Mistake(
                "row id among features",
                "One column of `X_train` looks like a row number. The table is sorted by class, so "
                "that number gives the label away, and means nothing for a new note. Did "
                "`reset_index()` add it? Keep only measurements.",
            )


def judge_split(seen: Observation, notes: pd.DataFrame) -> Passed:
    train, test = np.array(seen["X_train"]), np.array(seen["X_test"])
    if (classes := len({*seen["y_train"], *seen["y_test"]})) > 2:
        raise Mistake(
            "wrong target",
            f"`y_train` and `y_test` hold {classes} different values, but a note is either "
            f"genuine or counterfeit. The target is the column `counterfeit`. {_REPAIR_FIRST}",
        )
    _refuse_giveaways(train, np.array(seen["y_train"]))
    match = match_split(seen, notes)
    if match is None:
        raise Mistake(
            "rows not recognised",
            "We could not find your rows among the notes. `X_train` and `X_test` should hold "
            "measurements from `notes`, in millimetres or scaled. Do any other processing later.",
        )
    if match.wrong_labels:
        raise Mistake(
            "labels do not match rows",
            f"{match.wrong_labels} of your rows have the wrong label, so a model would learn "
            "nonsense. Do the labels come from the column `counterfeit`? Were they shuffled apart "
            "from the features, or are `y_train` and `y_test` swapped? Select features and labels "
            "with the same rows.",
        )
    if match.shared:
        raise Mistake(
            "rows on both sides",
            f"{match.shared} of your {len(test)} test notes are also training notes, so the model "
            "would see part of its exam. Each note belongs on one side only.",
        )
    if seen["misnamed"]:
        raise Mistake(
            "split unpacked in wrong order",
            "You made the four parts, but gave them one another's names. `train_test_split(X, y)` "
            "returns both parts of `X` and then both parts of `y`, each with the training part "
            f"first. Print their shapes to see which is which. {_REPAIR_FIRST}",
            credit=1 / 3,
        )
    if len(train) < FEWEST_TRAINING or len(test) < FEWEST_TEST:
        raise Mistake(
            "wrong sizes",
            f"You have {len(train)} training and {len(test)} test notes. With fewer than "
            f"{FEWEST_TRAINING} to learn from or {FEWEST_TEST} to test on, the result is mostly "
            "luck. Hold back about a quarter.",
            credit=2 / 3,
        )
    for side, name in (("training", "y_train"), ("test", "y_test")):
        if len(set(seen[name])) < 2:
            raise Mistake(
                "unshuffled split",
                f"All your {side} notes are of one class, so the test cannot show whether a model "
                "tells the two apart. The table lists the genuine notes first. Did you cut it "
                f"without shuffling? {_REPAIR_FIRST}",
                credit=1 / 3,
            )
    if seen["flat"]:
        raise Mistake(
            "one-dimensional X",
            "The split is honest, but your features are a flat list, and scikit-learn needs a "
            f"table even for one feature. Select the column with double brackets. {_REPAIR_FIRST}",
            credit=2 / 3,
        )
    if train.shape[1] != test.shape[1]:
        raise Mistake(
            "different columns",
            f"`X_train` has {train.shape[1]} columns and `X_test` has {test.shape[1]}. A model "
            "must be tested on the features that it was trained on. Choose them before you split.",
            credit=2 / 3,
        )
    remark = " It is usual to train on the larger part." if len(train) < len(test) else ""
    return Passed(
        f"You have {len(train)} notes to learn from and {len(test)} others to test on, with both "
        f"classes on each side.{remark} From here on, nothing may learn from the test notes, not "
        "even a scaler."
    )
