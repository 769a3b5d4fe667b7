"""An instructor who stays with nbgrader can use solutions/ as it is."""

import shutil
import subprocess
import sys

from examples.students import answered, untouched
from mlcourse.assignment_notebook import assignments
from tests.support import SOLUTIONS, read_rows, save


def test_releases_and_autogrades(tmp_path):
    def nbgrader(*arguments):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    for path in SOLUTIONS:
        (tmp_path / "source" / path.name[:2]).mkdir(parents=True)
        shutil.copy(path, tmp_path / "source" / path.name[:2])
    nbgrader("generate_assignment", "*")
    released = list((tmp_path / "release").glob("*/*.ipynb"))
    assert len(released) == len(SOLUTIONS)
    assert not any("SOLUTION" in path.read_text(encoding="utf-8") for path in released)

    work = {("right", name): answered(name) for name in assignments()}
    work["blank", "a2"] = untouched("a2")
    work["training", "a2"] = answered("a2", accuracy="accuracy = model.score(X_train, y_train)")
    for (student, name), notebook in work.items():
        save(tmp_path / "submitted" / student / name / assignments()[name].path.name, notebook)
    nbgrader("autograde", "*")
    nbgrader("export")
    scores = {
        (r["student_id"], r["assignment"]): float(r["score"])
        for r in read_rows(tmp_path / "grades.csv")
    }
    assert [scores[key] for key in work] == [
        sum(each.points.values()) for each in assignments().values()
    ] + [
        0,
        10 - assignments()["a2"].points["accuracy"],
    ]
