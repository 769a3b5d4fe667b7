"""Simulated banknotes for assignment 5. None of these notes, and neither forger, is real."""

import numpy as np
import pandas as pd

FEATURES = ["length", "left", "right", "bottom", "top", "diagonal"]
# Who made the notes, how many, and their error as a share of the real counterfeits' mean error.
_MAKERS = [("none", 200, 0.0), ("A", 130, 0.45), ("B", 70, -0.45)]


def simulate_forgers(notes: pd.DataFrame) -> pd.DataFrame:
    """Simulate genuine notes, and those of two forgers who err in opposite directions.

    Every note varies as the genuine ones in `notes` do. The same `notes` give the same table.

    >>> from helpers import load_banknotes
    >>> simulate_forgers(load_banknotes()).shape
    (400, 8)
    """
    values, labels = notes[FEATURES].to_numpy(), notes["counterfeit"].to_numpy()
    genuine = values[labels == 0]
    middle, spread = genuine.mean(axis=0), np.cov(genuine.T)
    error = values[labels == 1].mean(axis=0) - middle
    rng = np.random.default_rng(0)
    drawn = [
        rng.multivariate_normal(middle + share * error, spread, count, method="cholesky")
        for _, count, share in _MAKERS
    ]
    makers = np.array([forger for forger, count, _ in _MAKERS for _ in range(count)])
    columns = dict(zip(FEATURES, np.vstack(drawn).round(1).T, strict=True))
    return pd.DataFrame(columns | {"counterfeit": (makers != "none").astype(int), "forger": makers})
