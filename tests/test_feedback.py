"""What a student sees from check, hint, solution and question, as plain text."""

import ast

import numpy as np
import pytest

from mlcourse.exercises import catalogue, check, hint, question, solution
from mlcourse.exercises.isolation import undisturbed
from mlcourse.exercises.replay import replay
from mlcourse.exercises.simulated_notes import notes_for
from mlcourse.exercises.slicing import is_typed_in, slice_for


def test_hints_come_one_at_a_time_and_then_offer_the_solution(capsys):
    hints = catalogue.texts("03")["exercise"]["3.2"]["hints"]
    for shown in range(1, len(hints) + 1):
        hint("3.2")
        said = capsys.readouterr().out
        assert said.count("Hint ") == shown
    assert 'solution("3.2")' in said
    solution("3.2")
    assert catalogue.texts("03")["exercise"]["3.2"]["solution"].strip() in capsys.readouterr().out


def test_assignments_show_no_solution(capsys):
    solution("a2.fit")
    assert "no shown solution" in capsys.readouterr().out


def test_each_option_gets_its_own_reply(capsys):
    asked = catalogue.texts("01")["question"]["1.1"]
    for letter in catalogue.options(asked):
        question("1.1", answer=f" {letter.upper()}) ")
        assert ("Correct." in capsys.readouterr().out) == (letter == asked["correct"])
    question("1.1", answer=7)
    assert "Put one letter" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["3.99", "99.1", "", None, "../x"])
def test_an_unknown_name_gets_no_traceback(name, capsys):
    check(name)
    assert "There is no exercise" in capsys.readouterr().out


def test_a_students_generator_is_put_back():
    rng = np.random.default_rng(0)
    with undisturbed({"rng": rng}):
        first = rng.random()
    assert rng.random() == first


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("a = 0.99", True),
        ("right = 49\na = round(right / 50, 2)", True),
        ("import numpy as np\na = np.array([[1, 2], [3, 4]])", True),
        ("a = model.score(X, y)\na = 1.0", True),
        ("a = 1.0\na = model.score(X, y)", False),
        ("a = 0\nfor hit in hits:\n    a += hit", False),
        ("a = search.best_score_", False),
        ("a = []\na.append(score())", False),
    ],
)
def test_typed_in_results_are_told_from_computed_ones(code, typed):
    assert is_typed_in("a", [code]) == typed


def test_a_slice_leaves_out_other_attempts_but_not_a_fit_through_a_pipeline():
    cells = [
        "old = SVC().fit(X, y)",
        "step = SVC()",
        "make_pipeline(step).fit(X, y)",
        "a = SVC().fit(X, y), step",
    ]
    assert list(map(ast.unparse, slice_for(["a"], cells)))[:-1] == cells[1:3]


def test_a_replay_refits_the_winner_of_a_search_to_the_other_notes():
    code = """from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
search = GridSearchCV(SVC(), {"gamma": [0.1, 100]}).fit(notes[["top"]], notes["counterfeit"])"""
    real = replay(["search"], [code], None, {})
    again = replay(["search"], [code], 1, real)["search"]
    assert again.best_score_ == real["search"].best_score_
    assert len(again.best_estimator_.support_) > len(real["search"].best_estimator_.support_)


def test_a_replay_uses_other_notes_and_touches_no_file(tmp_path):
    cells = [
        "from helpers import load_banknotes\nnotes = load_banknotes()",
        "a = notes['top'].sum()",
    ]
    assert (
        replay(["a"], cells, 1, {})["a"]
        == notes_for(1)["top"].sum()
        != notes_for(None)["top"].sum()
    )
    with pytest.raises(PermissionError):
        replay(["a"], [f"a = notes.to_csv({str(tmp_path / 'mine.csv')!r})"], 1, {})
    assert not list(tmp_path.iterdir())
