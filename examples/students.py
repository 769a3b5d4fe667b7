"""Make a generated student's notebook from one of the variants in solutions/variants."""

import json
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mlcourse.assignment_notebook import find_assignment

SOLUTIONS = Path(__file__).parent.parent / "solutions"
WRITTEN_ANSWER = "A generated answer, standing in for a student's own words."
Notebook = dict[str, Any]


@dataclass(frozen=True)
class Variant:
    assignment: str
    name: str
    code: dict[str, str]  # By question; the model answer stands in for the rest.
    loses: dict[str, dict[str, Any]]

    @property
    def points(self) -> dict[str, float]:
        worth = find_assignment(self.assignment).points
        return {name: self.loses.get(name, {"points": worth[name]})["points"] for name in worth}

    def notebook(self) -> Notebook:
        return answered(self.assignment, **self.code)


@cache
def variants(assignment: str, *, unprofiled: bool = False) -> dict[str, Variant]:
    """`unprofiled` picks a second class, written apart to show whether a speed-up carries over."""
    path = SOLUTIONS / "variants" / ("unprofiled" if unprofiled else "") / f"{assignment}.toml"
    return {
        name: Variant(assignment, name, fields.get("code", {}), fields.get("loses", {}))
        for name, fields in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def untouched(assignment: str) -> Notebook:
    notebook = json.loads(find_assignment(assignment).path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def answered(assignment: str, **answers: str) -> Notebook:
    """The student copy, filled in. `answers` replaces the model answer in some cells."""
    asked = find_assignment(assignment)
    solution = json.loads((SOLUTIONS / asked.path.name).read_bytes())
    model = {cell["id"]: "".join(cell["source"]) for cell in solution["cells"]}
    notebook = untouched(assignment)
    for cell in notebook["cells"]:
        if cell["id"] in asked.points:
            cell["source"] = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", model[cell["id"]])
        elif cell["id"] in asked.all_points:
            cell["source"] = WRITTEN_ANSWER
        cell["source"] = answers.get(cell["id"], cell["source"])
    return notebook


def code_cell(source: str) -> dict[str, Any]:
    cell: dict[str, Any] = {
        "cell_type": "code",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    return cell | {"source": source, "id": f"extra-{len(source)}"}


def with_cell(notebook: Notebook, source: str, position: int = 2) -> Notebook:
    cells = notebook["cells"]
    return notebook | {"cells": [*cells[:position], code_cell(source), *cells[position:]]}
