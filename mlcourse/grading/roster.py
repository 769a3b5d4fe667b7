"""Work out whose each file is, from the names that Canvas, Moodle and nbgrader give them."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from mlcourse.assignment_notebook import Assignment
from mlcourse.grading.uploads import Upload

_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)|(?P<name>\w*?)(?P<late>_LATE)?_(?P<id>\d+))"
    r"_(?:(?P<attachment>[1-9]\d*)_.+|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<prefix>(?P<name>.+?)_(?P<id>\d+)_assignsubmission_)[a-z]+(?P<end>_?)")


@dataclass(frozen=True)
class Student:
    key: str  # The `student` column.
    name: str
    platform: str = ""  # "canvas", "moodle" or none.
    platform_id: str = ""


@dataclass(frozen=True)
class Entry:
    """One of a student's files, with what its name says."""

    upload: Upload
    late: bool = False
    sequence: int = 0  # Canvas numbers uploads in the order they arrive.
    feedback_name: str = ""  # Where the platform wants the feedback in its zip.


@dataclass
class Submission:
    student: Student
    entries: list[Entry] = field(default_factory=list)


Claim = tuple[Student, Entry]


def _canvas(upload: Upload) -> Claim | None:
    found = _CANVAS.fullmatch(upload.path.name)
    if not found or (found["name"] or "") != (found["name"] or "").lower():
        return None
    name = "anon" if found["anon"] else found["name"]
    number = found["anon"] or found["id"]
    attachment = found["attachment"]
    feedback = f"{upload.path.name[: found.end('attachment')]}_feedback.html" if attachment else ""
    entry = Entry(upload, bool(found["late"] or found["late_anon"]), int(attachment or 0), feedback)
    return Student(f"{name}_{number}", name, "canvas", number), entry


def _moodle(upload: Upload) -> Claim | None:
    for part in upload.path.parts:
        if found := _MOODLE.match(part):
            flat = part == upload.path.name
            feedback = f"{found['prefix']}file{found['end']}{'' if flat else '/'}feedback.html"
            student = Student(
                f"{found['name']}_{found['id']}", found["name"], "moodle", found["id"]
            )
            return student, Entry(upload, feedback_name=feedback)
    return None


def _canvas_claims(uploads: list[Upload]) -> dict[Upload, Claim]:
    """Nothing, unless the whole download bears it out: `hw_2027_1_final.ipynb` fits too."""
    claims = {upload: claim for upload in uploads if (claim := _canvas(upload))}
    numbers = [entry.sequence for _, entry in claims.values() if entry.sequence]
    students = {student for student, _ in claims.values()}
    one_id_each = len(students) == len({student.platform_id for student in students})
    if 2 * len(claims) > len(uploads) and len(numbers) == len(set(numbers)) and one_id_each:
        return claims
    return {}


def _below_submitted(
    uploads: list[Upload], assignment: Assignment
) -> dict[Upload, tuple[str, ...]]:
    """Paths within nbgrader's `submitted/`, whether or not the path given includes that folder."""
    paths = {upload: upload.path.parts for upload in uploads}
    if any("submitted" in parts[:-3] for parts in paths.values()):
        # Beside it, a course folder holds sources and releases, which are nobody's work.
        inside = {upload: parts for upload, parts in paths.items() if "submitted" in parts[:-1]}
        return {upload: parts[parts.index("submitted") + 1 :] for upload, parts in inside.items()}
    # Without its top, a tree shows by a second level that is named for the assignment, or recurs.
    levels = {parts[:2] for parts in paths.values() if _is_ours(parts, assignment)}
    notebooks = Counter(parts[:2] for parts in paths.values() if parts[-1].endswith(".ipynb"))
    named = any(_names(level[1], assignment) and notebooks[level] == 1 for level in levels)
    recurs = len(levels) > len({folder for _, folder in levels})
    # One that holds many notebooks is a class, such as `autumn/a2/`, not a student.
    alone = 2 * sum(notebooks[level] > 2 for level in levels) < len(levels)
    return paths if (named or recurs) and alone else {}


def _names(folder: str, assignment: Assignment) -> bool:
    return folder.lower().partition("_")[0] == assignment.name


def _is_ours(parts: tuple[str, ...], assignment: Assignment) -> bool:
    return len(parts) > 2 and (_names(parts[1], assignment) or parts[-1] == assignment.path.name)


def _nbgrader_claims(uploads: list[Upload], assignment: Assignment) -> list[Claim]:
    """From `<student>/<assignment>/`. Whoever lacks that folder is listed with what they have."""
    paths = _below_submitted(uploads, assignment)
    folders = {parts[1] for parts in paths.values() if _is_ours(parts, assignment)}
    ours = {upload for upload, parts in paths.items() if len(parts) > 2 and parts[1] in folders}
    handed_in = {paths[upload][0] for upload in ours}
    keys = {
        upload: parts[0] if len(parts) > 1 else _stem(upload.path)
        for upload, parts in paths.items()
        if upload in ours or parts[0] not in handed_in
    }
    return [(Student(key, key), Entry(upload)) for upload, key in keys.items()]


def _stem(path: PurePosixPath) -> str:
    return re.sub(r"(?i)\.ipynb$", "", path.stem) or path.name


def _plain_claims(uploads: list[Upload], assignment: Assignment) -> list[Claim]:
    """The file's name is the student, or its folder's name where the file's says nothing."""
    anonymous = re.compile(
        rf"(?i)(copy of )?({assignment.path.stem}|{assignment.name}|untitled|notebook|submission)"
        r"[\W_]*(copy|final|v)?[\W_]*\d{0,2}\W*"
    )
    notebooks = defaultdict(list)
    for upload in uploads:
        if upload.path.suffix.lower() == ".ipynb":
            notebooks[upload.path.parent].append(upload.path.stem)
    stems = Counter(names[0] for names in notebooks.values() if len(names) == 1)
    own_folders = {
        folder
        for folder, names in notebooks.items()
        if folder.name
        and (all(map(anonymous.fullmatch, names)) or (len(names) == 1 and stems[names[0]] > 1))
    }
    homes = {}
    for upload in uploads:
        folder = next((parent for parent in upload.path.parents if parent in own_folders), None)
        homes[upload] = folder or upload.path.parent / _stem(upload.path)
    names = Counter(home.name for home in set(homes.values()))
    keys = {
        upload: home.name if names[home.name] == 1 else str(home) for upload, home in homes.items()
    }
    return [(Student(key, key), Entry(upload)) for upload, key in keys.items()]


def group_by_student(uploads: list[Upload], assignment: Assignment) -> list[Submission]:
    known = {upload: claim for upload in uploads if (claim := _moodle(upload))}
    known = known or _canvas_claims(uploads)
    rest = [upload for upload in uploads if upload not in known]
    claims = [*known.values()]
    claims += (not known and _nbgrader_claims(rest, assignment)) or _plain_claims(rest, assignment)
    submissions: dict[str, Submission] = {}
    for student, entry in claims:
        # A Mac writes accents as separate characters; a sheet would hold the joined ones.
        key, name = (unicodedata.normalize("NFC", text) for text in (student.key, student.name))
        student = Student(key, name, student.platform, student.platform_id)
        submissions.setdefault(key, Submission(student)).entries.append(entry)
    return sorted(submissions.values(), key=lambda submission: submission.student.key)
