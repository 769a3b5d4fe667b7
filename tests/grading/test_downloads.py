"""Whose file is whose, which version counts, and what an archive may not do."""

import contextlib
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.students import answered, untouched
from mlcourse import CourseError
from mlcourse.assignment_notebook import find_assignment
from mlcourse.grading.records import file_name
from mlcourse.grading.roster import group_by_student
from mlcourse.grading.uploads import MOST_FILES, list_uploads
from mlcourse.grading.versions import choose
from mlcourse.notebook_file import MOST_BYTES, UnreadableNotebook, parse_notebook
from tests.support import save, save_zip

A2 = find_assignment("a2")
RIGHT, OTHER = answered("a2"), answered("a2", accuracy="accuracy = 1")


def choices(source):
    found = group_by_student(list_uploads(source), A2)
    return {submission.student.key: choose(submission, A2) for submission in found}


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["ann.ipynb", "bob (1).IPYNB", "cy.ipynb.txt", "cy.pdf"], ["ann", "bob (1)", "cy"]),
        (["class/ann.ipynb", "__MACOSX/class/._ann.ipynb", "class/.DS_Store"], ["ann"]),
        (["ann/a2_banknote_svm.ipynb", "bob/Untitled1.ipynb", "bob/plot.png"], ["ann", "bob"]),
        (["mon/ann.ipynb", "mon/bob.ipynb", "tue/ann.ipynb"], ["bob", "mon/ann", "tue/ann"]),
        (["hw_2027_1_ann.ipynb", "hw_2027_1_bob.ipynb"], ["hw_2027_1_ann", "hw_2027_1_bob"]),
        (["submitted/ann/ps2/a2_banknote_svm.ipynb", "submitted/ann/ps2/timestamp.txt", "submitted/bob/ps1/a1.ipynb", "submitted/cy/x.ipynb", "submitted/dee.pdf", "source/ps2/a2_banknote_svm.ipynb"], ["ann", "bob", "cy", "dee"]),
        (["a2/ann.ipynb", "a2/bob.ipynb"], ["ann", "bob"]),
        (["autumn/a2/ann.ipynb", "autumn/a2/bob.ipynb"], ["ann", "bob"]),
        (["class/ann/a2_banknote_svm.ipynb", "class/bob/a2_banknote_svm.ipynb"], ["ann", "bob"]),
        (["ann/a2/work.ipynb", "bob/a2/mine.ipynb", "bob/a1/old.ipynb"], ["ann", "bob"]),
        (["de_la_rue_12_501_a2_3_4.ipynb", "李明_LATE_13_502_a2.ipynb", "cy_14_text.html"], ["cy_14", "de_la_rue_12", "李明_13"]),
        (["LATE_anon_x7Kq2_501_a2.ipynb", "anon_b3Zz9_502_a2.ipynb"], ["anon_b3Zz9", "anon_x7Kq2"]),
        (["Ann Lee_7_assignsubmission_file/a2.ipynb", "Ann Lee_8_assignsubmission_file_/a2.ipynb", "Zoe\u0308 B_9_assignsubmission_file_x.ipynb"], ["Ann Lee_7", "Ann Lee_8", "Zoë B_9"]),
        (["../../ann.ipynb", "/bob.ipynb", "..\\cy.ipynb"], ["ann", "bob", "cy"]),
    ],
)  # fmt: skip
def test_students_are_told_apart(tmp_path, names, students):
    archive = save_zip(tmp_path / "in.zip", dict.fromkeys(names, RIGHT))
    assert list(choices(archive)) == students
    assert list(tmp_path.iterdir()) == [archive]


def test_the_latest_worked_version_counts(tmp_path):
    files = {
        "ann_1_99_a2.ipynb": OTHER,
        "ann_LATE_1_100_a2-1.ipynb": RIGHT,
        "ann_LATE_1_101_a2-2.ipynb": untouched("a2"),
        "ann_LATE_1_102_a1.ipynb": answered("a1"),
        "bob_2_200_a2.ipynb": RIGHT,
        "bob_2_201_a2-1.ipynb": '{"cells": [',
    }
    found = choices(save_zip(tmp_path / "in.zip", files))
    assert found["ann_1"].entry.late and not found["ann_1"].flags
    assert "Graded ann_LATE_1_100_a2-1.ipynb, not ann_1_99_a2.ipynb" in found["ann_1"].notes[0]
    assert found["bob_2"].cells and "later version is unreadable" in found["bob_2"].flags[0]


def test_a_students_own_zip_is_opened_within_limits(tmp_path):
    def wrapped(files, depth):
        content = save_zip(tmp_path / "inner.zip", files).read_bytes()
        return content if depth == 1 else wrapped({"more.zip": content}, depth - 1)

    files = {
        "ann.zip": wrapped({"a2.ipynb": RIGHT}, 2),
        "deep.zip": wrapped({"a2.ipynb": RIGHT}, 3),
        "many.zip": wrapped({f"{n}.txt": "" for n in range(2001)}, 1),
        "large.ipynb": " " * (MOST_BYTES + 1),
        "broken.zip": "PK",
    }
    found = choices(save_zip(tmp_path / "in.zip", files))
    assert found.pop("ann").cells
    assert {name: choice.flags for name, choice in found.items()} == {
        "broken": ["damaged zip"],
        "deep": ["zips nested deeper than the limit of 2"],
        "large": ["larger than the limit of 50 MB"],
        "many": ["a zip past the limit of 2,000 files or 200 MB"],
    }


def test_too_many_files_and_a_damaged_download_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(MOST_FILES + 1):
            archive.writestr(str(number), "")
    with pytest.raises(CourseError, match="limit of 20,000 files"):
        list_uploads(tmp_path / "many.zip")
    with pytest.raises(CourseError, match="Download it again"):
        list_uploads(save(tmp_path / "cut.zip", "PK"))


def test_a_link_to_other_work_is_not_followed(tmp_path):
    (tmp_path / "bob.ipynb").symlink_to(save(tmp_path / "ann.ipynb", RIGHT))
    assert choices(tmp_path)["bob"].flags == ["a link or special file, which is not followed"]


KEYS = st.sampled_from(["cells", "source", "cell_type", "metadata", "nbgrader", "id", "worksheets"])
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=15,
)


@given(st.binary(max_size=30) | st.lists(ANY_JSON, max_size=3).map(lambda cells: json.dumps({"cells": cells}).encode()))  # fmt: skip
def test_any_file_is_read_or_refused(content):
    with contextlib.suppress(UnreadableNotebook):
        assert all(isinstance(cell.source, str) for cell in parse_notebook(content))


@given(st.text(), st.text())
def test_file_names_are_safe_and_distinct(one, other):
    assert not set(file_name(one)) & set('/\\:*?"<>|.\0')
    assert one == other or file_name(one).lower() != file_name(other).lower()
