import shutil
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from sklearn.svm import SVC

import helpers
from helpers import datasets
from mlcourse.exercises.drawings import plotted_points


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_importing_changes_nothing_and_data_loads_anywhere(tmp_path):
    code = """
import matplotlib, numpy, os, random, warnings
def state():
    return (repr(matplotlib.rcParams), str(numpy.random.get_state()), random.getstate(),
            dict(os.environ), list(warnings.filters), os.listdir())
before = state()
import helpers
assert state() == before
print(helpers.load_banknotes().groupby("counterfeit").size().tolist())
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("[100, 100]\n", "")


def test_missing_and_damaged_data_are_named(tmp_path, monkeypatch):
    folder = shutil.copytree(datasets.DATA_DIR, tmp_path / "data")
    monkeypatch.setattr(datasets, "DATA_DIR", folder)
    (folder / "iris.csv").unlink()
    (folder / "banknotes.csv").write_bytes((folder / "banknotes.csv").read_bytes()[:-40])
    with pytest.raises(FileNotFoundError, match=r"iris\.csv is missing"):
        helpers.load_iris()
    with pytest.raises(ValueError, match=r"banknotes\.csv is damaged"):
        helpers.load_banknotes()
    with pytest.raises(FileNotFoundError, match=r"It has: banknotes\.csv"):
        helpers.data_path("pima.csv")


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: helpers.plot_classes([1, 2], [0, 1]), r"shape \(2,\)"),
        (lambda: helpers.plot_classes([[1, 2]], [0, 1]), "1 rows but y has shape"),
        (lambda: helpers.plot_classes([[1, 2]] * 2, [0, 1], names=["a"]), "does not name each"),
        (lambda: helpers.plot_classes([[1, 2]] * 6, range(6)), "6 classes"),
        (lambda: helpers.plot_decision_regions(SVC(), np.ones((2, 3)), [0, 1]), "two columns"),
        (lambda: helpers.plot_confusion_matrix([[1, 2]], ["a", "b"]), "2 class names"),
        (lambda: helpers.plot_scatter_matrix(helpers.load_iris(), "kind"), "no column 'kind'"),
        (lambda: helpers.sliders(lambda C=1: None, gamma=[1]), "no parameter 'gamma'"),
        (lambda: helpers.class_style("tulip"), "has no course colour"),
    ],
)
def test_wrong_input_names_its_cause(draw, cause):
    with pytest.raises(ValueError, match=cause):
        draw()


def test_a_class_keeps_its_colour_when_others_are_left_out():
    flowers = helpers.load_iris().query("species != 'setosa'")
    ax = helpers.plot_classes(flowers[["petal_length", "petal_width"]], flowers["species"])
    places, colours = plotted_points(ax)
    assert places.tolist() == flowers[["petal_length", "petal_width"]].to_numpy().tolist()
    assert colours.tolist() == [
        list(to_rgb(helpers.class_style(s)["color"])) for s in flowers["species"]
    ]
