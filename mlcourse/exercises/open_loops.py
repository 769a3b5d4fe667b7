"""Loops that run until a result is good enough, which on harder notes may be never."""

import ast
import time
from collections.abc import Callable
from copy import deepcopy
from functools import cache

CLOCK = "_check_the_time"  # What `timed` code calls, and its namespace must hold.
_MOST_SECONDS = 5


def open_loops(code: ast.AST) -> list[ast.For | ast.While]:
    return [
        node
        for node in ast.walk(code)
        if isinstance(node, ast.While)
        or (
            isinstance(node, ast.For)
            and any(isinstance(inner, ast.Break | ast.Return) for inner in ast.walk(node))
        )
    ]


def timed(code: ast.Module) -> ast.Module:
    """A copy whose open loops look at the clock in each round."""
    code = deepcopy(code)
    for loop in open_loops(code):
        loop.body[:0] = ast.parse(f"{CLOCK}()").body
    return code


def new_clock() -> Callable[[], None]:
    """It starts when first called, and counts only computing: a busy machine changes no grade."""
    started = cache(time.process_time)

    def check_the_time() -> None:
        if started() + _MOST_SECONDS < time.process_time():
            raise TimeoutError("A replay does not wait for this loop")

    return check_the_time
