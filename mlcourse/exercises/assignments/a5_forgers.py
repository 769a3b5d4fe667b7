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
    genuine = notes.loc[notes["counterfeit"] == 0, FEATURES]
    error = notes.loc[notes["counterfeit"] == 1, FEATURES].mean() - genuine.mean()
    rng = np.random.default_rng(0)
    batches = []
    for forger, count, share in _MAKERS:
        centre = genuine.mean() + share * error
        drawn = rng.multivariate_normal(centre, genuine.cov(), count, method="cholesky")
        batch = pd.DataFrame(drawn.round(1), columns=FEATURES)
        batches.append(batch.assign(counterfeit=int(forger != "none"), forger=forger))
    return pd.concat(batches, ignore_index=True)
