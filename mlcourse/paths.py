"""Where the course's own files are, in a checkout and in an installed package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
NOTEBOOKS = ROOT / "notebooks"
LOCK = ROOT / "requirements.lock"


def course_notebooks() -> list[Path]:
    """The lessons in order, then the student copies of the assignments."""
    return sorted(NOTEBOOKS.glob("*.ipynb")) + sorted(NOTEBOOKS.glob("assignments/*.ipynb"))
