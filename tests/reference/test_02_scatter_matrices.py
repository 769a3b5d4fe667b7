"""What a scatter matrix of the Swiss banknotes shows, as published."""

import numpy as np

from helpers import load_banknotes


def test_a_cut_on_the_diagonal_misses_two_notes():
    notes = load_banknotes()
    assert len(notes) == 200
    assert ((notes["diagonal"] < 140.45) != notes["counterfeit"]).sum() == 2


def test_diagonal_is_the_best_single_measurement_and_length_the_worst():
    notes = load_banknotes()
    counterfeit = notes.pop("counterfeit").to_numpy()

    def fewest_errors(column):
        errors = ((column.to_numpy() < np.unique(column)[:, None]) != counterfeit).sum(axis=1)
        return np.minimum(errors, len(column) - errors).min()

    ranking = notes.apply(fewest_errors).sort_values().index
    assert (ranking[0], ranking[1], ranking[-1]) == ("diagonal", "bottom", "length")
