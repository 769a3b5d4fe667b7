"""Each lesson's shape, and its checks against right answers, known mistakes and junk.

tests/lessons/NN.toml lists, for each exercise, other `right` answers and `wrong` ones by the label
of the mistake. Each runs after the lesson and the exercise's starter cell.
"""

import contextlib
import pickle
import random
import re
import tomllib
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from ipywidgets import VBox

from mlcourse.exercises import catalogue
from mlcourse.exercises.engine import answer_names, check_exercise
from mlcourse.exercises.verdict import UNREADABLE
from tests.support import LESSONS, ROOT, claimed_mistakes, junk_for, new_namespace, read, run

CORE_LESSONS = 17  # A further lesson may start small.


class Lesson:
    def __init__(self, path):
        self.path, self.number = path, path.name[:2]
        self.cells = read(path).cells
        self.code = [cell for cell in self.cells if cell.cell_type == "code"]
        self.prose = "\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")
        self.exercises = catalogue.texts(self.number)["exercise"]
        self.questions = catalogue.texts(self.number)["question"]
        cases = ROOT / "tests" / "lessons" / f"{self.number}.toml"
        self.cases = tomllib.loads(cases.read_text(encoding="utf-8"))
        self.namespace, self.values = new_namespace(), []
        for cell in self.code:
            raises = "raises-exception" in cell.metadata.get("tags", [])
            with pytest.raises(Exception) if raises else contextlib.nullcontext():
                self.values.append(run(cell.source, self.namespace))

    @contextlib.contextmanager
    def answered(self, name, answer):
        starter = next(cell.source for cell in self.code if f'check("{name}")' in cell.source)
        before = dict(self.namespace)
        try:
            with warnings.catch_warnings(action="ignore"):
                run(starter.replace(f'check("{name}")', "") + "\n" + answer, self.namespace)
            yield self.namespace
        finally:
            self.namespace.clear()
            self.namespace.update(before)

    def verdict(self, name, answer):
        with self.answered(name, answer) as namespace:
            return check_exercise(name, namespace)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(path, id=f"lesson{path.name[:2]}", marks=pytest.mark.xdist_group(path.stem))
        for path in LESSONS
    ],
)
def lesson(request, tmp_path_factory):
    if "keras" in request.param.name:
        pytest.importorskip("jax", reason="JAX has no wheels for this machine")
    with matplotlib.rc_context(), contextlib.chdir(tmp_path_factory.mktemp("lesson")):
        yield Lesson(request.param)


def test_has_the_shape_of_a_lesson(lesson):
    if int(lesson.number) <= CORE_LESSONS:
        assert 1500 <= len(lesson.prose.split()) <= 4000
        assert re.search(r"(?mi)^#+ .*mistake", lesson.prose)
        assert len(lesson.exercises) >= 5 and len(lesson.questions) >= 5
        assert len({question["correct"] for question in lesson.questions.values()}) >= 3
    code = "\n".join(cell.source for cell in lesson.code)
    assert re.findall(r'(?m)^check\("(.+?)"\)', code) == list(lesson.exercises)
    assert re.findall(r'(?m)^question\("(.+?)", answer=""\)', code) == list(lesson.questions)
    assert list(catalogue.checks_module(lesson.number).CHECKS) == list(lesson.exercises)
    for exercise in lesson.exercises.values():
        assert len(exercise["hints"]) >= 3 and exercise["explanation"]


def test_every_option_has_its_own_explanation(lesson):
    for question in lesson.questions.values():
        options = catalogue.options(question)
        assert len({option["why"] for option in options.values()}) == len(options) >= 3
        assert question["correct"] in options


def test_untouched_exercises_are_not_started(lesson):
    for name in lesson.exercises:
        assert lesson.verdict(name, "").state == "not started", name


def test_right_answers_pass(lesson):
    for name, exercise in lesson.exercises.items():
        assert lesson.cases[name]["right"], f"{name} needs a second right answer"
        for answer in [exercise["solution"], *lesson.cases[name]["right"]]:
            verdict = lesson.verdict(name, answer)
            assert verdict.state == "correct" and verdict.message, (name, answer, verdict)


def test_every_claimed_mistake_is_recognised(lesson):
    tried = set()
    for name in lesson.exercises:
        for label, answers in lesson.cases[name]["wrong"].items():
            tried.add(label)
            for answer in [answers] if isinstance(answers, str) else answers:
                verdict = lesson.verdict(name, answer)
                assert (verdict.state, verdict.mistake) == ("not yet", label), (
                    name,
                    answer,
                    verdict,
                )
    assert claimed_mistakes(catalogue.checks_module(lesson.number).__file__) - tried == set()


def test_junk_is_refused_with_a_reason(lesson):
    for name, exercise in lesson.exercises.items():
        with lesson.answered(name, exercise["solution"]) as namespace:
            for variable in answer_names(name):
                for junk in junk_for(namespace[variable]):
                    verdict = check_exercise(name, namespace | {variable: junk})
                    assert verdict.state == "not yet", (name, variable, junk, verdict)
                    assert verdict.mistake != UNREADABLE, (name, variable, junk, verdict)


def test_checks_change_nothing(lesson):
    def state(namespace):
        kinds = (np.ndarray, pd.DataFrame, pd.Series, np.random.Generator)
        data = [value for value in namespace.values() if isinstance(value, kinds)]
        numeric = [value for value in data if getattr(value, "dtype", None) != np.dtype(object)]
        return [
            pickle.dumps(value) for value in (*numeric, np.random.get_state(), random.getstate())
        ]

    for name, exercise in lesson.exercises.items():
        with lesson.answered(name, exercise["solution"]) as namespace:
            before = state(namespace)
            check_exercise(name, namespace)
            assert state(namespace) == before, name


def test_sliders_redraw_at_both_ends(lesson):
    panels = [value for value in lesson.values if isinstance(value, VBox)]
    assert len(panels) == sum(bool(re.search(r"(?m)^sliders\(", c.source)) for c in lesson.code)
    for panel in panels:
        *controls, picture = panel.children
        for control in controls:
            start, pictures = control.index, set()
            with warnings.catch_warnings(action="error"):
                for end in (0, len(control.options) - 1):
                    control.index = end
                    pictures.add(bytes(picture.value))
            control.index = start
            assert len(pictures) == 2, control.description
