"""Read a student's progress from their saved notebooks. Nothing is run."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from mlcourse import CourseError
from mlcourse.exercises import catalogue
from mlcourse.notebook_file import UnreadableNotebook, dig, parse_notebook
from mlcourse.paths import NOTEBOOKS, course_notebooks

# The lesson that each assignment follows.
_AFTER = {"a1": "02", "a2": "03", "a3": "07", "a4": "11", "a5": "15"}


@dataclass
class Progress:
    name: str  # Relative to the student's folder.
    problem: str = ""
    # By kind ("exercise" or "question") and name, the state that the check last showed.
    states: dict[tuple[str, str], str] = field(default_factory=dict)

    def count(self, kind: str) -> Counter[str]:
        return Counter(state for (each, _), state in self.states.items() if each == kind)


def _unit(path: Path) -> str:
    return path.name.partition("_")[0]


def _read(path: Path, name: str) -> Progress:
    texts = catalogue.texts(_unit(path))
    states = {
        (kind, each): "not started" for kind in ("exercise", "question") for each in texts[kind]
    }
    try:
        cells = parse_notebook(path.read_bytes())
    except FileNotFoundError:
        return Progress(name, "missing")
    except UnreadableNotebook as error:
        return Progress(name, str(error))
    for cell in sorted(cells, key=lambda cell: cell.run_order or 0):
        for output in cell.outputs:
            for kind in ("exercise", "question"):
                key = kind, str(dig(output, "metadata", "mlcourse", kind))
                state = dig(output, "metadata", "mlcourse", "state")
                if key in states and state in ("correct", "not yet"):
                    states[key] = state
    return Progress(name, states=states)


def read_progress(folder: Path) -> list[Progress]:
    """In the order of the course, each assignment after its lesson."""
    order = sorted(
        course_notebooks(), key=lambda path: (_AFTER.get(_unit(path), _unit(path)), path.name)
    )
    names = [path.relative_to(NOTEBOOKS).as_posix() for path in order]
    if not any((folder / name).exists() for name in names):
        raise CourseError(
            f"There are no course notebooks in {folder}. `mlcourse start` puts them there."
        )
    return [_read(folder / name, name) for name in names]


def next_step(notebooks: list[Progress]) -> str:
    """Go on from the furthest notebook worked in: earlier optional exercises may stay undone."""
    worked = [i for i, each in enumerate(notebooks) if set(each.states.values()) - {"not started"}]
    start = worked[-1] if worked else 0
    for notebook in notebooks[start:] + notebooks[:start]:
        if notebook.problem:
            unit = _unit(Path(notebook.name))
            return f"{notebook.name}: {notebook.problem}. Get a copy: `mlcourse fresh {unit}`."
        for (kind, name), state in notebook.states.items():
            if state == "not yet":
                help_ = f' `hint("{name}")` may help.' * (kind == "exercise")
                return f"Try {kind} {name} again, in {notebook.name}.{help_}"
            if state == "not started":
                return f"Open {notebook.name} and work up to {kind} {name}."
    return "Nothing: you have finished the course."
