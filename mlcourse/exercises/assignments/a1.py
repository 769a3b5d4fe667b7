"""Assignment 1: a scatter matrix of the Swiss banknotes, judged by what it shows."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlcourse.exercises.assessment import Observation, Passed, Question
from mlcourse.exercises.drawings import as_figure
from mlcourse.exercises.scatter_panels import (
    Match,
    Panel,
    PanelMatcher,
    colour_name,
    colour_names,
    colours_by_class,
    read_panels,
)
from mlcourse.exercises.verdict import Mistake

_POINTS = 10
_MAJOR, _MINOR, _SLIGHT = 5, 2, 1  # The points that a fault costs.
_CLASS, _ROW = "counterfeit", "row number"
_STEP = 0.1  # The notes were measured to a tenth of a millimetre.
# A panel may mark a few places of its own, such as the class means or a box plot's outliers.
_FEW = 10


class _Fault(NamedTuple):
    mistake: Mistake
    cost: float = 0  # Nothing for missing pairs or notes, which scale the score instead.


class _Drawing:
    """A figure's panels, sorted by what they show."""

    def __init__(self, panels: list[Panel], notes: pd.DataFrame) -> None:
        self.classes = notes[_CLASS].to_numpy()
        self.measurements = list(notes.columns.drop(_CLASS))
        self.wanted = list(combinations(self.measurements, 2))
        matcher = PanelMatcher(notes.assign(**{_ROW: np.arange(len(notes))}), self.classes, _STEP)
        self.matches: list[Match] = []
        self.other_columns: set[str] = set()
        self.foreign = 0  # Panels full of points that are not the notes.
        for panel in panels:
            match = matcher.match(panel)
            if match and match.pair <= set(self.measurements):
                self.matches.append(match)
            # The diagonal is the student's to fill, for instance with a strip plot by class.
            elif not panel["on_diagonal"] and len(panel["x"]) > _FEW:
                self.foreign += match is None
                self.other_columns |= match.pair - set(self.measurements) if match else set()
        fullest_last = sorted(self.matches, key=lambda match: match.shown.sum())
        self.pairs = {match.pair: match for match in fullest_last}
        self.shown = np.all([match.shown for match in self.pairs.values()], axis=0)


def _missing_pairs(drawing: _Drawing) -> Iterator[_Fault]:
    missing = [pair for pair in drawing.wanted if frozenset(pair) not in drawing.pairs]
    if not missing:
        return
    present = set().union(*drawing.pairs)
    absent = [f"`{name}`" for name in drawing.measurements if name not in present]
    found = f"We found {len(drawing.pairs)} of the {len(drawing.wanted)} pairs of measurements"
    if absent:
        found += f", and none with {' or '.join(absent)}."
    else:
        found += f"; `{missing[0][0]}` with `{missing[0][1]}` is one that is missing."
    if drawing.foreign:
        message = (
            f"{found} In {drawing.foreign} other panel(s), the points are not the notes' "
            "measurements, so they say nothing about these notes. Did you change, sort or replace "
            "a column? Run the set-up cell again and plot the columns as they are."
        )
        yield _Fault(Mistake("made-up data", message))
    else:
        message = (
            f"{found} A pair that is not drawn could be the one that separates the classes best. "
            "Check your list of columns, and the limits of any slice or loop."
        )
        yield _Fault(Mistake("missing measurements", message))


def _wrong_rows(drawing: _Drawing) -> Iterator[_Fault]:
    if (strays := max(match.strays for match in drawing.matches)) > _FEW:
        message = (
            f"One panel has {strays} points that belong to no note, and a reader would take them "
            "for real ones. Did you add or change rows? Plot `notes` as it was loaded."
        )
        yield _Fault(Mistake("made-up data", message), _MAJOR if drawing.shown.all() else 0)
    if not drawing.shown.all():
        genuine, counterfeit = np.bincount(drawing.classes[drawing.shown], minlength=2)
        message = (
            f"Only {drawing.shown.sum()} of the {len(drawing.shown)} notes ({genuine} genuine, "
            f"{counterfeit} counterfeit) appear at their measured place for every pair you drew. "
            "The missing ones may be where the classes overlap. Did you use `head`, `sample`, a "
            "slice or a mask, move some points, or set axis limits that cut them off?"
        )
        yield _Fault(Mistake("subset of rows", message))


def _wrong_colours(drawing: _Drawing) -> Iterator[_Fault]:
    genuine, counterfeit = colours_by_class(drawing.matches, drawing.classes).values()
    wrong = sum(
        count
        for used, wanted in [(genuine, "blue"), (counterfeit, "red")]
        for colour, count in used.items()
        if colour_name(colour) != wanted
    )
    if not wrong:
        return
    total = genuine.total() + counterfeit.total()
    names = colour_names(genuine), colour_names(counterfeit)
    if len(genuine | counterfeit) == 1:
        message = (
            "Every point has the same colour, so the figure cannot show which notes are "
            "counterfeit. Let the column `counterfeit` decide each point's colour."
        )
        yield _Fault(Mistake("one colour", message), _MAJOR)
    elif names[0] <= {"red"} and names[1] <= {"blue"}:
        message = (
            "The colours are swapped: genuine notes are red and counterfeit ones blue, so a "
            "reader would accept the forgeries and reject the real notes. In the column "
            "`counterfeit`, 0 means genuine. Tie each value to its colour with a dictionary."
        )
        yield _Fault(Mistake("colours swapped", message), _MAJOR)
    elif len(names[0]) == len(names[1]) == 1 and not genuine & counterfeit:
        message = (
            f"The classes have different colours (genuine `{min(names[0])}`, counterfeit "
            f"`{min(names[1])}`), but readers were promised blue and red. Did you keep the "
            "default palette or colour map, or pick a borderline shade such as pink? Name a clear "
            "blue and a clear red yourself."
        )
        yield _Fault(Mistake("wrong colours", message), _MINOR)
    else:
        message = (
            f"Of the {total} points whose class we can tell from their place, {wrong} do not have "
            "that class's colour, so a reader cannot trust the colours. Do they come from the "
            "column `counterfeit` in every panel, in the same row order as the measurements?"
        )
        cost = _SLIGHT if wrong <= 0.05 * total else _MAJOR
        yield _Fault(Mistake("colours do not follow class", message), cost)


def _wrong_columns(drawing: _Drawing) -> Iterator[_Fault]:
    if _CLASS in drawing.other_columns:
        message = (
            "The class column `counterfeit` has panels of its own. They separate the classes "
            "perfectly, but only because they show the answer. Use that column for the colours, "
            "and plot the six measurements alone."
        )
        yield _Fault(Mistake("target among features", message), _MINOR)
    if _ROW in drawing.other_columns:
        message = (
            "The row number has panels of its own. It separates the classes only because the "
            "table is sorted, and says nothing about a new note. Leave it out."
        )
        yield _Fault(Mistake("row id among features", message), _MINOR)
    if any(match.rescaled for match in drawing.pairs.values()):
        message = (
            "The points have the right pattern, but were shifted or rescaled, so nobody can read "
            "a threshold in millimetres from the axes. Plot the measurements as they are."
        )
        yield _Fault(Mistake("rescaled measurements", message), _MINOR)


def observe_matrix(variables: Mapping[str, Any]) -> Observation:
    return {"panels": read_panels(as_figure(variables["fig"], "fig"))}


def judge_matrix(seen: Observation, notes: pd.DataFrame) -> Passed:
    if not seen["panels"]:
        raise Mistake(
            "no points",
            "`fig` has no scatter plot of one measurement against another. pandas and seaborn "
            "make a figure of their own, so keep what they return: is `fig` an empty figure from "
            "`plt.figure()`, or from `plt.gcf()` after `plt.show()`? In your own loops, draw "
            "dots with `scatter`: lines do not count.",
        )
    drawing = _Drawing(seen["panels"], notes)
    if not drawing.matches:
        raise Mistake(
            "made-up data",
            "No panel shows two of the banknotes' measurements, so the figure says nothing about "
            "these notes. Did you plot another table or random numbers, or add noise? Run the "
            "set-up cell again and plot the columns of `notes` as they are.",
        )
    faults = [
        fault
        for find in (_missing_pairs, _wrong_rows, _wrong_colours, _wrong_columns)
        for fault in find(drawing)
    ]
    if not faults:
        return Passed(
            f"All {len(notes)} notes appear in their class's colour, for all "
            f"{len(drawing.wanted)} pairs. Now look for panels where a straight line would part "
            "blue from red."
        )
    complete = len(drawing.pairs) / len(drawing.wanted) * drawing.shown.mean()
    points = max(0, _POINTS - sum(fault.cost for fault in faults)) * complete
    raise Mistake(
        faults[0].mistake.label,
        "\n\n".join(fault.mistake.message for fault in faults),
        credit=math.floor(2 * points + 1e-9) / 2 / _POINTS,  # Rounded down to a half point.
    )


QUESTIONS = [
    Question(
        id="matrix",
        title="Draw the scatter matrix",
        points=_POINTS,
        names=("fig",),
        observe=observe_matrix,
        judge=judge_matrix,
    )
]
