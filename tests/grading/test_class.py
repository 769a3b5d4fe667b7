"""A whole generated class for each assignment, against scores worked out beforehand."""

import json

import pytest

from examples.students import answered, variants
from mlcourse.assignment_notebook import assignments
from mlcourse.grading.plans import plans
from mlcourse.notebook_file import parse_notebook
from tests.support import grade, save


def test_the_class_is_large_enough():
    assert len(assignments()) >= 5
    assert sum(len(variants(name)) for name in assignments()) >= 60


@pytest.mark.parametrize("name", assignments())
def test_a_notebook_without_accidents_is_run_only_once(name):
    cells = parse_notebook(json.dumps(answered(name)).encode())
    assert len(list(plans(cells, assignments()[name]))) == 1


@pytest.mark.parametrize("assignment", assignments())
def test_everyone_gets_their_expected_points(assignment, tmp_path):
    first, second = variants(assignment), variants(assignment, unprofiled=True)
    everyone = first | {f"second_{name}": variant for name, variant in second.items()}
    for name, variant in everyone.items():
        save(tmp_path / "in" / f"{name}.ipynb", variant.notebook())
    rows = grade(assignment, tmp_path / "in", tmp_path / "out")
    expected = {name: variant.points for name, variant in everyone.items()}
    assert {
        name: {question: float(row[question]) for question in expected[name]}
        for name, row in rows.items()
    } == expected
    for name, row in rows.items():
        assert float(row["score"]) == pytest.approx(sum(expected[name].values()))
        assert row["status"] == "graded" or float(row["score"]) < float(row["max_score"])


def test_a_slip_hidden_by_rounding_is_found_after_a_run_of_unlucky_draws(tmp_path):
    """With this seed, eight draws in a row leave the rounded adjusted R² looking right."""
    state = {"format": 1, "assignment": "a4", "seed": 1944668055}
    save(tmp_path / "out" / "state" / "results.json", json.dumps(state))
    save(tmp_path / "in" / "one.ipynb", variants("a4")["adjusted_and_rounded"].notebook())
    assert float(grade("a4", tmp_path / "in", tmp_path / "out")["one"]["explained"]) == 0.5
