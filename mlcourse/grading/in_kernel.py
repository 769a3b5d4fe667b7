"""Runs inside a student's kernel. It observes, and decides nothing."""

import builtins
import contextlib
import functools
import io
import os
import random
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import publish_display_data
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image, ImageOps

import mlcourse.exercises
from helpers.datasets import DATA_DIR, data_checksums
from mlcourse.exercises import assessment
from mlcourse.grading.limits import MOST_PRINTED_CHARACTERS, REPORT, SHOWN_CHARACTERS
from mlcourse.kernels.figures import show_figures_with

_PICTURE_DPI = 72
_PICTURE_MARGIN_INCHES = 1.5


class TooMuchOutput(BaseException):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


def _report(**facts: Any) -> None:
    publish_display_data({REPORT: facts})


def observe(name: str, cells: list[str]) -> None:
    _report(seen=assessment.observe(assessment.find_question(name), get_ipython().user_ns, cells))


def probe(name: str, cells: list[str], seed: int | None) -> None:
    asked = assessment.find_question(name)
    _report(seen=assessment.observe_replay(asked, get_ipython().user_ns, cells, seed))


def prepare(seed: int) -> None:
    shell: Any = get_ipython()
    _seed_everything(seed)
    _carry_on_after_errors(shell)
    _limit_printing(shell)
    _redirect_course_files(shell)
    _show_only_what_pages_keep(shell)
    shell.InteractiveTB.set_mode("Minimal")
    # The usual form names a scratch file, which means nothing to the student.
    warnings.formatwarning = lambda message, category, *_: f"{category.__name__}: {message}\n"
    shell.system = lambda command: print("(Shell commands and installs are skipped in grading.)")
    shell.ask_exit = lambda: None
    for name in mlcourse.exercises.__all__:
        setattr(mlcourse.exercises, name, lambda *_, **__: None)


def _seed_everything(seed: int) -> None:
    """Code that sets no seed must still get the same grade every time."""
    source, seed_with = random.Random(seed), random.Random.seed
    # Libraries draw as they load. Whether one is loaded already must not shift a student's numbers.
    source_for_imports = random.Random(seed + 1)

    def entropy(bits: int) -> int:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
        importing = "<frozen importlib._bootstrap>" in files
        return (source_for_imports if importing else source).getrandbits(bits)

    def seed_from_source(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_with(self, entropy(64) if a is None else a, version)

    np.random.bit_generator.randbits = entropy  # type: ignore[attr-defined]
    random.Random.seed = seed_from_source  # type: ignore[method-assign]
    random.seed = random._inst.seed
    random.seed(seed)
    np.random.seed(seed)


def _carry_on_after_errors(shell: Any) -> None:
    """Run each statement of a cell even if an earlier one failed, and report which did."""
    run_nodes = shell.run_ast_nodes

    async def run_each(nodes: list[Any], name: str, interactivity: str, **options: Any) -> bool:
        failed = []
        for index, node in enumerate(nodes):
            shown = interactivity if node is nodes[-1] else "none"
            if await run_nodes([node], name, interactivity=shown, **options):
                failed.append(index)
        if failed:
            _report(failed=failed)
        return bool(failed)

    shell.run_ast_nodes = run_each


def _limit_printing(shell: Any) -> None:
    printed = 0

    def write_within_limit(stream: Any, text: str) -> int:
        nonlocal printed
        room, printed = SHOWN_CHARACTERS + 1 - printed, printed + len(text)
        if printed > MOST_PRINTED_CHARACTERS:
            printed = 0
            raise TooMuchOutput("this statement printed too much, and was stopped")
        if room > 0:  # The rest would not be shown, and sending it is slow.
            type(stream).write(stream, text[:room])
        return len(text)

    def start_counting(_: object) -> None:
        nonlocal printed
        printed = 0
        for stream in streams:
            stream.write = functools.partial(write_within_limit, stream)

    streams: list[Any] = [sys.stdout, sys.stderr]
    shell._tee = lambda channel: contextlib.nullcontext()  # IPython's own slow copy of the output.
    shell.events.register("pre_run_cell", start_counting)


def _redirect_course_files(shell: Any) -> None:
    """A path to the student's own copy of a course data file leads to ours."""
    names = data_checksums()

    def redirecting(read: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(read)
        def read_ours(*args: Any, **keywords: Any) -> Any:
            if args and isinstance(args[0], str | os.PathLike):
                path = str(args[0])
                name = re.sub(r" ?\(\d+\)", "", re.split(r"[/\\]", path)[-1]).lower()
                mode = args[1] if len(args) > 1 else keywords.get("mode")
                writing = isinstance(mode, str) and mode[:1] in ("w", "a", "x")
                own = not os.path.isabs(path) and os.path.isfile(path)  # noqa: PTH113, PTH117
                if name in names and not (writing or own or path == str(DATA_DIR / name)):
                    _report(redirected=name)
                    args = (DATA_DIR / name, *args[1:])
            return read(*args, **keywords)

        return read_ours

    readers = {pd: "read_csv read_table", np: "loadtxt genfromtxt", io: "open", builtins: "open"}
    for module, functions in readers.items():
        for function in functions.split():
            setattr(module, function, redirecting(getattr(module, function)))
    shell.user_ns["open"] = builtins.open


def _picture(figure: Figure) -> bytes:
    """Jupyter's tight crop draws a figure twice. Draw once, with room to spare, and crop that."""
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
    room = Bbox.from_bounds(0, 0, *figure.get_size_inches()).padded(_PICTURE_MARGIN_INCHES)
    raw, png = io.BytesIO(), io.BytesIO()
    with mock.patch.object(figure, "_layout_engine", None):  # Any engine costs a trial drawing.
        figure.savefig(raw, format="tiff", dpi=_PICTURE_DPI, bbox_inches=room, facecolor="white")
    picture = Image.open(raw).convert("RGB")
    picture = ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), 6, "white")
    picture.save(png, "png", compress_level=3)
    return png.getvalue()


def _show_only_what_pages_keep(shell: Any) -> None:
    shell.display_formatter.active_types = ["text/plain", "image/png"]
    show_figures_with(shell, lambda figure: {"image/png": _picture(figure)}, also_png=False)
    # An estimator's diagram takes longer to build than most of these models take to fit.
    if sklearn := sys.modules.get("sklearn"):
        sklearn.set_config(display="text")
