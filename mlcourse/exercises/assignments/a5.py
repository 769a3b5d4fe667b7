"""Checks for assignment 5: logistic regression against a neural classifier."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlcourse.exercises.answers import Lookalike, WrongValue, as_number, expect
from mlcourse.exercises.assessment import Observation, Passed, Question
from mlcourse.exercises.assignments.a5_forgers import FEATURES
from mlcourse.exercises.assignments.a5_models import Workbench, table_for
from mlcourse.exercises.assignments.a5_tuning import tuned_on_test_notes
from mlcourse.exercises.verdict import Mistake

# A model has learned the pattern once it gets this share of its training rows right.
_LEARNED = 0.85
_ROUNDING = 0.0051
_KINDS = ("logistic", "network")
_FORGERS = {"caught_a": "A", "caught_b": "B"}


def _observe(
    part: str, models: Sequence[str], shares: Sequence[str], variables: Mapping[str, Any]
) -> Observation:
    seen: Observation = {}
    for name in shares:
        number = as_number(variables[name], name)
        seen[name] = number / 100 if 1 < number <= 100 else number  # A percentage is as good.
    bench = Workbench(variables, part)
    described = {name: bench.describe(name) for name in models}
    if not shares:  # Tuning is charged where the model is chosen, not again where it is scored.
        seen["tuned"] = [name for name in models if tuned_on_test_notes(name, part, bench)]
    return seen | {"train": bench.train, "test": bench.test, "models": described}


def _usable(seen: Observation, name: str) -> dict[str, Any]:
    model = seen["models"][name]
    if "fault" in model:
        label, message = model["fault"]
        raise Mistake(str(label), str(message))
    return model


def _accuracy(labels: Sequence[int], table: pd.DataFrame, rows: Any = slice(None)) -> float:
    return float((np.array(labels) == table["counterfeit"].to_numpy())[rows].mean())


def _leaks(seen: Observation, name: str) -> bool:
    """Whether the test notes or the answers had a part in making a model."""
    model = seen["models"][name]
    sources = {model.get("rows"), model.get("scaler")}
    answers = {"counterfeit", "forger"}.intersection(model.get("columns", ()))
    return bool(sources & {"all", "test"} or answers or name in seen["tuned"])


def _require_sound(seen: Observation, name: str, kind: str, part: str) -> None:
    """Raise unless a model is of the right kind, scaled, and fitted on the training rows."""
    model = _usable(seen, name)
    if model["kind"] == "linear" and kind == "network":
        raise Mistake(
            "network is linear",
            f"`{name}` has no hidden layer with a non-linear activation, so it can only draw a "
            "flat boundary. Give it hidden units, and keep an activation such as ReLU.",
        )
    if model["kind"] != kind:
        wanted = "an `MLPClassifier`" if kind == "network" else "a `LogisticRegression`"
        raise Mistake("wrong model", f"`{name}` should end in {wanted}, but it does not.")
    if "counterfeit" in model["columns"] or "forger" in model["columns"]:
        raise Mistake(
            "target among features",
            f"`{name}` is given the answer as one of its columns. A new note would not come with "
            f"it. Fit on `X_{part}_train`, which holds only the measurements.",
        )
    if set(model["columns"]) != set(FEATURES):
        raise Mistake(
            "features left out",
            f"`{name}` sees {len(model['columns'])} of the six measurements. The comparison is "
            f"fair only if every model gets the same ones: use all of `X_{part}_train`.",
        )
    if model["scaler"] is None:
        raise Mistake(
            "unscaled features",
            f"`{name}` seems to have learned from raw millimetres. Numbers above 200 that differ "
            "only in their decimals are hard to learn from, above all for a network, so this "
            "would not be a fair comparison. Put `StandardScaler()` first in a pipeline.",
        )
    if model["rows"] != "train":
        rows = {"all": "all the notes, test notes included", "test": "the test notes"}
        raise Mistake(
            "wrong training rows",
            f"`{name}`, or its scaler, learned from "
            f"{rows.get(model['rows'], 'other rows than the training notes of this part')}. Its "
            f"test score is fair only if it is fitted on `X_{part}_train` and nothing else.",
        )
    if model["scaler"] != "train":
        raise Mistake(
            "scaler fitted before the split",
            f"The scaling for `{name}` was learned from all the notes, which lets the test notes "
            f"influence training. Fit the scaler on `X_{part}_train`, or use a pipeline.",
        )
    if name in seen["tuned"]:
        raise Mistake(
            "tuned on test rows",
            f"Your code chooses `{name}` by scores that use the test notes. The winner's test "
            "score then includes the luck that made it win. Compare settings or seeds by "
            f"cross-validation on `X_{part}_train`, and score the test notes afterwards.",
        )
    if name == "sim_logistic" and model["inputs"] > len(FEATURES):
        raise Mistake(
            "extra features too early",
            f"`{name}` makes {model['inputs']} features from the six measurements. This round "
            "shows what a flat boundary can do, so give it just the six, scaled. Keep your extra "
            "features for task 6.",
        )


def _judge_models(part: str, seen: Observation, notes: pd.DataFrame) -> Passed:
    table, mistakes, leaky = table_for(part, notes), [], False
    for kind in _KINDS:
        name = f"{part}_{kind}"
        try:
            _require_sound(seen, name, kind, part)
            fit = _accuracy(seen["models"][name]["labels"][0], table, seen["train"])
            if fit < _LEARNED and name != "sim_logistic":
                raise Mistake(
                    "has not learned",
                    f"`{name}` gets only {fit:.0%} of its own training notes right, and we ask "
                    f"for {_LEARNED:.0%}. It would lose for lack of training, which proves nothing "
                    "about its kind. Are its inputs scaled? If so, try a weaker penalty or, for a "
                    "network, more hidden units, more iterations or a larger learning rate.",
                )
        except Mistake as mistake:
            mistakes.append(mistake)
            leaky |= _leaks(seen, name)
    if mistakes:
        message = "\n\n".join(mistake.message for mistake in mistakes)
        credit = 0 if leaky else 1 - len(mistakes) / len(_KINDS)  # A leak spoils the contest.
        raise Mistake(mistakes[0].label, message, credit=credit)
    return Passed(
        "Both models learned from the same scaled training notes, so a difference between their "
        "scores will not come from what they were shown."
    )


def _expect_both(
    answers: dict[str, tuple[float, list[float], list[Lookalike]]], advice: str
) -> bool:
    """Judge two values. One slip leaves half the points, unless it misused the split."""
    decisive, wrong = True, []
    for name, (value, accepted, lookalikes) in answers.items():
        right = min(accepted, key=lambda option: abs(option - value))
        try:
            decisive &= expect(
                name, value, right, *lookalikes, advice=advice, tolerance=_ROUNDING, credit=0.5
            )
        except WrongValue as mistake:
            wrong.append(mistake)
    if wrong:
        worst = min(wrong, key=lambda mistake: mistake.credit)
        if len(wrong) > 1:
            worst.credit = 0
        raise worst
    return decisive


def _on_training_rows(name: str, part: str, value: float) -> Lookalike:
    return Lookalike(
        "scored on training rows",
        value,
        f"`{name}` matches a score that includes the training notes. The model has already seen "
        f"those, so they cannot show how it does on new ones. Use only `X_{part}_test`.",
    )


def _if_refitted(name: str, value: float) -> Lookalike:
    return Lookalike(
        "scaler refitted on test rows",
        value,
        f"`{name}` matches the score with the test notes scaled by their own means. The model "
        "expects the training scale: call `transform` on them, not `fit_transform`.",
    )


def _judge_accuracies(part: str, seen: Observation, notes: pd.DataFrame) -> Passed:
    table, test, answers = table_for(part, notes), seen["test"], {}
    models = {kind: _usable(seen, f"{part}_{kind}") for kind in _KINDS}
    for kind, other in (_KINDS, _KINDS[::-1]):
        name, model = f"{part}_{kind}_accuracy", models[kind]
        lookalikes = [
            _on_training_rows(name, part, _accuracy(model["labels"][0], table, rows))
            for rows in (seen["train"], slice(None))
        ]
        if "labels_if_refitted" in model:
            refitted = _accuracy(model["labels_if_refitted"], table, test)
            lookalikes.append(_if_refitted(name, refitted))
        lookalikes.append(
            Lookalike(
                "other model scored",
                _accuracy(models[other]["labels"][0], table, test),
                f"`{name}` is the accuracy of `{part}_{other}`. Score `{part}_{kind}` for it.",
                credit=0.5,
            )
        )
        accepted = [_accuracy(labels, table, test) for labels in model["labels"]]
        answers[name] = (seen[name], accepted, lookalikes)
    advice = f"Find the model's accuracy on `X_{part}_test`, scaled as its training notes were."
    decisive = _expect_both(answers, advice)
    errors = [round((1 - value) * len(test)) for value, _, _ in answers.values()]
    return Passed(
        f"Of the {len(test)} test notes, logistic regression gets {errors[0]} wrong and the "
        f"network {errors[1]}. Counts show better than percentages how much evidence there is.",
        decisive,
    )


def _judge_caught(seen: Observation, notes: pd.DataFrame) -> Passed:
    model = _usable(seen, "sim_logistic")
    makers = table_for("sim", notes)["forger"].to_numpy()

    def caught(labels: Sequence[int], forger: str, rows: Any) -> float:
        return float(np.array(labels)[rows][makers[rows] == forger].mean())

    labels, test, answers = model["labels"][0], seen["test"], {}
    for name, forger in _FORGERS.items():
        lookalikes = [
            _on_training_rows(name, "sim", caught(labels, forger, rows))
            for rows in (seen["train"], slice(None))
        ]
        if "labels_if_refitted" in model:
            # If that slip was made, the accuracies have paid for it.
            labelings = [*model["labels"], model["labels_if_refitted"]]
        else:
            labelings = model["labels"]
        lookalikes.append(
            Lookalike(
                "wrong positive class",
                1 - caught(labels, forger, test),
                f"`{name}` matches the share that passed as genuine, but a note is caught when "
                "the prediction is 1. Did you count the zeros, or swap the two forgers?",
                credit=0.5,
            )
        )
        count = round(caught(labels, forger, test) * (makers[test] == forger).sum())
        if count > 1:
            lookalikes += [
                Lookalike(
                    "count for share",
                    count / whole,
                    f"`{name}` matches the number of notes caught, or their share of all the test "
                    "notes. But the forgers made different numbers of notes. Divide that number by "
                    f"the number of forger {forger}'s test notes.",
                    credit=0.5,
                )
                for whole in {100, len(test)}  # A bare count was read as a percentage.
            ]
        accepted = [caught(option, forger, test) for option in labelings]
        answers[name] = (seen[name], accepted, lookalikes)
    advice = "Among that forger's test notes, find the share that `sim_logistic` labels 1."
    return Passed(
        "One accuracy hid two results. A flat boundary has only one counterfeit side, so it "
        "cannot catch both forgers and still pass the genuine notes between them.",
        _expect_both(answers, advice),
    )


def _judge_curved(seen: Observation, notes: pd.DataFrame) -> Passed:
    _require_sound(seen, "curved_logistic", "logistic", "sim")
    table, labels = table_for("sim", notes), seen["models"]["curved_logistic"]["labels"][0]
    fit = _accuracy(labels, table, seen["train"])
    if fit < _LEARNED:
        raise Mistake(
            "boundary still too flat",
            f"`curved_logistic` gets {fit:.0%} of its training notes right, and we ask for "
            f"{_LEARNED:.0%}. It needs features that are large on both sides of the genuine notes. "
            "Does it centre the measurements before making them? If so, try keeping the original "
            "columns too, or adding products of pairs.",
        )
    return Passed(
        f"It scores {_accuracy(labels, table, seen['test']):.2f} on the test notes. The model is "
        "still linear in its features, but those features curve."
    )


def _split_names(part: str) -> tuple[str, ...]:
    return (f"y_{part}_train", f"y_{part}_test")


def _fitting(part: str, title: str) -> Question:
    models = tuple(f"{part}_{kind}" for kind in _KINDS)
    observe = partial(_observe, part, models, ())
    judge = partial(_judge_models, part)
    return Question(f"{part}_fit", title, 2, models, observe, judge, uses=_split_names(part))


def _scoring(part: str, title: str, points: float) -> Question:
    models = tuple(f"{part}_{kind}" for kind in _KINDS)
    names = tuple(f"{model}_accuracy" for model in models)
    return Question(
        f"{part}_score",
        title,
        points,
        names,
        partial(_observe, part, models, names),
        partial(_judge_accuracies, part),
        uses=models + _split_names(part),
        computed=names,
    )


QUESTIONS = [
    _fitting("real", "Fit both models to the real notes"),
    _scoring("real", "Score them on the real notes", 1),
    _fitting("sim", "Fit both models to the simulated notes"),
    _scoring("sim", "Score them on the simulated notes", 2),
    Question(
        "caught",
        "Find the forger who slips through",
        1,
        tuple(_FORGERS),
        partial(_observe, "sim", ("sim_logistic",), tuple(_FORGERS)),
        _judge_caught,
        uses=("sim_logistic", *_split_names("sim")),
        computed=tuple(_FORGERS),
    ),
    Question(
        "curved",
        "Give logistic regression better features",
        2,
        ("curved_logistic",),
        partial(_observe, "sim", ("curved_logistic",), ()),
        _judge_curved,
        uses=_split_names("sim"),
    ),
]
