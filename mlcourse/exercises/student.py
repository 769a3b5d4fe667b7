"""Show feedback, hints, solutions and concept questions in a notebook."""

import inspect
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from mlcourse.exercises import catalogue
from mlcourse.exercises.verdict import State

_HEADINGS = {"correct": "✓ Correct.", "not yet": "✗ Not yet.", "not started": "○ Not started."}
_hints_shown: Counter[str] = Counter()


@dataclass(frozen=True)
class Points:
    """A self-check's score. nbgrader reads partial credit from its plain-text form."""

    earned: float
    possible: float

    def __repr__(self) -> str:
        return f"{self.earned:g}"

    def _repr_markdown_(self) -> str:
        return f"Points: {self.earned:g} of {self.possible:g}"


def _show(markdown: str, **record: str) -> None:
    """Markdown follows the notebook's theme. `record` is what `mlcourse status` reads later."""
    from IPython import get_ipython
    from IPython.display import display

    # Bold marks go, but not the power operator in code.
    plain = re.sub(r"(?s)(```.*?```|`[^`]*`)|\*\*", lambda found: found[1] or "", markdown)
    if get_ipython() is None:
        print(plain)
    else:
        bundle = {"text/markdown": markdown, "text/plain": plain}
        display(bundle, raw=True, metadata={"mlcourse": record} if record else {})


def _look_up(kind: str, name: object) -> dict[str, Any] | None:
    known = catalogue.texts(str(name))[kind]
    if str(name) not in known:
        names = ", ".join(f'`"{other}"`' for other in known) or 'names such as `"3.1"`'
        _show(f"There is no {kind} `{name}`. Try {names}.")
    return known.get(str(name))


def check(name: str) -> Points | None:
    """Say whether your answer to an exercise is right, and why: `check("3.1")`."""
    if _look_up("exercise", name) is None:
        return None
    name = str(name)
    caller = inspect.currentframe().f_back  # type: ignore[union-attr]
    namespace = {**caller.f_globals, **caller.f_locals}  # type: ignore[union-attr]
    points = None
    if catalogue.is_assignment(name):
        from mlcourse.exercises.assessment import find_question, self_check

        asked = find_question(name)
        verdict = self_check(asked, namespace, _cells_run())
        points = Points(round(verdict.credit * asked.points, 2), asked.points)
    else:
        from mlcourse.exercises.engine import check_exercise

        verdict = check_exercise(name, namespace)
    offer = "" if verdict.state == "correct" else f'\n\nFor a hint, run `hint("{name}")`.'
    text = f"**{_HEADINGS[verdict.state]}** {verdict.message}{offer}"
    _show(text, exercise=name, state=verdict.state)
    return points


def _cells_run() -> list[str]:
    from IPython import get_ipython

    shell = get_ipython()
    return list(shell.history_manager.input_hist_raw) if shell else []


def hint(name: str) -> None:
    """Show a hint for an exercise. Each call adds a more detailed one."""
    exercise = _look_up("exercise", name)
    if exercise is None:
        return
    hints = exercise["hints"]
    _hints_shown[name] = count = min(_hints_shown[name] + 1, len(hints))
    parts = [f"**Hint {n} of {len(hints)}.** {text}" for n, text in enumerate(hints[:count], 1)]
    if count < len(hints):
        parts.append("Run this cell again for the next hint.")
    elif "solution" in exercise:
        parts.append(f'Still stuck? `solution("{name}")` shows a worked answer.')
    _show("\n\n".join(parts))


def solution_markdown(exercise: dict[str, Any]) -> str:
    return f"```python\n{exercise['solution'].strip()}\n```\n\n{exercise['explanation'].strip()}"


def solution(name: str) -> None:
    """Show a worked answer to a lesson's exercise."""
    exercise = _look_up("exercise", name)
    if exercise is None:
        return
    if "solution" in exercise:
        _show(f"**One solution to exercise {name}**\n\n{solution_markdown(exercise)}")
    else:
        _show(f'Assignments have no shown solution, but `hint("{name}")` will help.')


def question(name: str, answer: str = "") -> None:
    """Show a concept question, and explain the option you chose: `question("3.1", answer="b")`."""
    asked = _look_up("question", name)
    if asked is None:
        return
    options = catalogue.options(asked)
    letter = str(answer).strip(" ().").lower()
    state: State = "not started"
    if letter in options:
        state = "correct" if letter == asked["correct"] else "not yet"
        reply = f"**{_HEADINGS[state]}** {options[letter]['why']}"
    else:
        reply = f"Put one letter ({', '.join(options)}) between the quotes and run the cell again."
    listing = "\n".join(f"- **{key})** {option['text']}" for key, option in options.items())
    text = f"**Question {name}.** {asked['text'].strip()}\n\n{listing}\n\n{reply}"
    _show(text, question=str(name), state=state)
