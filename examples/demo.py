"""Write a generated class for a2, as Canvas would hand it over, with its gradebook."""

import json
import sys
import zipfile
from pathlib import Path

from examples.students import answered, untouched, variants, with_cell
from mlcourse.grading.sheets import csv_text


def _files() -> dict[str, str]:
    right = answered("a2")
    stripped = [{**cell, "metadata": {}, "id": f"c{i}"} for i, cell in enumerate(right["cells"])]
    notebooks = {name: variant.notebook() for name, variant in variants("a2").items()} | {
        "endless_loop": with_cell(right, "while True:\n    pass"),
        "kernel_killed": with_cell(right, "import os\nos._exit(1)"),
        "metadata_dropped": right | {"cells": stripped},
        "laptop_path": with_cell(
            right, 'import pandas\nnotes = pandas.read_csv("D:/ml/banknotes.csv")'
        ),
        "untouched": untouched("a2"),
        "wrong_assignment": answered("a1"),
        "late_LATE": right,
    }
    files = {name: json.dumps(notebook) for name, notebook in notebooks.items()}
    return files | {"cut_off": json.dumps(right)[:900], "pdf": "%PDF-1.7"}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    gradebook = [
        ["Student", "ID", "Section", "Assignment 2 (1)"],
        ["Points Possible", "", "", "100"],
    ]
    with zipfile.ZipFile(folder / "generated-class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (name, content) in enumerate(_files().items(), 101):
            suffix = "pdf" if name == "pdf" else "ipynb"
            name = name if name.endswith("_LATE") else name.lower()
            archive.writestr(f"generated_{name}_{number}_{number + 5000}_a2.{suffix}", content)
            gradebook.append([f"Generated: {name}", str(number), "Example", ""])
    (folder / "generated-gradebook.csv").write_bytes(csv_text(gradebook).encode())
    print(f"Wrote a generated class to {folder}. No real student's work is in it.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
