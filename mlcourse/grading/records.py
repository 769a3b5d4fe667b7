"""What is kept about each student between runs, in the results folder's `state/`."""

import hashlib
import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mlcourse import CourseError
from mlcourse.files import utf8_name, write_whole

FORMAT = 1


@dataclass
class Score:
    title: str
    points: float
    state: str
    message: str
    mistake: str


@dataclass
class Record:
    student: str
    name: str
    platform: str
    platform_id: str
    file: str
    late: bool
    feedback_name: str
    fingerprint: str = ""  # Of all that decides the grade.
    version: str = ""  # Of the student's code.
    scores: dict[str, Score] = field(default_factory=dict)  # Empty if it could not be graded.
    written: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def answer_version(self, question: str) -> str:
        """Changes when what a mark was given for changes."""
        if question in self.written:
            return "v" + digest(" ".join(self.written[question].split()))[:8]
        return "v" + self.version[:8]


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return hashed.hexdigest()


def file_name(student: str) -> str:
    """Safe on any file system, and different for any two students, `Ann` and `ann` included."""
    plain = re.sub(r"[^\w-]+", "_", student.lower()).strip("_-")[:50]
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain)
    return student if plain == student and not reserved else f"{plain}-{digest(student)[:8]}"


def read_json(path: Path, advice: str) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise CourseError(f"{path} is damaged. {advice}") from None


class Store:
    def __init__(self, results: Path, assignment: str) -> None:
        self.folder = results / "state"
        manifest = self.folder / "results.json"
        if not manifest.exists():
            if (results / "grades.csv").exists() and not (results / "marks.csv").exists():
                raise CourseError(
                    f"{results} holds a grades.csv that is not ours. Choose another --out."
                )
            fresh = {"format": FORMAT, "assignment": assignment, "seed": secrets.randbelow(2**31)}
            write_whole(manifest, json.dumps(fresh), precious=True)
        kept = read_json(manifest, "Delete it and run again; your marks are in marks.csv.")
        if kept["format"] > FORMAT:
            raise CourseError(f"{results} was written by a newer mlcourse. Upgrade to open it.")
        if kept["assignment"] != assignment:
            raise CourseError(
                f"{results} holds the results of {kept['assignment']}. "
                f"Give {assignment} its own --out."
            )
        self.seed: int = kept["seed"]

    def records(self) -> dict[str, Record]:
        found = {}
        for path in self.folder.glob("students/*.json"):
            fields = read_json(path, "Delete it, and that student is graded again.")
            fields["scores"] = {name: Score(**score) for name, score in fields["scores"].items()}
            found[fields["student"]] = Record(**fields)
        return found

    def _path(self, student: str, suffix: str) -> Path:
        return self.folder / "students" / utf8_name(file_name(student) + suffix)

    def save(self, record: Record, work_html: str) -> None:
        # The record goes last, since it is what says that a student is done.
        write_whole(self._path(record.student, ".html"), work_html)
        write_whole(self._path(record.student, ".json"), json.dumps(asdict(record), indent=1))

    def work_html(self, student: str) -> str:
        path = self._path(student, ".html")
        return path.read_text(encoding="utf-8") if path.exists() else ""
