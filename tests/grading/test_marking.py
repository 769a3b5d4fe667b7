"""The instructor's week: marks, second runs, interruptions and uploads."""

import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.students import answered, with_cell
from mlcourse.assignment_notebook import find_assignment
from mlcourse.grading import sheets
from tests.support import ROOT, edit_marks, grade, mlcourse, read_rows, save

pytestmark = pytest.mark.xdist_group("marking")
A2 = find_assignment("a2")
WHY = A2.written[0].id
MOST = sum(A2.all_points.values())
ANN, BOB, CY = "ann_11", "bob_12", "cy_13"


def full_marks(student):
    return {(student, question.id): {"mark": question.points} for question in A2.written}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("week")
    save(folder / "in" / "ann_11_501_a2.ipynb", answered("a2"))
    save(folder / "in" / "bob_LATE_12_502_a2.ipynb", answered("a2", accuracy="accuracy = 0.9"))
    save(folder / "in" / "cy_13_503_a2.pdf", "%PDF")
    grade("a2", folder / "in", folder / "out")
    return folder


class Week:
    def __init__(self, folder):
        self.folder, self.source, self.out = folder, folder / "in", folder / "out"

    def run(self, *options, check=True):
        return mlcourse("grade", "a2", self.source, "--out", self.out, *options, check=check)

    def grade(self, *options):
        return grade("a2", self.source, self.out, *options)


@pytest.fixture
def week(first_run, tmp_path):
    return Week(shutil.copytree(first_run, tmp_path / "week"))


def test_marks_overrides_and_comments_are_merged(week):
    edits = full_marks(ANN) | {
        (BOB, "accuracy"): {"mark": "1,5", "comment": "-1 for <b>typing</b>", "my note": "ask"},
        (BOB, "overall"): {"comment": "See me"},
    }
    edit_marks(week.out, edits)
    assert "0 graded now, 3 unchanged" in week.run().stdout
    rows = week.grade("--solutions", ROOT / "solutions")
    assert rows[ANN]["total"] == f"{MOST:g}" and rows[ANN]["score"] == "10"
    assert (rows[BOB]["accuracy"], rows[BOB][WHY], rows[BOB]["total"]) == ("1.5", "", "")
    assert (rows[BOB]["late"], rows[CY]["score"]) == ("yes", "")
    page = (week.out / "feedback" / f"{BOB}.html").read_text(encoding="utf-8")
    assert " -1 for &lt;b&gt;typing" in page and "See me" in page and "Marking guide" not in page
    assert "Marking guide" in (week.out / "answers" / f"{WHY}.html").read_text(encoding="utf-8")
    assert [row["my note"] for row in read_rows(week.out / "marks.csv")].count("ask") == 1


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"mark": "99"}, "the mark '99' is not a number from 0 to"),
        ({"mark": "-1"}, "the mark '-1'"),
        ({"mark": "nan"}, "the mark 'nan'"),
        ({"student": "dee"}, "there is no student 'dee'"),
        ({"question": "q9"}, "the question 'q9'"),
        ({"student": ANN, "mark": "1"}, "ann_11 already has a different row"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_lost(week, edit, cause):
    edit_marks(week.out, {(BOB, WHY): edit})
    before = (week.out / "marks.csv").read_bytes()
    done = week.run(check=False)
    assert done.returncode == 1 and f"marks.csv, row 3: {cause}" in done.stderr
    assert (week.out / "marks.csv").read_bytes() == before


def test_a_sheet_as_people_save_it(week):
    text = f"Marks for a2;;\r\n\r\nComment; Student ;QUESTION;Mark\r\n;;;\r\nfine;ANN_11;{WHY.upper()};0,5\r\n"
    (week.out / "marks.csv").write_bytes(text.encode())
    assert week.grade()[ANN][WHY] == "0.5"
    (week.out / "marks.csv").unlink()
    assert week.grade()[ANN][WHY] == "0.5"


def test_a_mark_for_a_changed_answer_is_kept_and_flagged(week):
    edit_marks(week.out, {(ANN, WHY): {"mark": "1"}})
    save(week.source / "ann_11_600_a2.ipynb", answered("a2", **{WHY: "Second thoughts."}))
    assert "1 graded now, 2 unchanged" in week.run().stdout
    row = week.grade()[ANN]
    assert (row[WHY], row["status"]) == ("1", f"{WHY} changed since it was marked")
    edit_marks(week.out, {(ANN, WHY): {"mark": "2"}})
    assert week.grade()[ANN]["status"] == "graded"


def test_a_student_missing_from_a_later_download_is_kept(week):
    edit_marks(week.out, {(ANN, WHY): {"mark": "1"}})
    (week.source / "ann_11_501_a2.ipynb").unlink()
    assert f"not in this download: {ANN}" in week.run().stdout
    assert week.grade()[ANN][WHY] == "1"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_loses_nothing(week, how):
    edit_marks(week.out, {(ANN, WHY): {"mark": "1", "comment": "kept"}})
    save(week.source / "dee_14_504_a2.ipynb", answered("a2"))
    slow = save(week.source / "al_15_505_a2.ipynb", with_cell(answered("a2"), "while True: pass"))
    command = [sys.executable, "-m", "mlcourse", "grade", "a2", week.source, "--out", week.out]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        # A shell's background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        while grader.poll() is None and not (week.out / "feedback" / "dee_14.html").exists():
            time.sleep(0.05)
        assert "Another run is writing" in week.run(check=False).stderr
        grader.send_signal(how)
        assert b"Traceback" not in grader.communicate()[1]
    slow.unlink()
    assert "0 graded now, 4 unchanged" in week.run().stdout
    assert week.grade()[ANN][WHY] == "1" and "kept" in (week.out / "marks.csv").read_text("utf-8")


def test_results_belong_to_one_assignment_and_format(week):
    done = mlcourse("grade", "a1", week.source, "--out", week.out, check=False)
    assert "holds the results of a2" in done.stderr
    save(week.out / "state" / "results.json", {"format": 2})
    assert "newer mlcourse" in week.run(check=False).stderr


def test_results_of_format_1_still_open(tmp_path):
    week = Week(tmp_path)
    shutil.copytree(ROOT / "tests" / "grading" / "format_1", week.out)
    save(week.source / "new.pdf", "%PDF")
    row = week.grade()["generated"]
    assert (row["score"], row[WHY], row["status"]) == ("10", "1.5", "graded")


CANVAS = (
    '\ufeffStudent;ID;Section;Quiz (7);"Assignment 2 (8)"\r\n    Points Possible;;;5,00;100,00\r\n'
    '"Lee, Ann";11;A;3,5;{}\r\n"Roy, Bob";12;A;;{}\r\n"Cy";13;"A";1;\r\n'
)


def test_canvas_gradebook_and_feedback(week):
    edit_marks(week.out, full_marks(ANN) | full_marks(BOB))
    book = week.folder / "canvas.csv"
    book.write_bytes(CANVAS.format("", "EX").encode())
    said = week.run("--gradebook", book).stdout
    filled = (week.out / "upload" / "canvas-grades.csv").read_bytes().decode()
    assert filled == CANVAS.format("100", "EX").replace('"Lee, Ann"', "Lee, Ann")
    assert f"excused: {BOB}" in said and f"not fully marked yet: {CY}" in said
    assert zipfile.ZipFile(week.out / "upload" / "feedback.zip").namelist() == [
        "ann_11_501_feedback.html",
        "bob_LATE_12_502_feedback.html",
        "cy_13_503_feedback.html",
    ]
    book.write_bytes(CANVAS.replace("Assignment 2", "Banknotes").encode())
    assert "Name it with --column" in week.run("--gradebook", book, check=False).stderr
    week.run("--gradebook", book, "--column", "banknotes")
    book.write_bytes(CANVAS.replace("100,00", "#REF!").encode())
    assert "row 2: the maximum '#REF!'" in week.run("--gradebook", book, check=False).stderr


MOODLE = (
    "ID,Vollständiger Name,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
    'Teilnehmer/in7,Ann Lee,,{0},"20,00",-\nTeilnehmer/in3,Bob Roy,,,"20,00",-\n'
    'Teilnehmer/in8,Cy Ng,Team Red,{0},"20,00",-\nTeilnehmer/in9,Dee Ng,Team Red,{0},"20,00",-\n'
)


def test_moodle_worksheet_in_another_language_with_a_group(tmp_path):
    week, folders = Week(tmp_path), ["Ann Lee_7", "Team Red_3"]
    for folder in folders:
        save(week.source / f"{folder}_assignsubmission_file" / "a2.ipynb", answered("a2"))
    week.run()
    edit_marks(week.out, full_marks(folders[0]) | full_marks(folders[1]))
    week.run("--gradebook", save(tmp_path / "moodle.csv", MOODLE.format("")))
    assert (week.out / "upload" / "moodle-grades.csv").read_text("utf-8") == MOODLE.format("20")
    assert zipfile.ZipFile(week.out / "upload" / "feedback.zip").namelist() == [
        f"{folder}_assignsubmission_file/feedback.html" for folder in folders
    ]


def test_names_in_any_script_under_an_ascii_locale(tmp_path):
    save(tmp_path / "in" / "李明.pdf", "%PDF")
    env = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    mlcourse("grade", "a2", tmp_path / "in", "--out", tmp_path / "out", env=env)
    assert (tmp_path / "out" / "feedback" / "李明.html").exists()


def test_names_stay_text_in_sheets(tmp_path):
    week = Week(tmp_path)
    for name in ("=1+1", "007"):
        save(week.source / f"{name}.pdf", "%PDF")
    assert list(week.grade()) == ["007", "'=1+1"]
    edit_marks(week.out, {("'007", WHY): {"mark": "1"}, ("'=1+1", WHY): {"mark": "2"}})
    assert [row[WHY] for row in week.grade().values()] == ["1", "2"]


@given(st.text("=+-@' \ta1"))
def test_any_comment_survives_the_sheet_and_is_no_formula(text):
    assert sheets.from_text(sheets.as_text(text)) == text
    assert not sheets.as_text(text).lstrip().startswith(tuple("=+-@"))
