"""Write everything that the instructor opens or uploads."""

import zipfile
from pathlib import Path

from mlcourse.files import replacing, utf8_name, write_whole
from mlcourse.grading import pages
from mlcourse.grading.gradebooks import Gradebook
from mlcourse.grading.grades import Grade, Summary, grades_csv
from mlcourse.grading.records import Store


def write_feedback(results: Path, grade: Grade, store: Store) -> Path:
    path = results / "feedback" / utf8_name(grade.page)
    write_whole(path, pages.feedback_page(grade, store.work_html(grade.record.student)))
    return path


def write_results(
    results: Path,
    summary: Summary,
    store: Store,
    guides: dict[str, str],
    gradebook: Gradebook | None,
) -> list[str]:
    """Returns remarks on what there is to upload."""
    assignment, grades = summary.assignment, summary.grades
    write_whole(results / "grades.csv", grades_csv(assignment, grades))
    write_whole(results / "report.html", pages.report_page(summary))
    for question in assignment.written:
        page = pages.answers_page(summary, question, guides.get(question.id, ""))
        write_whole(results / "answers" / f"{question.id}.html", page)

    feedback_zip = results / "upload" / "feedback.zip"
    # Not compressed: the pages are mostly pictures, and this is written on every run.
    with replacing(feedback_zip) as partial, zipfile.ZipFile(partial, "w") as archive:
        for grade in grades:
            page_path = write_feedback(results, grade, store)
            if grade.record.feedback_name or not grade.record.platform:
                archive.write(page_path, grade.record.feedback_name or grade.page)
    remarks = [f"Feedback to upload: {feedback_zip}"]
    if gradebook:
        filled = results / "upload" / f"{gradebook.platform}-grades.csv"
        remarks += [f"Grades to upload: {filled}", *gradebook.fill(assignment, grades)]
        write_whole(filled, gradebook.sheet.text())
    return remarks
