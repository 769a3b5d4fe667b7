"""Find an exercise's check and texts from its name, such as "3.1" or "a2.split"."""

import importlib
import re
import tomllib
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_HERE = Path(__file__).parent


def is_assignment(name: str) -> bool:
    return name.startswith("a")


def _location(name: str) -> tuple[str, str]:
    """The package and module for an exercise, a lesson number or an assignment."""
    unit = name.partition(".")[0]
    if re.fullmatch(r"a\d+", unit):
        return "assignments", unit
    return "lessons", f"lesson_{unit.zfill(2)}"


@cache
def texts(name: str) -> dict[str, dict[str, Any]]:
    """The tables `exercise` and `question` of the notebook that `name` belongs to."""
    package, module = _location(name)
    path = _HERE / package / f"{module}.toml"
    found = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return {"exercise": {}, "question": {}} | found


def checks_module(name: str) -> ModuleType:
    return importlib.import_module(".".join([__package__ or "", *_location(name)]))


def options(question: dict[str, Any]) -> dict[str, dict[str, str]]:
    """A concept question's options by letter, each with its `text` and `why`."""
    return {letter: option for letter, option in question.items() if len(letter) == 1}
