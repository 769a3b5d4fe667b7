"""Each assignment's self-checks, against the model answers and their variants.

solutions/variants/aN.toml lists variants: the `code` that replaces some answer cells, and for each
question that should lose points, the `mistake` and the `points` left.
"""

import tomllib
import warnings

import pytest

from mlcourse.authoring.student_copy import student_copy
from mlcourse.exercises import catalogue
from mlcourse.exercises.answers import Lookalike, expect
from mlcourse.exercises.assessment import questions, self_check
from mlcourse.exercises.verdict import UNREADABLE
from tests.support import ROOT, SOLUTIONS, claimed_mistakes, junk_for, new_namespace, read, run

PATHS = {path.name.partition("_")[0]: path for path in SOLUTIONS}
VARIANTS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "solutions" / "variants").glob("*.toml"))
}


def work_through(assignment, code):
    """Run the solution with some answers replaced; check each question where the student would."""
    namespace, ran, verdicts = new_namespace(), [], {}
    asked = {f"check-{question.id}": question for question in questions(assignment)}
    for cell in read(PATHS[assignment]).cells:
        if cell.id in asked:
            verdicts[asked[cell.id].id] = self_check(asked[cell.id], namespace, ran)
        elif cell.cell_type == "code":
            ran.append(code.get(cell.id, cell.source))
            with warnings.catch_warnings(action="ignore"):
                run(ran[-1], namespace)
    return verdicts, namespace


@pytest.mark.parametrize(
    ("assignment", "name"), [(key, name) for key in VARIANTS for name in VARIANTS[key]]
)
def test_variant_earns_its_points(assignment, name):
    variant = VARIANTS[assignment][name]
    verdicts, _ = work_through(assignment, variant.get("code", {}))
    for question in questions(assignment):
        verdict = verdicts[question.id]
        expected = variant.get("loses", {}).get(question.id, {"points": question.points})
        assert (verdict.mistake, round(verdict.credit * question.points, 2)) == (
            expected.get("mistake", ""),
            expected["points"],
        ), (question.id, verdict.message)


@pytest.mark.parametrize(
    ("value", "right", "slip", "decisive"),
    [
        (0.97123456789, 0.97123456789, 0.97113456789, True),  # Its digits rule the slip out.
        (0.97113456789, 0.97123456789, 0.97113456789, False),  # The slip itself, within tolerance.
        (0.97, 0.97123456789, 0.97113456789, False),  # Either, rounded.
        (0.98, 0.98, 0.9766666667, False),  # Right, or the slip rounded.
        (2 / 3, 2 / 3, 4 / 6, False),
        (0.97, 0.97123456789, 0.9, True),
    ],
)
def test_a_value_is_decisive_only_if_no_slip_could_give_it(value, right, slip, decisive):
    lookalike = Lookalike("slip", slip, "")
    assert expect("x", value, right, lookalike, advice="", tolerance=0.0051) is decisive


@pytest.mark.parametrize("assignment", PATHS)
class TestAssignment:
    def test_every_claimed_mistake_has_a_variant(self, assignment):
        losses = [
            loss for v in VARIANTS[assignment].values() for loss in v.get("loses", {}).values()
        ]
        modules = (ROOT / "mlcourse/exercises/assignments").glob(f"{assignment}*.py")
        assert claimed_mistakes(*modules) - {loss.get("mistake") for loss in losses} == set()

    def test_junk_is_refused_with_a_reason(self, assignment):
        verdicts, namespace = work_through(assignment, {})
        for question in questions(assignment):
            assert verdicts[question.id].state == "correct", verdicts[question.id]
            assert self_check(question, {}, []).state == "not started"
            for name in question.names:
                for junk in junk_for(namespace[name]):
                    verdict = self_check(question, namespace | {name: junk}, [])
                    assert verdict.state == "not yet", (name, junk, verdict)
                    assert verdict.mistake != UNREADABLE, (name, junk, verdict)

    def test_notebook_and_checks_agree(self, assignment):
        cells = {cell.id: cell for cell in read(PATHS[assignment]).cells}
        names = [f"{assignment}.{question.id}" for question in questions(assignment)]
        assert names == list(catalogue.texts(assignment)["exercise"])
        for name, question in zip(names, questions(assignment), strict=True):
            assert cells[question.id].metadata.nbgrader.solution
            assert cells[f"check-{question.id}"].source == f'check("{name}")'
            assert cells[f"check-{question.id}"].metadata.nbgrader.points == question.points
        written = [
            c for c in cells.values() if c.cell_type == "markdown" and "nbgrader" in c.metadata
        ]
        assert written and all("Marking guide" in cell.source for cell in written)

    def test_student_copy_is_fresh_and_holds_no_answer(self, assignment):
        solution = read(PATHS[assignment])
        path = ROOT / "notebooks" / "assignments" / PATHS[assignment].name
        committed = read(path)
        assert [(c.id, c.source, c.metadata.get("nbgrader")) for c in committed.cells] == [
            (c.id, c.source, c.metadata.get("nbgrader")) for c in student_copy(solution).cells
        ], "Run `make notebooks`"
        text = path.read_text(encoding="utf-8")
        assert "BEGIN SOLUTION" not in text and "Marking guide" not in text
        outputs = [output for cell in committed.cells for output in cell.get("outputs", [])]
        records = [output.get("metadata", {}).get("mlcourse") for output in outputs]
        assert {record["state"] for record in records if record} == {"not started"}
