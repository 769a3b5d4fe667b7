"""The student's commands: start, fresh, status, check and doctor."""

import json
import os
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from examples.students import answered, code_cell
from mlcourse.exercises import catalogue
from mlcourse.paths import NOTEBOOKS
from mlcourse.workspace import copies
from tests.support import HANDED_OUT, LESSONS, ROOT, mlcourse, read, save

FIRST, SECOND, THIRD = (path.name for path in LESSONS[:3])


@pytest.fixture
def work(tmp_path):
    folder = tmp_path / "mój kurs [red]"
    assert f"{HANDED_OUT} added" in mlcourse("start", folder, "--no-lab").stdout
    return folder


def add_cell(path, source="my_answer = 1"):
    notebook = json.loads(path.read_bytes())
    notebook["cells"].append(code_cell(source))
    return save(path, notebook).read_bytes()


def test_starting_again_keeps_changes_and_damaged_files(work):
    mine = add_cell(work / FIRST)
    save(work / SECOND, '{"cut off')
    (work / THIRD).unlink()
    said = mlcourse("start", work, "--no-lab").stdout
    assert f"2 kept with your changes:\n  {FIRST}\n  {SECOND}\n1 added:\n  {THIRD}\n" in said
    assert f"{HANDED_OUT - 3} already up to date" in said
    assert (work / FIRST).read_bytes() == mine and (work / SECOND).read_text() == '{"cut off'


def test_an_upgrade_refreshes_only_untouched_notebooks(work, tmp_path, monkeypatch):
    newer = shutil.copytree(NOTEBOOKS, tmp_path / "newer")
    for name in (FIRST, SECOND):
        add_cell(newer / name, "improved = True")
    shutil.copy(newer / THIRD, newer / "18_new.ipynb")
    monkeypatch.setattr(copies, "NOTEBOOKS", newer)
    monkeypatch.setattr(copies, "course_notebooks", lambda: sorted(newer.rglob("*.ipynb")))
    mine = add_cell(work / FIRST)
    save(work / SECOND, json.loads((work / SECOND).read_bytes()))  # Saved, but nothing typed.
    for expected in ([SECOND], []):
        done = copies.copy_course(work)
        assert (done[copies.KEPT_OUTDATED], done[copies.REFRESHED]) == ([FIRST], expected)
    assert (work / FIRST).read_bytes() == mine and (work / "18_new.ipynb").exists()
    assert (work / SECOND).read_bytes() == (newer / SECOND).read_bytes()


def test_a_clean_copy_overwrites_nothing(work):
    mine = add_cell(work / THIRD)
    mlcourse("fresh", "3", work)
    first_copy = work / THIRD.replace(".ipynb", "_clean.ipynb")
    also_mine = add_cell(first_copy)
    mlcourse("fresh", THIRD, work)
    assert ((work / THIRD).read_bytes(), first_copy.read_bytes()) == (mine, also_mine)
    assert (work / THIRD.replace(".ipynb", "_clean2.ipynb")).read_bytes() == LESSONS[2].read_bytes()
    assert "no notebook '99'" in mlcourse("fresh", "99", work, check=False).stderr


def test_status_reads_what_the_checks_showed(work):
    assert f"Next: Open {FIRST} and work up to exercise 1.1." in mlcourse("status", work).stdout
    notebook, texts = read(work / FIRST), catalogue.texts("01")
    for cell in notebook.cells:
        right = texts["exercise"]["1.1"]["solution"]
        cell.source = cell.source.replace('\ncheck("1.1")', f'\n{right}\ncheck("1.1")')
        if '\ncheck("1.2")' in cell.source:
            cell.source = cell.source.replace("= ...", "= None")
        letter = texts["question"]["1.1"]["correct"]
        cell.source = cell.source.replace(
            'question("1.1", answer="")', f'question("1.1", answer="{letter}")'
        )
    nbformat.write(NotebookClient(notebook).execute(), work / FIRST)
    save(work / SECOND, "{")
    said = " ".join(mlcourse("status", work, env=os.environ | {"COLUMNS": "200"}).stdout.split())
    assert f"{FIRST[:-6]} 1 1 {len(texts['exercise']) - 2} 1 of {len(texts['question'])}" in said
    assert "damaged notebook" in said and "Next: Try exercise 1.2 again" in said


def test_check_catches_work_that_needs_a_deleted_cell(tmp_path):
    assert (
        "Ready to hand in" in mlcourse("check", save(tmp_path / "a.ipynb", answered("a2"))).stdout
    )
    broken = answered("a2", accuracy="accuracy = (predicted == y_test).mean()")
    done = mlcourse("check", save(tmp_path / "b.ipynb", broken), check=False)
    assert done.returncode == 1 and "'predicted' is not defined. Was the cell" in done.stdout


def test_doctor_names_each_fault_with_its_fix(work, tmp_path):
    assert mlcourse("doctor", work).stdout.count("fine") == 5
    save(work / "random.py", "")
    notebook = json.loads((work / FIRST).read_bytes())
    notebook["metadata"]["kernelspec"]["name"] = "other"
    save(work / FIRST, notebook)
    site = tmp_path / "site"
    save(site / "numpy-1.0.dist-info" / "METADATA", "Name: numpy\nVersion: 1.0\n")
    shutil.copytree(ROOT / "helpers", site / "helpers")
    save(shutil.copytree(ROOT / "data", site / "data") / "iris.csv", "oops")
    done = mlcourse("doctor", work, env=os.environ | {"PYTHONPATH": str(site)}, check=False)
    assert done.returncode == 1
    for fault in (
        "hides the library random",
        "kernel 'other'",
        "numpy is 1.0",
        "iris.csv is damaged",
    ):
        assert fault in done.stdout


def test_doctor_notices_a_missing_extra(monkeypatch, tmp_path):
    from mlcourse.workspace import doctor

    monkeypatch.setattr(doctor, "_installed", lambda name: None)
    assert "need the keras extra" in next(doctor.EXAMINATIONS["Keras"](tmp_path))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status", "nowhere"], "no course notebooks"),
        (["check", "nothing.ipynb"], "No such file"),
        (["check", LESSONS[0]], "not one of the assignments"),
        (["start", LESSONS[0]], "is a file"),
        (["grade", "a9", ".", "--out", "out"], "no assignment 'a9'"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause, tmp_path):
    done = mlcourse(*arguments, cwd=tmp_path, check=False)
    assert done.returncode == 1 and cause in done.stderr
