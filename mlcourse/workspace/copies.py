"""Copy the course into a student's folder without ever overwriting their work."""

import hashlib
import json
import re
from collections import defaultdict
from itertools import count
from pathlib import Path

from mlcourse import CourseError
from mlcourse.files import write_whole
from mlcourse.notebook_file import UnreadableNotebook, parse_notebook
from mlcourse.paths import NOTEBOOKS, course_notebooks

# For each notebook, a checksum of the cells as they were handed out.
_HANDED_OUT = ".mlcourse.json"
ADDED, REFRESHED, CURRENT = "added", "refreshed", "already up to date"
KEPT, KEPT_OUTDATED = (
    "kept with your changes",
    "kept with your changes, though the course has a newer version",
)


def _checksum(content: bytes) -> str | None:
    """Of what was typed: running a notebook and saving it is not a change."""
    try:
        cells = [[cell.kind, cell.source] for cell in parse_notebook(content)]
    except UnreadableNotebook:
        return None
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()


def _handed_out(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / _HANDED_OUT).read_bytes())["notebooks"])
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return {}  # Then whatever differs from the course counts as changed, and is kept.


def copy_course(folder: Path) -> dict[str, list[str]]:
    """Returns the notebooks' names by what was done with them."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for your copy of the course.")
    if folder.resolve().is_relative_to(NOTEBOOKS):
        raise CourseError(
            f"{folder} holds the course's originals. Name another folder, such as work."
        )
    handed_out, done = _handed_out(folder), defaultdict(list)
    for original in course_notebooks():
        name = original.relative_to(NOTEBOOKS).as_posix()
        target, content = folder / name, original.read_bytes()
        latest = _checksum(content) or ""
        theirs = _checksum(target.read_bytes()) if target.is_file() else None
        if not target.exists() and not target.is_symlink():
            action = ADDED
        elif theirs == latest:
            action = CURRENT
        elif theirs and theirs == handed_out.get(name):
            action = REFRESHED
        else:
            action = KEPT if handed_out.get(name, latest) == latest else KEPT_OUTDATED
        if action in (ADDED, REFRESHED):
            write_whole(target, content)
        if action in (ADDED, REFRESHED, CURRENT):
            handed_out[name] = latest
        done[action].append(name)
    write_whole(folder / _HANDED_OUT, json.dumps({"format": 1, "notebooks": handed_out}, indent=1))
    return done


def clean_copy(name: str, folder: Path) -> Path:
    """Write the course's version of a notebook beside the student's, under a name that is free."""
    wanted = re.split(r"[_.]", Path(name).name.lower())[0].zfill(2)
    original = next(
        (path for path in course_notebooks() if path.name.startswith(f"{wanted}_")), None
    )
    if original is None:
        raise CourseError(f"The course has no notebook {name!r}. Give a number such as 03 or a2.")
    if not folder.is_dir():
        raise CourseError(f"{folder} does not exist. Run `mlcourse start` on it first.")
    usual = folder / original.relative_to(NOTEBOOKS)
    others = (usual.with_stem(f"{usual.stem}_clean{n if n > 1 else ''}") for n in count(1))
    target = next(path for path in others if not path.exists()) if usual.exists() else usual
    write_whole(target, original.read_bytes())
    return target
