"""Turn a student's fitted models for assignment 5 into plain data."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from mlcourse.exercises.answers import close
from mlcourse.exercises.assignments.a5_forgers import FEATURES, simulate_forgers
from mlcourse.exercises.models import SCALERS, as_model, steps, through
from mlcourse.exercises.simulated_notes import notes_for
from mlcourse.exercises.verdict import Mistake, summarise

# Lengths in millimetres are far above this, and the means of scaled columns far below it.
_LARGEST_SCALED_MEAN = 20
_COIN_LOSS = np.log(2)
_BARELY_TRAINED = 0.4


def table_for(part: str, notes: pd.DataFrame) -> pd.DataFrame:
    """The notes of the "real" or the "sim" part of the assignment."""
    return notes if part == "real" else simulate_forgers(notes)


def _current_notes(variables: Mapping[str, Any]) -> pd.DataFrame:
    """The notebook's notes, which a probe replaces; the course's if the student altered them."""
    real = notes_for(None)
    try:
        if real.equals(variables["notes"]):
            return real
        notes = variables["notes"][real.columns].sort_index()
        intact = notes["counterfeit"].equals(real["counterfeit"])
        return notes if intact and close(notes.mean(), real.mean(), 0.5) else real
    except (LookupError, TypeError, AttributeError, ValueError):
        return real


class Scaling(NamedTuple):
    """A scaler used outside the model, and the rows that it learned from."""

    scaler: Any
    source: str


class Workbench:
    """One part's notes and split, on which the student's models are tried."""

    def __init__(self, variables: Mapping[str, Any], part: str) -> None:
        self.variables = variables
        self.table = table_for(part, _current_notes(variables))
        self.X, self.y = self.table[FEATURES], self.table["counterfeit"].to_numpy()
        self.train, self.test = self._split(part)
        self.rows = {"train": self.train, "all": np.arange(len(self.y)), "test": self.test}

    def _split(self, part: str) -> list[NDArray]:
        """The student's split if its labels still say which notes they are, else the given one."""
        labels = [self.variables.get(f"y_{part}_{side}") for side in ("train", "test")]
        if all(isinstance(side, pd.Series) and len(side) for side in labels):
            joined = pd.concat(labels)
            if pd.api.types.is_integer_dtype(joined.index):
                joined = joined.sort_index()
                if joined.index.equals(self.table.index) and (joined == self.y).all():
                    return [pd.Series(side).index.to_numpy() for side in labels]
        return train_test_split(np.arange(len(self.y)), stratify=self.y, random_state=0)

    def describe(self, name: str) -> dict[str, Any]:
        """What kind of model a variable holds, how it was trained, and what it predicts."""
        try:
            model = as_model(self.variables.get(name), name)
            return self._describe(model)
        except Mistake as mistake:
            return {"fault": [mistake.label, mistake.message]}
        except Exception as error:
            message = (
                f"`{name}` could not classify a table of the six measurements ({summarise(error)})."
                " Fit it on those six columns, and make any new features inside its pipeline."
            )
            return {"fault": ["cannot classify the notes", message]}

    def _describe(self, model: Any) -> dict[str, Any]:
        *front, final = steps(model)
        columns = list(getattr(model, "feature_names_in_", FEATURES))
        inputs = self.table[columns]
        seen: dict[str, Any] = {"kind": _kind(final), "columns": columns}
        seen["inputs"] = getattr(final, "n_features_in_", len(columns))
        for count in range(1, len(front) + 1):
            if _is_scaled(scaled := _through(front[:count], inputs)):
                source = self._source(front[:count], inputs, scaled)
                return seen | {"scaler": source, "rows": source, "labels": [_labels(model, inputs)]}

        scaling = self._scaling_by_hand(model, columns) if set(columns) == set(FEATURES) else None
        if scaling is None:
            return seen | {"scaler": None, "rows": None, "labels": [_labels(model, inputs)]}
        by_hand = self._scale(scaling.scaler, columns)
        refitted = self._scale(clone(scaling.scaler).fit(self.X.iloc[self.test]), columns)
        # pandas divides by n - 1 where the scaler divides by n, which can tip a borderline note.
        as_pandas = by_hand * np.sqrt(1 - 1 / len(self.rows[scaling.source]))
        views = [by_hand, as_pandas]
        if isinstance(final, MLPClassifier) and final.loss_ > _BARELY_TRAINED:
            views.append(inputs)  # It learned too little to show for sure what it was given.
        return seen | {
            "scaler": scaling.source,
            "rows": self._rows_learned(final, _through(front, by_hand)),
            "labels": [_labels(model, view) for view in views],
            "labels_if_refitted": _labels(model, refitted),
        }

    def _source(self, front: list[Any], inputs: pd.DataFrame, target: NDArray) -> str:
        """Which of `rows` teach these steps to turn `inputs` into `target`; else "other"."""
        for source, rows in self.rows.items():
            if np.max(getattr(front[-1], "n_samples_seen_", len(rows))) != len(rows):
                continue
            again, part = clone(front), inputs.iloc[rows]
            for step in again:
                part = step.fit_transform(part, self.y[rows])
            if close(_through(again, inputs), target):
                return source
        return "other"

    def _scale(self, scaler: Any, columns: list[str]) -> pd.DataFrame:
        return pd.DataFrame(_through([scaler], self.X), columns=FEATURES)[columns]

    @cached_property
    def _scalings(self) -> list[Scaling]:
        """The ways in which the student may have scaled these notes outside a pipeline."""
        values = [self.variables[name] for name in self.variables]
        found: dict[str, list[Any]] = {source: [] for source in (*self.rows, "other")}
        for value in values:
            if isinstance(value, SCALERS) and getattr(value, "n_features_in_", 0) == len(FEATURES):
                names = list(getattr(value, "feature_names_in_", FEATURES))
                if names == FEATURES:
                    found[self._source([value], self.X, _through([value], self.X))].append(value)
        # A scaler last fitted on the test rows was refitted there; scoring is charged for that.
        honest = found["train"] + found["test"]
        if not honest:
            leaky = StandardScaler().fit(self.X)
            leaked = leaky.transform(self.X)[self.train]
            if any(_holds(value, leaked) for value in values):
                found["all"].append(leaky)
            if found["all"]:
                return [Scaling(scaler, "all") for scaler in found["all"]]
        return [
            Scaling(clone(scaler).fit(self.X.iloc[self.train]), "train")
            for scaler in honest or [StandardScaler(), MinMaxScaler(), RobustScaler()]
        ]

    def _scaling_by_hand(self, model: Any, columns: list[str]) -> Scaling | None:
        """The scaling under which a model fits its training rows best, if any beats none."""
        if not hasattr(model, "predict_proba"):
            return None

        def loss(inputs: pd.DataFrame) -> float:
            return _log_loss(model, inputs.iloc[self.train], self.y[self.train])

        best = min(self._scalings, key=lambda way: loss(self._scale(way.scaler, columns)))
        scaled, raw = loss(self._scale(best.scaler, columns)), loss(self.table[columns])
        final = steps(model)[-1]
        if isinstance(final, MLPClassifier):
            # A network that raw lengths left stuck may, by luck, do better on small numbers. The
            # loss that it recorded while training says which of the two it saw.
            recorded = final.loss_ - _penalty(final, len(self.train))
            if recorded > _COIN_LOSS + 0.01 or abs(raw - recorded) < abs(scaled - recorded):
                return None
        return best if scaled < raw else None

    def _rows_learned(self, final: Any, inputs: NDArray) -> str:
        """Which rows a classifier learned from, as far as it shows without a scaler of its own."""

        def misfit(source: str) -> float:
            X, y = inputs[self.rows[source]], self.y[self.rows[source]]
            if type(final) is LogisticRegression:
                return np.abs(clone(final).fit(X, y).coef_ - final.coef_).max()
            if not isinstance(final, MLPClassifier):
                return 0
            if final.solver == "lbfgs":
                penalty = _penalty(final, len(y))
                return abs(np.log((_log_loss(final, X, y) + penalty) / final.loss_))
            share = 1 - final.validation_fraction * final.early_stopping
            return abs(final.t_ / len(final.loss_curve_) / (share * len(y)) - 1)

        misfits = {source: misfit(source) for source in self.rows}
        closest = min(misfits, key=misfits.__getitem__)
        return closest if misfits[closest] < misfits["train"] / 10 else "train"


def _kind(final: Any) -> str:
    if isinstance(final, MLPClassifier):
        return "network" if final.n_layers_ > 2 and final.activation != "identity" else "linear"
    return "logistic" if isinstance(final, LogisticRegression) else type(final).__name__


def _penalty(network: MLPClassifier, rows: int) -> float:
    return network.alpha * sum((weights**2).sum() for weights in network.coefs_) / (2 * rows)


def _through(front: list[Any], inputs: Any) -> NDArray:
    values = through(front, inputs)
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, dtype=float)


def _is_scaled(values: NDArray) -> bool:
    return bool(np.abs(values.mean(axis=0)).max() < _LARGEST_SCALED_MEAN)


def _holds(value: Any, numbers: NDArray) -> bool:
    """Whether a variable holds these scaled values, by either formula for the deviation."""
    if not isinstance(value, np.ndarray | pd.DataFrame) or value.shape != numbers.shape:
        return False
    array = np.asarray(value)
    return array.dtype.kind == "f" and np.allclose(array, numbers, rtol=0.003, atol=1e-6)


def _labels(model: Any, inputs: pd.DataFrame) -> list[int]:
    return (np.ravel(model.predict(inputs)) == 1).astype(int).tolist()


def _log_loss(model: Any, inputs: Any, y: NDArray) -> float:
    given = model.predict_proba(inputs)[np.arange(len(y)), y]
    return float(-np.log(np.clip(given, 1e-15, 1)).mean())
