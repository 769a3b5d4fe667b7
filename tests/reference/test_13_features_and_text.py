"""Published results on feature elimination and TF-IDF, and the gaps in the Titanic file."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import RFE
from sklearn.svm import SVR

from helpers import data_path, load_titanic

PHRASES = ["problem of evil", "evil queen", "horizon problem"]


def test_elimination_finds_the_five_informative_friedman_features():
    X, y = make_friedman1(n_samples=50, n_features=10, random_state=0)
    rfe = RFE(SVR(kernel="linear"), n_features_to_select=5, step=1).fit(X, y)
    assert rfe.ranking_.tolist() == [1, 1, 1, 1, 1, 6, 4, 3, 2, 5]


def test_word_counts():
    vectoriser = CountVectorizer()
    counts = vectoriser.fit_transform(PHRASES).toarray()
    assert list(vectoriser.get_feature_names_out()) == ["evil", "horizon", "of", "problem", "queen"]
    assert counts.tolist() == [[1, 0, 1, 1, 0], [1, 0, 0, 0, 1], [0, 1, 0, 1, 0]]


def test_tfidf_by_library_and_by_the_lessons_formula():
    published = [[0.518, 0, 0.681, 0.518, 0], [0.605, 0, 0, 0, 0.796], [0, 0.796, 0, 0.605, 0]]
    assert_allclose(TfidfVectorizer().fit_transform(PHRASES).toarray(), published, atol=5e-4)

    counts = CountVectorizer().fit_transform(PHRASES).toarray()
    weighted = counts * (np.log((1 + len(counts)) / (1 + (counts > 0).sum(axis=0))) + 1)
    by_hand = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    assert_allclose(by_hand, published, atol=5e-4)


def test_titanic_codes_hide_its_gaps():
    raw, titanic = pd.read_csv(data_path("titanic.csv")), load_titanic()
    assert not raw.isna().any(axis=None)
    gaps = titanic.isna().sum()
    assert gaps[gaps > 0].to_dict() == {
        "age": 263,
        "fare": 1,
        "cabin": 1014,
        "embarked": 2,
        "boat": 823,
        "body": 1188,
        "home.dest": 564,
    }
    assert (titanic["fare"] == 0).sum() == 17
