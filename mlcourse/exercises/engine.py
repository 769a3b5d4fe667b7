"""Run a lesson exercise's check on a student's variables."""

import inspect
from collections.abc import Mapping
from typing import Any

from mlcourse.exercises.catalogue import checks_module
from mlcourse.exercises.isolation import take_answers, undisturbed
from mlcourse.exercises.verdict import Verdict


def answer_names(name: str) -> tuple[str, ...]:
    """The variables that an exercise reads: the parameters of its check."""
    return tuple(inspect.signature(checks_module(name).CHECKS[name]).parameters)


def check_exercise(name: str, namespace: Mapping[str, Any]) -> Verdict:
    judge = checks_module(name).CHECKS[name]
    with undisturbed(namespace):
        try:
            return Verdict.correct(judge(**take_answers(namespace, answer_names(name))))
        except Exception as error:
            return Verdict.from_error(error)
