"""Work out which banknotes a student's rows are, whatever their columns, order or scale.

A table's index says so where it survives. Otherwise the values do: measurements lie on a 0.1 mm
grid, so a scaled column can be turned back into grid steps and slid along each real one.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TARGET = "counterfeit"
FEATURES = ["length", "left", "right", "bottom", "top", "diagonal"]
_KEPT = 6  # How many rival explanations are followed up.


class Ruler(NamedTuple):
    """A student's column is `origin + step * tenths`, in tenths of a millimetre of `source`."""

    source: int
    step: float
    origin: float


class Reading(NamedTuple):
    """One explanation of a table: `could_be[row, note]`, and the columns that say so."""

    could_be: NDArray
    rulers: tuple[Ruler, ...] = ()
    misfit: float = 0.0


class Match(NamedTuple):
    """The note behind each row of a split, and how many labels are not that note's."""

    train: NDArray
    test: NDArray
    wrong_labels: int
    test_could_be: NDArray

    @property
    def shared(self) -> int:
        return int(np.isin(self.test, self.train).sum())


def grid_steps(values: NDArray) -> tuple[NDArray, float] | None:
    """Each value's whole number of steps above the lowest, and the step; `None` if off any grid."""
    levels, level_of = np.unique(values, return_inverse=True)
    if len(levels) < 3:
        return None
    gaps = np.diff(levels)
    counts = np.cumsum([0, *np.round(gaps / np.median(gaps[gaps < 1.5 * gaps.min()]))])
    if counts[-1] > 1000:
        return None
    step, start = np.polyfit(counts, levels, 1)
    if np.abs(levels - start - step * counts).max() > 0.2 * step:  # Leaves room for rounding.
        return None
    return counts[level_of].astype(int), float(step)


def linear_map(given: NDArray, made: NDArray) -> tuple[NDArray, NDArray]:
    """The best `weights` for `made = with_ones(given) @ weights`, and each column's error.

    The error is the largest miss in standard deviations of that column.
    """
    centre = given.mean(axis=0)
    slopes = np.linalg.lstsq(given - centre, made - made.mean(axis=0), rcond=1e-9)[0]
    weights = np.vstack([slopes, made.mean(axis=0) - centre @ slopes])
    misses = np.abs(with_ones(given) @ weights - made).max(axis=0)
    return weights, misses / np.maximum(made.std(axis=0), 1e-12)


def with_ones(rows: NDArray) -> NDArray:
    return np.column_stack([rows, np.ones(len(rows))])


def _by_index(rows: NDArray, index: Sequence[int], raw: NDArray) -> Reading | None:
    """An index counts only if some column really follows the measurements of those notes."""
    ids = np.asarray(index, dtype=int)
    if len(ids) != len(rows) or len(ids) < 15 or ids.min() < 0 or ids.max() >= len(raw):
        return None
    left_over = rows - with_ones(raw[ids]) @ linear_map(raw[ids], rows)[0]
    follows = (left_over.var(axis=0) < 0.01 * rows.var(axis=0)) & (np.ptp(rows, axis=0) > 0)
    # A ranking transform keeps only the order.
    same_order = any(
        np.ptp(column) > 0 and (np.diff(source[np.argsort(column)]) >= 0).all()
        for column, source in product(rows.T, raw[ids].T)
    )
    return Reading(ids[:, None] == np.arange(len(raw))) if follows.any() or same_order else None


def _column_readings(values: NDArray, tenths: NDArray, known: Sequence[Ruler]) -> list[Reading]:
    """Each measurement and scale that could give this column, the likeliest first."""
    lowest = tenths.min(axis=0)
    counts = [np.bincount(column) for column in (tenths - lowest).T]

    def guesses() -> Iterator[tuple[Ruler, NDArray, float]]:
        for ruler in known:
            exact = (values - ruler.origin) / ruler.step
            if np.abs(exact - exact.round()).max() < 0.02:
                yield ruler, exact.round().astype(int), -1.0
        if on_grid := grid_steps(values):
            steps, step = on_grid
            for source, low in enumerate(lowest):
                for start in range(low, low + len(counts[source]) - steps.max()):
                    yield Ruler(source, step, values.min() - step * start), steps + start, 0.0

    found: dict[tuple[int, int], tuple[float, Ruler, NDArray]] = {}
    for ruler, measured, bonus in guesses():
        places, real = measured - lowest[ruler.source], counts[ruler.source]
        if places.min() >= 0 and places.max() < len(real) and real[places].all():
            # How unlike the real histogram this one is (the Kullback-Leibler divergence).
            ratio = np.bincount(places)[places] / len(places) / (real[places] / len(tenths))
            misfit = float(np.log(ratio).mean()) + bonus
            found.setdefault((ruler.source, measured[0]), (misfit, ruler, measured))
    return [
        Reading(measured[:, None] == tenths[:, ruler.source], (ruler,), misfit)
        for misfit, ruler, measured in sorted(found.values(), key=lambda item: item[0])[:_KEPT]
    ]


def readings(
    rows: NDArray, indexes: Sequence[Sequence[int]], raw: NDArray, known: Sequence[Ruler] = ()
) -> list[Reading]:
    """The explanations that account for the most columns. Other columns may be home-made."""
    for index in indexes:
        if reading := _by_index(rows, index, raw):
            return [reading]
    tenths = np.round(raw * 10).astype(int)
    known = [*(Ruler(source, 0.1, 0.0) for source in range(raw.shape[1])), *known]
    nothing = Reading(np.ones((len(rows), len(raw)), dtype=bool))
    best: list[Reading] = []
    for values in rows.T:
        joined = [
            Reading(old.could_be & new.could_be, old.rulers + new.rulers, old.misfit + new.misfit)
            for old, new in product([*best, nothing], _column_readings(values, tenths, known))
        ]
        best += [reading for reading in joined if reading.could_be.any(axis=1).all()]
        best = sorted(best, key=lambda reading: (-len(reading.rulers), reading.misfit))[:_KEPT]
    return [reading for reading in best if len(reading.rulers) == len(best[0].rulers)]


def assign(could_be: NDArray, wanted: NDArray, labels: NDArray) -> NDArray:
    """A note for each row: among look-alike notes, an unused one with the wanted label."""
    ids, used, label_of = np.zeros(len(could_be), dtype=int), set(), labels.tolist()
    for row in np.argsort(could_be.sum(axis=1), kind="stable").tolist():
        ids[row] = note = min(
            np.flatnonzero(could_be[row]).tolist(),
            key=lambda note: (label_of[note] != wanted[row], note in used),
        )
        used.add(note)
    return ids


def match_split(split: dict, notes: pd.DataFrame) -> Match | None:
    """The kindest account of an observed split, or `None` if its rows are not these notes."""
    raw, labels = notes[FEATURES].to_numpy(dtype=float), notes[TARGET].to_numpy()
    train = readings(np.array(split["X_train"]), split["train_indexes"], raw)
    known = train[0].rulers if train else ()
    test = readings(np.array(split["X_test"]), split["test_indexes"], raw, known)
    given, size = np.array(split["y_train"] + split["y_test"]), len(split["y_train"])
    best, fewest = None, np.inf
    # Either class may be the one that the student calls 1.
    for one, other, wanted in product(train[:3], test, (given, 1 - given)):
        ids = assign(np.vstack([one.could_be, other.could_be]), wanted, labels)
        wrong = int(np.sum(labels[ids] != wanted))
        match = Match(ids[:size], ids[size:], wrong, other.could_be)
        if wrong + match.shared < fewest:
            best, fewest = match, wrong + match.shared
        if not fewest:
            break
    return best
