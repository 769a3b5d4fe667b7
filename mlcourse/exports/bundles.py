"""Build the handout and the Gradescope autograder. Neither holds a solution."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import helpers
from helpers.datasets import DATA_DIR
from mlcourse.files import replacing
from mlcourse.paths import NOTEBOOKS, PACKAGE, ROOT, course_notebooks

_HERE = Path(__file__).parent
_SET_UP_FILES = (
    "pyproject.toml",
    "requirements.lock",
    "environment.yml",
    "student.mk",
    "LICENSE",
    "docs/glossary.md",
)
_SOURCE_SUFFIXES = {".py", ".toml", ".html", ".json", ".cfg", ".md", ".sh"}


def _course_files() -> Iterator[tuple[str, bytes]]:
    """Laid out as in the repository, whether we run from there or from an installed package."""
    paths = {name: ROOT / name for name in _SET_UP_FILES}
    paths["README.md"] = _HERE / "handout.md"
    paths |= {f"notebooks/{p.relative_to(NOTEBOOKS).as_posix()}": p for p in course_notebooks()}
    paths |= {f"data/{path.name}": path for path in DATA_DIR.iterdir() if path.is_file()}
    paths |= {f"helpers/{path.name}": path for path in Path(helpers.__file__).parent.glob("*.py")}
    for path in PACKAGE.rglob("*"):
        name = path.relative_to(PACKAGE)
        if path.suffix in _SOURCE_SUFFIXES and name.parts[0] != "bundled":
            paths[f"mlcourse/{name.as_posix()}"] = path
    return ((name, path.read_bytes()) for name, path in sorted(paths.items()))


def _write_zip(out: Path, files: dict[str, bytes], executable: tuple[str, ...] = ()) -> None:
    with replacing(out) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the permissions count.
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)


def write_handout(out: Path) -> None:
    files = dict(_course_files()) | {"Makefile": b"include student.mk\n"}
    _write_zip(out, {f"mlcourse/{name}": content for name, content in files.items()})


def write_autograder(out: Path, assignment: str) -> None:
    """With no assignment named, it grades each notebook as the assignment that it is."""
    files = {f"course/{name}": content for name, content in _course_files()}
    files["setup.sh"] = (_HERE / "setup.sh").read_bytes()
    files["run_autograder"] = (_HERE / "run_autograder.sh").read_bytes()
    files["assignment.txt"] = assignment.encode()
    _write_zip(out, files, executable=("setup.sh", "run_autograder"))
