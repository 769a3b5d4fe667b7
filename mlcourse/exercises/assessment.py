"""Assess an assignment's question: observe the student's objects, judge the data, then probe.

Observing runs beside the student's code and yields only JSON. Judging never touches a student's
object, so in grading it runs outside their kernel.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from mlcourse.exercises.answers import WRONG_VALUE, WrongValue
from mlcourse.exercises.catalogue import checks_module
from mlcourse.exercises.isolation import private_copy, require_answers, undisturbed
from mlcourse.exercises.simulated_notes import notes_for
from mlcourse.exercises.slicing import is_typed_in
from mlcourse.exercises.verdict import Verdict

Observation = dict[str, Any]
# Observes the question after a replay on `notes_for(seed)`.
Probe = Callable[[int | None], Observation]
TYPED_IN = "typed-in result"
_MOST_DRAWS = 24  # Rounding can hide a slip in half of all draws.
# A right value that this many draws leave unmoved is a broken model's, and more would not move it.
_MOST_DRAWS_UNMOVED = 8
_IPYTHONS_OWN = ("In", "Out", "exit", "quit", "get_ipython")


class Passed(NamedTuple):
    """A judge's approval. It is not decisive if a known mistake would have looked the same."""

    insight: str
    decisive: bool = True


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    points: float
    names: tuple[str, ...]  # What the student must leave.
    observe: Callable[[Mapping[str, Any]], Observation]
    judge: Callable[[Observation, pd.DataFrame], Passed]
    uses: tuple[str, ...] = ()  # Earlier answers that `observe` reads too.
    computed: tuple[str, ...] = ()  # Names that are probed; each is a key of the observation.
    may_be_transformed: bool = False  # A later answer may rightly overwrite these names.


def questions(assignment: str) -> list[Question]:
    return checks_module(assignment).QUESTIONS


def find_question(name: str) -> Question:
    return next(asked for asked in questions(name) if asked.id == name.partition(".")[2])


class _Copies(Mapping[str, Any]):
    """The student's variables, each copied when it is first read."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self._originals = {k: v for k, v in namespace.items() if not k.startswith("_")}
        self._copies: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._copies:
            self._copies[name] = private_copy(self._originals[name])
        return self._copies[name]

    def __iter__(self) -> Any:
        return (name for name in self._originals if name not in _IPYTHONS_OWN)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def observe(
    asked: Question, namespace: Mapping[str, Any], cells: Sequence[str] = ()
) -> Observation:
    """Plain data about an answer, or under "problem" the reason why there is none.

    The observer finds `cells`, the code that has run, under IPython's name for it: `In`.
    """
    with undisturbed(namespace):
        try:
            require_answers(namespace, asked.names)
            seen = asked.observe(_Copies({**namespace, "In": list(cells)}))
            return json.loads(json.dumps(seen, default=lambda array: array.tolist()))
        except Exception as error:
            verdict = Verdict.from_error(error)
            return {"problem": [verdict.state, verdict.message, verdict.mistake]}


def observe_replay(
    asked: Question, namespace: Mapping[str, Any], cells: Sequence[str], seed: int | None
) -> Observation:
    # It loads scikit-learn, which a student of assignment 1 need not wait for.
    from mlcourse.exercises.replay import replay

    with undisturbed({}):
        try:
            return observe(asked, replay(asked.names + asked.uses, cells, seed, namespace), cells)
        except (Exception, SystemExit):
            return {"problem": ["not yet", "The replay did not finish.", ""]}


def assess(
    asked: Question, seen: Observation, cells: Sequence[str], probe: Probe, seed: int = 0
) -> Verdict:
    """Judge an observation of the real notes. `cells` is the code that ran before it."""
    try:
        if "problem" in seen:
            state, message, mistake = map(str, seen["problem"])
            return Verdict("not started" if state == "not started" else "not yet", message, mistake)
        for name in asked.computed:
            if is_typed_in(name, cells):
                raise _typed_in(name)
        passed = asked.judge(seen, notes_for(None))
        if asked.computed and cells:
            _look_for_shortcut(asked, seen, probe, seed, decided=passed.decisive)
        return Verdict.correct(passed.insight)
    except Exception as error:
        return Verdict.from_error(error)


def _typed_in(name: str) -> WrongValue:
    return WrongValue(
        name,
        TYPED_IN,
        f"`{name}` would stay the same whatever the data said, so it is not a measurement. Did "
        "you type it in? Compute it from the data, so that it follows when anything changes.",
    )


def _rejudge(asked: Question, seen: Observation, seed: int | None) -> Passed | WrongValue | None:
    """The judge's view of a replay; `None` if the replay proves nothing."""
    try:
        return None if "problem" in seen else asked.judge(seen, notes_for(seed))
    except WrongValue as wrong:
        return wrong
    except Exception:
        return None


def _look_for_shortcut(
    asked: Question, real: Observation, probe: Probe, seed: int, *, decided: bool
) -> None:
    """Redraw harder notes until right and wrong methods part ways. Raise if it was a wrong one."""
    doubtful = set(asked.computed)  # These have not yet been seen to follow the data.
    for draw in range(seed, seed + _MOST_DRAWS):
        if doubtful and draw - seed >= _MOST_DRAWS_UNMOVED:
            return
        seen = probe(draw)
        if "problem" in seen:
            return
        outcome = _rejudge(asked, seen, draw)
        unmoved = [name for name in asked.computed if seen[name] == real[name]]
        if isinstance(outcome, Passed):
            doubtful &= set(unmoved)
            decided |= outcome.decisive  # Once is enough to rule out the known mistakes.
            if decided and not doubtful:
                return
        if isinstance(outcome, WrongValue):
            # Blame the student only if the same replay is faithful on the real notes.
            control = _rejudge(asked, probe(None), None)
            same_slip = getattr(control, "label", None) == outcome.label != WRONG_VALUE
            if not (isinstance(control, Passed) or same_slip):
                return
            if outcome.name in unmoved and outcome.label == WRONG_VALUE:
                raise _typed_in(outcome.name)
            outcome.message = (
                "Your value happens to be right on these notes, so we ran your code again on "
                f"harder, simulated ones. There it goes wrong: {outcome.message}"
            )
            raise outcome


def self_check(asked: Question, namespace: Mapping[str, Any], cells: Sequence[str]) -> Verdict:
    seen = observe(asked, namespace, cells)
    with undisturbed(namespace):
        return assess(
            asked, seen, cells, lambda seed: observe_replay(asked, namespace, cells, seed)
        )
