"""The outcome of a check, and the exceptions by which a check reports one."""

from dataclasses import dataclass
from typing import Literal

State = Literal["correct", "not yet", "not started"]
UNREADABLE = "unreadable answer"


class NotStarted(Exception):
    """The student has not written this answer yet."""


class Mistake(Exception):
    """Something is wrong with an answer.

    `label` names the kind of mistake in a few words, for tests and class reports. `message` tells
    the student what we saw, why it matters and what to try. In an assignment, `credit` is the share
    of the question's points that the answer still earns.
    """

    def __init__(self, label: str, message: str, *, credit: float = 0.0) -> None:
        super().__init__(message)
        self.label, self.message, self.credit = label, message, credit


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str
    mistake: str = ""
    credit: float = 0.0

    @classmethod
    def correct(cls, insight: str) -> "Verdict":
        return cls("correct", insight, credit=1.0)

    @classmethod
    def from_error(cls, error: BaseException) -> "Verdict":
        if isinstance(error, NotStarted):
            return cls("not started", str(error))
        if isinstance(error, Mistake):
            return cls("not yet", error.message, error.label, error.credit)
        return cls(
            "not yet",
            f"The check could not work with your answer ({summarise(error)}). Compare the type "
            "and shape of what you made with what the task asks for.",
            UNREADABLE,
        )


def summarise(error: BaseException) -> str:
    """An exception's name and first line, as Markdown code."""
    first_line = str(error).strip().partition("\n")[0][:200].replace("`", "'")
    return f"`{type(error).__name__}: {first_line}`"
