"""Load the course's data sets. data/README.md gives their origins, columns and traps."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_PACKAGE = Path(__file__).resolve().parent
# An installed package carries the data inside it; a checkout keeps it one folder up.
DATA_DIR = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"
_REPAIR = "Restore it with `git restore data` in a clone, or install or unpack the course again."


def data_checksums() -> dict[str, str]:
    """Map the name of each data file to the SHA-256 that it should have."""
    listing = DATA_DIR / "SHA256SUMS"
    if not listing.is_file():
        raise FileNotFoundError(f"The list of data files, {listing}, is missing. {_REPAIR}")
    lines = listing.read_text(encoding="utf-8").splitlines()
    return {line[66:]: line[:64] for line in lines}


def data_path(name: str) -> Path:
    """Find one of the course's data files from any folder, and make sure that it is intact.

    >>> data_path("iris.tsv").name
    'iris.tsv'
    """
    checksums = data_checksums()
    if name not in checksums:
        raise FileNotFoundError(
            f"The course has no data file {name!r}. It has: {', '.join(checksums)}."
        )
    path = DATA_DIR / name
    if not path.is_file():
        raise FileNotFoundError(f"The data file {path} is missing. {_REPAIR}")
    if hashlib.sha256(path.read_bytes()).hexdigest() != checksums[name]:
        raise ValueError(
            f"The data file {path} is damaged or was changed, perhaps by saving it from a "
            f"spreadsheet. {_REPAIR}"
        )
    return path


def _read(name: str, missing: str | None = None) -> pd.DataFrame:
    import pandas as pd  # Imported on use, so that `import helpers` is instant.

    return pd.read_csv(data_path(name), encoding="utf-8", na_values=missing)


def load_banknotes() -> pd.DataFrame:
    """Six measurements, in mm, of 100 genuine and then 100 counterfeit Swiss banknotes.

    >>> list(load_banknotes().columns)
    ['length', 'left', 'right', 'bottom', 'top', 'diagonal', 'counterfeit']
    """
    return _read("banknotes.csv")


def load_iris() -> pd.DataFrame:
    """Four measurements, in cm, of 150 iris flowers, sorted by `species`.

    >>> list(load_iris().columns)
    ['sepal_length', 'sepal_width', 'petal_length', 'petal_width', 'species']
    """
    return _read("iris.csv")


def load_titanic() -> pd.DataFrame:
    """The Titanic's 1,309 passengers. The columns `boat` and `body` give the outcome away.

    >>> int(load_titanic()["survived"].sum())
    500
    """
    return _read("titanic.csv", missing="?")


def load_california() -> pd.DataFrame:
    """Census block groups in California in 1990, with `median_house_value` in dollars.

    >>> load_california().shape
    (20640, 10)
    """
    return _read("california.csv")


def load_boston() -> pd.DataFrame:
    """Boston census tracts in 1970. Lesson 11 explains why the column `B` is objectionable.

    >>> load_boston().shape
    (506, 14)
    """
    return _read("boston.csv")
