"""The ways in which the course leaves the repository: wheel, git, handout and Gradescope."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from examples.students import answered
from tests.support import HANDED_OUT, ROOT, SOLUTIONS, mlcourse, read, save

UV = Path(sys.executable).with_name("uv")


def sh(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_no_solutions(folder):
    cells = [cell for path in SOLUTIONS for cell in read(path).cells]
    answers = [c.source for c in cells if c.metadata.get("nbgrader", {}).get("solution")]
    given = "\n".join(cell.source for cell in cells if cell.source not in answers)
    lines = [[line.strip() for line in answer.splitlines()] for answer in answers]
    own = [[line for line in each if not re.match("#|from |import ", line)] for each in lines]
    longest_lines = [max((line for line in each if line not in given), key=len) for each in own]
    for path in folder.rglob("*"):
        assert path.name not in ("solutions", "variants")
        if "assignments" in path.parts and path.suffix in (".ipynb", ".py", ".toml"):
            text = path.read_text(encoding="utf-8").replace('\\"', '"')
            assert not [line for line in longest_lines if line in text], path


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_gives_a_working_course(route, tmp_path):
    source = tmp_path / "source"
    listed = sh("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.splitlines():
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    if route == "wheel":
        sh(UV, "build", "--wheel", "--out-dir", tmp_path, source)
        package = next(tmp_path.glob("*.whl"))
    else:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
            sh("git", *step, cwd=source)
        package = f"mlcourse @ git+{source.as_uri()}"
    site = tmp_path / "site"
    sh(UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", site, package)
    shutil.rmtree(source)
    assert_no_solutions(site)

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    mlcourse("start", "mein Kurs ü", "--no-lab", **outside)
    assert len(list((tmp_path / "mein Kurs ü").rglob("*.ipynb"))) == HANDED_OUT
    code = "import helpers; print(helpers.data_path('iris.csv'), len(helpers.load_banknotes()))"
    assert sh(sys.executable, "-c", code, **outside) == f"{site}/helpers/data/iris.csv 200\n"
    mlcourse("export", "handout", "--out", "installed.zip", **outside)
    mlcourse("export", "handout", "--out", tmp_path / "checkout.zip")
    assert (tmp_path / "installed.zip").read_bytes() == (tmp_path / "checkout.zip").read_bytes()


def test_the_handout_sets_itself_up(tmp_path):
    mlcourse("export", "handout", "--out", tmp_path / "handout.zip")
    zipfile.ZipFile(tmp_path / "handout.zip").extractall(tmp_path / "my course")
    course = tmp_path / "my course" / "mlcourse"
    assert_no_solutions(course)
    sh("make", "setup", f"PYTHON={sys.executable}", cwd=course)
    command = course / ".venv" / "bin" / "mlcourse"
    sh(command, "start", "work", "--no-lab", cwd=course)
    notebook = save(course / "work" / "assignments" / "a2_banknote_svm.ipynb", answered("a2"))
    assert "10 of 10 automatic points. Ready" in sh(command, "check", notebook, cwd=course)
    shutil.rmtree(course)


def test_a_python_that_is_too_old_is_named(tmp_path):
    save(tmp_path / "sitecustomize.py", "import sys; sys.version_info = (3, 9, 18)")
    done = subprocess.run(
        ["make", "setup", f"VENV={tmp_path}/venv", f"PYTHON={sys.executable}"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (
        done.returncode and "needs Python 3.11 or newer" in done.stderr and "is 3.9" in done.stderr
    )


def test_the_gradescope_autograder_runs(tmp_path):
    mlcourse("export", "gradescope", "--out", tmp_path / "autograder.zip")
    archive = zipfile.ZipFile(tmp_path / "autograder.zip")
    assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    archive.extractall(tmp_path / "source")
    assert_no_solutions(tmp_path / "source")
    shutil.copy(tmp_path / "source" / "run_autograder", tmp_path)
    sh("bash", tmp_path / "source" / "setup.sh")

    def results(notebook):
        save(tmp_path / "submission" / "my work (1).ipynb", notebook)
        sh("bash", tmp_path / "run_autograder")
        return json.loads((tmp_path / "results" / "results.json").read_bytes())

    tests = results(answered("a2", accuracy="accuracy = 0.99"))["tests"]
    assert [test["score"] == test["max_score"] for test in tests] == [True, True, False]
    assert "type it in" in tests[2]["output"]
    assert "cut off" in results('{"cells": [')["output"]
    shutil.rmtree(tmp_path / "source")
