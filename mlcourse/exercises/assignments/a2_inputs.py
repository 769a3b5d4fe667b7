"""Work out what a student's model was fitted on, and so how the test rows should be given to it.

The model may have been fed `X_train` itself, a scaled copy under any name, or an expression that
was never stored. We list what it could have been, and ask the model: a kernel SVM keeps some of
its training rows, and a linear model can be fitted again to see whether it comes out the same.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, LinearSVC, NuSVC

from mlcourse.exercises.assignments import a2_rows as rows_of
from mlcourse.exercises.assignments.a2_rows import FEATURES, TARGET, linear_map, with_ones
from mlcourse.exercises.assignments.a2_split import indexes, label_list, observe_split, take_parts
from mlcourse.exercises.models import SCALERS, chosen_model, final_step, find_step, steps
from mlcourse.exercises.simulated_notes import notes_for

View = Callable[[NDArray], NDArray]  # From rows like those of `X_train` to the model's input.
_EXACT = 1e-3  # In standard deviations. Single precision passes; a logarithm does not.
_PLAINEST, _BEST_SUITED = 4, 30  # How many candidates are worth a refit.

# The centre and the unit that each usual scaling learns from some rows.
SCALINGS: dict[str, Callable[[NDArray], tuple[Any, Any]]] = {
    "standard": lambda rows: (rows.mean(axis=0), rows.std(axis=0)),
    "standard, by pandas": lambda rows: (rows.mean(axis=0), rows.std(axis=0, ddof=1)),
    "range": lambda rows: (rows.min(axis=0), np.ptp(rows, axis=0)),
    "robust": lambda rows: (
        np.median(rows, axis=0),
        np.ptp(np.percentile(rows, [25, 75], axis=0), axis=0),
    ),
    "centre": lambda rows: (rows.mean(axis=0), 1),
    "spread": lambda rows: (0, rows.std(axis=0)),
    "largest": lambda rows: (0, np.abs(rows).max(axis=0)),
}


def scaling(kind: str, learned_from: NDArray) -> View:
    centre, unit = SCALINGS[kind](learned_from)
    return lambda rows: (rows - centre) / np.where(unit == 0, 1, unit)


def scalings_learned_from(rows: NDArray) -> list[str]:
    """The scalings that these rows have already had, from their own statistics."""
    return [kind for kind in SCALINGS if np.allclose(scaling(kind, rows)(rows), rows, 0, 1e-5)]


def is_svm(model: Any) -> bool:
    step = final_step(model)
    if isinstance(step, SGDClassifier):
        return step.loss in ("hinge", "squared_hinge")
    wrapped = getattr(step, "estimator", None)  # Calibrated, bagged or one against the rest.
    return isinstance(step, SVC | NuSVC | LinearSVC) or (wrapped is not None and is_svm(wrapped))


def named(estimator: Any, rows: Any) -> Any:
    """Rows with the column names that an estimator was fitted with, if any."""
    names = getattr(estimator, "feature_names_in_", None)
    return np.asarray(rows) if names is None else pd.DataFrame(np.asarray(rows), columns=names)


def transformed(transformers: list[Any], rows: Any) -> NDArray:
    for transformer in transformers:
        rows = transformer.transform(named(transformer, rows))
    return np.asarray(rows, dtype=float)


def _then(first: View, columns: list[int]) -> View:
    return lambda rows: first(rows)[:, columns]


def _linear(weights: NDArray) -> View:
    return lambda rows: with_ones(rows) @ weights


class Work:
    """The student's split and other variables, with their rows traced back to the notes."""

    def __init__(self, variables: Mapping[str, Any]) -> None:
        self.variables, self.split = variables, observe_split(variables)
        (self.X_train, _, y_train, y_test), _ = take_parts(variables)
        self.train, self.given_test = self.split["X_train"], self.split["X_test"]
        self.y_train = label_list(y_train, "y_train", len(self.train))
        self.y_test = label_list(y_test, "y_test", len(self.given_test))
        self.notes, self.match = self._trace()
        self.raw = self.notes[FEATURES].to_numpy(dtype=float)
        self.test, self.everything = self._on_the_training_scale()

    def _trace(self) -> tuple[pd.DataFrame, rows_of.Match | None]:
        """The student's own `notes` come first, because in a replay they are the simulated ones."""
        real = notes_for(None)
        own: Any = self.variables.get("notes")
        match = None
        if isinstance(own, pd.DataFrame) and len(own) == len(real):
            with contextlib.suppress(KeyError, TypeError, ValueError):
                own = own.sort_index()
                own = own[FEATURES].assign(**{TARGET: own.get(TARGET, real[TARGET])}).astype(float)
                match = rows_of.match_split(self.split, own)
                if match and not match.wrong_labels:
                    return own, match
        real_match = rows_of.match_split(self.split, real)
        if match and (real_match is None or real_match.wrong_labels):
            return own, match  # The labels are at fault, whichever notes these are.
        return real, real_match

    def _on_the_training_scale(self) -> tuple[NDArray | None, NDArray | None]:
        """The test notes and all notes as `X_train` would hold them, whatever `X_test` holds."""
        if self.match is None:
            return None, None
        weights, errors = linear_map(self.raw[self.match.train], self.train)
        everything, exact = with_ones(self.raw) @ weights, errors < _EXACT
        test = everything[self.match.test]
        agrees = (
            exact.any()
            and test.shape == self.given_test.shape
            and (np.abs(test - self.given_test) <= _EXACT * self.train.std(axis=0))[:, exact].all()
        )
        if agrees:
            return self.given_test, everything if exact.all() else None
        return (test, everything) if exact.all() else (None, None)

    @cached_property
    def others(self) -> dict[str, Any]:
        """Every table, array and estimator that the student has."""
        found, kinds = {}, (np.ndarray, pd.DataFrame, pd.Series, BaseEstimator)
        for name in self.variables:
            with contextlib.suppress(Exception):
                if isinstance(value := self.variables[name], kinds):
                    found[name] = value
        return found

    @cached_property
    def transformers(self) -> list[Any]:
        estimators = [v for v in self.others.values() if isinstance(v, BaseEstimator)]
        return [v for v in estimators if hasattr(v, "transform") and hasattr(v, "n_features_in_")]

    @cached_property
    def tables(self) -> list[tuple[NDArray, Any]]:
        """Each table's numbers, with the table itself."""
        tables = [*self.others.values(), self.test, self.everything, self.notes[FEATURES]]
        if self.test is not None:
            tables.append(np.vstack([self.train, self.test]))
        found = []
        for table in tables:
            shape: tuple[int, ...] = getattr(table, "shape", ())
            if len(shape) == 2 and 10 <= shape[0] <= 1000 and shape[1] <= 30:
                with contextlib.suppress(TypeError, ValueError):
                    found.append((np.array(table, dtype=float), table))
        return found

    @cached_property
    def label_lists(self) -> list[NDArray]:
        lists = [self.y_train, self.y_test, np.concatenate([self.y_train, self.y_test])]
        lists += [v for v in self.others.values() if getattr(v, "ndim", 0) == 1]
        return [np.asarray(labels) for labels in (*lists, self.notes[TARGET].astype(int))]


class Candidate(NamedTuple):
    """Rows that the model may have been fitted on."""

    rows: NDArray
    view: View | None  # Known if they were made from `X_train`.
    table: Any
    unchanged: bool


@dataclass
class Inputs:
    """The student's rows as their model should see them. `None` is what we could not work out."""

    fitted_on: NDArray | None = None
    train: NDArray | None = None
    test: NDArray | None = None
    everything: NDArray | None = None
    test_notes_seen: int = 0
    foreign: bool = False  # Fitted on rows that are provably not `X_train`.


class Detective:
    """Finds the `Inputs` of one fitted model."""

    def __init__(self, model: Any, work: Work) -> None:
        self.model, self.work = chosen_model(model), work
        *self.preparation, self.last = steps(model)
        self.width = getattr(self.model, "n_features_in_", work.train.shape[1])
        self.keeps_rows = isinstance(self.last, SVC | NuSVC) and self.last.support_vectors_.size > 0

    @cached_property
    def size(self) -> int | None:
        """How many rows the model was fitted on, if it remembers."""
        if hasattr(self.last, "shape_fit_"):
            return int(self.last.shape_fit_[0])
        if isinstance(self.last, SGDClassifier) and not self.last.early_stopping:
            return round((self.last.t_ - 1) / self.last.n_iter_)
        seen = getattr(find_step(self.model, SCALERS), "n_samples_seen_", None)
        return None if seen is None else int(np.max(seen))

    def inputs(self) -> Inputs:
        found = self._by_support_vectors() if self.keeps_rows else self._by_refitting()
        inputs = Inputs() if found is None else self._follow(found)
        n_train, n_test = len(self.work.train), len(self.work.y_test)
        if self.size and self.size > n_train:
            surplus = min(self.size + n_test - len(self.work.notes), n_test)
            inputs.test_notes_seen = max(inputs.test_notes_seen, surplus)
        if found is None and self.keeps_rows and self.size == n_train:
            # The support vectors are listed class by class, so no label comes round again.
            labels = self.work.y_train[self.last.support_]
            inputs.foreign = bool(np.sum(labels[1:] != labels[:-1]) >= len(set(labels)))
        return inputs

    def _columns(self, table: Any, width: int) -> list[list[int]]:
        names = list(getattr(self.model, "feature_names_in_", []))
        columns = list(getattr(table, "columns", []))
        if names and len(columns) == width and set(names) <= set(columns):
            return [[columns.index(name) for name in names]]
        if width == self.width or width <= 8:
            return [list(chosen) for chosen in combinations(range(width), self.width)]
        return []

    def _made_from(self, rows: NDArray, table: Any, scales: list[View]) -> Iterator[Candidate]:
        stored = [partial(transformed, [each]) for each in self.work.transformers]
        converters: list[View] = [np.asarray, *stored, *scales]
        for convert in converters:
            try:
                converted = convert(rows)
            except (TypeError, ValueError, KeyError, AttributeError):
                continue
            if converted.ndim == 2 and np.isfinite(converted).all():
                for columns in self._columns(table, converted.shape[1]):
                    view = _then(convert, columns) if rows is self.work.train else None
                    yield Candidate(converted[:, columns], view, table, convert is np.asarray)

    def _from_training_rows(self) -> Iterator[Candidate]:
        work = self.work
        scales = [scaling(kind, work.train) for kind in SCALINGS]
        if work.everything is not None:
            scales += [scaling(kind, work.everything) for kind in SCALINGS]
        return self._made_from(work.train, work.X_train, scales)

    def _candidates(self) -> Iterator[Candidate]:
        """Everything with the right number of rows, the honest possibilities first."""
        if self.size in (None, len(self.work.train)):
            yield from self._from_training_rows()
        for rows, table in self.work.tables:
            if self.size in (None, len(rows)):
                yield from self._made_from(rows, table, [scaling("standard", rows)])

    def _prepared(self, rows: NDArray) -> NDArray:
        try:
            return transformed(self.preparation, rows)
        except ValueError:  # For instance, a Box-Cox step given negative numbers.
            return np.full((len(rows), self.last.n_features_in_), np.nan)

    def _by_support_vectors(self) -> Candidate | None:
        vectors, places = self.last.support_vectors_, self.last.support_
        slack = 1e-5 * np.ptp(vectors, axis=0) + 2e-7 * np.abs(vectors).max(axis=0)
        for candidate in self._candidates():
            if (np.abs(self._prepared(candidate.rows[places]) - vectors) <= slack).all():
                return candidate
        if not self.size or self.size > len(self.work.train):
            return None
        # Some of the training rows, or all of them in another order.
        for candidate in self._from_training_rows():
            gaps = np.abs(self._prepared(candidate.rows) - vectors[:, None])
            if (gaps <= slack).all(axis=2).any(axis=1).all():
                return candidate
        return self._by_unstored_arithmetic()

    def _by_unstored_arithmetic(self) -> Candidate | None:
        """Read each column's shift and stretch off the support vectors."""
        train, vectors = self.work.train, self.last.support_vectors_
        if self.preparation or self.size != len(train) or len(vectors) < 4:
            return None
        weights = np.zeros((train.shape[1] + 1, self.width))
        fits = [linear_map(column[self.last.support_, None], vectors) for column in train.T]
        for made in range(self.width):
            sources = [source for source, (_, errors) in enumerate(fits) if errors[made] < _EXACT]
            if len(sources) != 1:
                return None
            weights[[sources[0], -1], made] = fits[sources[0]][0][:, made]
        return Candidate(with_ones(train) @ weights, _linear(weights), self.work.X_train, False)

    def _votes(self, model: Any, rows: NDArray) -> NDArray:
        """How strongly a model favours the second class: positive if it does."""
        if hasattr(model, "decision_function"):
            return np.ravel(model.decision_function(named(model, rows)))
        if hasattr(model, "predict_proba"):
            return 2 * model.predict_proba(named(model, rows))[:, -1] - 1
        return np.where(model.predict(named(model, rows)) == model.classes_[-1], 1.0, -1.0)

    def _by_refitting(self) -> Candidate | None:
        trials = []
        for candidate in self._candidates():
            lists = [self.work.y_train] if candidate.view else self.work.label_lists
            lists = [labels for labels in lists if len(labels) == len(candidate.rows)]
            with contextlib.suppress(TypeError, ValueError, AttributeError):
                votes = self._votes(self.model, candidate.rows)
                losses = [
                    np.maximum(0, 1 - np.where(labels == max(labels), votes, -votes)).mean()
                    for labels in lists
                ]
                trials.append((min(losses), candidate, lists[np.argmin(losses)], votes))
        # Refit on the plainest candidates, then on those that suit the model best.
        distinct = {round(trial[0], 12): trial for trial in reversed(trials)}
        ranked = sorted(distinct.values(), key=lambda trial: trial[0])
        if is_svm(self.model) or hasattr(self.last, "coef_"):
            for _, candidate, labels, votes in [*trials[:_PLAINEST], *ranked[:_BEST_SUITED]]:
                with contextlib.suppress(TypeError, ValueError):
                    again = clone(self.model).fit(named(self.model, candidate.rows), labels)
                    if np.allclose(self._votes(again, candidate.rows), votes, 0, 1e-7):
                        return candidate
        # Chance went into this model, so trust only the plain case: `X_train` suits it best.
        own = [candidate for _, candidate, _, _ in ranked if candidate.view]
        return (
            own[0] if own and own[0].unchanged and self.width == self.work.train.shape[1] else None
        )

    def _follow(self, found: Candidate) -> Inputs:
        """Treat the other notes as the rows that the model was fitted on were treated."""
        work, view = self.work, found.view
        if view is None and len(found.rows) == len(work.train):
            weights, errors = linear_map(work.train, found.rows)
            view = _linear(weights) if (errors < _EXACT).all() else None
        if view is not None:
            parts = (work.train, work.test, work.everything)
            train, test, everything = (None if part is None else view(part) for part in parts)
            return Inputs(found.rows, train, test, everything)
        if work.match is None:
            return Inputs(found.rows)

        # Other rows than `X_train`: which notes are they?
        readings = rows_of.readings(found.rows, indexes(found.table), work.raw)
        if not readings:
            return Inputs(found.rows)
        size, labels = len(found.rows), work.notes[TARGET].to_numpy()
        could_be = np.vstack([work.match.test_could_be, readings[0].could_be])
        wanted = np.concatenate([labels[work.match.test], np.full(size, -1)])  # -1: any label.
        test_ids, ids = np.split(rows_of.assign(could_be, wanted, labels), [-size])
        seen = int(np.isin(test_ids, ids).sum())
        if size == len(work.y_test) and (linear_map(work.given_test, found.rows)[1] < _EXACT).all():
            seen = size
        weights, errors = linear_map(work.raw[ids], found.rows)
        if (errors >= _EXACT).any():
            return Inputs(found.rows, test_notes_seen=seen)
        everything = with_ones(work.raw) @ weights
        return Inputs(
            found.rows, everything[work.match.train], everything[test_ids], everything, seen
        )
