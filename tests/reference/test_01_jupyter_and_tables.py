"""The tab-separated file of lesson 01 is Fisher's iris table, with its known quirks."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from helpers import data_path, load_iris


@pytest.fixture(scope="module")
def iris():
    return pd.read_csv(data_path("iris.tsv"), sep="\t")


def test_holds_the_published_measurements(iris):
    published = datasets.load_iris()
    assert iris.shape == (150, 5)
    np.testing.assert_array_equal(iris.drop(columns="species"), published.data)
    pd.testing.assert_frame_equal(iris, load_iris())


def test_is_sorted_by_species(iris):
    assert list(iris["species"]) == ["setosa"] * 50 + ["versicolor"] * 50 + ["virginica"] * 50


def test_only_flowers_102_and_143_are_equal(iris):
    assert list(iris.index[iris.duplicated(keep=False)] + 1) == [102, 143]


def test_default_separator_gives_one_column_and_no_error():
    assert pd.read_csv(data_path("iris.tsv")).shape == (150, 1)
