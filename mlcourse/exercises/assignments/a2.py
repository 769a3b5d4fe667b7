"""Checks for assignment 2: an honest split, an SVM fitted on its training rows, and its accuracy.

Each slip has one home, wherever the student wrote it. Faults in the rows and labels belong to
`split`, anything learned from the test rows to `fit`, and how the test rows were scored to
`accuracy`.
"""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier

from mlcourse.exercises.answers import Lookalike, as_number, expect
from mlcourse.exercises.assessment import Observation, Passed, Question
from mlcourse.exercises.assignments.a2_inputs import (
    Detective,
    Inputs,
    Work,
    is_svm,
    named,
    scaling,
    scalings_learned_from,
    transformed,
)
from mlcourse.exercises.assignments.a2_split import NAMES, judge_split, observe_split
from mlcourse.exercises.assignments.a2_tuning import (
    chosen_by_test_score,
    copied_from_test_scores,
    names_in,
    scores_training_labels,
)
from mlcourse.exercises.isolation import take_answers
from mlcourse.exercises.models import SCALERS, as_model, final_step, steps
from mlcourse.exercises.slicing import slice_for, statements
from mlcourse.exercises.verdict import Mistake

Labels = list[int]
CLEARLY_BETTER = 0.7
ROUNDING = 0.0051
# After these, a model's accuracy says nothing about how well it was fitted.
_SPOILT_DATA = (
    "wrong target",
    "labels do not match rows",
    "rows not recognised",
    "target among features",
)
_TRAINING_SCORE = (
    "That is the accuracy on the training notes. Did you score those? The model has seen them, so "
    "they say little about new ones. Compare its predictions for the test notes with `y_test`, and "
    "keep at least two decimals."
)


def _classifier(variables: Mapping[str, Any]) -> Any:
    model = as_model(take_answers(variables, ("model",))["model"], "model")
    if not is_classifier(model) or not hasattr(model, "predict"):
        raise Mistake(
            "not a classifier",
            f"`model` is a `{type(model).__name__}` that cannot predict classes. It should be a "
            "support vector classifier such as `SVC`, alone or at the end of a pipeline.",
        )
    return model


def _scored_classifier(variables: Mapping[str, Any]) -> Any:
    """`model`, or else the classifier behind `accuracy`: a wrong name is charged to `fit`."""
    if "model" not in variables:
        for statement in reversed(slice_for(["accuracy"], variables.get("In", []))):
            for name in sorted(names_in(statement) & variables.keys()):
                with contextlib.suppress(Mistake):
                    return _classifier({"model": variables[name]})
    return _classifier(variables)


def _predictor(model: Any, inputs: Inputs, work: Work) -> Callable[[NDArray | None], Labels | None]:
    """Predicts classes, numbered as the observed split numbers its labels."""
    classes = np.unique(np.concatenate([work.y_train, work.y_test])).tolist()
    if not set(model.classes_.tolist()) <= set(classes):  # The labels were recoded for fitting.
        classes = model.classes_.tolist()

    def predict(rows: NDArray | None) -> Labels | None:
        if rows is None:
            return None
        return [classes.index(label) for label in model.predict(named(model, rows)).tolist()]

    # Only a recoding that swaps the classes makes a model this wrong on its own training rows.
    agreement = _share_right(predict(inputs.train), work.split["y_train"])
    if len(classes) == 2 and agreement is not None and agreement < 0.25:
        classes.reverse()
    return predict


def _share_right(predicted: Labels | None, labels: Labels) -> float | None:
    return None if predicted is None else float(np.mean(np.equal(predicted, labels)))


def _scaler_learned_from(model: Any, inputs: Inputs, work: Work) -> str:
    """Whose statistics the model's scaling has: "all" notes', the "test" notes', or neither."""
    if inputs.fitted_on is None or inputs.train is None or inputs.test is None:
        return ""
    # A scaler in the pipeline undoes any scaling that came before it.
    chain = steps(model)
    scalers = [step for step in chain if isinstance(step, SCALERS)]
    chain = chain[: chain.index(scalers[0]) + 1] if scalers else []

    def kinds(rows: NDArray | None) -> set[str]:
        return set() if rows is None else set(scalings_learned_from(transformed(chain, rows)))

    honest = kinds(inputs.fitted_on) | kinds(inputs.train)
    whole = kinds(inputs.everything) | kinds(np.vstack([inputs.train, inputs.test]))
    if "range" in whole:  # That implies "largest", which the training rows may share by chance.
        honest.discard("largest")
    if not honest:
        return "all" if whole else "test" if kinds(inputs.test) else ""
    # The training rows may hold every extreme value. Then only the scaler's own count can tell.
    counts = [getattr(each, "n_samples_seen_", 0) for each in scalers or work.transformers]
    too_many = counts and all(
        np.max(count) > len(work.notes) - len(inputs.test) for count in counts
    )
    return "all" if whole and too_many else ""


def _tuned_on_test_rows(model: Any, work: Work) -> bool:
    cells = work.variables.get("In", [])
    behind = slice_for(["model"], cells)
    ran = [statement.node for cell in cells for statement in statements(cell)]
    if chosen_by_test_score(behind) or copied_from_test_scores(ran):
        return True
    used, settings = set().union(*map(names_in, behind)), final_step(model).get_params()
    searches = [
        search
        for name, search in work.others.items()
        if (name in used or not behind)
        and name != "model"
        and hasattr(search, "best_estimator_")
        and all(settings.get(key.split("__")[-1]) == v for key, v in search.best_params_.items())
    ]
    leaks = [Detective(search, work).inputs().test_notes_seen for search in searches]
    return bool(leaks) and all(leaks) and not hasattr(model, "best_params_")


def observe_fit(variables: Mapping[str, Any]) -> Observation:
    model, work = _classifier(variables), Work(variables)
    detective = Detective(model, work)
    inputs, last = detective.inputs(), final_step(model)
    predict = _predictor(model, inputs, work)
    seen = (
        work.train if inputs.fitted_on is None else transformed(steps(model)[:-1], inputs.fitted_on)
    )
    return {
        "split": work.split,
        "kind": type(last).__name__,
        "svm": is_svm(model),
        "search": hasattr(model, "best_params_"),
        "size": detective.size or (0 if inputs.fitted_on is None else len(inputs.fitted_on)),
        "test_notes_seen": inputs.test_notes_seen,
        "foreign": inputs.foreign,
        "scaler_learned_from": _scaler_learned_from(model, inputs, work),
        "tuned_on_test_rows": _tuned_on_test_rows(model, work),
        "train": predict(inputs.train),
        "test": predict(inputs.test),
        "column_means": seen.mean(axis=0),
        "default_rbf": getattr(last, "kernel", "") == "rbf" and last.gamma == "scale",
        "default_gamma": 1 / (seen.shape[1] * max(seen.var(), 1e-12)),
    }


def _split_fault(split: Observation, notes: pd.DataFrame) -> str:
    try:
        judge_split(split, notes)
    except Mistake as mistake:
        return mistake.label
    return ""


def _refuse_leaks(seen: Observation, notes: pd.DataFrame) -> None:
    leaked = seen["test_notes_seen"]
    if seen["tuned_on_test_rows"] or (leaked and seen["search"]):
        raise Mistake(
            "tuned on test rows",
            "The test notes helped to choose this model's settings. The winner of such a contest "
            "is partly the luckiest on those notes, so its test accuracy flatters it. Compare "
            "candidates on validation rows taken from the training rows. If you have removed the "
            "comparison already, restart the kernel and run all cells.",
        )
    if leaked and seen["size"] >= len(notes):
        raise Mistake(
            "fitted on all rows",
            f"Your model was fitted on all {len(notes)} notes, so it has already seen the test "
            "notes and their labels. Fit it on `X_train` and `y_train` only.",
        )
    if leaked:
        raise Mistake(
            "fitted on test rows",
            f"Your model was fitted on {leaked} of your test notes, so they can no longer test it. "
            "Fit it on `X_train` and `y_train`. If you split again after fitting, fit again too.",
        )
    if seen["foreign"]:
        raise Mistake(
            "fitted on other rows",
            "Your model's support vectors are not your training notes, so it may have seen the "
            "test notes. Did you split again after fitting? Run the cells again, in order.",
        )
    if seen["scaler_learned_from"] == "all":
        raise Mistake(
            "scaler fitted before the split",
            "Your scaling comes from training and test notes together, so the test notes helped to "
            "shape the model. Learn it from the training rows only. A pipeline that is given raw "
            "rows does so by itself.",
        )
    if seen["scaler_learned_from"] == "test":
        raise Mistake(
            "scaler fitted on test rows",
            "Your scaling comes from the test notes, so they helped to shape the model. Fit the "
            "scaler on the training rows, then use `transform` on both parts.",
        )


def _too_weak(seen: Observation, side: str, accuracy: float) -> Mistake:
    one_answer = len(set(seen[side])) == 1
    rows = "test" if side == "test" else "training"
    saw = f"Your model gets {accuracy:.2f} of the {rows} notes right, "
    saw += "by giving them all the same label." if one_answer else f"short of {CLEARLY_BETTER}."
    means = np.array(seen["column_means"])
    if seen["default_rbf"] and np.ptp(means) > 20:
        luck = (
            " So it names whichever class was commoner in training, and that is the rarer one "
            "among the notes left for testing."
            if one_answer and accuracy < 0.5
            else ""
        )
        return Mistake(
            "unscaled features",
            f"{saw} The cause is scale. `SVC` takes its default gamma from the spread of all the "
            f"numbers in the table together. Your columns average from {means.min():.0f} to "
            f"{means.max():.0f} mm, so that spread is huge and gamma is only "
            f"{seen['default_gamma']:.5f}. Notes differ by a millimetre or two, and with such a "
            f"gamma they all look alike to the model.{luck} Standardise the features in a "
            "pipeline, as in lesson 03.",
            credit=0.5,
        )
    return Mistake(
        "no better than guessing",
        f"{saw} That is too close to guessing. Are the features scaled, and do they separate the "
        "classes in a scatter matrix? If so, try the default `C` and gamma: extreme values "
        "underfit or overfit.",
        credit=0.5,
    )


def judge_fit(seen: Observation, notes: pd.DataFrame) -> Passed:
    split = seen["split"]
    fault = _split_fault(split, notes)
    if fault != "rows on both sides":
        _refuse_leaks(seen, notes)
    if not seen["svm"]:
        raise Mistake(
            "not an SVM",
            f"Your model is a `{seen['kind']}`, but the task asks for a support vector machine, "
            "such as `SVC`.",
            credit=0.25,
        )
    if fault in _SPOILT_DATA:
        return Passed("This is an SVM fitted on your training rows. Repair the split, then refit.")
    # A test set that is tiny, or all of one class, cannot say whether the model has learned.
    unfair = fault in ("unshuffled split", "wrong sizes") or seen["test"] is None
    side = "train" if unfair else "test"
    accuracy = _share_right(seen[side], split[f"y_{side}"])
    if accuracy is not None and (accuracy < CLEARLY_BETTER or len(set(seen[side])) == 1):
        raise _too_weak(seen, side, accuracy)
    if seen["default_rbf"] and np.ptp(seen["column_means"]) > 20:
        return Passed(
            "Your SVM learned from the training rows only, and it works, but it is fragile. On raw "
            "measurements the default gamma is tiny, and one extra training note of either class "
            "can make it give every note the same label. A scaler would make it safe."
        )
    return Passed(
        "Your SVM learned from the training rows only and clearly beats guessing, so the test "
        "notes can give it a fair exam."
    )


def _in_millimetres(inputs: Inputs, work: Work) -> NDArray | None:
    """The test rows with the scaling undone, if each input is one scaled measurement."""
    if inputs.everything is None or work.match is None:
        return None
    width = inputs.everything.shape[1]
    likeness = np.corrcoef(inputs.everything.T, work.raw.T)[:width, width:]
    if not (likeness.max(axis=1) > 1 - 1e-6).all():
        return None
    return work.raw[np.ix_(work.match.test, likeness.argmax(axis=1))]


def _holds_test_statistics(work: Work) -> bool:
    """Whether a scaler or a table of the student's shows signs of fitting on the test rows."""
    size = len(work.y_test)
    counts = [np.max(getattr(each, "n_samples_seen_", 0)) for each in work.transformers]
    return size != len(work.train) and (
        size in counts
        or any(len(rows) == size and scalings_learned_from(rows) for rows, _ in work.tables)
    )


def observe_accuracy(variables: Mapping[str, Any]) -> Observation:
    accuracy = as_number(variables["accuracy"], "accuracy")
    model, work = _scored_classifier(variables), Work(variables)
    behind = slice_for(["accuracy"], variables.get("In", []))
    inputs = Detective(model, work).inputs()
    predict = _predictor(model, inputs, work)
    unscaled, refitted = [], []
    if inputs.test is not None:
        raw = _in_millimetres(inputs, work)
        if raw is not None and not np.allclose(raw, inputs.test):
            with contextlib.suppress(ValueError):
                unscaled.append(predict(raw))
        known = [rows for rows in (inputs.fitted_on, inputs.everything) if rows is not None]
        for kind in dict.fromkeys(kind for rows in known for kind in scalings_learned_from(rows)):
            refitted.append(predict(scaling(kind, inputs.test)(inputs.test)))
    return {
        "accuracy": accuracy / 100 if 2 < accuracy <= 100 else accuracy,
        "y_train": work.split["y_train"],
        "y_test": work.split["y_test"],
        "train": predict(inputs.train),
        "test": predict(inputs.test),
        "unscaled": unscaled,
        "refitted": refitted,
        "saw_test_statistics": bool(refitted) and _holds_test_statistics(work),
        "test_notes_seen": inputs.test_notes_seen,
        # With the label among the features, both sides score 1 on any notes: only the code tells.
        "scores_y_train": bool(behind)
        and not work.split["misnamed"]
        and scores_training_labels(behind[-1]),
        "search_score": getattr(model, "best_score_", None),
    }


def _lookalikes(seen: Observation) -> list[Lookalike]:
    y_train, y_test, found = seen["y_train"], seen["y_test"], []
    found += [
        Lookalike(
            "test rows not scaled",
            _share_right(predicted, y_test),
            "That is what your model scores on raw test rows, but it was fitted on scaled ones, so "
            "it misreads them. Pass the test rows through the same scaler, with `transform`.",
        )
        for predicted in seen["unscaled"]
    ]
    if seen["search_score"] is not None:
        found.append(
            Lookalike(
                "validation score reported",
                seen["search_score"],
                "That is the score that won your search, measured within the training notes. It "
                "includes the winner's luck. Score the chosen model on the test notes.",
            )
        )
    if seen["train"] is not None:
        found.append(
            Lookalike(
                "scored on training rows",
                _share_right(seen["train"], y_train),
                _TRAINING_SCORE,
            )
        )
    found += [
        Lookalike(
            "scaler refitted on test rows",
            _share_right(predicted, y_test),
            "That is the accuracy when the test rows are scaled by their own statistics. Did you "
            "call `fit_transform` on them? A note's label then depends on the notes tested with "
            "it. Keep the scaling that was learned from the training rows, and use `transform`.",
        )
        for predicted in seen["refitted"]
    ]
    if seen["train"] is not None and seen["test"] is not None:
        found.append(
            Lookalike(
                "scored on training rows",
                _share_right(seen["train"] + seen["test"], y_train + y_test),
                "That is the accuracy on training and test notes together, and the model has seen "
                "the training notes. Score it on the test notes alone.",
            )
        )
    if seen["saw_test_statistics"]:  # Two slips can give one number: name the likelier.
        found.sort(key=lambda other: other.label != "scaler refitted on test rows")
    return found


def judge_accuracy(seen: Observation, notes: pd.DataFrame) -> Passed:
    value, size = seen["accuracy"], len(seen["y_test"])
    if seen["scores_y_train"]:
        raise Mistake("scored on training rows", _TRAINING_SCORE)
    right, lookalikes = _share_right(seen["test"], seen["y_test"]), _lookalikes(seen)
    if right is None:
        # We could not rebuild the model's inputs, so any share of this many notes is possible.
        right = float(np.clip(round(value * size), 0, size)) / size
    elif value < 0.25:
        lookalikes.append(
            Lookalike(
                "error rate for accuracy",
                1 - right,
                "That is the share of test notes that your model gets wrong. Accuracy is the "
                "share that it gets right.",
                1 / 3,
            )
        )
    decisive = expect(
        "accuracy",
        value,
        right,
        *lookalikes,
        advice="It should be the share of your test notes that `model` labels correctly, with the "
        "test rows prepared exactly as the training rows were. Did you score validation rows, or "
        "another model? If you changed the split or the model, run this cell again.",
        tolerance=ROUNDING,
    )
    count = f"Your model labels {round(right * size)} of your {size} test notes correctly."
    if seen["test_notes_seen"]:
        return Passed(
            f"{count} But it was fitted on test notes, so the bank cannot trust that figure. This "
            "costs the points of task 2, even if you fitted it again in a later cell. Run that "
            "task's check again.",
            decisive,
        )
    if right < CLEARLY_BETTER:
        return Passed(
            f"{count} That is low, but it is honestly measured, which is what this task asks. The "
            "check of task 2 can help you to find the cause.",
            decisive,
        )
    return Passed(
        f"{count} One note more or fewer would move the accuracy by {1 / size:.3f}, so report the "
        "size of the test set with it.",
        decisive,
    )


QUESTIONS = [
    Question(
        "split", "Split the notes", 3, NAMES, observe_split, judge_split, may_be_transformed=True
    ),
    Question("fit", "Fit an SVM", 4, ("model",), observe_fit, judge_fit, uses=NAMES),
    Question(
        "accuracy",
        "Report its accuracy",
        3,
        ("accuracy",),
        observe_accuracy,
        judge_accuracy,
        uses=(*NAMES, "model"),
        computed=("accuracy",),
    ),
]
