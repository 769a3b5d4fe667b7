"""The banknotes on which an answer is judged: the real ones, or harder ones for a probe."""

from functools import cache

import numpy as np
import pandas as pd

from helpers.datasets import load_banknotes

# How much of the distance between the two classes is left. A good model then errs on about 1 in 7.
_SEPARATION = 0.3


def notes_for(seed: int | None) -> pd.DataFrame:
    """The real notes for `None`; else as many simulated ones, whose classes overlap far more."""
    return _draw_notes(seed).copy()


@cache
def _draw_notes(seed: int | None) -> pd.DataFrame:
    if seed is None:
        return load_banknotes()
    real, rng = _draw_notes(None), np.random.default_rng(seed)
    labels = real["counterfeit"].to_numpy()
    measured = real.drop(columns="counterfeit")
    values, middle = measured.to_numpy(copy=True), measured.to_numpy().mean(axis=0)
    for rows in (labels == 0, labels == 1):
        centre = middle + _SEPARATION * (values[rows].mean(axis=0) - middle)
        spread = np.cov(values[rows].T)
        values[rows] = rng.multivariate_normal(centre, spread, rows.sum(), method="cholesky")
    return pd.DataFrame(values.round(1), columns=measured.columns).assign(counterfeit=labels)
