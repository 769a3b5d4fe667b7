"""What a student calls in a notebook: `check`, `hint`, `solution` and `question`."""

from mlcourse.exercises.student import check, hint, question, solution

__all__ = ["check", "hint", "question", "solution"]
